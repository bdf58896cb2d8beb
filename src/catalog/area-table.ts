import type { Database, SqlValue } from './database.js';

export interface AreaRow {
  readonly id: number;
  readonly prefix: string;
  /** A hash of the rules that its documents were last held against. */
  readonly rules: string | null;
  /** Its incoming links are behind its outgoing ones, and have to be summed anew. */
  readonly linksChanged: 0 | 1;
  /** How many documents it had when its links were last summed anew. Null unless `backlinks` keeps the sums. */
  readonly summedDocuments: number | null;
  /** The run that began a pass which has not come to its end. */
  readonly openSince: number | null;
  /** The report of its last pass, as JSON. */
  readonly lastRun: string | null;
}

export class AreaTable {
  constructor(private readonly database: Database) {}

  all(): AreaRow[] {
    return this.database.prepare<AreaRow>('SELECT * FROM areas').all();
  }

  get(prefix: string): AreaRow | undefined {
    return this.database.prepare<AreaRow>('SELECT * FROM areas WHERE prefix = ?').get(prefix);
  }

  getOrAdd(prefix: string): AreaRow {
    const insert = this.database.prepare<AreaRow>('INSERT INTO areas (prefix) VALUES (?) RETURNING *');
    return this.get(prefix) ?? insert.all(prefix)[0];
  }

  set<Column extends keyof AreaRow>(id: number, column: Column, value: AreaRow[Column] & SqlValue): void {
    this.database.prepare(`UPDATE areas SET ${column} = ? WHERE id = ?`).run(value, id);
  }

  delete(id: number): void {
    for (const table of ['spares', 'backlinks', 'link_changes']) {
      this.database.prepare(`DELETE FROM ${table} WHERE area = ?`).run(id);
    }
    this.database.prepare('DELETE FROM areas WHERE id = ?').run(id);
  }
}
