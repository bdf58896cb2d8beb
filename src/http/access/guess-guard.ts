import { LRUCache } from 'lru-cache';
import { type Accounts, digestOf, type Login } from './accounts.js';
import { RateLimiter } from './throttle.js';
import { keyOfName } from './visitor.js';

const WRONG_GUESSES_A_MINUTE = { forOneName: 10, forOneAddress: 100 };
/** A random token of this length cannot be guessed at any speed, so it need never wait. */
const UNGUESSABLE_LENGTH = 20;
const REMEMBERED_SECRETS = 10_000;
const MINUTE_MS = 60_000;
/** Longer than a directory counts wrong passwords towards locking an account. */
const WRONG_PASSWORD_MS = 60 * MINUTE_MS;

const REFUSAL = {
  code: 'too-many-attempts',
  message: 'Too many wrong passwords or tokens. Try again in a minute.',
};

/**
 * Checks passwords and tokens no faster than guessing them should go. A whole office may stand behind one
 * address, so wrong guesses from an address only slow the others there down. Just the name that is being
 * guessed at has to wait.
 */
export class GuessGuard {
  private readonly wrongPasswords = new RateLimiter(60, REFUSAL);
  private readonly wrongTokens = new RateLimiter(60, REFUSAL);
  /** Basic authentication sends the password with every request, and checking it is slow. */
  private readonly checks = new LRUCache<string, Promise<Login | undefined>>({
    max: REMEMBERED_SECRETS,
    ttl: MINUTE_MS,
  });
  /** A client that repeats one outdated token guesses nothing. */
  private readonly outdatedTokens = new LRUCache<string, true>({ max: REMEMBERED_SECRETS });

  constructor(private readonly accounts: Accounts) {}

  /** After too many different wrong tokens, a further wrong one throws a 429. */
  async withToken(token: string, address: string): Promise<Login | undefined> {
    const { shortestToken } = this.accounts;
    const digest = digestOf(token);
    // With no token to guess at, a proxy in front may pass on any number of its own.
    if (!Number.isFinite(shortestToken) || this.outdatedTokens.get(digest))
      return this.accounts.withToken(token);
    // A right one waits too: else it would stand out, and a guesser would not stay for the other answers.
    if (Math.max(token.length, shortestToken) < UNGUESSABLE_LENGTH) {
      await this.wrongTokens.waitTurn(address, WRONG_GUESSES_A_MINUTE.forOneAddress);
    }
    const login = this.accounts.withToken(token);
    if (login) return login;
    this.wrongTokens.take(address, WRONG_GUESSES_A_MINUTE.forOneAddress);
    this.outdatedTokens.set(digest, true);
    return undefined;
  }

  /** A user's token also serves as the password. Throws a 429 after too many wrong ones for this name. */
  async withPassword(name: string, password: string, address: string): Promise<Login | undefined> {
    const holder = this.accounts.withToken(password);
    const byToken = holder && keyOfName(holder.name) === keyOfName(name) ? holder : undefined;
    if (byToken && password.length >= UNGUESSABLE_LENGTH) return byToken;

    const nameAtAddress = this.keyOf(name, address);
    this.wrongPasswords.take(nameAtAddress, WRONG_GUESSES_A_MINUTE.forOneName);
    let isWrong = false;
    try {
      await this.wrongPasswords.waitTurn(address, WRONG_GUESSES_A_MINUTE.forOneAddress);
      // Counted ahead, so that guesses that are sent all at once wait too.
      this.wrongPasswords.count(address);
      const login = byToken ?? (await this.accounts.withPassword(name, password));
      isWrong = login === undefined;
      if (login) this.wrongPasswords.giveBack(address);
      return login;
    } finally {
      if (!isWrong) this.wrongPasswords.giveBack(nameAtAddress);
    }
  }

  /**
   * As `withPassword`, for one that comes with every request. A browser goes on sending a password that was
   * meant for a proxy, so its wrong ones are remembered too, lest they lock the account of that name.
   */
  async withRepeatedPassword(name: string, password: string, address: string, isFromBrowser: boolean) {
    const key = digestOf(keyOfName(name), password, address, String(isFromBrowser));
    const remembered = this.checks.get(key);
    if (remembered) {
      const isLongToken = password.length >= UNGUESSABLE_LENGTH && this.accounts.withToken(password);
      // Else the right guess would stand out among the refused ones.
      if (!isLongToken)
        this.wrongPasswords.check(this.keyOf(name, address), WRONG_GUESSES_A_MINUTE.forOneName);
      return remembered;
    }
    const check = this.withPassword(name, password, address);
    this.checks.set(key, check);
    const login = await check.catch((error) => {
      this.checks.delete(key);
      throw error;
    });
    if (login === undefined && isFromBrowser) this.checks.set(key, check, { ttl: WRONG_PASSWORD_MS });
    else if (login === undefined) this.checks.delete(key);
    return login;
  }

  /** `olga`, `CORP\olga` and `olga@corp.example.test` are guesses at one password. */
  private keyOf(name: string, address: string): string {
    return digestOf(
      keyOfName(name)
        .replace(/^.*\\|@.*$/gs, '')
        .trim(),
      address,
    );
  }
}
