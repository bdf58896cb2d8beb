import type { Area, Config } from '../../config/config.js';
import { nearest } from '../../config/nearest.js';
import { explainSqliteError } from '../../src/catalog/database.js';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { YserverError } from '../../src/core/errors.js';
import { openEngineWriter } from '../../src/engine/open.js';
import { moveHiddenToCluster } from '../inspect/hide.js';
import type { IndexOptions, IndexReport } from '../report.js';
import { claimIndex } from './config-changes.js';
import { dryEngine, withCatalogCopy } from './dry-run.js';
import { Run } from './run.js';
import { passOver } from './stages.js';

/** Brings the index up to date. A document that fails is counted; only a failure of the run itself throws. */
export async function runIndex(config: Config, options: IndexOptions = {}): Promise<IndexReport> {
  return indexAreas(config, chooseAreas(config, options.area), options);
}

/** The areas with these names, or all. */
export function chooseAreas(config: Config, wanted?: string | readonly string[]): Area[] {
  const names = config.areas.map(({ name }) => name);
  const chosen = [wanted ?? []].flat();
  const isSame = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
  const unknown = chosen.find((name) => !names.some((known) => isSame(known, name)));
  if (unknown !== undefined) {
    const message = `${config.file} has no area named ${unknown}. The nearest is ${nearest(unknown, names)}.`;
    throw new YserverError('usage', 'unknown-area', message);
  }
  return config.areas.filter(
    (area) => wanted === undefined || chosen.some((name) => isSame(area.name, name)),
  );
}

export async function indexAreas(
  config: Config,
  areas: readonly Area[],
  options: IndexOptions,
): Promise<IndexReport> {
  const indexInto = async (folder: string) => {
    const catalog = WritableCatalog.open(folder, { repair: options.full });
    try {
      claimIndex(config, catalog);
      if (config.openSearch && !options.dryRun) await moveHiddenToCluster(config);
      return await withEngine(config, areas, options, catalog);
    } catch (error) {
      throw explainSqliteError(error, catalog.file);
    } finally {
      catalog.close();
    }
  };
  if (options.dryRun) return withCatalogCopy(config.indexDir, indexInto);
  const report = await indexInto(config.indexDir);
  if (!config.semantic || report.interrupted) return report;
  const { embedDocuments } = await import('../embedding.js');
  return embedDocuments(config, config.semantic, options, report);
}

async function withEngine(
  config: Config,
  areas: readonly Area[],
  options: IndexOptions,
  catalog: WritableCatalog,
): Promise<IndexReport> {
  const engine = options.dryRun ? dryEngine(catalog) : await openEngineWriter(config, catalog);
  let run: Run | undefined;
  try {
    run = new Run(config, options, catalog, engine);
    return await passOver(run, areas);
  } finally {
    await run?.close();
    await engine.close();
  }
}
