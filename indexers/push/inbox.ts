/**
 * The inbox holds every pushed document until it is deleted. It is their only original, so it is a file
 * apart from the catalog, which a repair may replace, and it needs no indexer's lock.
 *
 * Each write gets the next sequence number, and takes the place of the URL's last one. A deletion is an
 * entry with no version. The invariant: an entry is on disk once `write` returns, and it counts as indexed
 * only after the commit that holds it. So a kill at any moment can only make the indexer read it again.
 */
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Database, explainSqliteError, OWNER_ONLY_FILE } from '../../src/catalog/database.js';
import { pastPrefix } from '../../src/catalog/url-table.js';
import { makePrivateFolder } from '../../src/catalog/writable-catalog.js';
import { codeOf, YserverError } from '../../src/core/errors.js';
import { syncPath } from '../../src/engine/embedded/storage/file-writer.js';
import { digest } from '../digest.js';
import type { RecordFields } from '../records/records.js';

const INBOX_FILE = 'inbox.sqlite';
const FORMAT = 1;
/** The content comes last in a row, so that a listing does not read it. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS entries (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    version TEXT, access TEXT, size INTEGER NOT NULL, receivedAt INTEGER NOT NULL,
    fields TEXT, bytes BLOB
  );
  CREATE INDEX IF NOT EXISTS deletions ON entries (sequence) WHERE version IS NULL;
  CREATE TABLE IF NOT EXISTS progress (only INTEGER PRIMARY KEY, indexed INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS receivers (only INTEGER PRIMARY KEY, list TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT};
`;
const ENTRY_COLUMNS = 'sequence, url, version, access, size';
const INDEXED = '(SELECT coalesce(max(indexed), 0) FROM progress)';

/** A checked document to keep, or with no `fields` one to delete. */
export interface Push {
  readonly url: string;
  readonly fields?: Omit<RecordFields, 'bytes'>;
  readonly access?: readonly string[];
  readonly bytes?: Uint8Array;
}

export interface InboxEntry {
  readonly sequence: number;
  readonly url: string;
  /** A hash of all that was pushed. Null for a deletion. */
  readonly version: string | null;
  /** The groups as JSON, if the document has its own. */
  readonly access: string | null;
  readonly size: number;
}

/** An area that takes pushes, or once did. */
export interface Receiver {
  /** That of a document with no rights of its own. */
  readonly acl: string;
  /** For one that has left the config, the last entry that it may have received. */
  readonly upTo?: number;
}

/** What has been written and is not indexed yet. */
export interface Backlog {
  readonly count: number;
  readonly bytes: number;
}

/** The usual advice, to build the index again, would not bring these documents back. */
function explainInboxError(error: unknown, file: string): unknown {
  const explained = explainSqliteError(error, file);
  if (codeOf(explained) !== 'catalog-damaged') return explained;
  const message = `${file} is damaged. Stop the server, and restore it from a backup, or delete it and push the documents again.`;
  return new YserverError('unavailable', 'inbox-damaged', message, { cause: error });
}

function inodeOf(file: string): number | undefined {
  return statSync(file, { throwIfNoEntry: false })?.ino;
}

export class Inbox {
  readonly #database: Database;
  readonly #inode: number | undefined;

  /** Creates the file if there is none. */
  constructor(indexDir: string) {
    makePrivateFolder(indexDir);
    this.#database = new Database(join(indexDir, INBOX_FILE));
    this.#inode = inodeOf(this.#database.file);
    this.#use((database) => {
      const format = Number(database.value('PRAGMA user_version'));
      if (format > FORMAT) {
        throw new YserverError('unavailable', 'newer-index', `${database.file} was made by a newer yserver.`);
      }
      database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
      if (format === FORMAT) return;
      database.transaction(() => database.exec(SCHEMA));
      syncPath(indexDir);
    });
  }

  /** All of them reach the disk, with one wait for it, or none does. */
  write(pushes: readonly Push[]): void {
    this.#use((database) => {
      const insert = database.prepare('REPLACE INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)');
      database.transaction(() => {
        for (const { url, fields, access, bytes = null } of pushes) {
          const [json, groups] = [fields, access].map((value) => (value ? JSON.stringify(value) : null));
          const size = (json?.length ?? 0) + (bytes?.length ?? 0);
          insert.run(url, json && versionOf(json, groups, bytes), groups, size, Date.now(), json, bytes);
        }
      });
    });
    this.#checkIsInPlace();
  }

  backlog(): Backlog {
    const sql = `SELECT count(*) AS count, total(size) AS bytes FROM entries WHERE sequence > ${INDEXED}`;
    return this.#use((database) => database.prepare<Backlog>(sql).all()[0]);
  }

  /** The sequence number up to which all is in the index, and that of the last entry. */
  progress(): { indexed: number; last: number } {
    const sql = `SELECT ${INDEXED} AS indexed, (SELECT coalesce(max(sequence), 0) FROM entries) AS last`;
    return this.#use((database) => database.prepare<{ indexed: number; last: number }>(sql).all()[0]);
  }

  entriesAfter(sequence: number, limit: number): InboxEntry[] {
    const sql = `SELECT ${ENTRY_COLUMNS} FROM entries WHERE sequence > ? ORDER BY sequence LIMIT ?`;
    return this.#use((database) => database.prepare<InboxEntry>(sql).all(sequence, limit));
  }

  /** In the order of their URLs. */
  entriesUnder(prefix: string, afterUrl: string, limit: number): InboxEntry[] {
    const sql = `SELECT ${ENTRY_COLUMNS} FROM entries WHERE url >= ? AND url > ? AND url < ? ORDER BY url LIMIT ?`;
    return this.#use((database) =>
      database.prepare<InboxEntry>(sql).all(prefix, afterUrl, pastPrefix(prefix), limit),
    );
  }

  /** A document with no date of its own has that of its push. `replaced` if a later entry has taken its place. */
  read({ sequence, version, access }: InboxEntry): RecordFields | 'replaced' | 'damaged' {
    const sql = 'SELECT fields, bytes, receivedAt FROM entries WHERE sequence = ?';
    const row = this.#use((database) =>
      database.prepare<{ fields: string; bytes: Uint8Array | null; receivedAt: number }>(sql).get(sequence),
    );
    if (!row) return 'replaced';
    if (versionOf(row.fields, access, row.bytes) !== version) return 'damaged';
    const fields: RecordFields = JSON.parse(row.fields);
    // The driver reads an empty blob as null.
    const bytes = 'contentType' in fields ? (row.bytes ?? new Uint8Array()) : undefined;
    return { ...fields, bytes, modified: fields.modified ?? row.receivedAt };
  }

  /** Call it once all entries up to this one are committed to the index. */
  markIndexed(sequence: number): void {
    this.#use((database) =>
      database.transaction(() => {
        database.prepare('REPLACE INTO progress VALUES (1, ?)').run(sequence);
        database.prepare('DELETE FROM entries WHERE version IS NULL AND sequence <= ?').run(sequence);
      }),
    );
  }

  receivers(): Receiver[] {
    return JSON.parse(String(this.#use((database) => database.value('SELECT list FROM receivers')) ?? '[]'));
  }

  saveReceivers(receivers: readonly Receiver[]): void {
    const list = JSON.stringify(receivers);
    if (list === JSON.stringify(this.receivers())) return;
    this.#use((database) => database.prepare('REPLACE INTO receivers VALUES (1, ?)').run(list));
  }

  close(): void {
    this.#database.close();
  }

  /** SQLite goes on writing to a file that was deleted, and nothing would ever read it. */
  #checkIsInPlace(): void {
    const { file } = this.#database;
    if (inodeOf(file) === this.#inode) return;
    const message = `${file} was deleted or replaced while it was open. Restart this program, and push again.`;
    throw new YserverError('unavailable', 'inbox-replaced', message);
  }

  #use<Result>(work: (database: Database) => Result): Result {
    try {
      return work(this.#database);
    } catch (error) {
      throw explainInboxError(error, this.#database.file);
    }
  }
}

function versionOf(fields: string, access: string | null, bytes: Uint8Array | null): string {
  return digest(fields, access ?? '', bytes?.length ? bytes : '');
}

/** Writes one whole state of the inbox, if there is one, into a folder that has none. Pushes go on meanwhile. */
export function copyInbox(indexDir: string, folder: string): void {
  const [source, target] = [join(indexDir, INBOX_FILE), join(folder, INBOX_FILE)];
  if (!existsSync(source)) return;
  const database = new Database(source, { readOnly: true });
  try {
    writeFileSync(target, '', { flag: 'wx', mode: OWNER_ONLY_FILE });
    database.prepare(`VACUUM ${database.schema} INTO ?`).run(target);
    syncPath(target);
  } finally {
    database.close();
  }
}
