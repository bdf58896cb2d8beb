import { deflateSync, inflateSync } from 'node:zlib';
import type { IndexDocument } from '../core/document.js';
import { type Database, damagedCatalog } from './database.js';

/** One copy of each text that duplicates have, so that one of them can stand in for another with no download. */
export class SpareTable {
  constructor(private readonly database: Database) {}

  save(area: number, textHash: string, document: IndexDocument): void {
    const packed = deflateSync(JSON.stringify(document), { level: 1 });
    this.database.prepare('INSERT OR REPLACE INTO spares VALUES (?, ?, ?)').run(area, textHash, packed);
  }

  get(area: number, textHash: string): IndexDocument | undefined {
    const sql = 'SELECT document FROM spares WHERE area = ? AND textHash = ?';
    const packed = this.database.value<Uint8Array>(sql, area, textHash);
    return packed && this.unpack(packed);
  }

  deleteUnused(area: number): void {
    const sql = `
      DELETE FROM spares WHERE area = ? AND NOT EXISTS (
        SELECT 1 FROM urls WHERE area = spares.area AND textHash = spares.textHash
        AND (state = 'duplicate' OR canonical IS NOT NULL)
      )`;
    this.database.prepare(sql).run(area);
  }

  verify(): void {
    const rows = this.database.prepare<{ document: Uint8Array }>('SELECT document FROM spares').iterate();
    for (const { document } of rows) this.unpack(document);
  }

  private unpack(packed: Uint8Array): IndexDocument {
    try {
      return JSON.parse(inflateSync(packed).toString());
    } catch {
      throw damagedCatalog(this.database.file, 'the checksum of the text of a duplicate is wrong');
    }
  }
}
