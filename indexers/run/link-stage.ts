/** The stage that gives documents the text of the links to them. */

import { isDeepStrictEqual } from 'node:util';
import { type Config, findArea } from '../../config/config.js';
import { exclusionOf } from '../../config/exclusion.js';
import { PrefixTable } from '../../config/prefix-table.js';
import { hasOwnRights } from '../../src/core/acl.js';
import { prefixesOf } from '../../src/engine/hidden.js';
import { commonBasis, LINK_BASES, type LinkBasis, linkBasesOf } from '../../src/engine/link-basis.js';
import { withList } from '../../src/engine/list-store.js';
import type { StoredList } from '../../src/engine/lists.js';
import { digest } from '../digest.js';
import { listHidden } from '../inspect/hide.js';
import { type PageTest, publishLinks } from '../links/incoming.js';
import { sourceOf } from '../registry.js';
import type { Run } from './run.js';

const PATIENT = { isPatient: true };

export async function publishAllLinks(run: Run): Promise<void> {
  if (!run.options.dryRun) await withList(LINK_BASES, run.config, (list) => publishWith(run, list), PATIENT);
}

async function publishWith(run: Run, basisList: StoredList<LinkBasis>): Promise<void> {
  const { config, tables, catalog, options } = run;
  const hidden = (await listHidden(config, PATIENT)).flatMap((entry) => prefixesOf(entry, config.areas));
  // An area with no URL here may be another indexer's, in a shared index.
  const own = tables.areas.all().filter(({ id }) => tables.urls.hasAnyIn(id));
  const ownPrefixes = new Set(own.map(({ prefix }) => prefix));
  const noted = new Map((await basisList.read()).map((basis) => [basis.prefix, basis]));
  const newBases = linkBasesOf(config.areas, hidden).filter(
    (basis) => ownPrefixes.has(basis.prefix) && !isDeepStrictEqual(basis, noted.get(basis.prefix)),
  );

  const areasWithRights = config.areas.filter((area) => sourceOf(area).hasOwnRights?.(area));
  const withRights = digest(areasWithRights.map(({ prefix }) => prefix).sort());
  // A repair may have dropped the links of any area.
  const isAllOutdated = options.full || withRights !== tables.notes.get('areasWithRights');
  const outdated = isAllOutdated ? ownPrefixes : new Set(newBases.map(({ prefix }) => prefix));
  if (outdated.size > 0) {
    catalog.quickTransaction(() => {
      for (const { id, prefix } of own) if (outdated.has(prefix)) tables.areas.set(id, 'linksChanged', 1);
      tables.notes.set('areasWithRights', withRights);
    });
  }
  // A kill may leave either link text in place, so until the end the note promises only what holds for both.
  const interim = newBases.flatMap((basis) => {
    const former = noted.get(basis.prefix);
    return former ? commonBasis(former, basis) : [];
  });
  if (interim.length > 0) await basisList.append(interim);
  const isPublicPage = publicPageTestOf(config, hidden);
  for (const area of tables.areas.all()) await publishLinks(run, area, isPublicPage);
  if (newBases.length > 0) await basisList.append(newBases);
}

/** All who see a document can search the text of links to it. So a page that some of them may not see gives none. */
function publicPageTestOf(config: Config, hidden: readonly string[]): PageTest {
  const hiddenPrefixes = new PrefixTable(hidden.map((prefix) => ({ prefix })));
  const excludes = exclusionOf(config);
  return ({ url, searchable, acl }) => {
    if (hiddenPrefixes.find(url) || excludes?.(url)) return false;
    const area = findArea(config, url);
    if (!area || !sourceOf(area).hasOwnRights?.(area)) return true;
    return searchable === 1 && !hasOwnRights(acl);
  };
}
