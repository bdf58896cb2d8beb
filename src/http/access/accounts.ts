import { hash, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ServerOptions, User } from '../../../config/config.js';
import { YserverError } from '../../core/errors.js';
import { isPasswordHash, verifyPassword } from './passwords.js';
import { Throttle } from './throttle.js';
import { ADMIN_GROUP } from './visitor.js';

const WRONG_GUESSES_A_MINUTE = { forOneName: 10, forOneAddress: 100 };
const REMEMBERED_SECRETS = 1000;

const SALT = randomBytes(16).toString('hex');

/** Secrets are looked up by digest, so the time of a comparison tells nothing of them. */
function digestOf(...secrets: string[]): string {
  return hash('sha256', SALT + JSON.stringify(secrets), 'base64');
}

function keyOf(name: string): string {
  return name.trim().normalize().toLowerCase();
}

function checkPasswordHashes(users: readonly User[]): void {
  const user = users.find(({ passwordHash }) => passwordHash && !isPasswordHash(passwordHash));
  if (user === undefined) return;
  const message = `The PasswordHash of the user "${user.name}" is not one that "yserver password" makes.`;
  throw new YserverError('usage', 'invalid-password-hash', message);
}

/** The users of one config. With none, the holder of the admin token is the only one. */
export class Accounts {
  readonly hasUsers: boolean;
  private readonly byName = new Map<string, User>();
  private readonly byTokenDigest = new Map<string, User>();
  /** Basic authentication sends the password with every request, and hashing it is slow on purpose. */
  private readonly checks = new LRUCache<string, Promise<boolean>>({ max: REMEMBERED_SECRETS });
  /** A client that repeats one outdated token guesses nothing, and must not lock its neighbours out. */
  private readonly wrongTokens = new LRUCache<string, true>({ max: REMEMBERED_SECRETS });
  private readonly attempts = new Throttle(60, {
    code: 'too-many-attempts',
    message: 'Too many wrong passwords or tokens. Try again in a minute.',
  });

  constructor({ users }: ServerOptions, adminToken: string) {
    checkPasswordHashes(users);
    this.hasUsers = users.length > 0;
    const tokenHolder: User = { name: 'admin', token: adminToken, groups: [ADMIN_GROUP] };
    for (const user of this.hasUsers ? users : [tokenHolder]) {
      this.byName.set(keyOf(user.name), user);
      if (user.token) this.byTokenDigest.set(digestOf(user.token), user);
    }
  }

  named(name: string): User | undefined {
    return this.byName.get(keyOf(name));
  }

  /** Throws a 429 after too many wrong ones, also for the right one, which would else stand out. */
  withToken(token: string, address: string): User | undefined {
    const digest = digestOf(token);
    const user = this.byTokenDigest.get(digest);
    // The admin token is too long to guess, and a proxy in front may pass on any number of its own.
    const mayBeGuessed = this.hasUsers && this.byTokenDigest.size > 0;
    if (!mayBeGuessed || this.wrongTokens.get(digest)) return user;
    this.attempts.check(address, WRONG_GUESSES_A_MINUTE.forOneAddress);
    if (user) return user;
    this.attempts.take(address, WRONG_GUESSES_A_MINUTE.forOneAddress);
    this.wrongTokens.set(digest, true);
    return undefined;
  }

  /** A user's token also serves as the password. Throws a 429 after too many wrong ones. */
  async withPassword(name: string, password: string, address: string): Promise<User | undefined> {
    const user = this.named(name);
    const nameAtAddress = digestOf(keyOf(name), address);
    const key = digestOf(nameAtAddress, password);
    // Also for a remembered password: else the right guess would stand out among the refused ones.
    this.attempts.check(nameAtAddress, WRONG_GUESSES_A_MINUTE.forOneName);
    const remembered = this.checks.get(key);
    if (remembered) return (await remembered) ? user : undefined;

    this.attempts.take(nameAtAddress, WRONG_GUESSES_A_MINUTE.forOneName);
    this.attempts.take(address, WRONG_GUESSES_A_MINUTE.forOneAddress);
    const check = this.isPasswordOf(user, password);
    this.checks.set(key, check);
    if (!(await check)) {
      this.checks.delete(key);
      return undefined;
    }
    this.attempts.giveBack(nameAtAddress);
    this.attempts.giveBack(address);
    return user;
  }

  private async isPasswordOf(user: User | undefined, password: string): Promise<boolean> {
    if (user !== undefined && this.byTokenDigest.get(digestOf(password)) === user) return true;
    return verifyPassword(password, user?.passwordHash);
  }
}
