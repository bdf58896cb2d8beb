import type { Config } from '../../config/config.js';
import { isRecordUrl } from '../core/url.js';
import { openExistingCatalog } from './catalog.js';
import { UrlTable } from './url-table.js';

/** People know a record by the link that its result shows. This gives the URLs of the records that show one, or one under it. */
export function recordsLinkingTo(
  { areas, indexDir }: Pick<Config, 'areas' | 'indexDir'>,
  link: string,
  how: 'linkingTo' | 'linkingUnder' = 'linkingTo',
): string[] {
  const catalog = areas.some(({ prefix }) => isRecordUrl(prefix)) ? openExistingCatalog(indexDir) : undefined;
  try {
    return catalog ? new UrlTable(catalog)[how](link) : [];
  } finally {
    catalog?.close();
  }
}
