/**
 * What `yserver hide` has taken down. The list is a log of changes that lies beside the index and apart
 * from its commits, so it needs no lock and no run can undo it. A list that cannot be read is an error:
 * a server then answers nothing, rather than too much.
 *
 * @example
 * const list = await openHiddenList(config);
 * await list.append([{ url: 'https://wiki.example.test/leak', since: new Date().toISOString() }]);
 */
import { closeSync, fchownSync, fsyncSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { makePrivateFolder } from '../catalog/writable-catalog.js';
import { messageOf, YserverError } from '../core/errors.js';
import { entriesOf, type HiddenChange, type HiddenEntry, type HiddenList } from './hidden.js';

export const HIDDEN_FILE = 'hidden.jsonl';
const OWNER_ONLY = 0o600;

function parseLine(line: string): HiddenChange[] {
  try {
    return [JSON.parse(line)];
  } catch {
    // A write that a crash cut short was never confirmed to anyone.
    return [];
  }
}

/** One JSON object a line, in the index's folder. */
export class HiddenFile implements HiddenList {
  readonly file: string;
  #last = { version: '', entries: entriesOf([]) };

  constructor(private readonly indexDir: string) {
    this.file = join(indexDir, HIDDEN_FILE);
  }

  async read(): Promise<readonly HiddenEntry[]> {
    try {
      const stats = statSync(this.file, { throwIfNoEntry: false });
      const version = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
      if (version !== this.#last.version) {
        const lines = stats ? readFileSync(this.file, 'utf8').split('\n') : [];
        this.#last = { version, entries: entriesOf(lines.flatMap(parseLine)) };
      }
      return this.#last.entries;
    } catch (cause) {
      const message = `Cannot read the list of hidden documents: ${messageOf(cause)}`;
      throw new YserverError('unavailable', 'hidden-list-unreadable', message, { cause });
    }
  }

  async append(changes: readonly HiddenChange[]): Promise<void> {
    try {
      makePrivateFolder(this.indexDir);
      this.#write(changes);
    } catch (cause) {
      const message = `Cannot write the list of hidden documents: ${messageOf(cause)}`;
      throw new YserverError('failure', 'hidden-list-unwritable', message, { cause });
    }
  }

  async close(): Promise<void> {}

  #write(changes: readonly HiddenChange[]): void {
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
export async function openHiddenList(
  config: Pick<Config, 'indexDir' | 'openSearch'>,
  { isPatient = false } = {},
): Promise<HiddenList> {
  if (!config.openSearch) return new HiddenFile(config.indexDir);
  const { HiddenIndex } = await import('./opensearch/hidden-index.js');
  return new HiddenIndex(config.openSearch, isPatient);
}
