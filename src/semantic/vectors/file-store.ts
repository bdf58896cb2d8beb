/** Vectors in a SQLite file of their own, so that hours of embedding never hold up the catalog. */
import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { Database, isSqliteError, OWNER_ONLY_FOLDER } from '../../catalog/database.js';
import { messageOf, YserverError } from '../../core/errors.js';
import { semanticFolderOf } from '../folder.js';
import type { RecordHead, VectorHeader, VectorRecord, VectorStore } from './store.js';

const RECORDS_AT_ONCE = 200;
const HEADS_AT_ONCE = 20_000;

const SCHEMA = `
  PRAGMA page_size = 16384;
  PRAGMA journal_mode = WAL;
  BEGIN;
  CREATE TABLE IF NOT EXISTS header (generation TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS records (
    sequence INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    stamp INTEGER NOT NULL,
    textHash INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    passages BLOB
  );
  CREATE INDEX IF NOT EXISTS heads ON records (sequence, id, stamp);
  CREATE INDEX IF NOT EXISTS recordsByText ON records (textHash);
  COMMIT;
`;

/** The driver stores an empty blob as null. */
type Row = Omit<VectorRecord, 'passages'> & {
  readonly checksum: number;
  readonly passages: Uint8Array | null;
};

const fileIn = (indexDir: string) => join(semanticFolderOf(indexDir), 'vectors.sqlite');

export class FileVectorStore implements VectorStore {
  readonly #file: string;
  #opened?: { readonly database: Database; readonly inode: number };
  #header?: VectorHeader;

  constructor(indexDir: string) {
    this.#file = fileIn(indexDir);
  }

  async header(): Promise<VectorHeader | undefined> {
    // A restored backup or a repair puts another file in the place of the open one.
    const inode = statSync(this.#file, { throwIfNoEntry: false })?.ino;
    if (inode !== this.#opened?.inode) await this.close();
    if (inode === undefined) return undefined;
    return this.#use((database) => {
      if (database.value('SELECT generation FROM header') !== this.#header?.generation) {
        const json = database.value<string>('SELECT json FROM header');
        this.#header = json === undefined ? undefined : JSON.parse(json);
      }
      return this.#header;
    });
  }

  async recordsAfter(sequence: number): Promise<VectorRecord[]> {
    return this.#select('sequence > ? ORDER BY sequence LIMIT ?', sequence, RECORDS_AT_ONCE);
  }

  async headsAfter(sequence: number): Promise<RecordHead[]> {
    const sql =
      'SELECT sequence, id, stamp FROM records INDEXED BY heads WHERE sequence > ? ORDER BY sequence LIMIT ?';
    return this.#use((database) => database.prepare<RecordHead>(sql).all(sequence, HEADS_AT_ONCE));
  }

  async find(ids: readonly number[], textHashes: readonly number[]): Promise<VectorRecord[]> {
    return [
      ...ids.flatMap((id) => this.#select('id = ?', id)),
      ...textHashes.flatMap((textHash) => this.#select('textHash = ? LIMIT 1', textHash)),
    ];
  }

  /** It begins a new file, so it also mends a damaged one and gives the disk space back. */
  async reset(header: VectorHeader): Promise<void> {
    await this.close();
    for (const suffix of ['-wal', '-shm', '']) rmSync(this.#file + suffix, { force: true });
    this.#use((database) => {
      database.prepare('INSERT INTO header VALUES (?, ?)').run(header.generation, JSON.stringify(header));
    });
  }

  async put(records: readonly VectorRecord[]): Promise<void> {
    this.#use((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)');
      database.transaction(() => {
        for (const { sequence, id, stamp, textHash, passages } of records) {
          insert.run(sequence, id, stamp, textHash, checksumOf(passages), passages);
        }
      });
    });
  }

  /** Writes one whole commit into another `IndexDir`. There is nothing to copy where nothing was embedded. */
  copyTo(indexDir: string): void {
    if (!existsSync(this.#file)) return;
    mkdirSync(semanticFolderOf(indexDir), { mode: OWNER_ONLY_FOLDER });
    // SQLite fills an empty file, and so keeps the owner-only permissions that it was made with.
    new Database(fileIn(indexDir)).close();
    this.#use((database) => database.prepare('VACUUM INTO ?').run(fileIn(indexDir)));
  }

  async close(): Promise<void> {
    this.#opened?.database.close();
    this.#opened = undefined;
  }

  #select(condition: string, ...values: number[]): VectorRecord[] {
    const sql = `SELECT * FROM records WHERE ${condition}`;
    const rows = this.#use((database) => database.prepare<Row>(sql).all(...values));
    return rows.map(({ checksum, ...row }) => {
      const passages = row.passages ?? new Uint8Array();
      if (checksumOf(passages) !== checksum) throw this.#damage(`record ${row.id} has a wrong checksum`);
      return { ...row, passages };
    });
  }

  #use<Result>(work: (database: Database) => Result): Result {
    try {
      if (!this.#opened) {
        const database = new Database(this.#file);
        this.#opened = { database, inode: statSync(this.#file).ino };
        database.exec(SCHEMA);
      }
      return work(this.#opened.database);
    } catch (error) {
      const isDamage =
        error instanceof SyntaxError || isSqliteError(error, 'corrupt', 'notADatabase', 'unknownName');
      if (isDamage) throw this.#damage(messageOf(error));
      throw new YserverError('failure', 'vectors-failed', `Cannot use ${this.#file}: ${messageOf(error)}.`);
    }
  }

  #damage(detail: string): YserverError {
    const remedy = 'Restore a backup, or run "yserver index --full" to embed the documents again.';
    return new YserverError(
      'unavailable',
      'vectors-damaged',
      `${this.#file} is damaged: ${detail}. ${remedy}`,
    );
  }
}

function checksumOf(passages: Uint8Array): number {
  return passages.length === 0 ? 0 : crc32(passages);
}

/** For a backup. Vectors follow from the documents, but may take hours to make again. */
export async function copyVectors(indexDir: string, targetIndexDir: string): Promise<void> {
  const store = new FileVectorStore(indexDir);
  try {
    store.copyTo(targetIndexDir);
  } finally {
    await store.close();
  }
}
