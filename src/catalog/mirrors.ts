import type { Database } from './database.js';

/** The rows of URLs are too many to copy, and each carries a checksum. */
const TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'urls'";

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
export function addMirrors(database: Database): void {
  for (const { name: table } of database.prepare<{ name: string }>(TABLES).all()) {
    const columns = database.prepare<{ name: string; pk: number }>(UNCOPIED_COLUMNS).all(table);
    if (columns.every(({ pk }) => pk)) continue;
    database.exec(`CREATE INDEX ${table}Mirror ON ${table} (${columns.map(({ name }) => name).join(', ')})`);
  }
}
