import { crc32 } from 'node:zlib';
import { type Database, damagedCatalog } from './database.js';
import type { LinkingPage } from './link-table.js';

interface Row extends Omit<LinkingPage, 'outgoing'> {
  readonly checksum: number;
  readonly outgoing: Uint8Array | null;
}

/** The URLs that have changed since their area's backlinks were summed, each as it was then. */
export class LinkChangeTable {
  constructor(private readonly database: Database) {}

  /** Only the first change of a URL is kept, since that one tells what the sums hold. */
  add(area: number, { url, state, searchable, acl, outgoing }: LinkingPage): void {
    const sql = 'INSERT OR IGNORE INTO link_changes VALUES (?, ?, ?, ?, ?, ?, ?)';
    this.database.prepare(sql).run(area, url, state, searchable, acl, crc32(outgoing), outgoing);
  }

  count(area: number): number {
    return Number(this.database.value('SELECT count(*) FROM link_changes WHERE area = ?', area));
  }

  /** Removes the first few, and gives them. */
  take(area: number, limit: number): LinkingPage[] {
    const sql = `
      DELETE FROM link_changes WHERE rowid IN (SELECT rowid FROM link_changes WHERE area = ? ORDER BY url LIMIT ?)
      RETURNING *`;
    const rows = this.database.prepare<Row>(sql).all(area, limit);
    return rows.map((row) => this.#verified(row));
  }

  clear(area: number): void {
    this.database.prepare('DELETE FROM link_changes WHERE area = ?').run(area);
  }

  verify(): void {
    for (const row of this.database.prepare<Row>('SELECT * FROM link_changes').iterate()) this.#verified(row);
  }

  #verified(row: Row): LinkingPage {
    const outgoing = row.outgoing ?? new Uint8Array();
    if (outgoing instanceof Uint8Array && crc32(outgoing) === row.checksum) return { ...row, outgoing };
    throw damagedCatalog(this.database.file, `the checksum of the former links of ${row.url} is wrong`);
  }
}
