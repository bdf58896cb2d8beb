/**
 * Keeps the ACLs of an area's documents in step with the config, with no help from their source. The catalog
 * notes each area as it was at its last run, so that text never passes from a closed area to a more open one.
 */

import { type Area, type Config, findArea } from '../../config/config.js';
import { exclusionOf } from '../../config/exclusion.js';
import { isContainerType } from '../../parsers/formats.js';
import type { Tables } from '../../src/catalog/tables.js';
import { NO_VERDICT, type UrlRow } from '../../src/catalog/url-row.js';
import {
  aclOf,
  admitsMore,
  decodeAcl,
  isSameAcl,
  NO_OWN_RIGHTS,
  nobody,
  type Stamp,
  UNSTAMPED,
} from '../../src/core/acl.js';
import { readableUrl } from '../../src/core/url.js';
import type { Run } from './run.js';

/** Matches no area's key, so servers go on testing the URL. */
const NOT_YET_EXCLUDED = '?';

interface StampNote {
  /** That of a document with no rights of its own. */
  readonly acl: string;
  /** Stands for the list of areas, since documents may have come from another. */
  readonly prefixes: string;
}

function noteOf({ notes }: Tables, prefix: string): StampNote | undefined {
  const note = notes.get(`stamp ${prefix}`);
  return note === undefined ? undefined : JSON.parse(note);
}

/** The area with this prefix as it was at the last run. Undefined in an index from before ACLs. */
export function lastStampOf(tables: Tables, prefix: string): Stamp | undefined {
  const note = noteOf(tables, prefix);
  return note && decodeAcl(note.acl)?.stamp;
}

/** What to say of an outdated config, if it would open an area that the last run had closed. */
export function describeReopening(config: Config, tables: Tables): string | undefined {
  const closedSince = tables.areas.all().find(({ prefix }) => {
    const [stamp, area] = [lastStampOf(tables, prefix), findArea(config, prefix)];
    return stamp && area && admitsMore(area.access, stamp.access);
  });
  return (
    closedSince &&
    `${config.file} has a text from before ${readableUrl(closedSince.prefix)} was closed, so it opens nothing and no run follows it. If you mean to open that, change the file in any way, such as by a comment.`
  );
}

function restamped({ config }: Run, area: Area, row: UrlRow, isExcluded: boolean): UrlRow {
  const old = decodeAcl(row.acl);
  const rights =
    row.acl === UNSTAMPED ? NO_OWN_RIGHTS : (old?.rights ?? nobody('its stored rights are damaged'));
  const acl = aclOf(config, isExcluded ? { ...area, excludeKey: NOT_YET_EXCLUDED } : area, rights);
  if (isSameAcl(row.acl, acl)) return row;
  const hasNewRules = (old?.stamp.excludeKey ?? '') !== area.excludeKey;
  const isReadAgain = hasNewRules && !isExcluded && area.update !== 'Keep' && isContainerType(row.mime ?? '');
  if (!isReadAgain) return { ...row, acl };
  return { ...row, ...NO_VERDICT, acl, state: 'queued', version: null, checksum: null };
}

/** It covers every area, also one that this run leaves out, that is kept as it is, or whose source is down. */
export async function restamp(run: Run): Promise<void> {
  const { config, tables, pending, catalog } = run;
  const prefixes = tables.notes.get('prefixes') ?? '';
  const outdated = config.areas.filter((area) => {
    const note = noteOf(tables, area.prefix);
    return note?.prefixes !== prefixes || !isSameAcl(note.acl, aclOf(config, area));
  });
  if (outdated.length === 0) return;

  const excludes = exclusionOf(config);
  const fromOlderIndex = new Set<Area>();
  for (const area of outdated) {
    for (const row of tables.urls.inArea(tables.areas.getOrAdd(area.prefix).id)) {
      if (row.searchable && row.acl === UNSTAMPED) fromOlderIndex.add(area);
      const next = row.searchable ? restamped(run, area, row, excludes?.(row.url) ?? false) : row;
      if (next !== row) pending.save(row, next);
      await run.keepUp();
    }
  }
  await run.commitAll();
  catalog.quickTransaction(() => {
    for (const area of outdated) {
      const note: StampNote = { acl: aclOf(config, area), prefixes };
      tables.notes.set(`stamp ${area.prefix}`, JSON.stringify(note));
      if (fromOlderIndex.has(area)) tables.notes.set(unreadRightsKeyOf(area), 'yes');
    }
  });
}

function unreadRightsKeyOf({ prefix }: Area): string {
  return `rights-unread ${prefix}`;
}

/** Notes whether the files of these areas, which a run has walked to the end, have their rights now. */
export async function noteWalked(run: Run, areas: readonly Area[]): Promise<void> {
  const { notes } = run.tables;
  const isUnread = (area: Area) => (area.fileRights === 'Ignore' ? 'yes' : 'no');
  const changed = areas.filter((area) => (notes.get(unreadRightsKeyOf(area)) ?? 'no') !== isUnread(area));
  if (changed.length === 0) return;
  await run.commitAll();
  run.catalog.quickTransaction(() => {
    for (const area of changed) notes.set(unreadRightsKeyOf(area), isUnread(area));
  });
}

/** True if the area holds documents that were indexed without their own rights. */
export function lacksOwnRights(area: Area, tables: Tables): boolean {
  const { prefix } = area;
  if (!tables.urls.hasSearchableUnder(prefix)) return false;
  const isFromOlderIndex = tables.areas.get(prefix) !== undefined && !noteOf(tables, prefix);
  return isFromOlderIndex || tables.notes.get(unreadRightsKeyOf(area)) === 'yes';
}
