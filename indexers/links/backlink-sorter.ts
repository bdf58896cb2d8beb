/**
 * Sums the links of an area of any size in bounded memory. Partial sums wait in a temporary table, parted by
 * the leading bits of their keys, so that in the end each part fits into memory and all come out in order.
 */
import type { Database } from '../../src/catalog/database.js';
import { Backlinks, backlinksIn, type PackedBacklinks } from './backlinks.js';
import { KEY_BITS } from './link-row.js';

const PARTS = 256;
const KEYS_IN_PART = 2 ** KEY_BITS / PARTS;

export class BacklinkSorter {
  #sums = new Map<number, Backlinks>();
  #hasSpilled = false;

  constructor(
    private readonly database: Database,
    private readonly maxKeysInMemory: number,
  ) {
    database.exec(`
      CREATE TEMP TABLE IF NOT EXISTS partial_backlinks (part INTEGER NOT NULL, json TEXT NOT NULL);
      CREATE INDEX IF NOT EXISTS temp.partialBacklinksByPart ON partial_backlinks (part);
      DELETE FROM partial_backlinks`);
  }

  /** All the sums, unless they were too many to stay in memory. */
  get whole(): ReadonlyMap<number, Backlinks> | undefined {
    return this.#hasSpilled ? undefined : this.#sums;
  }

  /** The sum to add to. It is good until the next call. */
  at(key: number): Backlinks {
    if (this.#sums.size >= this.maxKeysInMemory) this.#spill();
    return backlinksIn(this.#sums, key);
  }

  /** The finished sums in the order of their keys, a part at a time. */
  *sorted(): Iterable<[key: number, sum: Backlinks][]> {
    const byKey = (sums: Map<number, Backlinks>) => [...sums].sort((first, second) => first[0] - second[0]);
    if (!this.#hasSpilled) return yield byKey(this.#sums);
    this.#spill();
    for (let part = 0; part < PARTS; part++) yield byKey(this.#read(part));
    this.database.exec('DELETE FROM partial_backlinks');
  }

  #spill(): void {
    const parts = Array.from({ length: PARTS }, (): [number, PackedBacklinks][] => []);
    for (const [key, sum] of this.#sums) parts[Math.floor(key / KEYS_IN_PART)].push([key, sum.toJSON()]);
    const insert = this.database.prepare('INSERT INTO partial_backlinks VALUES (?, ?)');
    for (const [part, sums] of parts.entries()) {
      if (sums.length > 0) insert.run(part, JSON.stringify(sums));
    }
    this.#sums = new Map();
    this.#hasSpilled = true;
  }

  #read(part: number): Map<number, Backlinks> {
    const sums = new Map<number, Backlinks>();
    const sql = 'SELECT json FROM partial_backlinks WHERE part = ? ORDER BY rowid';
    for (const { json } of this.database.prepare<{ json: string }>(sql).iterate(part)) {
      for (const [key, packed] of JSON.parse(json) as [number, PackedBacklinks][]) {
        backlinksIn(sums, key).merge(new Backlinks(...packed));
      }
    }
    return sums;
  }
}
