import { crc32 } from 'node:zlib';
import { type Database, damagedCatalog } from './database.js';

interface Row {
  readonly area: number;
  readonly key: number;
  readonly checksum: number;
  readonly json: string;
}

/** For each address that the pages of a large area link to, by its key, the sum of those links as JSON. */
export class BacklinkTable {
  constructor(private readonly database: Database) {}

  get(area: number, key: number): string | undefined {
    const row = this.database
      .prepare<Row>('SELECT * FROM backlinks WHERE area = ? AND key = ?')
      .get(area, key);
    return row && this.#verified(row);
  }

  set(area: number, key: number, json: string): void {
    const sql = 'INSERT OR REPLACE INTO backlinks VALUES (?, ?, ?, ?)';
    this.database.prepare(sql).run(area, key, checksumOf(area, key, json), json);
  }

  delete(area: number, key: number): void {
    this.database.prepare('DELETE FROM backlinks WHERE area = ? AND key = ?').run(area, key);
  }

  clear(area: number): void {
    this.database.prepare('DELETE FROM backlinks WHERE area = ?').run(area);
  }

  verify(): void {
    for (const row of this.database.prepare<Row>('SELECT * FROM backlinks').iterate()) this.#verified(row);
  }

  #verified({ area, key, checksum, json }: Row): string {
    if (checksumOf(area, key, json) === checksum) return json;
    throw damagedCatalog(this.database.file, 'the checksum of the links to some page is wrong');
  }
}

function checksumOf(area: number, key: number, json: string): number {
  return crc32(`${area} ${key} ${json}`);
}
