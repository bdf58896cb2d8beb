/**
 * Turns what file systems store of rights into entries of which the first that names a caller decides.
 * Bytes that are not understood throw.
 */
import { type Ace, type AclEntry, daclRights } from '../../src/core/acl.js';
import { formatSid } from '../../src/core/sid.js';

export interface Ownership {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

/** Reading a file, or passing through a folder. */
export type Use = 'read' | 'enter';

export type NameOfId = (kind: 'user' | 'group', id: number) => string;

/** `CORP\olga` and `olga@corp` may be a caller known only as `olga`: reason enough to refuse, but not to admit. */
function entriesFor(kind: 'user' | 'group', name: string, allows: boolean): AclEntry[] {
  const short = name.replace(/^.*\\|@.*$/g, '');
  return (allows || short === name ? [name] : [name, short]).map((each) => ({ allows, kind, name: each }));
}

function anyone(allows: boolean): AclEntry {
  return { allows, kind: 'anyone', name: '' };
}

const POSIX_BITS = { read: 4, enter: 1 };
const POSIX_TAGS = { owner: 0x01, user: 0x02, owningGroup: 0x04, group: 0x08, mask: 0x10, other: 0x20 };
const POSIX_VERSION = 2;
const POSIX_HEADER_SIZE = 4;
const POSIX_ENTRY_SIZE = 8;
const MODE_SHIFTS = { owner: 6, group: 3 };
const GROUP_MODE = 0o070;

/** The entries of `system.posix_acl_access`: a version, then a tag, rights and an id for each, little-endian. */
function* parsePosixAcl(bytes: Buffer): Iterable<{ tag: number; bits: number; id: number }> {
  if (bytes.readUInt32LE(0) !== POSIX_VERSION) throw new Error('its POSIX ACL has an unknown version');
  for (let at = POSIX_HEADER_SIZE; at < bytes.length; at += POSIX_ENTRY_SIZE) {
    const tag = bytes.readUInt16LE(at);
    if (!Object.values(POSIX_TAGS).includes(tag)) throw new Error('its POSIX ACL has an unknown entry');
    yield { tag, bits: bytes.readUInt16LE(at + 2), id: bytes.readUInt32LE(at + 4) };
  }
}

/** As Linux decides: the owner, then named users, then any one of the caller's groups, then the others. */
export function posixEntries(
  { mode, uid, gid }: Ownership,
  acl: Buffer | undefined,
  use: Use,
  nameOf: NameOfId,
): AclEntry[] {
  const grants = (bits: number) => (bits & POSIX_BITS[use]) !== 0;
  // With an ACL, the mode's bits for the group are its mask. The kernel ignores an ACL whose mask is empty.
  const mask = mode >> MODE_SHIFTS.group;
  const stored =
    acl && mode & GROUP_MODE
      ? [...parsePosixAcl(acl)]
      : [{ tag: POSIX_TAGS.owningGroup, bits: mask, id: gid }];
  const users = entriesFor('user', nameOf('user', uid), grants(mode >> MODE_SHIFTS.owner));
  const groups: AclEntry[] = [];
  for (const { tag, bits, id } of stored) {
    const allows = grants(bits & mask);
    if (tag === POSIX_TAGS.user && id !== uid) users.push(...entriesFor('user', nameOf('user', id), allows));
    if (tag === POSIX_TAGS.group) groups.push(...entriesFor('group', nameOf('group', id), allows));
    if (tag === POSIX_TAGS.owningGroup) groups.push(...entriesFor('group', nameOf('group', gid), allows));
  }
  const allowingFirst = groups.toSorted((a, b) => Number(b.allows) - Number(a.allows));
  return [...users, ...allowingFirst, anyone(grants(mode))];
}

const NFS4_BITS = { read: 0x1, enter: 0x20 };
const NFS4_TYPES = { allow: 0, deny: 1, audit: 2, alarm: 3 };
const NFS4_FLAGS = { inheritOnly: 0x8, isGroup: 0x40 };
const XDR_WORD = 4;

/** `system.nfs4_acl`, as in RFC 7530: a count, then a type, flags, a mask and a name for each entry. */
export function nfs4Entries({ uid, gid }: Ownership, bytes: Buffer, use: Use, nameOf: NameOfId): AclEntry[] {
  let at = 0;
  const nextWord = () => {
    at += XDR_WORD;
    return bytes.readUInt32BE(at - XDR_WORD);
  };
  const entries: AclEntry[] = [];
  for (let left = nextWord(); left > 0; left--) {
    const [type, flags, mask, length] = [nextWord(), nextWord(), nextWord(), nextWord()];
    if (type > NFS4_TYPES.alarm || at + length > bytes.length) throw new Error('its NFS 4 ACL is damaged');
    const who = bytes.toString('utf8', at, at + length);
    at += Math.ceil(length / XDR_WORD) * XDR_WORD;
    if (type >= NFS4_TYPES.audit || flags & NFS4_FLAGS.inheritOnly || !(mask & NFS4_BITS[use])) continue;

    const allows = type === NFS4_TYPES.allow;
    const kind = flags & NFS4_FLAGS.isGroup ? 'group' : 'user';
    if (who === 'OWNER@') entries.push(...entriesFor('user', nameOf('user', uid), allows));
    else if (who === 'GROUP@') entries.push(...entriesFor('group', nameOf('group', gid), allows));
    // Another special name, such as NETWORK@, may stand for any caller.
    else if (who === 'EVERYONE@' || (who.endsWith('@') && !allows)) entries.push(anyone(allows));
    else entries.push(...entriesFor(kind, /^\d+$/.test(who) ? nameOf(kind, Number(who)) : who, allows));
  }
  return entries;
}

/** For a folder, `acl_to_text` calls the right to pass `execute`. */
const MAC_RIGHTS = { read: 'read', enter: 'execute' };
const MAC_ENTRY = /^(user|group):[\dA-F-]+:(.*):-?\d*:(allow|deny)((?:,\w+)*)(?::([\w,]*))?$/;
/** The system's own groups, whose members no sign-in tells. */
const MAC_COMPUTED_GROUPS = ['everyone', 'localaccounts', 'netaccounts', 'authedusers', 'owner', 'group'];

/** An ACL of macOS, whose entries come before the mode: a header, then lines such as `user:UUID:olga:501:deny:read`. */
export function macEntries(inode: Ownership, text: string, use: Use, nameOf: NameOfId): AclEntry[] {
  const entries: AclEntry[] = [];
  for (const line of text.trimEnd().split('\n').slice(1)) {
    const [, kind, name, type, flags, rights = ''] = MAC_ENTRY.exec(line) ?? [];
    if (kind !== 'user' && kind !== 'group') throw new Error('its ACL cannot be understood');
    if (flags.includes('only_inherit') || !rights.split(',').includes(MAC_RIGHTS[use])) continue;

    const allows = type === 'allow';
    const mayBeAnyone = name === '' || (kind === 'group' && MAC_COMPUTED_GROUPS.includes(name));
    if (!mayBeAnyone) entries.push(...entriesFor(kind, name, allows));
    else if (!allows || name === 'everyone') entries.push(anyone(allows));
  }
  return [...entries, ...posixEntries(inode, undefined, use, nameOf)];
}

const DESCRIPTOR_OFFSETS = { owner: 4, dacl: 16 };
const DACL_OFFSETS = { count: 4, entries: 8 };
const ACE_OFFSETS = { flags: 1, size: 2, mask: 4, sid: 8 };
const LAST_PLAIN_ACE_TYPE = 1;

/** `system.cifs_acl`, a self-relative security descriptor as in MS-DTYP. One with no DACL admits no one. */
export function cifsEntries(bytes: Buffer): readonly AclEntry[] {
  const ownerAt = bytes.readUInt32LE(DESCRIPTOR_OFFSETS.owner);
  const daclAt = bytes.readUInt32LE(DESCRIPTOR_OFFSETS.dacl);
  const count = daclAt === 0 ? 0 : bytes.readUInt16LE(daclAt + DACL_OFFSETS.count);
  const aces: Ace[] = [];
  for (
    let at = daclAt + DACL_OFFSETS.entries;
    aces.length < count;
    at += bytes.readUInt16LE(at + ACE_OFFSETS.size)
  ) {
    const type = bytes.readUInt8(at);
    aces.push({
      type,
      flags: bytes.readUInt8(at + ACE_OFFSETS.flags),
      mask: bytes.readUInt32LE(at + ACE_OFFSETS.mask),
      sid: type <= LAST_PLAIN_ACE_TYPE ? formatSid(bytes.subarray(at + ACE_OFFSETS.sid)) : '',
    });
  }
  const rights = daclRights(aces, ownerAt === 0 ? undefined : formatSid(bytes.subarray(ownerAt)));
  return 'nobody' in rights ? [] : rights[0].entries;
}
