import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { YserverError } from '../core/errors.js';
import {
  Database,
  type DatabaseOptions,
  explainSqliteError,
  isSqliteError,
  OWNER_ONLY_FILE,
} from './database.js';
import { FORMAT_VERSION, formatOf } from './schema.js';

export const CATALOG_FILE = 'catalog.sqlite';
/** "YSRV". It tells our catalog from somebody else's file of the same name. */
export const APPLICATION_ID = 0x59535256;

/** The database that says what an index holds. */
export class Catalog extends Database {
  constructor(
    readonly indexDir: string,
    options?: DatabaseOptions,
  ) {
    super(join(indexDir, CATALOG_FILE), options);
  }
}

/**
 * Opens the catalog for reading, also in an older format: only a writer migrates it. Throws an `unavailable`
 * error when there is no index that we can read.
 */
export function openCatalog(indexDir: string): Catalog {
  const catalog = openExistingCatalog(indexDir);
  if (!catalog) throw noIndex(indexDir);
  return catalog;
}

export function noIndex(indexDir: string): YserverError {
  const message = `There is no index in ${indexDir} yet. Run "yserver index" to build it, or wait for a run that has begun.`;
  return new YserverError('unavailable', 'no-index', message);
}

/** Like `openCatalog`, but gives undefined when there is no index yet. */
export function openExistingCatalog(indexDir: string): Catalog | undefined {
  const file = join(indexDir, CATALOG_FILE);
  if (!statSync(file, { throwIfNoEntry: false })?.size) return undefined;
  let catalog: Catalog | undefined;
  try {
    catalog = new Catalog(indexDir, { readOnly: true });
    if (hasKnownFormat(catalog)) return catalog;
    catalog.close();
    return undefined;
  } catch (error) {
    catalog?.close();
    // A first run was cut short while it set the file up. Only the next writer can undo that.
    const cause = error instanceof YserverError ? error.cause : error;
    if (isSqliteError(cause, 'readOnly') && existsSync(`${file}-journal`)) return undefined;
    throw explainSqliteError(error, file);
  }
}

/** Writes one whole commit of the catalog into a folder that has no catalog. Writers go on meanwhile. */
export function copyCatalog(catalog: Catalog, folder: string): void {
  const file = join(folder, CATALOG_FILE);
  writeFileSync(file, '', { flag: 'wx', mode: OWNER_ONLY_FILE });
  catalog.prepare(`VACUUM ${catalog.schema} INTO ?`).run(file);
}

/** False for a database that is still empty. One that is foreign or newer is an error. */
export function hasKnownFormat(catalog: Catalog): boolean {
  return catalog.snapshot(() => {
    if (catalog.value(`SELECT count(*) FROM ${catalog.schema}.sqlite_schema`) === 0) return false;
    if (catalog.value(`PRAGMA ${catalog.schema}.application_id`) !== APPLICATION_ID) {
      const message = `${catalog.file} is not a yserver index. Set IndexDir to another folder.`;
      throw new YserverError('unavailable', 'foreign-index', message);
    }
    const version = formatOf(catalog);
    if (version <= FORMAT_VERSION) return true;
    throw new YserverError(
      'unavailable',
      'newer-index',
      `${catalog.file} has format ${version}, which is newer than this yserver's ${FORMAT_VERSION}. ` +
        'Upgrade yserver, or set IndexDir to another folder.',
    );
  });
}
