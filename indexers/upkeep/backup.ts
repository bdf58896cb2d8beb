import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../../config/config.js';
import { CATALOG_FILE, type Catalog, copyCatalog, openCatalog } from '../../src/catalog/catalog.js';
import { explainSqliteError, isSqliteError, OWNER_ONLY_FOLDER } from '../../src/catalog/database.js';
import { UrlTable } from '../../src/catalog/url-table.js';
import { verifyCatalog } from '../../src/catalog/verification.js';
import { makePrivateFolder } from '../../src/catalog/writable-catalog.js';
import { codeOf, messageOf, YserverError } from '../../src/core/errors.js';
import { copyConfigHistory } from '../../src/engine/config-history.js';
import { copySegments } from '../../src/engine/embedded/maintenance.js';
import { syncPath } from '../../src/engine/embedded/storage/file-writer.js';
import { commonBasis, LINK_BASES, type LinkBasis } from '../../src/engine/link-basis.js';
import { copyLists, withList } from '../../src/engine/list-store.js';
import { copyVectors } from '../../src/semantic/vectors/file-store.js';
import { copyInbox } from '../push/inbox.js';

const STAGING_FOLDER = 'unfinished-backup';
/** An indexer may merge a segment away between the copy of the catalog and that of its segments. */
const ATTEMPTS = 20;

export interface Backup {
  readonly folder: string;
  readonly documents: number;
}

/** Copies one whole commit into a new or empty folder, which can then serve as an `IndexDir`. */
export async function backUp(config: Config, target: string): Promise<Backup> {
  const folder = resolve(target);
  const catalog = openCatalog(config.indexDir);
  try {
    prepareFolder(folder);
    return { folder, documents: await copyInto(config, catalog, folder) };
  } catch (error) {
    throw backupFailure(error, catalog, folder);
  } finally {
    catalog.close();
  }
}

function prepareFolder(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    throw new Error('it is not empty. A backup overwrites nothing, so name a new or an empty folder.');
  }
  makePrivateFolder(folder);
}

/** The catalog takes its place last, so a backup that is cut short is never taken for an index. */
async function copyInto(config: Config, catalog: Catalog, folder: string): Promise<number> {
  const staging = join(folder, STAGING_FOLDER);
  for (let attempt = 1; ; attempt++) {
    mkdirSync(staging, { mode: OWNER_ONLY_FOLDER });
    try {
      // It goes first, so that its copy takes nothing for indexed that the copy of the index lacks.
      copyInbox(config.indexDir, staging);
      const earlierBases = await readLinkBases(config);
      const documents = await copyCommit(catalog, staging);
      await copyLinkBases(earlierBases, config, staging);
      await copyLists(config, staging);
      await copyConfigHistory(config, staging);
      const names = readdirSync(staging).filter((name) => name !== CATALOG_FILE);
      for (const name of [...names, CATALOG_FILE]) renameSync(join(staging, name), join(folder, name));
      syncPath(folder);
      return documents;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || attempt === ATTEMPTS) throw error;
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
}

function readLinkBases(config: Config): Promise<readonly LinkBasis[]> {
  return withList(LINK_BASES, config, (list) => list.read());
}

/** A run may have changed the link text meanwhile, so the copy promises only what held both before and after. */
async function copyLinkBases(earlier: readonly LinkBasis[], config: Config, folder: string): Promise<void> {
  const earlierByPrefix = new Map(earlier.map((basis) => [basis.prefix, basis]));
  const bases = (await readLinkBases(config)).map((basis) =>
    commonBasis(earlierByPrefix.get(basis.prefix) ?? basis, basis),
  );
  if (bases.length > 0) await withList(LINK_BASES, { indexDir: folder }, (list) => list.append(bases));
}

async function copyCommit(catalog: Catalog, folder: string): Promise<number> {
  copyCatalog(catalog, folder);
  const copy = openCatalog(folder);
  try {
    await copySegments(copy, catalog.indexDir, folder);
    await copyVectors(catalog.indexDir, folder);
    verifyCatalog(copy);
    return new UrlTable(copy).countSearchable();
  } finally {
    copy.close();
  }
}

function backupFailure(cause: unknown, catalog: Catalog, folder: string): YserverError {
  const reason = messageOf(isSqliteError(cause, 'corrupt') ? explainSqliteError(cause, catalog.file) : cause);
  return new YserverError('failure', 'backup-failed', `No backup was made in ${folder}: ${reason}`, {
    cause,
  });
}
