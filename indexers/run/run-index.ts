import { setTimeout as sleep } from 'node:timers/promises';
import type { Area, Config } from '../../config/config.js';
import { hintFor } from '../../config/nearest.js';
import { explainSqliteError } from '../../src/catalog/database.js';
import { askForLock, holderGivesWay } from '../../src/catalog/lock.js';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { codeOf, messageOf, YserverError } from '../../src/core/errors.js';
import { dropEmbeddedLists, followLists, saveListCopies } from '../../src/engine/list-store.js';
import { openEngineWriter } from '../../src/engine/open.js';
import type { IndexOptions, IndexReport } from '../report.js';
import { claimIndex, followConfig } from './config-changes.js';
import { dryEngine, withCatalogCopy } from './dry-run.js';
import { Run } from './run.js';
import { passOver } from './stages.js';
import { findTargets, type Targets, wholeAreas } from './targets.js';

const LOCK_RETRY_MILLISECONDS = 50;

/** Brings the index up to date. A document that fails is counted; only a failure of the run itself throws. */
export async function runIndex(config: Config, options: IndexOptions = {}): Promise<IndexReport> {
  const words = await indexAreas(config, chooseAreas(config, options.area), options);
  if (!config.semantic || options.dryRun || words.interrupted) return words;
  const { embedDocuments } = await import('../embedding.js');
  return embedDocuments(config, config.semantic, options, words);
}

/** The areas with these names or prefixes, or all. */
export function chooseAreas(config: Config, wanted?: string | readonly string[]): Area[] {
  const names = config.areas.flatMap(({ name, prefix }) => [name, prefix]);
  const chosen = [wanted ?? []].flat();
  const isSame = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
  const unknown = chosen.find((name) => !names.some((known) => isSame(known, name)));
  if (unknown !== undefined) {
    const message = `${config.file} has no area named ${unknown}; ${hintFor(unknown, names)}.`;
    throw new YserverError('usage', 'unknown-area', message);
  }
  return config.areas.filter(
    (area) => wanted === undefined || chosen.some((name) => isSame(area.name, name) || area.prefix === name),
  );
}

/** Indexes the words alone. The vectors are left to the caller. */
export async function indexAreas(
  config: Config,
  areas: readonly Area[],
  options: IndexOptions,
): Promise<IndexReport> {
  const targets = options.urls ? findTargets(config, areas, options.urls) : wholeAreas(areas);
  const indexInto = async (folder: string) => {
    const catalog = await openInTurn(folder, options);
    try {
      claimIndex(config, catalog);
      if (!options.dryRun) {
        await followConfig(config, catalog);
        await followLists(config);
      }
      const report = await withEngine(config, targets, options, catalog);
      if (!options.dryRun && !report.interrupted) await saveListCopies(config);
      return report;
    } catch (error) {
      throw explainSqliteError(error, catalog.file);
    } finally {
      catalog.close();
    }
  };
  return options.dryRun ? withCatalogCopy(config.indexDir, indexInto) : indexInto(config.indexDir);
}

/** A run that only follows pushed documents gives way to any other, so it is always waited for. */
async function openInTurn(indexDir: string, options: IndexOptions): Promise<WritableCatalog> {
  const { full, urls, wait = urls !== undefined, signal, onWait, staysOpen } = options;
  for (let isFirstTry = true; ; isFirstTry = false) {
    try {
      return WritableCatalog.open(indexDir, { repair: full, givesWay: staysOpen !== undefined });
    } catch (error) {
      const mayWait = codeOf(error) === 'index-locked' && !staysOpen && !signal?.aborted;
      if (!mayWait || !(wait || holderGivesWay(indexDir))) throw error;
      if (isFirstTry && !holderGivesWay(indexDir)) onWait?.(messageOf(error));
      askForLock(indexDir);
      await sleep(LOCK_RETRY_MILLISECONDS);
    }
  }
}

async function withEngine(
  config: Config,
  targets: Targets,
  options: IndexOptions,
  catalog: WritableCatalog,
): Promise<IndexReport> {
  const engine = options.dryRun ? dryEngine(catalog) : await openEngineWriter(config, catalog);
  let run: Run | undefined;
  try {
    if (!options.dryRun) dropEmbeddedLists(config);
    run = new Run(config, options, catalog, engine);
    return await passOver(run, targets);
  } finally {
    await run?.close();
    await engine.close();
  }
}
