import { deserialize, serialize } from 'node:v8';
import type { Database } from '../../src/catalog/database.js';

const PAGE_ROWS = 100;

/**
 * Changes that are put off until a pass can tell an edit from an accident, by area and by group. For
 * example, new texts are grouped by their hash: one that stays unique is an edit, and one that many pages
 * share is a maintenance notice.
 *
 * They are in a temporary table: on disk because a whole area may wait, and gone with the process because
 * the next run finds them again.
 */
export class DeferredChanges<Item> {
  #isCreated = false;

  constructor(
    private readonly database: Database,
    private readonly table: 'removals' | 'replacements',
  ) {}

  /** `turn` says when the item came, for `takeUnique`. An item without one leaves only by `takeAll`. */
  add(area: number, group: string, item: Item, turn?: number): void {
    if (!this.#isCreated) this.#create();
    const { database, table } = this;
    const isInGroup = 'area = ? AND kind = ?';
    const isFirst = database.value(`SELECT 1 FROM ${table} WHERE ${isInGroup}`, area, group) === undefined;
    database.prepare(`UPDATE ${table} SET turn = NULL WHERE ${isInGroup} AND turn >= 0`).run(area, group);
    const insert = database.prepare(`INSERT INTO ${table} (area, kind, turn, item) VALUES (?, ?, ?, ?)`);
    insert.run(area, group, isFirst ? (turn ?? null) : null, serialize(item));
  }

  /** In one group, or in all. */
  count(area: number, group?: string): number {
    if (!this.#isCreated) return 0;
    const sql = `SELECT count(*) FROM ${this.table} WHERE area = ?1 AND (?2 IS NULL OR kind = ?2)`;
    return Number(this.database.value(sql, area, group ?? null));
  }

  /** Removes and gives the items that came by this turn and are still alone in their group. */
  takeUnique(area: number, turn = Number.MAX_SAFE_INTEGER): Iterable<Item> {
    return this.#take('area = ? AND turn <= ?', area, turn);
  }

  takeAll(area: number): Iterable<Item> {
    return this.#take('area = ?', area);
  }

  *#take(condition: string, ...values: number[]): Iterable<Item> {
    const firstPage = `SELECT rowid FROM ${this.table} WHERE ${condition} LIMIT ${PAGE_ROWS}`;
    const sql = `DELETE FROM ${this.table} WHERE rowid IN (${firstPage}) RETURNING item`;
    while (this.#isCreated) {
      const rows = this.database.prepare<{ item: Uint8Array }>(sql).all(...values);
      for (const { item } of rows) yield deserialize(item);
      if (rows.length < PAGE_ROWS) return;
    }
  }

  /** Only an item that is alone in its group has a turn. */
  #create(): void {
    this.database.exec(`
      CREATE TEMP TABLE ${this.table} (area INTEGER, kind TEXT, turn INTEGER, item BLOB);
      CREATE INDEX ${this.table}ByKind ON ${this.table} (area, kind, turn);
      CREATE INDEX ${this.table}ByTurn ON ${this.table} (area, turn)`);
    this.#isCreated = true;
  }
}
