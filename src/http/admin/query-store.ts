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

/** Past this, a day's searches are only counted, under no text, so a flood of them cannot fill the disk. */
const MAX_QUERIES_A_DAY = 100_000;

export interface Tally {
  searches: number;
  /** Searches that found nothing. */
  misses: number;
}

export interface QueryCount extends Tally {
  readonly text: string;
}

export interface DayCount extends Tally {
  /** `YYYY-MM-DD`, in the server's time zone. */
  readonly day: string;
}

export interface QueryReport {
  /** Every day of the period, the oldest first. */
  readonly days: readonly DayCount[];
  readonly top: readonly QueryCount[];
  readonly missed: readonly QueryCount[];
}

let database: Database | undefined;

/** Opens the file anew if it was deleted meanwhile. */
function open(file: string): Database {
  if (database?.file === file && existsSync(file)) return database;
  closeQueries();
  const opened = new Database(file);
  try {
    opened.exec(SCHEMA);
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
export function saveQueries(file: string, tallies: ReadonlyMap<string, Tally>, retentionDays: number): void {
  const queries = open(file);
  const today = dayOf(0);
  const add = queries.prepare(`
    INSERT INTO queries VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET searches = searches + excluded.searches, misses = misses + excluded.misses`);
  const isFull =
    Number(queries.value('SELECT count(*) FROM queries WHERE day = ?', today)) >= MAX_QUERIES_A_DAY;
  queries.transaction(() => {
    for (const [text, { searches, misses }] of tallies) add.run(today, isFull ? '' : text, searches, misses);
    queries.prepare('DELETE FROM queries WHERE day <= ?').run(dayOf(retentionDays));
  });
}

export function reportQueries(file: string, period: number, limit: number): QueryReport {
  const queries = open(file);
  const days = Array.from({ length: period }, (_, index) => dayOf(period - 1 - index));
  const sums = 'sum(searches) AS searches, sum(misses) AS misses FROM queries WHERE day >= ?';
  const counted = queries.prepare<DayCount>(`SELECT day, ${sums} GROUP BY day`).all(days[0]);
  const commonest = (by: keyof Tally) =>
    queries
      .prepare<QueryCount>(
        `SELECT text, ${sums} AND text <> '' GROUP BY text HAVING sum(${by}) > 0 ORDER BY ${by} DESC, text LIMIT ?`,
      )
      .all(days[0], limit);
  return {
    days: days.map((day) => counted.find((count) => count.day === day) ?? { day, searches: 0, misses: 0 }),
    top: commonest('searches'),
    missed: commonest('misses'),
  };
}
