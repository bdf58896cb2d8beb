/**
 * The own rights of files on disk. An area's `Access` speaks for one folder: that of the area which sets it.
 * A file that the whole audience of that folder can read has no further rights. Any other is shown only to
 * those whom it and the folders between admit. Rights that cannot be read admit no one.
 *
 * @example
 * const folder = new RightsReader(config).atRootOf(area).enter('/srv/share/hr', statSync('/srv/share/hr'));
 * const rights = folder.rightsOf('/srv/share/hr/pay.xlsx', statSync('/srv/share/hr/pay.xlsx'));
 */
import { spawnSync } from 'node:child_process';
import { lstatSync, type Stats, statfsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { Area, Config } from '../../config/config.js';
import {
  type AccessList,
  type AclEntry,
  allOf,
  NO_OWN_RIGHTS,
  nobody,
  type Rights,
} from '../../src/core/acl.js';
import { messageOf } from '../../src/core/errors.js';
import {
  cifsEntries,
  macEntries,
  type NameOfId,
  nfs4Entries,
  type Ownership,
  posixEntries,
  type Use,
} from './acl-formats.js';
import { type BytePath, toSystemPath } from './folder-listing.js';
import { nameOfId, readAttribute, readMacAcl } from './libc.js';
import { folderOf, pathOfUrl } from './paths.js';
import { realPathOf } from './skips.js';

export type Inode = Ownership & Pick<Stats, 'dev'>;

type FileSystem = 'local' | 'nfs' | 'cifs' | 'mac';

/** By the magic numbers that Linux's `statfs` gives. */
const NETWORK_FILE_SYSTEMS = new Map<number, FileSystem>([
  [0x6969, 'nfs'],
  [0xff534d42, 'cifs'],
  [0xfe534d42, 'cifs'],
]);
const REMEDY = 'Set "FileRights: Ignore" on the area to leave it to Access';
/** Everyone and Authenticated Users: each holds all who can reach a Windows share. */
const SIDS_OF_ALL = ['S-1-1-0', 'S-1-5-11'];
const MAX_REMEMBERED = 50_000;

/** What the system is asked, so that tests can stand in for file systems that their kernel lacks. */
export interface RightsSystem {
  readonly fileSystemOf: (path: BytePath) => FileSystem;
  readonly readAttribute: typeof readAttribute;
  readonly readMacAcl: typeof readMacAcl;
  readonly nameOfId: NameOfId;
}

/** `df -l` lists a path, below its header, only if it is. The modes that macOS shows on a mount are made up. */
function isOnLocalDisk(path: BytePath): boolean {
  const { stdout } = spawnSync('/bin/df', ['-l', Buffer.from(path, 'latin1').toString()], {
    encoding: 'utf8',
  });
  return stdout.trim().includes('\n');
}

const THIS_SYSTEM: RightsSystem = {
  fileSystemOf(path) {
    if (process.platform === 'darwin') {
      if (isOnLocalDisk(path)) return 'mac';
      throw new Error(`on macOS, the rights on a network mount are not read. ${REMEDY}`);
    }
    if (process.platform !== 'linux')
      throw new Error(`the rights of files are read only on Linux and macOS. ${REMEDY}`);
    return NETWORK_FILE_SYSTEMS.get(statfsSync(toSystemPath(path)).type >>> 0) ?? 'local';
  },
  readAttribute,
  readMacAcl,
  nameOfId,
};

/** Whether these entries admit all whom `subject` stands for, whatever else they may belong to. */
function admitsAll(entries: readonly AclEntry[], subject: Pick<AclEntry, 'kind' | 'name'>): boolean {
  for (const { allows, kind, name } of entries) {
    const isAll =
      kind === 'anyone' || (kind === 'sid' && subject.kind === 'sid' && SIDS_OF_ALL.includes(name));
    if (isAll || (kind === subject.kind && name === subject.name)) return allows;
    const isAnotherUser = kind === 'user' && subject.kind === 'user';
    if (!allows && !isAnotherUser) return false;
  }
  return false;
}

/** The groups and others who can enter a folder; if there are none, its users. */
function audienceOf(entries: readonly AclEntry[]): readonly AclEntry[] {
  const admitted = entries.filter(({ allows }) => allows);
  const others = admitted.filter(({ kind }) => kind === 'anyone');
  const groups = admitted.filter(({ kind }) => kind !== 'user');
  return (
    [others, groups, admitted].find((audience) => audience.length > 0) ?? [
      { allows: true, kind: 'anyone', name: '' },
    ]
  );
}

function isUnder(path: BytePath, folder: BytePath): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

/** What the way down to one folder demands. Folders that demand the same share one object. */
export class FolderRights {
  readonly #ofFiles = new WeakMap<readonly AclEntry[], Rights>();
  readonly #ofFolders = new WeakMap<readonly AclEntry[], FolderRights>();

  constructor(
    private readonly reader: RightsReader,
    /** Those whom `Access` speaks for. */
    private readonly audience: readonly AclEntry[],
    /** Those of the folders between. */
    private readonly rights: Rights,
  ) {}

  enter(path: BytePath, inode: Inode): FolderRights {
    const below = (rights: Rights) =>
      new FolderRights(this.reader, this.audience, allOf(this.rights, rights));
    try {
      // Windows lets everyone pass through folders.
      if (this.reader.fileSystemOf(path, inode) === 'cifs') return this;
      const entries = this.reader.entriesOf(path, inode, 'enter');
      const lists = this.#listsOf('folder', path, entries);
      const folder = lists.length === 0 ? this : (this.#ofFolders.get(entries) ?? below(lists));
      this.#ofFolders.set(entries, folder);
      return folder;
    } catch (error) {
      return below(nobody(`in a folder above it, ${messageOf(error)}`));
    }
  }

  /** Files with equal rights get one object. */
  rightsOf(path: BytePath, inode: Inode): Rights {
    try {
      const entries = this.reader.entriesOf(path, inode, 'read');
      const rights = this.#ofFiles.get(entries) ?? this.#withFile(this.#listsOf('file', path, entries));
      this.#ofFiles.set(entries, rights);
      return rights;
    } catch (error) {
      return nobody(messageOf(error));
    }
  }

  #withFile(own: Rights): Rights {
    const rights = allOf(this.rights, own);
    if ('nobody' in rights) return rights;
    const admitsAudience = ({ entries }: AccessList) =>
      this.audience.every((subject) => admitsAll(entries, subject));
    return rights.every(admitsAudience) ? NO_OWN_RIGHTS : rights;
  }

  /** None for entries that refuse no one. */
  #listsOf(kind: 'file' | 'folder', path: BytePath, entries: readonly AclEntry[]): AccessList[] {
    if (admitsAll(entries, { kind: 'anyone', name: '' })) return [];
    const folder = this.reader.namesFolders
      ? `the folder ${Buffer.from(path, 'latin1')}`
      : 'a folder above it';
    return [{ of: kind === 'file' ? 'the file' : folder, entries }];
  }
}

export interface RightsOptions {
  /** For an explanation. Stored rights hold no paths, so that equal rights stay equal. */
  readonly namesFolders?: boolean;
  readonly system?: RightsSystem;
}

/** Reads rights for one run or one request. It remembers names and mounts for that long. */
export class RightsReader {
  readonly namesFolders: boolean;
  readonly #system: RightsSystem;
  readonly #areas: ReadonlyMap<string, Area>;
  readonly #fileSystems = new Map<number, FileSystem>();
  readonly #names = new Map<string, string>();
  readonly #entries = new Map<string, readonly AclEntry[]>();

  constructor(
    { areas }: Pick<Config, 'areas'>,
    { namesFolders = false, system = THIS_SYSTEM }: RightsOptions = {},
  ) {
    this.namesFolders = namesFolders;
    this.#system = system;
    this.#areas = new Map(areas.map((area) => [area.prefix, area]));
  }

  /** The rights in an area's own folder. */
  atRootOf(area: Area): FolderRights {
    try {
      const root = realPathOf(folderOf(area));
      const base = realPathOf(this.#baseOf(area));
      const entries = this.entriesOf(base, lstatSync(toSystemPath(base)), 'enter');
      const atBase = new FolderRights(this, audienceOf(entries), NO_OWN_RIGHTS);
      // A link may have led elsewhere. The folder itself is then all that lies between.
      return descend(atBase, isUnder(root, base) ? base : dirname(root), root);
    } catch (error) {
      return new FolderRights(this, [], nobody(`in its area's folder, ${messageOf(error)}`));
    }
  }

  /** The rights that a file has now. `inode` is that of the file if it is already open. */
  presentRightsOf(area: Area, url: string, inode?: Inode): Rights {
    const root = realPathOf(folderOf(area));
    const below = pathOfUrl(area, url).subarray(Buffer.byteLength(folderOf(area)));
    const path = join(root, below.toString('latin1'));
    return descend(this.atRootOf(area), root, dirname(path)).rightsOf(
      path,
      inode ?? lstatSync(toSystemPath(path)),
    );
  }

  fileSystemOf(path: BytePath, { dev }: Inode): FileSystem {
    const fileSystem = this.#fileSystems.get(dev) ?? this.#system.fileSystemOf(path);
    this.#fileSystems.set(dev, fileSystem);
    return fileSystem;
  }

  /** Equal rights give one array. */
  entriesOf(path: BytePath, inode: Inode, use: Use): readonly AclEntry[] {
    const { format, bytes } = this.#storedAclOf(path, inode);
    const key = `${use} ${format} ${inode.mode} ${inode.uid} ${inode.gid} ${bytes?.toString('latin1') ?? ''}`;
    let entries = this.#entries.get(key);
    if (entries) return entries;
    if (format === 'posix') entries = posixEntries(inode, bytes, use, this.#nameOf);
    else if (format === 'mac') entries = macEntries(inode, bytes.toString(), use, this.#nameOf);
    else entries = format === 'nfs4' ? nfs4Entries(inode, bytes, use, this.#nameOf) : cifsEntries(bytes);
    if (this.#entries.size >= MAX_REMEMBERED) this.#entries.clear();
    if (!this.namesFolders) this.#entries.set(key, entries);
    return entries;
  }

  #storedAclOf(path: BytePath, inode: Inode) {
    const { readAttribute } = this.#system;
    const fileSystem = this.fileSystemOf(path, inode);
    if (fileSystem === 'mac')
      return { format: 'mac', bytes: Buffer.from(this.#system.readMacAcl(path) ?? '') } as const;
    if (fileSystem === 'cifs') {
      const bytes = readAttribute(path, 'system.cifs_acl');
      if (typeof bytes !== 'string') return { format: 'cifs', bytes } as const;
      throw new Error(`its CIFS mount gives no ACL. Read the share with SmbPrefix. ${REMEDY} instead`);
    }
    const nfs4 = fileSystem === 'nfs' ? readAttribute(path, 'system.nfs4_acl') : 'unsupported';
    if (typeof nfs4 !== 'string') return { format: 'nfs4', bytes: nfs4 } as const;
    const posix = readAttribute(path, 'system.posix_acl_access');
    if (posix === 'unsupported' && fileSystem === 'nfs')
      throw new Error(`its NFS mount gives no ACL. ${REMEDY}`);
    return { format: 'posix', bytes: typeof posix === 'string' ? undefined : posix } as const;
  }

  /** The folder that `Access` speaks for. If the area that sets it has none, that of the outermost one that has. */
  #baseOf(area: Area): string {
    const setter = this.#areas.get(area.accessFrom);
    if (setter?.folder) return setter.folder;
    let base = folderOf(area);
    for (const { folder, accessFrom } of this.#areas.values()) {
      if (folder && accessFrom === area.accessFrom && isUnder(base, folder)) base = folder;
    }
    return base;
  }

  readonly #nameOf: NameOfId = (kind, id) => {
    const name = this.#names.get(kind + id) ?? this.#system.nameOfId(kind, id);
    this.#names.set(kind + id, name);
    return name;
  };
}

/** Enters each folder below `from`, down to `to`. */
function descend(rights: FolderRights, from: BytePath, to: BytePath): FolderRights {
  if (to.length <= from.length) return rights;
  return descend(rights, from, dirname(to)).enter(to, lstatSync(toSystemPath(to)));
}
