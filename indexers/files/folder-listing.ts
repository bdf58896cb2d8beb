import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf } from '../../src/core/errors.js';
import { encodePath } from '../../src/core/url.js';

/** Synchronous calls are several times quicker, so a large folder pauses to let other work go on. */
const ENTRIES_PER_TURN = 1000;
const PLAIN_NAME = /^[\w.-]*$/;
const NON_ASCII = /[\u0080-\u00ff]/;
const NO_STATS = {
  size: 0,
  modified: 0,
  changed: 0,
  dev: 0,
  ino: 0,
  birthtimeMs: 0,
  mode: 0,
  uid: 0,
  gid: 0,
};

/** A path or a name as one character a byte, because not every name is UTF-8. */
export type BytePath = string;

export interface FolderEntry extends Pick<Stats, 'dev' | 'ino' | 'birthtimeMs' | 'mode' | 'uid' | 'gid'> {
  readonly name: BytePath;
  /** That of a folder ends in a slash. */
  readonly url: string;
  readonly kind: 'file' | 'folder' | 'link' | 'special' | 'unreadable';
  readonly size: number;
  readonly modified: number;
  /** When its content, name or permissions last changed. Unlike `modified`, no program can set it back. */
  readonly changed: number;
  /** Why it is `unreadable`. */
  readonly error?: unknown;
}

export function toBytePath(path: string): BytePath {
  return Buffer.from(path).toString('latin1');
}

export function toSystemPath(path: BytePath): string | Buffer {
  return NON_ASCII.test(path) ? Buffer.from(path, 'latin1') : path;
}

function kindOf(stats: Stats): FolderEntry['kind'] {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  return stats.isSymbolicLink() ? 'link' : 'special';
}

function entryOf(name: BytePath, url: string, stats: Stats): FolderEntry {
  const kind = kindOf(stats);
  const { size, mtimeMs: modified, ctimeMs: changed, dev, ino, birthtimeMs, mode, uid, gid } = stats;
  return {
    name,
    url: kind === 'folder' ? `${url}/` : url,
    kind,
    size,
    modified,
    changed,
    dev,
    ino,
    birthtimeMs,
    mode,
    uid,
    gid,
  };
}

/** Undefined for a name that has gone since it was listed. */
function inspect(folder: BytePath, folderUrl: string, name: BytePath): FolderEntry | undefined {
  const url = folderUrl + (PLAIN_NAME.test(name) ? name : encodePath(Buffer.from(name, 'latin1')));
  try {
    return entryOf(name, url, lstatSync(toSystemPath(`${folder}/${name}`)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    return { name, url, kind: 'unreadable', ...NO_STATS, error };
  }
}

/** The entries of a folder by URL, so that a depth-first walk meets all URLs in byte order. */
export async function listFolder(folder: BytePath, folderUrl: string): Promise<FolderEntry[]> {
  const entries: FolderEntry[] = [];
  for (const name of readdirSync(toSystemPath(folder), 'latin1')) {
    const entry = inspect(folder, folderUrl, name);
    if (entry && entries.push(entry) % ENTRIES_PER_TURN === 0) await nextTurn();
  }
  return entries.sort((a, b) => (a.url < b.url ? -1 : 1));
}

/** Any difference is a change, so a wrong clock or an old date hides nothing. */
export function versionOf({
  size,
  modified,
  changed,
}: Pick<FolderEntry, 'size' | 'modified' | 'changed'>): string {
  return `${size}:${Math.floor(modified)}:${Math.floor(changed)}`;
}
