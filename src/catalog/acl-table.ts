import type { Database } from './database.js';

/** Numbers the distinct ACLs, because many rows share one and it may be long. A number is never reused. */
export class AclTable {
  readonly #texts = new Map<number, string>();
  readonly #ids = new Map<string, number>();

  constructor(private readonly database: Database) {}

  /** Null for the empty ACL. Call it inside the transaction that saves the row. */
  idOf(acl: string): number | null {
    if (acl === '') return null;
    const id =
      this.#ids.get(acl) ??
      this.database.value<number>('SELECT id FROM acls WHERE acl = ?', acl) ??
      Number(this.database.prepare('INSERT INTO acls (acl) VALUES (?)').run(acl).lastInsertRowid);
    this.#ids.set(acl, id);
    return id;
  }

  textOf(id: number | null): string {
    if (!id) return '';
    const acl =
      this.#texts.get(id) ?? this.database.value<string>('SELECT acl FROM acls WHERE id = ?', id) ?? '';
    this.#texts.set(id, acl);
    return acl;
  }

  /** The highest number stays, so that SQLite gives out none again. */
  deleteUnused(): void {
    this.database.exec(`
      DELETE FROM acls
      WHERE id NOT IN (SELECT DISTINCT acl FROM urls WHERE acl NOTNULL) AND id < (SELECT max(id) FROM acls)`);
    this.#ids.clear();
  }
}
