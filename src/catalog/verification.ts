import { BacklinkTable } from './backlink-table.js';
import type { Catalog } from './catalog.js';
import { Database, damagedCatalog, IN_MEMORY } from './database.js';
import { LinkChangeTable } from './link-change-table.js';
import { LinkTable } from './link-table.js';
import { formatOf, migrate } from './schema.js';
import { SpareTable } from './spare-table.js';
import { UrlTable } from './url-table.js';

const FIRST_FORMAT_WITH_BACKLINKS = 4;

/** Reads all of the catalog, and throws if it is damaged. Only URLs and blobs need more than SQLite's own check. */
export function verifyCatalog(catalog: Catalog): void {
  catalog.snapshot(() => {
    const verdict = catalog.value<string>(`PRAGMA ${catalog.schema}.integrity_check(1)`);
    if (verdict !== 'ok') throw damagedCatalog(catalog.file, String(verdict).replaceAll('\n', ' '));
    verifySchema(catalog);
    new UrlTable(catalog).verify();
    new LinkTable(catalog).verify();
    new SpareTable(catalog).verify();
    if (formatOf(catalog) < FIRST_FORMAT_WITH_BACKLINKS) return;
    new BacklinkTable(catalog).verify();
    new LinkChangeTable(catalog).verify();
  });
}

function verifySchema(catalog: Catalog): void {
  const model = new Database(IN_MEMORY);
  try {
    migrate(model, formatOf(catalog));
    const present = definitionsIn(catalog);
    for (const [name, definition] of definitionsIn(model)) {
      if (present.get(name) !== definition)
        throw damagedCatalog(catalog.file, `"${name}" is defined wrongly`);
    }
  } finally {
    model.close();
  }
}

function definitionsIn(database: Database): Map<string, string> {
  const sql = `SELECT name, concat(type, tbl_name, sql) AS sql FROM ${database.schema}.sqlite_schema`;
  const rows = database.prepare<{ name: string; sql: string }>(sql).all();
  return new Map(rows.map(({ name, sql }) => [name, sql.replace(/\s/g, '')]));
}
