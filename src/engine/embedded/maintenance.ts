import { closeSync, constants, createReadStream, createWriteStream, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { AreaTable } from '../../catalog/area-table.js';
import type { Catalog } from '../../catalog/catalog.js';
import { OWNER_ONLY_FILE } from '../../catalog/database.js';
import { readSegmentList, writeSegmentList } from '../../catalog/segment-list.js';
import { codeOf, messageOf } from '../../core/errors.js';
import { Segment } from './segment/segment.js';
import { makeSegmentFolder, segmentFolder, segmentPath } from './segment-files.js';
import { DAMAGED_INDEX } from './storage/file-format.js';
import { PageCache } from './storage/file-reader.js';
import { syncPath } from './storage/file-writer.js';

export interface Verification {
  readonly files: number;
  readonly bytes: number;
  /** One message for each damaged file. */
  readonly problems: readonly string[];
}

/** Reads the whole file against its checksums, and gives its size. Damage is an error. */
function verifySegmentFile(path: string): number {
  const segment = new Segment(path, new PageCache(1));
  try {
    segment.file.verifyAllPages();
    return segment.file.dataLength;
  } finally {
    segment.close();
  }
}

export function verifySegments(catalog: Catalog): Verification {
  const { entries } = readSegmentList(catalog);
  const problems: string[] = [];
  let bytes = 0;
  for (const { name } of entries) {
    try {
      bytes += verifySegmentFile(segmentPath(catalog.indexDir, name));
    } catch (error) {
      if (codeOf(error) !== DAMAGED_INDEX) throw error;
      // A running indexer may have merged the file away.
      if (readSegmentList(catalog).entries.some((entry) => entry.name === name))
        problems.push(messageOf(error));
    }
  }
  return { files: entries.length, bytes, problems };
}

/** For a writer to call before it changes anything. */
export function refuseNewerSegments(catalog: Catalog): void {
  const cache = new PageCache(1);
  for (const { name } of unlessDamaged(() => readSegmentList(catalog).entries) ?? []) {
    unlessDamaged(() => new Segment(segmentPath(catalog.indexDir, name), cache))?.close();
  }
}

/** Takes damaged segments off the list, or all of them if the list itself is damaged. */
export function dropDamagedSegments(catalog: Catalog): void {
  const entries = unlessDamaged(() => readSegmentList(catalog).entries);
  const intact = (entries ?? []).filter(({ name }) => {
    return unlessDamaged(() => verifySegmentFile(segmentPath(catalog.indexDir, name))) !== undefined;
  });
  if (intact.length === entries?.length) return;
  catalog.transaction(() => {
    writeSegmentList(catalog, intact);
    // Lost documents are noticed by their count. Lost link text is not, should this run be cut short.
    const areas = new AreaTable(catalog);
    for (const { id } of areas.all()) areas.set(id, 'linksChanged', 1);
  });
}

function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === DAMAGED_INDEX || codeOf(error) === 'catalog-damaged') return undefined;
    throw error;
  }
}

/**
 * Copies and verifies the segments that a copy of the catalog lists. It fails with ENOENT, before it has
 * copied anything, if an indexer has removed one since that copy was made.
 */
export async function copySegments(catalogCopy: Catalog, fromDir: string, toDir: string): Promise<void> {
  const descriptors = new Map<string, number>();
  try {
    // An open file stays readable when a merge removes it.
    for (const { name } of readSegmentList(catalogCopy).entries) {
      descriptors.set(name, openSync(segmentPath(fromDir, name), constants.O_RDONLY));
    }
    makeSegmentFolder(toDir);
    for (const [name, fd] of descriptors) {
      const target = segmentPath(toDir, name);
      descriptors.delete(name);
      await pipeline(createReadStream('', { fd }), createWriteStream(target, { mode: OWNER_ONLY_FILE }));
      syncPath(target);
      verifySegmentFile(target);
    }
    syncPath(segmentFolder(toDir));
  } finally {
    for (const descriptor of descriptors.values()) closeSync(descriptor);
  }
}
