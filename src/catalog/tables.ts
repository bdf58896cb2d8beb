import { AreaTable } from './area-table.js';
import { BacklinkTable } from './backlink-table.js';
import type { Database } from './database.js';
import { LinkChangeTable } from './link-change-table.js';
import { LinkTable } from './link-table.js';
import { SpareTable } from './spare-table.js';
import { UrlTable } from './url-table.js';

/** Small values that outlive a run. */
export class NoteTable {
  constructor(private readonly database: Database) {}

  get(key: string): string | undefined {
    const json = this.database.value<string>('SELECT value FROM notes WHERE key = ?', key);
    return json && JSON.parse(json);
  }

  /** The value is stored as JSON, because the driver cuts text at a NUL. */
  set(key: string, value: string): void {
    this.database.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?)').run(key, JSON.stringify(value));
  }

  /** The prefixes of the areas that the last run began and has not ended. It may have been killed. */
  get runningAreas(): readonly string[] {
    return JSON.parse(this.get('running') ?? '[]');
  }

  set runningAreas(prefixes: readonly string[]) {
    this.set('running', JSON.stringify(prefixes));
  }
}

export interface Tables {
  readonly areas: AreaTable;
  readonly urls: UrlTable;
  readonly links: LinkTable;
  readonly backlinks: BacklinkTable;
  readonly linkChanges: LinkChangeTable;
  readonly spares: SpareTable;
  readonly notes: NoteTable;
}

export function tablesOf(database: Database): Tables {
  return {
    areas: new AreaTable(database),
    urls: new UrlTable(database),
    links: new LinkTable(database),
    backlinks: new BacklinkTable(database),
    linkChanges: new LinkChangeTable(database),
    spares: new SpareTable(database),
    notes: new NoteTable(database),
  };
}
