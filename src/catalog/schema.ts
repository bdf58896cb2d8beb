/**
 * The tables of the catalog, and the migrations between its formats. `UrlRow`, `AreaRow` and `SegmentEntry`
 * say what the columns mean. An engine may add tables of its own.
 *
 * A new catalog is made by the very steps that migrate an old one, so the two never differ.
 */
import type { Database } from './database.js';

export const FORMAT_VERSION = 4;

const FORMAT_2 = `
  CREATE TABLE areas (
    id INTEGER PRIMARY KEY,
    prefix TEXT NOT NULL UNIQUE,
    rules TEXT,
    linksChanged INTEGER NOT NULL DEFAULT 0,
    openSince INTEGER,
    lastRun TEXT
  );

  CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    area INTEGER NOT NULL,
    state TEXT NOT NULL,
    searchable INTEGER NOT NULL,
    cause TEXT, reason TEXT, rule TEXT, status INTEGER, target TEXT,
    referrer TEXT, depth INTEGER NOT NULL, lastmod INTEGER,
    version TEXT, etag TEXT, lastModified TEXT, checksum TEXT,
    textHash TEXT, canonical TEXT, linksHash INTEGER,
    mime TEXT, parser TEXT, charset TEXT, note TEXT,
    run INTEGER NOT NULL, checkedAt INTEGER,
    rowChecksum INTEGER NOT NULL
  );
  CREATE INDEX urlsByArea ON urls (area);
  CREATE INDEX queuedUrls ON urls (area) WHERE state = 'queued';
  CREATE INDEX urlsByText ON urls (area, textHash) WHERE textHash IS NOT NULL;

  CREATE TABLE links (bundle INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, rows BLOB NOT NULL);

  CREATE TABLE spares (
    area INTEGER NOT NULL,
    textHash TEXT NOT NULL,
    document BLOB NOT NULL,
    PRIMARY KEY (area, textHash)
  );

  CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);

  CREATE TABLE segments (name TEXT PRIMARY KEY, link_area TEXT, deleted BLOB NOT NULL);
  CREATE TABLE segment_list (
    only INTEGER PRIMARY KEY CHECK (only = 1), revision TEXT NOT NULL, checksum INTEGER NOT NULL
  );
`;

/** It rewrites no row, so it takes little time and room however large the index is. */
const FORMAT_3 = `
  CREATE TABLE acls (id INTEGER PRIMARY KEY, acl TEXT NOT NULL UNIQUE);
  ALTER TABLE urls ADD COLUMN acl INTEGER;
  ALTER TABLE urls ADD COLUMN link TEXT;
  ALTER TABLE urls ADD COLUMN readAt INTEGER;
  CREATE INDEX urlsByLink ON urls (link) WHERE link IS NOT NULL;
`;

/** What lets a run over a few pages read no more than those. */
const FORMAT_4 = `
  ALTER TABLE areas ADD COLUMN summedDocuments INTEGER;
  CREATE TABLE backlinks (
    area INTEGER NOT NULL, key INTEGER NOT NULL, checksum INTEGER NOT NULL, json TEXT NOT NULL,
    PRIMARY KEY (area, key)
  ) WITHOUT ROWID;
  CREATE TABLE link_changes (
    area INTEGER NOT NULL, url TEXT NOT NULL, state TEXT NOT NULL, searchable INTEGER NOT NULL, acl TEXT NOT NULL,
    checksum INTEGER NOT NULL, outgoing BLOB,
    PRIMARY KEY (area, url)
  );
  CREATE INDEX unsearchableUrls ON urls (area, target) WHERE NOT searchable;
  CREATE INDEX linkingUrls ON urls (area) WHERE linksHash NOTNULL;
`;

const STEPS = new Map([
  [2, FORMAT_2],
  [3, FORMAT_3],
  [4, FORMAT_4],
]);

/** 0 for a database that is still empty. */
export function formatOf(database: Database): number {
  return Number(database.value(`PRAGMA ${database.schema}.user_version`));
}

/** Creates the tables, or brings them up to `format`. It is one transaction: a failure changes nothing. */
export function migrate(database: Database, format = FORMAT_VERSION): void {
  database.transaction(() => {
    const present = formatOf(database);
    for (const [next, statements] of STEPS) {
      if (next > present && next <= format) database.exec(statements);
    }
    renewMirrors(database);
    database.exec(`PRAGMA user_version = ${format}`);
  });
}

/** The rows of URLs and of backlinks are too many to copy, and each carries a checksum. */
const TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('urls', 'backlinks')";

/** The key comes first, so that new rows are appended. A column that another index holds has its copy. */
const UNCOPIED_COLUMNS = `
  SELECT name, pk FROM pragma_table_info(?1)
  WHERE pk OR type != 'BLOB' AND name NOT IN (
    SELECT info.name FROM pragma_index_list(?1) AS list, pragma_index_info(list.name) AS info
    WHERE NOT list.partial AND info.name NOTNULL
  )
  ORDER BY NOT pk, cid`;

/**
 * SQLite keeps no checksums, but `integrity_check` holds each row against its indexes. So an index with a
 * second copy of every value makes it find any flipped bit. Blobs are large, and carry their own checksums.
 */
function renewMirrors(database: Database): void {
  for (const { name: table } of database.prepare<{ name: string }>(TABLES).all()) {
    database.exec(`DROP INDEX IF EXISTS ${table}Mirror`);
    const columns = database.prepare<{ name: string; pk: number }>(UNCOPIED_COLUMNS).all(table);
    if (columns.every(({ pk }) => pk)) continue;
    database.exec(`CREATE INDEX ${table}Mirror ON ${table} (${columns.map(({ name }) => name).join(', ')})`);
  }
}
