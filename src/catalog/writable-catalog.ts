import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf } from '../core/errors.js';
import { APPLICATION_ID, CATALOG_FILE, Catalog, hasKnownFormat, openExistingCatalog } from './catalog.js';
import { explainSqliteError, OWNER_ONLY_FOLDER } from './database.js';
import { takeWriterLock, type WriterLock } from './lock.js';
import { FORMAT_VERSION, formatOf, migrate } from './schema.js';
import { verifyCatalog } from './verification.js';

/** Long enough for a search to finish its read of the catalog. A backup is not waited for. */
const READER_WAIT_MILLISECONDS = 100;

/** The catalog of the one writer. Closing it frees the lock. */
export class WritableCatalog extends Catalog {
  #lock?: WriterLock;

  /** Migrates an older catalog. With `repair`, a damaged one is set aside and an empty one takes its place. */
  static open(indexDir: string, { repair = false, givesWay = false } = {}): WritableCatalog {
    refuseUnknownFormat(indexDir);
    makePrivateFolder(indexDir);
    const lock = takeWriterLock(indexDir, givesWay);
    try {
      if (repair && isDamaged(indexDir)) setAside(join(indexDir, CATALOG_FILE));
      const catalog = WritableCatalog.#connect(indexDir);
      catalog.#lock = lock;
      return catalog;
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  static #connect(indexDir: string): WritableCatalog {
    const catalog = new WritableCatalog(indexDir);
    try {
      const exists = hasKnownFormat(catalog);
      catalog.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
      if (!exists) createTables(catalog);
      else if (formatOf(catalog) < FORMAT_VERSION) migrate(catalog);
      return catalog;
    } catch (error) {
      catalog.close();
      throw explainSqliteError(error, catalog.file);
    }
  }

  /** A transaction that waits for no disk: a power cut may undo it, but not the ones after it. */
  quickTransaction<Result>(work: () => Result): Result {
    this.exec('PRAGMA synchronous = NORMAL');
    try {
      return this.transaction(work);
    } finally {
      this.exec('PRAGMA synchronous = FULL');
    }
  }

  override close(): void {
    if (this.#lock) this.#leaveToReaders();
    super.close();
    this.#lock?.release();
  }

  #leaveToReaders(): void {
    try {
      // While a server has the catalog open, SQLite leaves the last commits in the journal.
      this.exec(`PRAGMA busy_timeout = ${READER_WAIT_MILLISECONDS}; PRAGMA wal_checkpoint(TRUNCATE)`);
      // A writer that closes last deletes the journal's files, which no reader can make again on a full
      // disk. This attached reader closes after it, whenever the driver gets round to closing.
      this.prepare('ATTACH ? AS reader').run(`${pathToFileURL(this.file)}?mode=ro`);
    } catch {
      // The commits are durable where they are.
    }
  }
}

/** A folder that already holds files is somebody else's too, and keeps its permissions. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true });
  // With `recursive`, Node reports a full or failing disk as "no such file".
  try {
    mkdirSync(folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
  if (readdirSync(folder).length > 0) return;
  try {
    chmodSync(folder, OWNER_ONLY_FOLDER);
  } catch (error) {
    // A mounted volume may belong to another user. The files in it are private all the same.
    if (codeOf(error) !== 'EPERM') throw error;
  }
}

/** Before the lock is taken, so that a newer or foreign index is not touched at all. */
function refuseUnknownFormat(indexDir: string): void {
  try {
    openExistingCatalog(indexDir)?.close();
  } catch (error) {
    // Anything else may be another writer at work, or a crash that only a writer can recover from.
    if (codeOf(error) === 'newer-index' || codeOf(error) === 'foreign-index') throw error;
  }
}

/** It looks as a reader, whose file is closed by the time that it has to be renamed. */
function isDamaged(indexDir: string): boolean {
  let catalog: Catalog | undefined;
  try {
    catalog = openExistingCatalog(indexDir);
    if (catalog) verifyCatalog(catalog);
    return false;
  } catch (cause) {
    const error = explainSqliteError(cause, join(indexDir, CATALOG_FILE));
    if (codeOf(error) === 'catalog-damaged') return true;
    throw error;
  } finally {
    catalog?.close();
  }
}

function createTables(catalog: Catalog): void {
  catalog.transaction(() => {
    migrate(catalog);
    catalog.exec(`PRAGMA application_id = ${APPLICATION_ID}`);
  });
  // Readers and backups take a catalog file with nothing in it for no index.
  catalog.exec('PRAGMA wal_checkpoint(PASSIVE)');
}

/** Renamed and not deleted, because a file that we cannot read may not be ours. */
function setAside(file: string): void {
  const newName = `${file}.damaged-${Date.now()}`;
  for (const suffix of ['-shm', '-wal', '']) {
    if (existsSync(file + suffix)) renameSync(file + suffix, newName + suffix);
  }
}
