import type { Area, Config } from '../../config/config.js';
import { openExistingCatalog } from '../../src/catalog/catalog.js';
import { Database, explainSqliteError, IN_MEMORY } from '../../src/catalog/database.js';
import { migrate } from '../../src/catalog/schema.js';
import { type Tables, tablesOf } from '../../src/catalog/tables.js';
import { URL_STATES, type UrlState } from '../../src/catalog/url-row.js';
import { coveredBeginnings } from '../../src/core/url-prefix.js';
import { findBrokenLinks } from '../links/broken-links.js';
import type { CauseCount } from '../report.js';
import { explain } from './explain.js';
import type { AreaStatus, Inspector } from './types.js';
import { judgeDocument } from './visibility.js';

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
    hasDocumentsAt: (prefix) => read(() => hasDocumentsAt(tables, prefix)),
    areas: () => read(() => config.areas.map((area) => statusOf(tables, area))),
    causes: (examplesEach = DEFAULT_EXAMPLES) => read(() => causesOf(tables, examplesEach)),
    brokenLinks: (limit = DEFAULT_BROKEN_LINKS) => read(() => findBrokenLinks(tables, limit)),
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

function hasDocumentsAt({ urls }: Tables, prefix: string): boolean {
  const isUnder = (beginning: string) => urls.hasSearchableUnder(beginning);
  return urls.get(prefix)?.searchable === 1 || coveredBeginnings(prefix).some(isUnder);
}

function statusOf(tables: Tables, { name, prefix }: Area): AreaStatus {
  const row = tables.areas.get(prefix);
  const urls = Object.fromEntries(URL_STATES.map((state) => [state, 0])) as Record<UrlState, number>;
  for (const { state, count } of row ? tables.urls.countByState(row.id) : []) urls[state] = count;
  const heldBack = row ? tables.urls.countHeldBack(row.id) : 0;
  return { name, prefix, urls, heldBack, lastRun: row?.lastRun ? JSON.parse(row.lastRun) : undefined };
}

function causesOf({ urls }: Tables, examplesEach: number): CauseCount[] {
  const causes = new Map<string, CauseCount & { examples: { url: string; reason: string }[] }>();
  for (const { kind, cause, count, url, reason } of urls.examplesByCause(Math.max(examplesEach, 1))) {
    const key = `${kind} ${cause}`;
    const entry = causes.get(key) ?? { state: kind, cause, count, examples: [] };
    if (entry.examples.length < examplesEach) entry.examples.push({ url, reason });
    causes.set(key, entry);
  }
  return [...causes.values()].sort((a, b) => b.count - a.count);
}
