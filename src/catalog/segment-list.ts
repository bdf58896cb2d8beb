import { crc32 } from 'node:zlib';
import type { Catalog } from './catalog.js';
import { damagedCatalog } from './database.js';

export interface SegmentEntry {
  readonly name: string;
  /** For a segment of link text, the prefix of its area. */
  readonly linkArea?: string;
  /** What has changed since the file was written: deletions and new ACLs. The engine encodes it. */
  readonly overlay: Uint8Array;
}

export interface SegmentList {
  /** Changes with every change of the list, and differs between indexes. Empty before the first. */
  readonly revision: string;
  readonly entries: readonly SegmentEntry[];
}

interface Row {
  name: string;
  link_area: string | null;
  deleted: Uint8Array;
}

/** Empty before the first commit. It is one quick read, fit for every request. */
export function readRevision(catalog: Catalog): string {
  return catalog.value<string>('SELECT revision FROM segment_list') ?? '';
}

export function readSegmentList(catalog: Catalog): SegmentList {
  return catalog.snapshot(() => {
    const rows = catalog.prepare<Row>('SELECT name, link_area, deleted FROM segments ORDER BY name').all();
    const entries = rows.map((row) => ({
      name: row.name,
      linkArea: row.link_area ?? undefined,
      overlay: row.deleted,
    }));
    // SQLite keeps no checksums, and a flipped bit here would silently hide or revive a document.
    const checksum = catalog.value('SELECT checksum FROM segment_list') ?? checksumOf([]);
    if (!entries.every(isWellFormed) || checksumOf(entries) !== checksum) {
      throw damagedCatalog(catalog.file, 'the checksum of its list of segments is wrong');
    }
    return { revision: readRevision(catalog), entries };
  });
}

/** Replaces the list. Entries that are the same objects in `previous` are not written again. */
export function writeSegmentList(
  catalog: Catalog,
  entries: readonly SegmentEntry[],
  previous: readonly SegmentEntry[] = [],
): void {
  catalog.transaction(() => {
    const kept = entries.filter((entry) => previous.includes(entry)).map((entry) => entry.name);
    catalog
      .prepare('DELETE FROM segments WHERE name NOT IN (SELECT value FROM json_each(?))')
      .run(JSON.stringify(kept));
    for (const { name, linkArea, overlay } of entries.filter((entry) => !previous.includes(entry))) {
      catalog.prepare('INSERT INTO segments VALUES (?, ?, ?)').run(name, linkArea ?? null, overlay);
    }
    catalog
      .prepare('REPLACE INTO segment_list VALUES (1, ?, ?)')
      .run(crypto.randomUUID(), checksumOf(entries));
  });
}

function isWellFormed({ name, overlay }: SegmentEntry): boolean {
  return typeof name === 'string' && overlay instanceof Uint8Array;
}

function checksumOf(entries: readonly SegmentEntry[]): number {
  let checksum = 0;
  for (const { name, linkArea, overlay } of entries) {
    checksum ^= crc32(overlay, crc32(`${name} ${linkArea ?? ''}`));
  }
  return checksum;
}
