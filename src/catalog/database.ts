import { statfsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type * as Driver from '@photostructure/sqlite';
import { codeOf, messageOf, YserverError } from '../core/errors.js';

/** Text is cut at a NUL character, and a blob is read back as a plain `Uint8Array`. */
export type SqlValue = string | number | Uint8Array | null;

export interface Statement<Row> {
  run(...values: SqlValue[]): { readonly changes: number; readonly lastInsertRowid: number | bigint };
  get(...values: SqlValue[]): Row | undefined;
  all(...values: SqlValue[]): Row[];
  /** Integers are then read as `bigint`, so that none is too large. */
  setReadBigInts(isOn: boolean): void;
  iterate(...values: SqlValue[]): IterableIterator<Row>;
}

export interface DatabaseOptions {
  readonly readOnly?: boolean;
  /** How long to wait for another connection's lock. */
  readonly busyMilliseconds?: number;
}

export const IN_MEMORY = ':memory:';
export const OWNER_ONLY_FILE = 0o600;
export const OWNER_ONLY_FOLDER = 0o700;
const DEFAULT_BUSY_MILLISECONDS = 5000;

/** The driver leaves the result code out of some errors, so SQLite's own words tell them apart. */
const ERROR_TEXTS = {
  busy: 'database is locked',
  ioError: 'disk I/O error',
  corrupt: 'malformed',
  full: 'database or disk is full',
  notADatabase: 'file is not a database',
  cannotOpen: 'unable to open database',
  readOnly: 'attempt to write a readonly database',
  unknownFormat: 'unsupported file format',
  unknownName: 'no such ',
} as const;

/**
 * Terminating a thread while it is inside the driver aborts the whole process, even if it is only loading
 * it. So a thread that opens no database never loads it, and one that does must be asked to end.
 */
function loadDriver(): typeof Driver {
  return createRequire(import.meta.url)('@photostructure/sqlite');
}

/**
 * A SQLite file. This is the only module that knows the driver.
 *
 * The driver keeps a closed file open until its statements are garbage, and Windows renames no open file.
 * So a reader attaches its file to an empty database in memory: detaching it closes it at once.
 */
export class Database {
  /** What the file is called in SQL. Pragmas and `sqlite_schema` need it; tables are found without it. */
  readonly schema: 'main' | 'attached';
  readonly #connection: Driver.DatabaseSyncInstance;
  readonly #statements = new Map<string, Statement<unknown>>();

  /** Unless it is opened read-only, a missing file is created, for its owner only. */
  constructor(
    readonly file: string,
    { readOnly = false, busyMilliseconds = DEFAULT_BUSY_MILLISECONDS }: DatabaseOptions = {},
  ) {
    if (!readOnly && file !== IN_MEMORY) createPrivateFile(file);
    this.schema = readOnly ? 'attached' : 'main';
    const { DatabaseSync } = loadDriver();
    try {
      this.#connection = new DatabaseSync(readOnly ? IN_MEMORY : file, {
        readOnly,
        timeout: busyMilliseconds,
      });
      if (readOnly) this.#attach(busyMilliseconds);
    } catch (error) {
      throw explainSqliteError(error, file);
    }
  }

  #attach(busyMilliseconds: number): void {
    try {
      this.prepare('ATTACH ? AS attached').run(this.file);
    } catch (error) {
      if (!isSqliteError(error, 'cannotOpen')) throw error;
      // Attaching says "unable to open" for some damage too. Reading the file by itself throws the true cause.
      const direct = new (loadDriver().DatabaseSync)(this.file, {
        readOnly: true,
        timeout: busyMilliseconds,
      });
      try {
        direct.exec('SELECT count(*) FROM sqlite_schema');
      } finally {
        direct.close();
      }
      throw error;
    }
  }

  /** Statements are kept by their text, so call this where the statement is used. */
  prepare<Row = unknown>(sql: string): Statement<Row> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement as Statement<Row>;
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  /** The first column of the first row. */
  value<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value | undefined {
    const row = this.prepare<Record<string, Value>>(sql).get(...values);
    return row && Object.values(row)[0];
  }

  /** All of `work` is written, or none. Inside another transaction it simply joins that one. */
  transaction<Result>(work: () => Result): Result {
    return this.#within('BEGIN IMMEDIATE', work);
  }

  /** All that `work` reads comes from one commit. */
  snapshot<Result>(work: () => Result): Result {
    return this.#within('BEGIN', work);
  }

  #within<Result>(begin: string, work: () => Result): Result {
    if (this.#connection.isTransaction) return work();
    this.exec(begin);
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      // After a full disk or an I/O error, SQLite has already rolled back.
      if (this.#connection.isTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    if (!this.#connection.isOpen) return;
    this.#statements.clear();
    try {
      if (this.schema === 'attached') this.exec('DETACH attached');
    } catch {
      // A listing that was abandoned half-way still holds the file, which then closes late.
    }
    this.#connection.close();
  }
}

/** SQLite gives its journal files the permissions of the database. */
function createPrivateFile(file: string): void {
  try {
    writeFileSync(file, '', { flag: 'wx', mode: OWNER_ONLY_FILE });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

export function isSqliteError(error: unknown, ...kinds: (keyof typeof ERROR_TEXTS)[]): boolean {
  const isFromSqlite = codeOf(error) === 'ERR_SQLITE_ERROR';
  return isFromSqlite && kinds.some((kind) => messageOf(error).includes(ERROR_TEXTS[kind]));
}

/** Turns an error of SQLite into one that names the file. Any other error is returned as it is. */
export function explainSqliteError(error: unknown, file: string): unknown {
  if (isSqliteError(error, 'corrupt', 'notADatabase', 'unknownFormat', 'unknownName')) {
    return damagedCatalog(file, messageOf(error));
  }
  if (!isSqliteError(error, 'full', 'ioError', 'cannotOpen', 'readOnly')) return error;
  const isFull = isSqliteError(error, 'full') || hasNoRoom(dirname(file));
  const cause = isFull ? 'no space is left on the disk' : messageOf(error);
  return new YserverError('failure', 'catalog-failed', `Cannot use ${file}: ${cause}.`, { cause: error });
}

/** SQLite calls it an I/O error when it finds no room for the index of its journal. */
function hasNoRoom(folder: string): boolean {
  try {
    const { bavail, blocks } = statfsSync(folder);
    return blocks > 0 && bavail === 0;
  } catch {
    return false;
  }
}

export function damagedCatalog(file: string, detail: string): YserverError {
  const remedy = 'Restore a backup, or run "yserver index --full" to build the index again.';
  return new YserverError('unavailable', 'catalog-damaged', `${file} is damaged: ${detail}. ${remedy}`);
}
