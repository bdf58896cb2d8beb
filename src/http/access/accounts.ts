/**
 * Who a name is: a user of the config, an account of the directory, or both. A way of signing in only proves
 * a `Login`. Groups and SIDs are looked up from it for each request, so that a change needs no new sign-in.
 *
 * The invariant: a login resolves only through the provider that proved it. A directory's "olga" never
 * gets the groups of the config's "olga".
 *
 * @example
 * const login = await accounts.withPassword('CORP\\olga', password);
 * const visitor = login && (await accounts.visitorOf(login));
 */
import { hash, randomBytes } from 'node:crypto';
import type { Config, ServerOptions, User } from '../../../config/config.js';
import { YserverError } from '../../core/errors.js';
import type { Directory, DirectoryAccount } from './directory.js';
import type { Grant } from './oidc.js';
import { isPasswordHash, verifyPassword } from './passwords.js';
import { RefreshingCache } from './refreshing-cache.js';
import { ADMIN_GROUP, ANONYMOUS, keyOfName, type Visitor } from './visitor.js';

export interface Login {
  readonly provider: 'config' | 'directory' | 'kerberos' | 'oidc';
  readonly name: string;
  /** Of the account's secrets. A new password gives another, which ends the older logins. */
  readonly version?: string;
  /** What OpenID Connect asks for the present groups with. */
  readonly grant?: Grant;
}

/** What a proxy or an identity provider says of a person. */
export interface Claims {
  readonly name: string;
  /** Named as the config names them: `admin` among them makes an admin. */
  readonly ownGroups?: readonly string[];
  /** A company's groups. They match in any letter case, and make an admin only through `AdminGroups`. */
  readonly companyGroups?: readonly string[];
}

const SALT = randomBytes(16).toString('hex');

/** Secrets are looked up by digest, so the time of a comparison tells nothing of them. */
export function digestOf(...secrets: string[]): string {
  return hash('sha256', SALT + JSON.stringify(secrets), 'base64');
}

function checkPasswordHashes(users: readonly User[]): void {
  const user = users.find(({ passwordHash }) => passwordHash && !isPasswordHash(passwordHash));
  if (user === undefined) return;
  const message = `The PasswordHash of the user "${user.name}" is not one that "yserver password" makes.`;
  throw new YserverError('usage', 'invalid-password-hash', message);
}

function loginOfUser({ name, passwordHash, token }: User): Login {
  return {
    provider: 'config',
    name,
    version: hash('sha256', JSON.stringify([passwordHash, token]), 'base64'),
  };
}

/** The accounts of one config. With no users in it, the holder of the admin token is one. */
export class Accounts {
  readonly hasUsers: boolean;
  /** Whether there is anyone whose name and password the form could take. */
  readonly takesPasswords: boolean;
  /** The length of the token that is easiest to guess. */
  readonly shortestToken: number;
  private readonly byName = new Map<string, { readonly user: User; readonly login: Login }>();
  private readonly byTokenDigest = new Map<string, Login>();
  private readonly adminGroups: ReadonlySet<string>;
  private readonly remembered: RefreshingCache<DirectoryAccount | undefined>;
  private loadedDirectory?: Promise<Directory>;

  constructor(
    private readonly options: ServerOptions,
    adminToken?: string,
  ) {
    const { users, ldap, adminGroups, refreshTime } = options;
    checkPasswordHashes(users);
    this.hasUsers = users.length > 0;
    this.takesPasswords = this.hasUsers || ldap !== undefined;
    this.adminGroups = new Set(adminGroups.map(keyOfName));
    this.remembered = new RefreshingCache(refreshTime);
    this.shortestToken = Math.min(...users.map(({ token }) => token?.length ?? Number.POSITIVE_INFINITY));
    const tokenHolder: User[] = adminToken
      ? [{ name: 'admin', token: adminToken, groups: [ADMIN_GROUP] }]
      : [];
    for (const user of this.hasUsers ? users : tokenHolder) {
      const login = loginOfUser(user);
      this.byName.set(keyOfName(user.name), { user, login });
      if (user.token) this.byTokenDigest.set(digestOf(user.token), login);
    }
  }

  /** Whether the sign-in page is of use to anyone but the holder of the admin token. */
  get offersSignIn(): boolean {
    return this.takesPasswords || this.options.kerberos !== undefined || this.options.oidc !== undefined;
  }

  withToken(token: string): Login | undefined {
    return this.byTokenDigest.get(digestOf(token));
  }

  /** The password of a user of the config is never sent to the directory. */
  async withPassword(name: string, password: string): Promise<Login | undefined> {
    const own = this.hasUsers ? this.byName.get(keyOfName(name)) : undefined;
    if (own === undefined && this.options.ldap) {
      return this.loginOfAccount(await (await this.directory())?.authenticate(name, password));
    }
    return (await verifyPassword(password, own?.user.passwordHash)) ? own?.login : undefined;
  }

  /** For a name that Kerberos has proved. With a directory, it must be that of an enabled account. */
  async withPrincipal(name: string): Promise<Login | undefined> {
    const directory = await this.directory();
    return directory ? this.loginOfAccount(await directory.find(name)) : { provider: 'kerberos', name };
  }

  /** Undefined once the account is gone or disabled, or has another password. */
  async visitorOf({ provider, name, version }: Login): Promise<Visitor | undefined> {
    if (provider === 'kerberos') {
      return this.options.kerberos && !this.options.ldap
        ? this.combine({ name, companyGroups: [] })
        : undefined;
    }
    if (provider === 'directory') {
      const account = await this.accountOf(name, version);
      return account && account.version === version
        ? this.combine({ name: account.name }, account)
        : undefined;
    }
    const own = provider === 'config' ? this.byName.get(keyOfName(name)) : undefined;
    if (own === undefined || own.login.version !== version) return undefined;
    // The users of the config are the way in while the directory is down, so they go on without it.
    const account = this.hasUsers ? await this.accountOf(name).catch(() => undefined) : undefined;
    return this.combine({ name: own.user.name, ownGroups: own.user.groups }, account);
  }

  /** Adds the groups and SIDs that the directory has for that name. */
  async visitorWith(claims: Claims): Promise<Visitor> {
    return this.combine(claims, await this.accountOf(claims.name));
  }

  /** See `lookUpAccount`. */
  async lookUp(name: string): Promise<Visitor | undefined> {
    const user = this.hasUsers ? this.byName.get(keyOfName(name))?.user : undefined;
    const account = await (await this.directory())?.find(name);
    const enabled = account?.isDisabled ? undefined : account;
    if (user) return this.combine({ name: user.name, ownGroups: user.groups }, enabled);
    return enabled ? this.combine({ name: enabled.name }, enabled) : account && ANONYMOUS;
  }

  /** The library is loaded only for a config that has a directory. */
  async directory(): Promise<Directory | undefined> {
    const { ldap } = this.options;
    if (ldap) this.loadedDirectory ??= import('./directory.js').then((module) => new module.Directory(ldap));
    return this.loadedDirectory;
  }

  private loginOfAccount(account: DirectoryAccount | undefined): Login | undefined {
    if (account === undefined || account.isDisabled) return undefined;
    const { name, version } = account;
    this.remembered.set(JSON.stringify([keyOfName(name), version]), account);
    return { provider: 'directory', name, version };
  }

  /** An enabled account. It is remembered by version too, so that an old answer cannot end a newer login. */
  private async accountOf(name: string, version?: string): Promise<DirectoryAccount | undefined> {
    if (!this.options.ldap) return undefined;
    const find = async () => (await this.directory())?.find(name);
    const account = await this.remembered.get(JSON.stringify([keyOfName(name), version]), find);
    return account?.isDisabled ? undefined : account;
  }

  private combine({ name, ownGroups = [], companyGroups }: Claims, account?: DirectoryAccount): Visitor {
    const groups = [
      ...new Set([...ownGroups, ...(companyGroups ?? []), ...(account?.groups.toSorted() ?? [])]),
    ];
    const isNamedAdmin =
      this.adminGroups.size > 0 && groups.some((group) => this.adminGroups.has(keyOfName(group)));
    return {
      name: account?.name ?? name,
      groups,
      sids: account?.sids,
      domains: account?.domains ?? (companyGroups && []),
      isAdmin: ownGroups.includes(ADMIN_GROUP) || isNamedAdmin,
    };
  }
}

/**
 * The person of this name as they would be after signing in: a user of the config, or an account of the
 * directory as `olga`, `CORP\olga` or `olga@corp.example.test`. A disabled account is a guest, with no name.
 * Throws `no-such-user`, or `directory-unavailable`.
 */
export async function lookUpAccount({ server }: Pick<Config, 'server'>, name: string): Promise<Visitor> {
  const visitor = await new Accounts(server).lookUp(name);
  if (visitor) return visitor;
  const places = server.ldap
    ? 'Server.Users or in the directory'
    : 'Server.Users, and there is no Server.Ldap';
  throw new YserverError('usage', 'no-such-user', `There is no user "${name}" in ${places}.`);
}

const SID = /\bS-1(?:-\d+)+/g;
const WELL_KNOWN_NAMES: Partial<Record<string, string>> = {
  'S-1-1-0': 'Everyone',
  'S-1-5-11': 'Authenticated Users',
  'S-1-5-18': 'SYSTEM',
};

/** Puts names to the SIDs in a ruling: "the file refuses interns (S-1-5-21-...)". One that has none stays bare. */
export async function withSidNames<Explained extends { readonly access?: string }>(
  { server }: Pick<Config, 'server'>,
  explained: Explained,
): Promise<Explained> {
  const sids = explained.access?.match(SID);
  if (!sids) return explained;
  const names = await (await new Accounts(server).directory())?.namesOf(sids).catch(() => undefined);
  const access = explained.access?.replace(SID, (sid) => {
    const name = WELL_KNOWN_NAMES[sid] ?? names?.get(sid);
    return name ? `${name} (${sid})` : sid;
  });
  return { ...explained, access };
}
