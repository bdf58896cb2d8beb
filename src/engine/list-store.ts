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
import { messageOf, YserverError } from '../core/errors.js';
import { CURATIONS } from './curations.js';
import { HIDDEN } from './hidden.js';
import { entriesOf, type ListChange, type ListKind, type StoredList } from './lists.js';

const KINDS: readonly ListKind<object>[] = [HIDDEN, CURATIONS];
const OWNER_ONLY = 0o600;

type Place = Pick<Config, 'indexDir' | 'openSearch'>;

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
      const message = `Cannot read the list of ${this.kind.subject}: ${messageOf(cause)}`;
      throw new YserverError('unavailable', `${this.kind.name}-list-unreadable`, message, { cause });
    }
  }

  async append(changes: readonly ListChange<Entry>[]): Promise<void> {
    try {
      makePrivateFolder(this.indexDir);
      this.#write(changes);
    } catch (cause) {
      const message = `Cannot write the list of ${this.kind.subject}: ${messageOf(cause)}`;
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
  place: Place,
  { isPatient = false } = {},
): Promise<StoredList<Entry>> {
  if (!place.openSearch) return new ListFile(kind, place.indexDir);
  const { ListIndex } = await import('./opensearch/list-index.js');
  return new ListIndex(kind, place.openSearch, isPatient);
}

export async function withList<Entry extends object, Result>(
  kind: ListKind<Entry>,
  place: Place,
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

/** A backup has the lists of its index. */
export async function copyLists(place: Place, folder: string): Promise<void> {
  for (const kind of KINDS) {
    const entries = await withList(kind, place, (list) => list.read());
    if (entries.length > 0) await new ListFile(kind, folder).append(entries);
  }
}

/** After a change of the engine or of its index, or a restore, takes the folder's lists to where servers now read them. */
export async function moveLists(place: Place): Promise<void> {
  const names = readdirSync(place.indexDir);
  for (const kind of KINDS) {
    const present = fileNameOf(kind, place.openSearch?.index);
    const isOfKind = new RegExp(`^${kind.name}(?:\\.of-.+)?\\.jsonl$`);
    for (const name of names.filter((each) => isOfKind.test(each) && each !== present)) {
      const former = new ListFile(kind, place.indexDir, name);
      const entries = await former.read();
      if (entries.length > 0) await withList(kind, place, (list) => list.append(entries));
      rmSync(former.file);
    }
  }
}

/**
 * Keeps a copy of a cluster's lists in the folder, if there is one. Once the config has left that cluster,
 * nothing else could tell what was hidden. It never fails: the next run or `hide` tries again.
 */
export async function saveListCopies(place: Place): Promise<void> {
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
    if (changes.length > 0) await copy.append(changes);
  };
  await Promise.allSettled(KINDS.map(save));
}
