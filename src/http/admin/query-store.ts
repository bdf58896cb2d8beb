import { existsSync } from 'node:fs';
import { Database } from '../../catalog/database.js';

/** Left alone, SQLite lets the journal grow to 4 MB, and keeps the size of the largest day that expired. */
const JOURNAL = { pages: 32, bytes: 256 * 1024 };

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA wal_autocheckpoint = ${JOURNAL.pages};
  PRAGMA journal_size_limit = ${JOURNAL.bytes};
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS queries (
    day TEXT NOT NULL,
    text TEXT NOT NULL,
    searches INTEGER NOT NULL,
    misses INTEGER NOT NULL,
    PRIMARY KEY (day, text)
  ) WITHOUT ROWID`;

/** The first release had neither, and its days then count as ones on which no opening could be seen. */
const COUNT_OPENINGS = `
  ALTER TABLE queries ADD watched INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE queries ADD opened INTEGER NOT NULL DEFAULT 0`;

/** For each list, the queries that it holds and the count that orders them. */
const LISTS = {
  top: { having: 'sum(searches) > 0', by: 'searches' },
  missed: { having: 'sum(misses) > 0', by: 'misses' },
  unopened: { having: 'sum(watched) > 0 AND sum(opened) = 0', by: 'watched' },
} as const;

export type QueryListName = keyof typeof LISTS;

/** Past this, a day's searches are only counted, under no text, so a flood of them cannot fill the disk. */
const MAX_QUERIES_A_DAY = 100_000;

export interface QueryTally {
  searches: number;
  /** Searches that found nothing as they were typed, though a correction or some of their words may have. */
  misses: number;
  /** The other searches, of those whose callers tell when a result is opened. */
  watched: number;
  /** Searches after which a result was opened. */
  opened: number;
}

export function emptyTally(): QueryTally {
  return { searches: 0, misses: 0, watched: 0, opened: 0 };
}

export interface QueryCount extends QueryTally {
  readonly text: string;
}

export interface DayCount extends QueryTally {
  /** `YYYY-MM-DD`, in the server's time zone. */
  readonly day: string;
}

export interface QueryReport extends Readonly<Record<QueryListName, readonly QueryCount[]>> {
  /** Every day of the period, the oldest first. */
  readonly days: readonly DayCount[];
  /** The whole length of each list. */
  readonly totals: Readonly<Record<QueryListName, number>>;
}

let database: Database | undefined;

/** Opens the file anew if it was deleted meanwhile. */
function open(file: string): Database {
  if (database?.file === file && existsSync(file)) return database;
  closeQueries();
  const opened = new Database(file);
  try {
    opened.exec(SCHEMA);
    opened.transaction(() => {
      const isCurrent = opened.value("SELECT 1 FROM pragma_table_info('queries') WHERE name = 'opened'");
      if (!isCurrent) opened.exec(COUNT_OPENINGS);
    });
  } catch (error) {
    opened.close();
    throw error;
  }
  database = opened;
  return opened;
}

export function closeQueries(): void {
  database?.close();
  database = undefined;
}

function dayOf(daysAgo: number): string {
  const now = new Date();
  const date = new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo));
  return date.toISOString().slice(0, 'YYYY-MM-DD'.length);
}

/** Adds to today's counts, and forgets the days that are past the retention time. */
export function saveQueries(
  file: string,
  tallies: ReadonlyMap<string, Pick<QueryTally, 'searches' | 'misses'> & Partial<QueryTally>>,
  retentionDays: number,
): void {
  const queries = open(file);
  const today = dayOf(0);
  const add = queries.prepare(`
    INSERT INTO queries VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET searches = searches + excluded.searches, misses = misses + excluded.misses,
      watched = watched + excluded.watched, opened = opened + excluded.opened`);
  const isFull =
    Number(queries.value('SELECT count(*) FROM queries WHERE day = ?', today)) >= MAX_QUERIES_A_DAY;
  queries.transaction(() => {
    for (const [text, { searches, misses, watched = 0, opened = 0 }] of tallies) {
      add.run(today, isFull ? '' : text, searches, misses, watched, opened);
    }
    queries.prepare('DELETE FROM queries WHERE day <= ?').run(dayOf(retentionDays));
  });
}

/** Of each list, it gives `limit` queries after the first `offset`. */
export function reportQueries(file: string, period: number, limit: number, offset = 0): QueryReport {
  const queries = open(file);
  const days = Array.from({ length: period }, (_, index) => dayOf(period - 1 - index));
  const sums = `
    sum(searches) AS searches, sum(misses) AS misses, sum(watched) AS watched, sum(opened) AS opened
    FROM queries WHERE day >= ?`;
  const counted = queries.prepare<DayCount>(`SELECT day, ${sums} GROUP BY day`).all(days[0]);
  const totals = { top: 0, missed: 0, unopened: 0 };
  function list(name: QueryListName): QueryCount[] {
    const { having, by } = LISTS[name];
    const all = `SELECT text, ${sums} AND text <> '' GROUP BY text HAVING ${having}`;
    totals[name] = Number(queries.value(`SELECT count(*) FROM (${all})`, days[0]));
    return queries
      .prepare<QueryCount>(`${all} ORDER BY ${by} DESC, text LIMIT ? OFFSET ?`)
      .all(days[0], limit, offset);
  }
  return {
    days: days.map((day) => counted.find((count) => count.day === day) ?? { day, ...emptyTally() }),
    top: list('top'),
    missed: list('missed'),
    unopened: list('unopened'),
    totals,
  };
}
