import type { Config } from '../../config/config.js';
import { isRecordUrl } from '../core/url.js';
import { openExistingCatalog } from './catalog.js';
import { UrlTable } from './url-table.js';

/** People know a record by the link that its result shows. This gives the URLs of the records that show one. */
export function recordsLinkingTo(
  { areas, indexDir }: Pick<Config, 'areas' | 'indexDir'>,
  link: string,
): string[] {
  const catalog = areas.some(({ prefix }) => isRecordUrl(prefix)) ? openExistingCatalog(indexDir) : undefined;
  try {
    return catalog ? new UrlTable(catalog).linkingTo(link) : [];
  } finally {
    catalog?.close();
  }
}
