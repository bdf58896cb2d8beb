/**
 * Who may read a file or pass through a folder, by libsmbclient's text of its security descriptor.
 *
 * Samba reports modes and POSIX ACLs as a DACL too, but then it is the kernel that decides, by other rules: a
 * class with no right refuses its members, and no one passes through a closed folder.
 */
import { LRUCache } from 'lru-cache';
import {
  type Ace,
  type AclEntry,
  daclRights,
  isInheritOnly,
  NO_OWN_RIGHTS,
  nobody,
  type Rights,
} from '../../src/core/acl.js';

const ACE = /^ACL:(S-[\d-]+):(\d+)\/(\d+)\/(0x[\da-f]+)$/i;
const DISTINCT_DESCRIPTORS = 10_000;
const ALLOWED = 0;
const INHERITED = 0x10;
const READ_DATA = 0x1;
const TRAVERSE = 0x20;
const EVERYONE = 'S-1-1-0';
/** Samba's Unix groups, and the built-in ones. */
const GROUP_SID = /^S-1-(?:22-2|5-32)-/;
const FOLDER = 'a folder above it';

export interface Descriptor {
  readonly isPosix: boolean;
  readonly toRead: Rights;
  /** Empty if all may pass. */
  readonly toPass: Rights;
}

interface Dacl {
  readonly aces: readonly Ace[];
  readonly owner?: string;
  readonly group?: string;
}

/** Samba names the owner, the group and Everyone even if they have no right, and marks nothing as inherited. */
function looksPosix({ aces, owner, group }: Dacl): boolean {
  return (
    aces.every(({ type, flags }) => type === ALLOWED && !(flags & INHERITED)) &&
    [owner, group, EVERYONE].every((named) => aces.some(({ sid }) => sid === named))
  );
}

/**
 * As the kernel decides: the owner, then named users, then any one of the caller's groups, then the others.
 * A SID of a domain does not tell a user from a group, so one that lacks the right is refused as a user is.
 */
function posixRights({ aces, owner, group }: Dacl, right: number, of: string): Rights {
  const admitted = new Set(aces.filter(({ mask }) => mask & right).map(({ sid }) => sid));
  const named = [...new Set(aces.map(({ sid }) => sid))].filter((sid) => sid !== EVERYONE && sid !== owner);
  const refused = named.filter((sid) => !admitted.has(sid));
  const isGroup = (sid: string) => sid === group || GROUP_SID.test(sid);
  const entries = [
    ...(owner ? [owner] : []),
    ...refused.filter((sid) => !isGroup(sid)),
    ...named.filter((sid) => admitted.has(sid)),
    ...refused.filter(isGroup),
    EVERYONE,
  ].map((name): AclEntry => ({ allows: admitted.has(name), kind: 'sid', name }));
  // Files that all may read then share one ACL, whoever owns them.
  return [{ of, entries: entries.every(({ allows }) => allows) ? entries.slice(-1) : entries }];
}

function admitsEveryone(rights: Rights): boolean {
  if ('nobody' in rights) return false;
  return rights.every(({ entries: [first] }) => first?.allows && first.name === EVERYONE);
}

export function unreadDescriptor(reason: string): Descriptor {
  return { isPosix: false, toRead: nobody(reason), toPass: nobody(`of ${FOLDER}, ${reason}`) };
}

function parse(text: string): Descriptor {
  const fields = text.split(',');
  const fieldOf = (key: string) =>
    fields.find((field) => field.startsWith(key))?.slice(key.length) || undefined;
  const all: Ace[] = [];
  for (const field of fields.filter((each) => each.startsWith('ACL:'))) {
    const [, sid, type, flags, mask] = ACE.exec(field) ?? [];
    if (sid === undefined) return unreadDescriptor('its DACL cannot be understood');
    all.push({ sid, type: Number(type), flags: Number(flags), mask: Number(mask) });
  }
  // The library writes a null DACL, which admits all, exactly as an empty one, which admits no one.
  if (all.length === 0) return unreadDescriptor('its DACL is empty or absent');

  const dacl = {
    aces: all.filter((ace) => !isInheritOnly(ace)),
    owner: fieldOf('OWNER:'),
    group: fieldOf('GROUP:'),
  };
  const isPosix = looksPosix(dacl);
  const [toRead, toPass] = isPosix
    ? [posixRights(dacl, READ_DATA, 'the file'), posixRights(dacl, TRAVERSE, FOLDER)]
    : [daclRights(all, dacl.owner), daclRights(all, dacl.owner, FOLDER, [TRAVERSE])];
  return { isPosix, toRead, toPass: admitsEveryone(toPass) ? NO_OWN_RIGHTS : toPass };
}

const parsed = new LRUCache<string, Descriptor>({ max: DISTINCT_DESCRIPTORS, memoMethod: parse });

/** Equal texts give one object. */
export function parseDescriptor(text: string): Descriptor {
  return parsed.memo(text);
}
