/**
 * Accounts in an LDAP directory: Active Directory, or one like OpenLDAP. Which of the two it is, the server
 * tells. Each call opens a connection of its own, so there is no state to lose when a server restarts.
 *
 * The invariant: a password is sent only over TLS, unless `StartTls` is switched off, and never empty,
 * which LDAP would take for an anonymous bind.
 *
 * @example
 * const account = await new Directory(config.server.ldap).find('CORP\\olga'); // name, groups and SIDs
 */
import { connect, type Socket } from 'node:net';
import { rootCertificates } from 'node:tls';
import {
  Client,
  type Entry,
  Filter,
  InvalidCredentialsError,
  NoSuchObjectError,
  ResultCodeError,
} from 'ldapts';
import type { LdapOptions } from '../../../config/schema/sign-in.js';
import { messageOf, YserverError } from '../../core/errors.js';
import { formatSid } from '../../core/sid.js';
import { readConfiguredFile } from '../configured-file.js';
import { keyOfName } from './visitor.js';

export interface DirectoryAccount {
  /** The short name, as the directory spells it. */
  readonly name: string;
  /** Short names, with nested and primary groups. */
  readonly groups: readonly string[];
  readonly sids: readonly string[];
  /** The names of its domain, such as CORP and corp.example.test. */
  readonly domains: readonly string[];
  /** Disabled or expired. */
  readonly isDisabled: boolean;
  /** Changes with the password, and when the name passes to another account. */
  readonly version: string;
}

/** What differs between kinds of directory. */
interface Dialect {
  readonly name: string;
  /** Undefined for a name that cannot be one of this directory's. */
  userFilter(name: string): string | undefined;
  readAccount(client: Client, dn: string): Promise<DirectoryAccount>;
  namesOf(client: Client, sids: readonly string[]): Promise<Map<string, string>>;
}

const ACTIVE_DIRECTORY_CAPABILITY = '1.2.840.113556.1.4.800';
const ACCOUNT_DISABLED = 0x2;
/** Everyone, Network, Authenticated Users and This Organization, which a file server adds to each token. */
const WELL_KNOWN_SIDS = ['S-1-1-0', 'S-1-5-2', 'S-1-5-11', 'S-1-5-15'];
/** Windows counts time from 1601, in steps of 100 ns. */
const FILE_TIME = { stepsInMs: 10_000, msTo1970: 11_644_473_600_000 };
const DAY_MS = 24 * 60 * 60 * 1000;
/** How OpenLDAP's password policy marks an account that an administrator has locked. */
const LOCKED_FOR_GOOD = '000001010000Z';
/** Result codes: a locked account, one with no password, a wrong password, an inactive account. */
const BIND_REFUSALS = new Set([19, 48, 49, 53]);
const TERMS_IN_A_FILTER = 100;
const PAGE_SIZE = 500;
const LONGEST_NAME = 256;

function valuesOf(entry: Entry | undefined, attribute: string): (string | Buffer)[] {
  const key = Object.keys(entry ?? {}).find((name) => name.toLowerCase() === attribute.toLowerCase());
  return entry && key ? [entry[key]].flat() : [];
}

function textOf(entry: Entry | undefined, attribute: string): string {
  return String(valuesOf(entry, attribute)[0] ?? '');
}

function sidsOf(entry: Entry, attribute: string): string[] {
  return valuesOf(entry, attribute).map((sid) => formatSid(Buffer.from(sid)));
}

function equals(attribute: string, value: string): string {
  return `(${attribute}=${Filter.escape(value)})`;
}

async function readEntry(client: Client, dn: string, attributes: string[], binary: string[] = []) {
  const options = { attributes: [...attributes, ...binary], explicitBufferAttributes: binary };
  return (await client.search(dn, { scope: 'base', ...options })).searchEntries[0];
}

/** The entries that match any of these filters. */
async function searchAny(
  client: Client,
  base: string,
  filters: readonly string[],
  attributes: string[],
  binary: string[] = [],
) {
  const entries: Entry[] = [];
  for (let start = 0; start < filters.length; start += TERMS_IN_A_FILTER) {
    const filter = `(|${filters.slice(start, start + TERMS_IN_A_FILTER).join('')})`;
    const { searchEntries } = await client.search(base, {
      filter,
      attributes: [...attributes, ...binary],
      explicitBufferAttributes: binary,
      paged: { pageSize: PAGE_SIZE },
    });
    entries.push(...searchEntries);
  }
  return entries;
}

async function activeDirectory(client: Client, root: Entry): Promise<Dialect> {
  const domainDn = textOf(root, 'defaultNamingContext');
  const partitions = `CN=Partitions,${textOf(root, 'configurationNamingContext')}`;
  const names = ['nETBIOSName', 'dnsRoot'];
  const [domain] = await searchAny(client, partitions, [equals('nCName', domainDn)], names);
  const domains = names.map((attribute) => textOf(domain, attribute)).filter(Boolean);
  const isOurs = (written: string) => domains.some((name) => keyOfName(name) === keyOfName(written));

  function nameFilter(name: string): string | undefined {
    const [, prefix, afterPrefix] = /^([^\\]*)\\(.*)$/s.exec(name) ?? [];
    if (prefix !== undefined) return isOurs(prefix) ? equals('sAMAccountName', afterPrefix) : undefined;
    const [, beforeSuffix, suffix] = /^(.*)@([^@]*)$/s.exec(name) ?? [];
    if (suffix === undefined) return equals('sAMAccountName', name);
    const implicit = isOurs(suffix) ? equals('sAMAccountName', beforeSuffix) : '';
    return `(|${equals('userPrincipalName', name)}${implicit})`;
  }

  return {
    name: 'Active Directory',
    userFilter(name) {
      const filter = nameFilter(name);
      return filter && `(&(objectClass=user)${filter})`;
    },
    async namesOf(client, sids) {
      const entries = await searchAny(
        client,
        domainDn,
        sids.map((sid) => equals('objectSid', sid)),
        ['sAMAccountName'],
        ['objectSid'],
      );
      return new Map(
        entries.map((entry) => [sidsOf(entry, 'objectSid')[0], textOf(entry, 'sAMAccountName')]),
      );
    },
    async readAccount(client, dn) {
      const attributes = ['sAMAccountName', 'userAccountControl', 'accountExpires', 'pwdLastSet'];
      const entry = await readEntry(client, dn, attributes, ['objectSid', 'sIDHistory', 'tokenGroups']);
      const sidsIn = (attribute: string) => sidsOf(entry, attribute);
      // Unlike memberOf, tokenGroups has the nested groups and the primary one.
      const groupSids = sidsIn('tokenGroups');
      // Every account has a primary group. Going on without groups would let a denied member in.
      if (groupSids.length === 0 || textOf(entry, 'userAccountControl') === '') {
        const remedy = 'add it to the group "Pre-Windows 2000 Compatible Access"';
        throw new Error(`BindName may not read tokenGroups and userAccountControl of ${dn}; ${remedy}`);
      }
      const bySid = groupSids.map((sid) => equals('objectSid', sid));
      const groups = await searchAny(client, domainDn, bySid, ['sAMAccountName']);
      const expires = Number(textOf(entry, 'accountExpires'));
      const hasExpired = expires > 0 && expires / FILE_TIME.stepsInMs - FILE_TIME.msTo1970 < Date.now();
      return {
        name: textOf(entry, 'sAMAccountName'),
        groups: groups.map((group) => textOf(group, 'sAMAccountName')).filter(Boolean),
        sids: [...sidsIn('objectSid'), ...sidsIn('sIDHistory'), ...groupSids, ...WELL_KNOWN_SIDS],
        domains,
        isDisabled: hasExpired || (Number(textOf(entry, 'userAccountControl')) & ACCOUNT_DISABLED) !== 0,
        version: `${sidsIn('objectSid')} ${textOf(entry, 'pwdLastSet')}`,
      };
    },
  };
}

/** The groups that list this user, those that list them in turn, and the primary POSIX group. */
async function groupsOfMember(client: Client, base: string, user: Entry, name: string): Promise<Entry[]> {
  const listing = ({ dn }: Entry) => [equals('member', dn), equals('uniqueMember', dn)];
  const primary = valuesOf(user, 'gidNumber').map(
    (id) => `(&(objectClass=posixGroup)${equals('gidNumber', String(id))})`,
  );
  const groups = new Map<string, Entry>();
  let filters = [...listing(user), equals('memberUid', name), ...primary];
  while (filters.length > 0) {
    const found = await searchAny(client, base, filters, ['cn', 'sambaSID']);
    filters = found.filter(({ dn }) => !groups.has(dn)).flatMap(listing);
    for (const group of found) groups.set(group.dn, group);
  }
  return [...groups.values()];
}

function plainDirectory({ baseDn, nameAttribute }: LdapOptions): Dialect {
  const domain = Array.from(baseDn.matchAll(/\bdc=([\w-]+)/gi), ([, label]) => label).join('.');
  const domains = domain === '' ? [] : [domain];
  return {
    name: 'an LDAP directory',
    userFilter(name) {
      const suffix = `@${domain.toLowerCase()}`;
      return equals(
        nameAttribute,
        name.toLowerCase().endsWith(suffix) ? name.slice(0, -suffix.length) : name,
      );
    },
    async namesOf(client, sids) {
      const entries = await searchAny(
        client,
        baseDn,
        sids.map((sid) => equals('sambaSID', sid)),
        ['sambaSID', 'cn'],
      );
      return new Map(entries.map((entry) => [textOf(entry, 'sambaSID'), textOf(entry, 'cn')]));
    },
    async readAccount(client, dn) {
      const locks = ['pwdAccountLockedTime', 'nsAccountLock', 'shadowExpire'];
      const versions = ['entryUUID', 'pwdChangedTime'];
      const entry = await readEntry(client, dn, [
        nameAttribute,
        'gidNumber',
        'sambaSID',
        ...locks,
        ...versions,
      ]);
      const name = textOf(entry, nameAttribute);
      const groups = await groupsOfMember(client, baseDn, entry, name);
      const sids = [entry, ...groups].map((holder) => textOf(holder, 'sambaSID')).filter(Boolean);
      const lastDay = Number(textOf(entry, 'shadowExpire'));
      return {
        name,
        groups: groups.map((group) => textOf(group, 'cn')).filter(Boolean),
        sids: textOf(entry, 'sambaSID') === '' ? [] : [...sids, ...WELL_KNOWN_SIDS],
        domains,
        isDisabled:
          textOf(entry, 'pwdAccountLockedTime') === LOCKED_FOR_GOOD ||
          textOf(entry, 'nsAccountLock').toLowerCase() === 'true' ||
          (lastDay > 0 && lastDay * DAY_MS < Date.now()),
        version: versions.map((attribute) => textOf(entry, attribute)).join(' '),
      };
    },
  };
}

function describeFailure(error: unknown): string {
  if (error instanceof InvalidCredentialsError) return 'it refuses BindName with BindPassword';
  if (error instanceof NoSuchObjectError) return 'it has no such BaseDn, or hides it from BindName';
  const message = messageOf(error).trim();
  return /self.signed|unable to (verify|get)/.test(message) ? `${message}; set CaFile` : message;
}

/** The library's own timeout does not cover the handshake of StartTLS. */
function withinTime(handshake: Promise<void>, milliseconds: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('StartTLS timed out')), milliseconds);
    void handshake.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Every method throws `directory-unavailable` if no server gives an answer. */
export class Directory {
  private dialect?: Dialect;
  /** The one that answered last comes first. */
  private urls: readonly string[];

  constructor(private readonly options: LdapOptions) {
    this.urls = options.url;
  }

  find(name: string): Promise<DirectoryAccount | undefined> {
    return this.withConnection(async (client, dialect) => {
      const dn = await this.dnOf(name, client, dialect);
      return dn === undefined ? undefined : dialect.readAccount(client, dn);
    });
  }

  /** The account, if this is its password and it is not disabled. */
  async authenticate(name: string, password: string): Promise<DirectoryAccount | undefined> {
    // Servers written in C end a password at its first NUL, which could leave it empty.
    if (password === '' || password.includes('\0')) return undefined;
    return this.withConnection(async (client, dialect) => {
      const dn = await this.dnOf(name, client, dialect);
      if (dn === undefined) return undefined;
      const account = await dialect.readAccount(client, dn);
      try {
        await client.bind(dn, password);
      } catch (error) {
        if (error instanceof ResultCodeError && BIND_REFUSALS.has(error.code)) return undefined;
        throw error;
      }
      return account.isDisabled ? undefined : account;
    });
  }

  /** The short names of those of these SIDs that are an account or a group of the domain. */
  namesOf(sids: readonly string[]): Promise<Map<string, string>> {
    return this.withConnection((client, dialect) => dialect.namesOf(client, sids));
  }

  /** Tries all that a sign-in needs but a person's password, and says what answered. */
  check(): Promise<string> {
    return this.withConnection(async (client, dialect) => {
      await readEntry(client, this.options.baseDn, ['objectClass']);
      const ownDn = await this.dnOf(this.options.bindName ?? '', client, dialect);
      if (ownDn !== undefined) await dialect.readAccount(client, ownDn);
      return dialect.name;
    });
  }

  private async dnOf(name: string, client: Client, dialect: Dialect): Promise<string | undefined> {
    const isPossible = name.trim() !== '' && name.length <= LONGEST_NAME;
    const filter = isPossible && dialect.userFilter(name.trim().normalize());
    if (!filter) return undefined;
    const { baseDn, userFilter = '' } = this.options;
    const entries = await searchAny(client, baseDn, [`(&${filter}${userFilter})`], ['objectClass']);
    // A name that fits two accounts is neither's.
    return entries.length === 1 ? entries[0].dn : undefined;
  }

  private async withConnection<Result>(work: (client: Client, dialect: Dialect) => Promise<Result>) {
    const failures: string[] = [];
    for (const url of this.urls) {
      try {
        const result = await this.withServer(url, work);
        this.urls = [url, ...this.urls.filter((other) => other !== url)];
        return result;
      } catch (error) {
        failures.push(`${url}: ${describeFailure(error).replace(/\.$/, '')}`);
      }
    }
    const message = `Cannot use the directory at ${failures.join('; nor at ')}.`;
    throw new YserverError('unavailable', 'directory-unavailable', message);
  }

  private async withServer<Result>(url: string, work: (client: Client, dialect: Dialect) => Promise<Result>) {
    const { caFile, startTls, bindName, bindPassword, timeout } = this.options;
    const { protocol, hostname } = new URL(url);
    const ca = caFile ? [readConfiguredFile('Server.Ldap.CaFile', caFile)] : undefined;
    const tlsOptions = { ca: ca && [...ca, ...rootCertificates], host: hostname.replace(/^\[|\]$/g, '') };
    const isTls = protocol === 'ldaps:';
    const milliseconds = timeout * 1000;
    let plainSocket: Socket | undefined;
    const connectOnce = (port: number, host: string) => {
      // The library would open a dropped connection again, without StartTLS, and send a password over it.
      if (plainSocket) throw new Error('the connection was closed');
      plainSocket = connect(port, host);
      return plainSocket;
    };
    const client = new Client({
      createConnection: connectOnce as typeof connect,
      url,
      timeout: milliseconds,
      connectTimeout: milliseconds,
      tlsOptions: isTls ? tlsOptions : undefined,
    });
    try {
      if (!isTls && startTls) await withinTime(client.startTLS(tlsOptions), milliseconds);
      if (bindName) await client.bind(bindName, bindPassword);
      this.dialect ??= await this.detectDialect(client);
      return await work(client, this.dialect);
    } finally {
      await client.unbind().catch(() => undefined);
      plainSocket?.destroy();
    }
  }

  private async detectDialect(client: Client): Promise<Dialect> {
    const attributes = ['supportedCapabilities', 'defaultNamingContext', 'configurationNamingContext'];
    const root = await readEntry(client, '', attributes);
    const isActive = valuesOf(root, 'supportedCapabilities').includes(ACTIVE_DIRECTORY_CAPABILITY);
    return isActive ? activeDirectory(client, root) : plainDirectory(this.options);
  }
}
