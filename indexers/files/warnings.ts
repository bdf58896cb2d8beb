import type { Area, Config } from '../../config/config.js';
import type { Tables } from '../../src/catalog/tables.js';
import { lacksOwnRights } from '../run/stamps.js';
import { ClosedFolders } from './closed-folders.js';

/** Closed folders that are missing or replaced, and files that were indexed without their rights. */
export async function folderWarnings(
  areas: readonly Area[],
  config: Config,
  tables?: Tables,
): Promise<string[]> {
  const warnings = (await new ClosedFolders(config, tables).findDangers()).map(({ problem }) => problem);
  const unread = areas.filter((area) => area.fileRights === 'Obey' && tables && lacksOwnRights(area, tables));
  if (unread.length === 0) return warnings;
  const names = [...new Set(unread.map(({ name }) => `"${name}"`))].join(', ');
  return [
    ...warnings,
    `The rights of the files in ${names} have not been read yet, so Access alone decides who finds them. Run "yserver index".`,
  ];
}
