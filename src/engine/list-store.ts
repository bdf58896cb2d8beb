/** Where the administrator's lists lie: in the index's folder, or in the cluster, for all servers to read. */
import {
  closeSync,
  existsSync,
  fchownSync,
  fsyncSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { makePrivateFolder } from '../catalog/writable-catalog.js';
import { codeOf, messageOf, YserverError } from '../core/errors.js';
import { CURATIONS } from './curations.js';
import { HIDDEN } from './hidden.js';
import { entriesOf, type ListChange, type ListKind, type StoredList } from './lists.js';

const KINDS: readonly ListKind<object>[] = [HIDDEN, CURATIONS];
const RELAY_MILLISECONDS = 500;
const OWNER_ONLY = 0o600;

type ListLocation = Pick<Config, 'indexDir' | 'openSearch'>;

/** With `index`, that of the local copy of a list that lies in a cluster. */
function fileNameOf({ name }: { readonly name: string }, index?: string): string {
  return index === undefined ? `${name}.jsonl` : `${name}.of-${index}.jsonl`;
}

function parseLine<Entry>(line: string): ListChange<Entry>[] {
  try {
    return [JSON.parse(line)];
  } catch {
    // A write that a crash cut short was never confirmed to anyone.
    return [];
  }
}

/** One JSON object a line, in the index's folder. */
class ListFile<Entry extends object> implements StoredList<Entry> {
  readonly file: string;
  #last = { version: '', entries: [] as readonly Entry[] };

  constructor(
    private readonly kind: ListKind<Entry>,
    private readonly indexDir: string,
    name = fileNameOf(kind),
  ) {
    this.file = join(indexDir, name);
  }

  async read(): Promise<readonly Entry[]> {
    try {
      const stats = statSync(this.file, { throwIfNoEntry: false });
      const version = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
      if (version !== this.#last.version) {
        const lines = stats ? readFileSync(this.file, 'utf8').split('\n') : [];
        this.#last = { version, entries: entriesOf(this.kind, lines.flatMap(parseLine<Entry>)) };
      }
      return this.#last.entries;
    } catch (cause) {
      const message = `Cannot read the list of ${this.kind.subject} in ${this.file}: ${messageOf(cause)}`;
      throw new YserverError('unavailable', `${this.kind.name}-list-unreadable`, message, { cause });
    }
  }

  async append(changes: readonly ListChange<Entry>[]): Promise<void> {
    try {
      makePrivateFolder(this.indexDir);
      this.#write(changes);
    } catch (cause) {
      const message = `Cannot write the list of ${this.kind.subject} in ${this.file}: ${messageOf(cause)}`;
      throw new YserverError('failure', `${this.kind.name}-list-unwritable`, message, { cause });
    }
  }

  async close(): Promise<void> {}

  #write(changes: readonly ListChange<Entry>[]): void {
    const descriptor = openSync(this.file, 'a', OWNER_ONLY);
    try {
      // After "sudo yserver hide", the server's own user must still be able to read the list.
      if (process.getuid?.() === 0) {
        const { uid, gid } = statSync(this.indexDir);
        fchownSync(descriptor, uid, gid);
      }
      // The first line feed ends whatever a crash has left.
      writeFileSync(descriptor, `\n${changes.map((change) => JSON.stringify(change)).join('\n')}\n`);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }
}

/** A patient one waits out a cluster's restart, as an indexer does. */
export async function openList<Entry extends object>(
  kind: ListKind<Entry>,
  place: ListLocation,
  { isPatient = false } = {},
): Promise<StoredList<Entry>> {
  if (!place.openSearch) return new ListFile(kind, place.indexDir);
  const { ListIndex } = await import('./opensearch/list-index.js');
  return new ListIndex(kind, place.openSearch, isPatient);
}

export async function withList<Entry extends object, Result>(
  kind: ListKind<Entry>,
  place: ListLocation,
  work: (list: StoredList<Entry>) => Promise<Result>,
  options?: { isPatient: boolean },
): Promise<Result> {
  const list = await openList(kind, place, options);
  try {
    return await work(list);
  } finally {
    await list.close();
  }
}

export async function copyList<Entry extends object>(
  kind: ListKind<Entry>,
  place: ListLocation,
  folder: string,
): Promise<void> {
  const entries = await withList(kind, place, (list) => list.read());
  if (entries.length > 0) await new ListFile(kind, folder).append(entries);
}

/** A backup has the lists of its index. */
export async function copyLists(place: ListLocation, folder: string): Promise<void> {
  for (const kind of KINDS) await copyList(kind, place, folder);
}

/** Adds what the list in use lacks of these entries. */
async function takeOver(
  kind: ListKind<object>,
  place: ListLocation,
  entries: readonly object[],
): Promise<void> {
  await withList(kind, place, async (list) => {
    const keys = new Set((await list.read()).map(kind.keyOf));
    const lacking = entries.filter((entry) => !keys.has(kind.keyOf(entry)));
    if (lacking.length > 0) await list.append(lacking);
  });
}

/** Other machines may have added to it since this one made its copy. The user may have no right to it any more. */
async function readFormerList(kind: ListKind<object>, { indexDir, openSearch }: ListLocation, index: string) {
  if (!openSearch) return [];
  const former = { indexDir, openSearch: { ...openSearch, index } };
  return withList(kind, former, (list) => list.read()).catch((error) => {
    if (codeOf(error) === 'cluster-denied') return [];
    throw error;
  });
}

/**
 * After a change of the engine or of its index, or a restore, takes the lists that this machine has known to
 * where servers now read them. The embedded engine's own stay in place, since a server may still read them.
 */
export async function followLists(place: ListLocation): Promise<void> {
  const { indexDir, openSearch } = place;
  const names = existsSync(indexDir) ? readdirSync(indexDir) : [];
  for (const kind of KINDS) {
    const isOfKind = new RegExp(`^${kind.name}(?:\\.of-(.+))?\\.jsonl$`);
    for (const name of names.filter((each) => isOfKind.test(each))) {
      const index = isOfKind.exec(name)?.[1];
      if (index === openSearch?.index) continue;
      const copy = new ListFile(kind, indexDir, name);
      const live = index === undefined ? [] : await readFormerList(kind, place, index);
      await takeOver(kind, place, [...(await copy.read()), ...live]);
      if (index !== undefined) rmSync(copy.file, { force: true });
    }
  }
  await saveListCopies(place);
}

/**
 * A server keeps its index until it is restarted, while `hide` already writes where the config points. This
 * carries such entries over. Gives the function that stops it.
 */
export function relayHidden(
  from: ListLocation,
  to: ListLocation,
  onError: (error: unknown) => void,
): () => void {
  let isRelaying = false;
  const relay = async () => {
    if (isRelaying) return;
    isRelaying = true;
    await withList(HIDDEN, from, async (list) => takeOver(HIDDEN, to, await list.read())).catch(onError);
    isRelaying = false;
  };
  const timer = setInterval(relay, RELAY_MILLISECONDS).unref();
  return () => clearInterval(timer);
}

/** Call it once the embedded index has moved to a cluster, and its lists have followed. */
export function dropEmbeddedLists({ indexDir, openSearch }: ListLocation): void {
  if (!openSearch) return;
  for (const kind of KINDS) rmSync(join(indexDir, fileNameOf(kind)), { force: true });
}

/**
 * Keeps a copy of a cluster's lists in the folder, if there is one. Once the config has left that cluster,
 * nothing else could tell what was hidden. It never fails: the next run, start or `hide` tries again.
 */
export async function saveListCopies(place: ListLocation): Promise<void> {
  const { indexDir, openSearch } = place;
  if (!openSearch || !existsSync(indexDir)) return;
  const save = async (kind: ListKind<object>) => {
    const copy = new ListFile(kind, indexDir, fileNameOf(kind, openSearch.index));
    const [saved, entries] = await Promise.all([copy.read(), withList(kind, place, (list) => list.read())]);
    const [savedKeys, keys] = [saved, entries].map((list) => new Set(list.map(kind.keyOf)));
    const changes = [
      ...[...savedKeys].filter((key) => !keys.has(key)).map((undo) => ({ undo })),
      ...entries.filter((entry) => !savedKeys.has(kind.keyOf(entry))),
    ];
    // An empty copy still tells the name of the index.
    if (changes.length > 0 || !existsSync(copy.file)) await copy.append(changes);
  };
  await Promise.allSettled(KINDS.map(save));
}
