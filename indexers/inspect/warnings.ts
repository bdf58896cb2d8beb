import { accessWarnings } from '../../config/access-warnings.js';
import type { Config } from '../../config/config.js';
import { type Catalog, openExistingCatalog } from '../../src/catalog/catalog.js';
import { type Tables, tablesOf } from '../../src/catalog/tables.js';
import { ageOf } from '../../src/engine/config-history.js';
import { ClosedFolders } from '../files/closed-folders.js';
import { describeReopening, lacksFileRights } from '../run/stamps.js';
import { shareWarnings } from '../smb/smb-source.js';

function unreadRightsWarnings(config: Config, tables: Tables): string[] {
  const names = new Set(
    config.areas.filter((area) => lacksFileRights(area, tables)).map(({ name }) => `"${name}"`),
  );
  if (names.size === 0) return [];
  return [
    `The rights of the files in ${[...names].join(', ')} have not been read yet, so Access alone decides who finds them. Run "yserver index".`,
  ];
}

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
    const dangers = await new ClosedFolders(config, tables).findDangers();
    // A cluster that is down is reported by whatever needs it.
    const age = await ageOf(config).catch(() => undefined);
    const reopening = tables && age?.isOutdated && describeReopening(config, tables);
    return [
      ...(reopening ? [reopening] : []),
      ...accessWarnings(config),
      ...shareWarnings(config),
      ...dangers.map(({ problem }) => problem),
      ...(tables ? unreadRightsWarnings(config, tables) : []),
    ];
  } finally {
    catalog?.close();
  }
}
