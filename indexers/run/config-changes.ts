import { type Config, findArea } from '../../config/config.js';
import { hasFileChanged } from '../../config/file-changes.js';
import { tablesOf } from '../../src/catalog/tables.js';
import { NO_VERDICT, type UrlRow } from '../../src/catalog/url-row.js';
import type { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { type GuardedArea, hasLostItsAccess, isMoreOpen } from '../../src/core/acl.js';
import { YserverError } from '../../src/core/errors.js';
import { ageOf, noteFollowed } from '../../src/engine/config-history.js';
import { digest } from '../digest.js';
import type { Pass } from './pass.js';
import type { Run } from './run.js';
import { rulesOf } from './settings.js';
import { describeReopening, lastStampOf } from './stamps.js';

/** Throws if a newer version of this config has written the index: the older one would undo its work. */
export function claimIndex(config: Config, catalog: WritableCatalog): void {
  const { notes } = tablesOf(catalog);
  const lastEditedAt = Number(notes.get('configEditedAt') ?? 0);
  if (config.editedAt < lastEditedAt && hasFileChanged(config)) {
    const message = `${config.file} has changed since this process read it, and the index follows the newer one. Load it again.`;
    throw new YserverError('failure', 'outdated-config', message);
  }
  if (config.editedAt === lastEditedAt) return;
  catalog.quickTransaction(() => notes.set('configEditedAt', `${config.editedAt}`));
}

/** Throws if the config is a copy of an earlier one, and would open what has been closed since. */
export async function followConfig(config: Config, catalog: WritableCatalog): Promise<void> {
  const { isOutdated } = await ageOf(config, { isPatient: true });
  const problem = isOutdated && describeReopening(config, tablesOf(catalog));
  if (problem) throw new YserverError('failure', 'outdated-config', problem);
  await noteFollowed(config);
}

/** How an area of an index from before ACLs counts once it has left the config. */
const UNKNOWN_AREA: GuardedArea = { prefix: '', access: [] };

/**
 * After the list of areas has changed, gives each URL to the area that now covers it. If that one is more
 * open, all that is known of the URL goes, and the area finds and reads it as it would any other.
 */
export async function reassignUrls(run: Run): Promise<void> {
  const { config, tables, pending, catalog } = run;
  const ids = catalog.quickTransaction(() => {
    return new Map(config.areas.map((area) => [area, tables.areas.getOrAdd(area.prefix).id]));
  });
  const prefixes = digest(config.areas.map(({ prefix }) => prefix).sort());
  if (tables.notes.get('prefixes') === prefixes) return;

  const present = new Map(config.areas.map((area) => [area.prefix, area]));
  const readers = new Map(
    tables.areas.all().map(({ id, prefix }) => [id, lastStampOf(tables, prefix) ?? present.get(prefix)]),
  );
  for (const row of tables.urls.all()) {
    const area = findArea(config, row.url);
    const id = area && ids.get(area);
    if (!area || id === undefined) continue;
    const reader = readers.get(row.area) ?? UNKNOWN_AREA;
    const changesHands = id !== row.area || hasLostItsAccess(area, reader, present);
    if (changesHands && isMoreOpen(area, reader)) forget(run, row);
    else if (id !== row.area) pending.save(row, { ...row, area: id });
    await run.keepUp();
  }
  await run.commitAll();
  catalog.quickTransaction(() => {
    for (const id of ids.values()) {
      tables.areas.set(id, 'rules', null);
      tables.spares.deleteUnused(id);
    }
    tables.notes.set('prefixes', prefixes);
  });
}

function forget(run: Run, row: UrlRow): void {
  run.pending.forget(row);
  if (!row.searchable) return;
  run.removedWithAreas++;
  run.recorder.announce({ action: 'remove', url: row.url });
}

/**
 * Sends documents back to be read when the index has lost them, as with a damaged segment, or holds them
 * in an older analysis. Such a copy stays searchable until then.
 */
export async function requeueMissing(run: Run): Promise<void> {
  const { tables, pending, engine, options } = run;
  const expected = {
    count: tables.urls.countSearchable(),
    *indexedUrls() {
      for (const { url } of tables.urls.searchable()) yield url;
    },
  };
  const missing = await engine.findMissing(expected, { repair: options.full ?? false });
  for (const url of missing) {
    const row = tables.urls.get(url);
    if (row) pending.save(row, { ...row, ...NO_VERDICT, state: 'queued', version: null, checksum: null });
    await run.keepUp();
  }
  await run.commitAll();
  if (missing.length > 0) {
    run.note(`Documents that the index lacked, and that are read again: ${missing.length}.`);
  }
}

/** Removes what new rules forbid. It asks no source, so it works even while the source is down. */
export async function applyRules(run: Run, pass: Pass): Promise<void> {
  const { tables, recorder, catalog } = run;
  const rules = rulesOf(pass.area);
  if (pass.row.rules === rules) return;
  for (const row of tables.urls.inArea(pass.row.id)) {
    const hasContent = row.searchable || row.state === 'duplicate';
    const verdict = hasContent ? pass.rules.forbidIndexing(row.url) : undefined;
    if (verdict) recorder.verdict(pass, row, verdict);
    await run.keepUp();
  }
  await run.commitAll();
  catalog.quickTransaction(() => tables.areas.set(pass.row.id, 'rules', rules));
}

/** Forgets the areas that have left the config. */
export async function dropOldAreas(run: Run, passes: readonly Pass[]): Promise<void> {
  const { config, tables, engine, catalog } = run;
  const old = tables.areas.all().filter((row) => !config.areas.some(({ prefix }) => prefix === row.prefix));
  if (old.length === 0 || run.options.area !== undefined || run.options.urls) return;
  if (passes.some((pass) => pass.isIncomplete && pass.documents + pass.healthy === 0)) {
    // The new area may be the old one with a typo in it. Meanwhile no search sees documents in no area.
    run.note(
      'Documents of areas that have left the config are kept, unseen, until every new area can be read.',
    );
    return;
  }

  for (const area of old) {
    for (const row of tables.urls.inArea(area.id)) {
      forget(run, row);
      await run.keepUp();
    }
    await run.commitAll();
    await engine.replaceIncomingLinks(area.prefix, []);
    catalog.transaction(() => tables.areas.delete(area.id));
  }
}
