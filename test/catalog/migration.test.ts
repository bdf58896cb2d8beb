import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Catalog, openCatalog } from '../../src/catalog/catalog.js';
import { FORMAT_VERSION, formatOf, migrate } from '../../src/catalog/schema.js';
import { tablesOf } from '../../src/catalog/tables.js';
import { verifyCatalog } from '../../src/catalog/verification.js';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { packageFile } from '../../src/core/package.js';
import { tempFolder } from '../support/folders.js';

function releasedIndex(): string {
  const indexDir = tempFolder();
  cpSync(packageFile('test/fixtures/format-2/index'), indexDir, { recursive: true });
  return indexDir;
}

function contentsOf(indexDir: string) {
  const catalog = openCatalog(indexDir);
  try {
    verifyCatalog(catalog);
    const { urls, areas } = tablesOf(catalog);
    return { format: formatOf(catalog), urls: [...urls.all()], areas: areas.all() };
  } finally {
    catalog.close();
  }
}

test('a released catalog is read as it is, and its first writer migrates all of it', () => {
  const indexDir = releasedIndex();
  const before = contentsOf(indexDir);
  expect(before.format).toBe(2);
  expect(before.urls.filter(({ searchable }) => searchable).map(({ acl }) => acl)).toEqual(['', '', '', '']);
  WritableCatalog.open(indexDir).close();
  expect(contentsOf(indexDir)).toMatchObject({ ...before, format: FORMAT_VERSION });
});

test('a migration that runs out of room changes nothing, and the next one succeeds', () => {
  const indexDir = releasedIndex();
  const before = contentsOf(indexDir);
  const catalog = new Catalog(indexDir);
  // This leaves room for a part of the migration.
  catalog.exec(`PRAGMA max_page_count = ${Number(catalog.value('PRAGMA page_count')) + 1}`);
  expect(() => migrate(catalog)).toThrow('full');
  catalog.close();
  expect(contentsOf(indexDir)).toEqual(before);
  WritableCatalog.open(indexDir).close();
  expect(contentsOf(indexDir).format).toBe(FORMAT_VERSION);
});
