import { realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { Area, Config } from '../../config/config.js';
import { codeOf, messageOf } from '../../src/core/errors.js';
import type { Verdict } from '../verdict.js';
import { type BytePath, type FolderEntry, toBytePath, toSystemPath } from './folder-listing.js';

const SYSTEM_NAME =
  /^(?:thumbs\.db|desktop\.ini|\$recycle\.bin|#recycle|system volume information|lost\+found|@eadir|__macosx)$/i;
/** Office's lock files, editors' backups and swap files, and unfinished downloads. */
const TEMPORARY_NAME = /^~\$|^#.*#$|~$|\.(?:tmp|temp|swp|lock|lck|part|partial|crdownload)$/i;
/** What yserver keeps in `IndexDir`. */
const INDEX_FILE_NAME =
  /^(?:(?:catalog|queries|inbox)\.sqlite.*|yserver\.lock.*|(?:hidden|curations|configs|access-edits|link-bases)(?:\.of-.+)?\.jsonl|sign-outs|segments)$/;

function skip(cause: string, reason: string): Verdict {
  return { state: 'skipped', cause, reason, evidence: 'forbidden' };
}

export function isIndexFile(name: string): boolean {
  return INDEX_FILE_NAME.test(name);
}

/** What a name alone rules out. */
export function skipByName(name: string, isFolder: boolean): Verdict | undefined {
  if (name.startsWith('.')) return skip('hidden', 'it is hidden: its name begins with a dot');
  if (SYSTEM_NAME.test(name)) return skip('hidden', 'it belongs to the operating system');
  if (!isFolder && TEMPORARY_NAME.test(name)) {
    return skip('temporary', 'it is a lock file or a temporary file');
  }
  return undefined;
}

/** Why a file or a folder could not be read. */
export function readFailure(error: unknown): Verdict {
  if (codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM') {
    return { state: 'failed', cause: 'no-permission', reason: 'permission denied', evidence: 'refused' };
  }
  if (codeOf(error) === 'EBUSY') {
    return { state: 'failed', cause: 'locked', reason: 'another program keeps it locked', evidence: 'none' };
  }
  return { state: 'failed', cause: 'read-error', reason: messageOf(error), evidence: 'none' };
}

/** Decides which entries of folders are never opened. */
export class EntrySkips {
  readonly #indexDir: BytePath;
  readonly #configFile: BytePath;
  readonly #areasByFolder: Map<BytePath, Area>;

  constructor(config: Config) {
    this.#indexDir = realPathOf(config.indexDir);
    this.#configFile = realPathOf(config.file);
    this.#areasByFolder = new Map(
      config.areas.flatMap((area) => (area.folder ? [[realPathOf(area.folder), area]] : [])),
    );
  }

  /** `root` is the real path of the area's folder. */
  verdictOn(root: BytePath, folder: BytePath, entry: FolderEntry): Verdict | undefined {
    const path = folder + sep + entry.name;
    if (path === this.#indexDir || (folder === this.#indexDir && isIndexFile(entry.name))) {
      return skip('index-dir', 'it is the index itself');
    }
    if (path === this.#configFile) {
      return skip('config-file', "it is yserver's config, which may hold passwords");
    }
    const area = entry.kind === 'folder' ? this.#areasByFolder.get(path) : undefined;
    if (area) {
      // Its documents have other URLs there, and may be open to fewer people.
      return { ...skip('other-area', `it is the folder of the area ${area.name}`), evidence: 'config' };
    }
    return skipByName(entry.name, entry.kind === 'folder') ?? this.#verdictOnKind(root, path, entry);
  }

  #verdictOnKind(root: BytePath, path: BytePath, { kind }: FolderEntry): Verdict | undefined {
    if (kind === 'link') return skip('symlink', `it is a symbolic link ${this.#whereLinkLeads(root, path)}`);
    return kind === 'special' ? skip('special-file', 'it is a pipe, a socket or a device') : undefined;
  }

  /** No link is followed: what it leads to is either found under its own name, or lies outside. */
  #whereLinkLeads(root: BytePath, link: BytePath): string {
    try {
      const target = realpathSync.native(toSystemPath(link), 'latin1');
      const isInside = join(target, sep).startsWith(join(root, sep));
      if (!isInside) return 'that leads outside the folder';
      return `to ${Buffer.from(target, 'latin1')}, which is read under its own name`;
    } catch (error) {
      return codeOf(error) === 'ELOOP' ? 'that leads to itself in a loop' : 'that is broken';
    }
  }
}

/** The path with no links in it, as far as it exists and can be read. */
export function realPathOf(path: string): BytePath {
  try {
    return realpathSync.native(path, 'latin1');
  } catch {
    const parent = dirname(path);
    return parent === path ? toBytePath(path) : join(realPathOf(parent), toBytePath(basename(path)));
  }
}
