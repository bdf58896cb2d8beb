import type { Area, Config } from '../../config/config.js';
import { openExistingCatalog } from '../../src/catalog/catalog.js';
import { Database, explainSqliteError, IN_MEMORY } from '../../src/catalog/database.js';
import { isLockHeld } from '../../src/catalog/lock.js';
import { migrate } from '../../src/catalog/schema.js';
import { type Tables, tablesOf } from '../../src/catalog/tables.js';
import { findBrokenLinks } from '../links/broken-links.js';
import type { CauseCount, Example } from '../report.js';
import { explain } from './explain.js';
import type { AreaStatus, Inspector } from './types.js';
import { judgeDocument } from './visibility.js';

/** The id of an area that no run has seen. */
const NO_AREA = -1;
const DEFAULT_EXAMPLES = 5;
const DEFAULT_BROKEN_LINKS = 1000;

export function openInspector(config: Config): Inspector {
  const database = openExistingCatalog(config.indexDir) ?? emptyCatalog();
  const tables = tablesOf(database);
  const read = <Result>(work: () => Result): Result => {
    try {
      return database.snapshot(work);
    } catch (error) {
      throw explainSqliteError(error, database.file);
    }
  };
  return {
    explain: (urlOrPath, caller) =>
      read(() => {
        const explanation = explain(config, tables, urlOrPath);
        const ruling = caller && judgeDocument(config, tables, explanation.url, caller);
        return ruling ? { ...explanation, visible: ruling.visible, access: ruling.reason } : explanation;
      }),
    areas: () =>
      read(() => {
        const begun = tables.notes.runningAreas;
        const running = begun.length > 0 && isLockHeld(config.indexDir) ? begun : [];
        return config.areas.map((area) => ({
          ...statusOf(tables, area),
          isRunning: running.includes(area.prefix),
        }));
      }),
    causes: (examplesEach = DEFAULT_EXAMPLES, offset = 0) =>
      read(() => causesOf(tables, examplesEach, offset)),
    brokenLinks: (limit = DEFAULT_BROKEN_LINKS, referrersEach?: number) =>
      read(() => findBrokenLinks(tables, limit, referrersEach)),
    *urls(state) {
      try {
        yield* tables.urls.urlsIn(state);
      } catch (error) {
        throw explainSqliteError(error, database.file);
      }
    },
    close: () => database.close(),
  };
}

/** Before the first run, the config alone has something to say. */
function emptyCatalog(): Database {
  const database = new Database(IN_MEMORY);
  migrate(database);
  return database;
}

function statusOf(tables: Tables, { name, prefix }: Area): Omit<AreaStatus, 'isRunning'> {
  const row = tables.areas.get(prefix);
  const urls = tables.urls.countByState(row?.id ?? NO_AREA);
  const heldBack = tables.urls.countHeldBack(row?.id ?? NO_AREA);
  return { name, prefix, urls, heldBack, lastRun: row?.lastRun ? JSON.parse(row.lastRun) : undefined };
}

function causesOf({ urls }: Tables, examplesEach: number, offset: number): CauseCount[] {
  const causes = new Map<string, CauseCount & { examples: Example[] }>();
  for (const { kind, cause, count, url, reason, status, target } of urls.examplesByCause(
    Math.max(examplesEach, 1),
    offset,
  )) {
    const key = `${kind} ${cause}`;
    const entry = causes.get(key) ?? { state: kind, cause, count, examples: [] };
    if (entry.examples.length < examplesEach)
      entry.examples.push({ url, reason, status: status ?? undefined, target: target ?? undefined });
    causes.set(key, entry);
  }
  return [...causes.values()].sort((a, b) => b.count - a.count);
}
