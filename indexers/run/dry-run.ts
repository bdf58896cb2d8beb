import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyCatalog, openExistingCatalog } from '../../src/catalog/catalog.js';
import type { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import type { EngineWriter } from '../../src/engine/writing.js';

/** A dry run is a real run on a copy of the catalog. This gives it the folder with that copy. */
export async function withCatalogCopy<Result>(
  indexDir: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'yserver-dry-run-'));
  try {
    const catalog = openExistingCatalog(indexDir);
    try {
      if (catalog) copyCatalog(catalog, folder);
    } finally {
      catalog?.close();
    }
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** An engine that keeps nothing. */
export function dryEngine(catalog: WritableCatalog): EngineWriter {
  const nothing = async () => {};
  return {
    commit: async (_changes, updateCatalog) => catalog.quickTransaction(updateCatalog),
    findMissing: async () => [],
    replaceIncomingLinks: nothing,
    updateIncomingLinks: nothing,
    finish: nothing,
    close: nothing,
  };
}
