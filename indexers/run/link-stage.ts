/** The stage that gives documents the text of the links to them. */
import { type Config, findArea } from '../../config/config.js';
import { PrefixTable } from '../../config/prefix-table.js';
import { hasOwnRights } from '../../src/core/acl.js';
import { type HiddenEntry, prefixesOf } from '../../src/engine/hidden.js';
import { digest } from '../digest.js';
import { listHidden } from '../inspect/hide.js';
import { type PageTest, publishLinks } from '../links/incoming.js';
import { sourceOf } from '../registry.js';
import type { Run } from './run.js';

export async function publishAllLinks(run: Run): Promise<void> {
  const { config, tables, catalog, options } = run;
  if (options.dryRun) return;
  const hidden = await listHidden(config, { isPatient: true });
  const areasWithRights = config.areas.filter((area) => sourceOf(area).hasOwnRights?.(area));
  const whatIsPublic = digest(
    hidden.map(({ url }) => url),
    areasWithRights.map(({ prefix }) => prefix).sort(),
  );
  // A repair may have dropped the links of any area.
  if (options.full || whatIsPublic !== tables.notes.get('hidden')) {
    catalog.quickTransaction(() => {
      // An area with no URL here may be another indexer's, in a shared index.
      const own = tables.areas.all().filter(({ id }) => tables.urls.countIn(id) > 0);
      for (const { id } of own) tables.areas.set(id, 'linksChanged', 1);
      tables.notes.set('hidden', whatIsPublic);
    });
  }
  const isPublicPage = publicPageTestOf(config, hidden);
  for (const area of tables.areas.all()) await publishLinks(run, area, isPublicPage);
}

/** All who see a document can search the text of links to it. So a page that some of them may not see gives none. */
function publicPageTestOf(config: Config, hidden: readonly HiddenEntry[]): PageTest {
  const hiddenPrefixes = new PrefixTable(
    hidden.flatMap((entry) => prefixesOf(entry, config.areas)).map((prefix) => ({ prefix })),
  );
  return ({ url, searchable, acl }) => {
    if (hiddenPrefixes.find(url)) return false;
    const area = findArea(config, url);
    if (!area || !sourceOf(area).hasOwnRights?.(area)) return true;
    return searchable === 1 && !hasOwnRights(acl);
  };
}
