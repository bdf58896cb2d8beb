import { accessWarnings } from '../../config/access-warnings.js';
import type { Config } from '../../config/config.js';
import { type Catalog, openExistingCatalog } from '../../src/catalog/catalog.js';
import { tablesOf } from '../../src/catalog/tables.js';
import { ageOf } from '../../src/engine/config-history.js';
import { SOURCES } from '../registry.js';
import { describeReopening } from '../run/stamps.js';

/** What is wrong with a damaged catalog is reported by whatever needs it. */
function tryOpenCatalog({ indexDir }: Config): Catalog | undefined {
  try {
    return openExistingCatalog(indexDir);
  } catch {
    return undefined;
  }
}

/** What `check` and `serve` have to say about access under a config that is valid. */
export async function findAccessWarnings(config: Config): Promise<string[]> {
  const catalog = tryOpenCatalog(config);
  try {
    const tables = catalog && tablesOf(catalog);
    const ofSources = SOURCES.map((source) => {
      const areas = config.areas.filter((area) => area.source === source.name);
      return (areas.length > 0 && source.warnings?.(areas, config, tables)) || [];
    });
    const warnings = [...accessWarnings(config), ...(await Promise.all(ofSources)).flat()];
    // A cluster that is down is reported by whatever needs it.
    const age = await ageOf(config).catch(() => undefined);
    const reopening = tables && age?.isOutdated && describeReopening(config, tables);
    return reopening ? [reopening, ...warnings] : warnings;
  } finally {
    catalog?.close();
  }
}
