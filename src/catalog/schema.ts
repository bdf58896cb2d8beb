/** `UrlRow`, `AreaRow` and `SegmentEntry` say what the columns mean. An engine may add tables of its own. */
export const SCHEMA = `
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
