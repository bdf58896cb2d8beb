/**
 * Who may see a document. Each document is stored with an ACL: a string that records the area that read
 * it, that area's `Access` at the time, and the document's own rights. Engines only compare such strings.
 *
 * The invariant: whatever has become of the config since, a document is shown no more widely than its ACL
 * says, unless the `Access` of that very area was edited later. What cannot be understood admits no one.
 *
 * @example
 * const acl = aclOf(config, area, groupRights(['sales']));
 * new AclJudge(config).admitterOf({ name: 'olga', groups: ['sales'] })(acl); // true, if `Access` agrees
 */

/** A person or a program, as a sign-in has established it. A guest has no name. */
export interface Identity {
  readonly name?: string;
  readonly groups: readonly string[];
  /** Windows security identifiers, with the well-known ones such as `S-1-1-0`. */
  readonly sids?: readonly string[];
  /**
   * Set, if only to an empty list, for a user of a directory. Groups then match in any letter case, and
   * the name and the groups also as `DOMAIN\name` and `name@domain`.
   */
  readonly domains?: readonly string[];
}

/** Who is asking: an identity, only its groups, or `all` for whoever holds the config, such as the CLI. */
export type Caller = Identity | readonly string[] | 'all';

export const GUEST: Identity = { groups: [] };

export type AreaAccess = 'Everyone' | readonly string[];

export interface AclEntry {
  readonly allows: boolean;
  readonly kind: 'user' | 'group' | 'sid' | 'anyone';
  /** Empty for `anyone`. */
  readonly name: string;
}

/** The first entry that names the caller decides. A caller whom none names is refused. */
export interface AccessList {
  /** What it guards, as it reads in a sentence: "the file". Keep paths out, so that equal rights stay equal. */
  readonly of: string;
  readonly entries: readonly AclEntry[];
}

/** A document's own rights: lists that must all admit the caller, or the reason why no one is admitted. */
export type Rights = readonly AccessList[] | { readonly nobody: string };

export const NO_OWN_RIGHTS: Rights = [];

export function nobody(reason: string): Rights {
  return { nobody: reason };
}

/** Admits the members of any of these groups. An empty list admits no one. */
export function groupRights(groups: readonly string[]): Rights {
  const entries = [...new Set(groups)]
    .sort()
    .map((name): AclEntry => ({ allows: true, kind: 'group', name }));
  return [{ of: 'the document', entries }];
}

/** An entry of an NT DACL, with the numbers of MS-DTYP. */
export interface Ace {
  readonly type: number;
  readonly flags: number;
  readonly mask: number;
  readonly sid: string;
}

const ACE_TYPES = { allowed: 0, denied: 1 };
const INHERIT_ONLY = 0x08;
const READ_CONTROL = 0x20000;
/**
 * What a program asks for when it opens a file to read it: the data, the extended attributes, the DACL, and
 * waiting on it. So a deny of Write, which holds the last two, also stops reading. Plain attributes are not
 * listed, since servers grant them anyway.
 */
const RIGHTS_TO_OPEN = [0x1, 0x8, READ_CONTROL, 0x100000];
const GENERIC_ALL = 0x10000000;
const GENERIC_READ = 0x80000000;
const OWNER_RIGHTS_SID = 'S-1-3-4';

/** Such an entry is only handed down, and says nothing of the folder that has it. */
export function isInheritOnly({ flags }: Ace): boolean {
  return (flags & INHERIT_ONLY) !== 0;
}

function entriesFor(right: number, aces: readonly Ace[], ownerSid?: string): AclEntry[] {
  const entries: AclEntry[] = [];
  const ownerMayReadDacl = !aces.some(({ sid }) => sid === OWNER_RIGHTS_SID);
  if (right === READ_CONTROL && ownerSid && ownerMayReadDacl)
    entries.push({ allows: true, kind: 'sid', name: ownerSid });
  for (const { type, mask, sid } of aces) {
    if (!(mask & (right | GENERIC_ALL | GENERIC_READ))) continue;
    const name = sid === OWNER_RIGHTS_SID ? ownerSid : sid;
    // A conditional entry may refuse anyone, so nothing after it can be trusted.
    if (name === undefined || (type !== ACE_TYPES.allowed && type !== ACE_TYPES.denied)) break;
    const allows = type === ACE_TYPES.allowed;
    // Servers map generic rights when they store a DACL, and grant nothing by one that is left.
    if (!allows || mask & right) entries.push({ allows, kind: 'sid', name });
  }
  return entries;
}

/** Whether the first list admits no one whom the second refuses, as far as is plain from their entries. */
function implies(first: readonly AclEntry[], second: readonly AclEntry[]): boolean {
  let matched = 0;
  for (const { allows, name } of second) {
    while (matched < first.length && !first[matched].allows && first[matched].name !== name) matched++;
    if (matched === first.length) return true;
    if (first[matched].name === name && first[matched].allows === allows) matched++;
    else if (!allows) return false;
  }
  return first.slice(matched).every(({ allows }) => !allows);
}

/**
 * Who may open a file by its DACL. Order decides: an own allow comes before an inherited deny. Each right is
 * decided by itself, though in most DACLs that of the data says all.
 */
export function daclRights(
  aces: readonly Ace[],
  ownerSid?: string,
  of = 'the file',
  wanted = RIGHTS_TO_OPEN,
): Rights {
  const effective = aces.filter((ace) => !isInheritOnly(ace));
  const lists: AccessList[] = [];
  for (const right of wanted) {
    const entries = entriesFor(right, effective, ownerSid);
    if (!lists.some((list) => implies(list.entries, entries))) lists.push({ of, entries });
  }
  return lists;
}

/** Rights that admit only those whom all of these admit, such as a share's and a file's. */
export function allOf(...parts: readonly Rights[]): Rights {
  return parts.find((part) => 'nobody' in part) ?? parts.flatMap((part) => ('nobody' in part ? [] : part));
}

/** What an ACL needs to know of an area. */
export interface GuardedArea {
  readonly prefix: string;
  readonly access: AreaAccess;
  /** False when `access` is only the default. */
  readonly accessIsExplicit?: boolean;
  /** The prefix of the area that sets `access`, when that is an outer one. */
  readonly accessFrom?: string;
  /** Whether its documents are read with credentials. */
  readonly signsIn?: boolean;
  /** Stands for the `Exclude` rules that its documents have passed. */
  readonly excludeKey?: string;
}

/** What an ACL needs to know of a config. */
export interface AccessConfig {
  readonly areas: readonly GuardedArea[];
  /** By an area's prefix, when its `Access` was written, in milliseconds since 1970. With none, it opens nothing. */
  readonly accessDates?: ReadonlyMap<string, number>;
}

/** The area that read a document, as it was then. */
export interface Stamp extends GuardedArea {
  /** That of the config. It tells a later edit of `Access` from a server that has not yet seen this one. */
  readonly editedAt: number;
}

export interface Acl {
  readonly stamp: Stamp;
  readonly rights: Rights;
}

/** The ACL of a document from an index that knew none. Today's `Access` alone decides. */
export const UNSTAMPED = '';

const KIND_LETTERS = { user: 'u', group: 'g', sid: 's', anyone: 'a' } as const;
const KINDS = { u: 'user', g: 'group', s: 'sid', a: 'anyone' } as const;

/** A list is its `of`, then its entries, such as `+ghr` for "allow the group hr". A text admits nobody. */
type StoredRights = string[][] | string;
type StoredAcl = [
  editedAt: number,
  prefix: string,
  access: AreaAccess,
  accessFrom: string,
  signsIn: 0 | 1,
  excludeKey: string,
  rights: StoredRights,
];

function encodeList({ of, entries }: AccessList): string[] {
  // Refusals at the end say no more than the end itself.
  const deciding = entries.slice(0, entries.findLastIndex(({ allows }) => allows) + 1);
  return [
    of,
    ...deciding.map(({ allows, kind, name }) => `${allows ? '+' : '-'}${KIND_LETTERS[kind]}${name}`),
  ];
}

function decodeList([of, ...entries]: readonly string[]): AccessList {
  const decodeEntry = (entry: string): AclEntry => {
    const kind = KINDS[entry[1] as keyof typeof KINDS];
    if (!kind) throw new Error(`Unknown ACL entry: ${entry}`);
    return { allows: entry[0] === '+', kind, name: entry.slice(2) };
  };
  return { of, entries: entries.map(decodeEntry) };
}

/** The ACL of a document that this area reads now. */
export function aclOf(
  { editedAt }: Pick<Stamp, 'editedAt'>,
  { prefix, access, accessFrom = prefix, signsIn, excludeKey = '' }: GuardedArea,
  rights: Rights = NO_OWN_RIGHTS,
): string {
  const isOpen = access === 'Everyone';
  const stored: StoredAcl = [
    isOpen ? 0 : editedAt,
    prefix,
    isOpen ? access : access.toSorted(),
    isOpen || accessFrom === prefix ? '' : accessFrom,
    signsIn ? 1 : 0,
    excludeKey,
    'nobody' in rights ? rights.nobody : rights.map(encodeList),
  ];
  return JSON.stringify(stored);
}

/** Undefined for `UNSTAMPED`, and for what is no ACL. */
export function decodeAcl(acl: string): Acl | undefined {
  try {
    const [editedAt, prefix, access, accessFrom, signsIn, excludeKey, rights]: StoredAcl = JSON.parse(acl);
    return {
      stamp: {
        editedAt,
        prefix,
        access,
        accessFrom: accessFrom || prefix,
        signsIn: signsIn === 1,
        excludeKey,
      },
      rights: typeof rights === 'string' ? nobody(rights) : rights.map(decodeList),
    };
  } catch {
    return undefined;
  }
}

/** Whether a stored ACL may stay in place of a new one. An edit of other keys of the config changes none. */
export function isSameAcl(stored: string, current: string): boolean {
  const withoutTime = (acl: string) => acl.slice(acl.indexOf(',') + 1);
  return stored === current || withoutTime(stored) === withoutTime(current);
}

/** Whether an ACL holds rights of the document's own. */
export function hasOwnRights(acl: string): boolean {
  return acl !== UNSTAMPED && !acl.endsWith(',[]]');
}

/** Whether the first admits someone whom the second may not. */
export function admitsMore(access: AreaAccess, than: AreaAccess): boolean {
  return than !== 'Everyone' && (access === 'Everyone' || access.some((group) => !than.includes(group)));
}

/** Whether text that the second area has read must not pass to the first without being read again. */
export function isMoreOpen(area: GuardedArea, than: GuardedArea): boolean {
  return admitsMore(area.access, than.access) || (than.signsIn === true && !area.signsIn);
}

/** An area also gets another `Access` when the one that it inherited from is deleted, which is no edit. */
export function hasLostItsAccess(
  area: GuardedArea,
  before: GuardedArea,
  areas: Pick<ReadonlySet<string>, 'has'>,
): boolean {
  const setsItsOwn = (area.accessFrom ?? area.prefix) === area.prefix && area.accessIsExplicit !== false;
  return !setsItsOwn && !areas.has(before.accessFrom ?? before.prefix);
}

/** Whether a caller may see a document, and why, in a sentence with no full stop. */
export interface Ruling {
  readonly visible: boolean;
  readonly reason: string;
}

/** A list made ready to be tested against many callers. */
interface PreparedList extends AccessList {
  /** For each entry, what a caller must hold to be named by it. */
  readonly keys: readonly string[];
  /** The same for a caller whose groups match in any letter case. */
  readonly caselessKeys: readonly string[];
  /** For each entry that refuses a SID of a domain or a machine, which one that is. */
  readonly refusedDomains: readonly (string | undefined)[];
}

/** All that an ACL demands under one config. */
type Demands =
  | readonly PreparedList[]
  | {
      readonly nobody: string;
      /** Hidden even from whoever holds the config. */
      readonly isOrphan?: boolean;
    };

function keyOf(kind: AclEntry['kind'], name: string, isCaseless: boolean): string {
  const normal = name.normalize();
  return KIND_LETTERS[kind] + (kind === 'group' && !isCaseless ? normal : normal.toLowerCase());
}

/** Undefined for a well-known SID. Samba's own Unix users and groups count as a domain each. */
function domainOfSid(sid: string): string | undefined {
  return /^S-1-(?:5-21|22)(?:-\d+)+(?=-\d+$)/.exec(sid)?.[0];
}

function prepare({ of, entries }: AccessList): PreparedList {
  const keys = (isCaseless: boolean) => entries.map(({ kind, name }) => keyOf(kind, name, isCaseless));
  const refusedDomains = entries.map(({ allows, kind, name }) =>
    !allows && kind === 'sid' ? domainOfSid(name) : undefined,
  );
  return { of, entries, keys: keys(false), caselessKeys: keys(true), refusedDomains };
}

function listsOf(of: string, access: AreaAccess): AccessList[] {
  if (access === 'Everyone') return [];
  return [{ of, entries: access.map((name) => ({ allows: true, kind: 'group', name })) }];
}

/** All the names that one caller goes by. */
class Credentials {
  readonly #keys = new Set([keyOf('anyone', '', false)]);
  readonly #isCaseless: boolean;
  readonly #sidDomains: ReadonlySet<string | undefined>;

  constructor(caller: Exclude<Caller, 'all'>) {
    const { name, groups, sids = [], domains }: Identity = 'groups' in caller ? caller : { groups: caller };
    this.#isCaseless = domains !== undefined;
    this.#sidDomains = new Set(sids.map(domainOfSid));
    const add = (kind: AclEntry['kind'], short: string) => {
      const qualified = (domains ?? []).flatMap((domain) => [`${domain}\\${short}`, `${short}@${domain}`]);
      for (const spelling of [short, ...qualified]) this.#keys.add(keyOf(kind, spelling, this.#isCaseless));
    };
    if (name) add('user', name);
    for (const group of groups) add('group', group);
    for (const sid of sids) this.#keys.add(keyOf('sid', sid, true));
  }

  isIn(group: string): boolean {
    return this.#keys.has(keyOf('group', group, this.#isCaseless));
  }

  decidingEntry(list: PreparedList): AclEntry | undefined {
    const keys = this.#isCaseless ? list.caselessKeys : list.keys;
    for (let position = 0; position < keys.length; position++) {
      if (this.#keys.has(keys[position])) return list.entries[position];
      // No directory tells who is in a file server's own groups, so the caller may be.
      const domain = list.refusedDomains[position];
      if (domain !== undefined && !this.#sidDomains.has(domain)) return list.entries[position];
    }
    return undefined;
  }

  pass(lists: readonly PreparedList[]): boolean {
    return lists.every((list) => this.decidingEntry(list)?.allows === true);
  }
}

/** Tests the `Access` of areas for one caller. */
export function accessAdmitterOf(caller: Caller): (access: AreaAccess) => boolean {
  if (caller === 'all') return () => true;
  const credentials = new Credentials(caller);
  return (access) => access === 'Everyone' || access.some((group) => credentials.isIn(group));
}

function describeSubject({ kind, name }: AclEntry): string {
  if (kind === 'anyone') return 'everyone else';
  return kind === 'sid' ? name : `the ${kind} ${name}`;
}

function describeDecision({ of, entries }: AccessList, entry: AclEntry | undefined): string {
  if (entry && (entry.allows || entry.kind !== 'anyone'))
    return `${of} ${entry.allows ? 'admits' : 'refuses'} ${describeSubject(entry)}`;
  const admitted = entries.filter(({ allows }) => allows).map(describeSubject);
  return admitted.length > 0 ? `${of} admits only ${admitted.join(', ')}` : `${of} admits no one`;
}

/** Judges a caller by rights alone, with no regard to any area. */
export function judgeRights(caller: Caller, rights: Rights): Ruling {
  if (caller === 'all') return { visible: true, reason: 'whoever holds the config sees every document' };
  if ('nobody' in rights) return { visible: false, reason: `no one is admitted: ${rights.nobody}` };
  const credentials = new Credentials(caller);
  const reasons: string[] = [];
  for (const list of rights.map(prepare)) {
    const entry = credentials.decidingEntry(list);
    const reason = describeDecision(list, entry);
    if (!entry?.allows) return { visible: false, reason };
    reasons.push(reason);
  }
  return { visible: true, reason: [...new Set(reasons)].join('; ') || 'it is open to everyone' };
}

/** Judges a caller by the `Access` of one area alone. */
export function judgeAccess(caller: Caller, { prefix, access }: GuardedArea): Ruling {
  return judgeRights(caller, listsOf(`the Access of ${prefix}`, access));
}

const MAX_REMEMBERED_ACLS = 200_000;

/**
 * Judges ACLs under one config. It does not know a document's URL: the area that covers the URL today
 * must admit the caller too.
 */
export class AclJudge {
  readonly #areas: ReadonlyMap<string, GuardedArea>;
  readonly #accessDates: AccessConfig['accessDates'];
  readonly #demands = new Map<string, Demands>();

  constructor({ areas, accessDates }: AccessConfig) {
    this.#areas = new Map(areas.map((area) => [area.prefix, area]));
    this.#accessDates = accessDates;
  }

  /** The test that an engine applies to each distinct ACL. */
  admitterOf(caller: Caller): (acl: string) => boolean {
    const credentials = caller === 'all' ? undefined : new Credentials(caller);
    return (acl) => {
      const demands = this.#demandsOf(acl);
      if ('nobody' in demands) return !credentials && !demands.isOrphan;
      return !credentials || credentials.pass(demands);
    };
  }

  /** The same test, with the rule or the entry that decides. */
  judge(caller: Caller, acl: string): Ruling {
    const demands = this.#demandsOf(acl);
    const isOrphan = 'nobody' in demands && demands.isOrphan;
    return judgeRights(isOrphan ? GUEST : caller, demands);
  }

  /** False if a run has already held the documents with this ACL against this config's `Exclude`. */
  predatesExclude(acl: string): boolean {
    const stamp = decodeAcl(acl)?.stamp;
    return !stamp || stamp.excludeKey !== this.#areas.get(stamp.prefix)?.excludeKey;
  }

  #demandsOf(acl: string): Demands {
    let demands = this.#demands.get(acl);
    if (!demands) {
      if (this.#demands.size >= MAX_REMEMBERED_ACLS) this.#demands.clear();
      demands = this.#workOut(acl);
      this.#demands.set(acl, demands);
    }
    return demands;
  }

  #workOut(acl: string): Demands {
    if (acl === UNSTAMPED) return [];
    const decoded = decodeAcl(acl);
    if (!decoded) return { nobody: 'its stored rights cannot be understood' };
    const { stamp, rights } = decoded;
    const area = this.#areas.get(stamp.prefix);
    if (!area && (stamp.access !== 'Everyone' || stamp.signsIn)) {
      return {
        nobody: `the closed area ${stamp.prefix}, which read it, is not in the config`,
        isOrphan: true,
      };
    }
    if ('nobody' in rights) return rights;

    const present = area ? listsOf(`the Access of ${area.prefix}`, area.access) : [];
    const isEditedSince = (this.#accessDates?.get(stamp.prefix) ?? 0) > stamp.editedAt;
    const isSuperseded = area && isEditedSince && !hasLostItsAccess(area, stamp, this.#areas);
    const former = isSuperseded ? [] : listsOf('the Access that it was indexed under', stamp.access);
    return [...present, ...former, ...rights].map(prepare);
  }
}
