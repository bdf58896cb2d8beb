import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyCatalog, openCatalog } from '../../src/catalog/catalog.js';
import { Database, IN_MEMORY } from '../../src/catalog/database.js';
import { migrate } from '../../src/catalog/schema.js';
import { tablesOf } from '../../src/catalog/tables.js';
import { queuedRow } from '../../src/catalog/url-row.js';
import { verifyCatalog } from '../../src/catalog/verification.js';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { packageFile } from '../../src/core/package.js';
import { tempFolder } from '../support/folders.js';
import { withFlippedBit } from '../support/forgery.js';

test('a reader with no index is told what to run, and creates nothing', () => {
  const indexDir = join(tempFolder(), 'index');
  expect(() => openCatalog(indexDir)).toThrow('Run "yserver index"');
  expect(existsSync(indexDir)).toBe(false);
});

test('a reader sees a whole transaction or none of it', () => {
  const writer = WritableCatalog.open(join(tempFolder(), 'index'));
  const reader = openCatalog(writer.indexDir);
  const [written, read] = [tablesOf(writer).notes, tablesOf(reader).notes];
  const failing = () => {
    written.set('key', 'lost');
    throw new Error('stop');
  };
  expect(() => writer.transaction(failing)).toThrow('stop');
  writer.transaction(() => {
    expect(written.get('key')).toBeUndefined();
    written.set('key', 'a\0b');
    expect(read.get('key')).toBeUndefined();
  });
  expect(read.get('key')).toBe('a\0b');
  expect(statSync(writer.indexDir).mode & 0o777).toBe(0o700);
  reader.close();
  writer.close();
});

test('there is one writer at a time, also within one process', () => {
  const indexDir = tempFolder();
  const first = WritableCatalog.open(indexDir);
  expect(() => WritableCatalog.open(indexDir)).toThrow(`process ${process.pid}`);
  first.close();
  WritableCatalog.open(indexDir).close();
});

test("somebody else's database of the same name is refused, even by a repair", () => {
  const indexDir = tempFolder();
  const foreign = new Database(join(indexDir, 'catalog.sqlite'));
  foreign.exec('CREATE TABLE products (name)');
  foreign.close();
  const before = readFileSync(foreign.file);
  expect(() => WritableCatalog.open(indexDir, { repair: true })).toThrow('is not a yserver index');
  expect(readFileSync(foreign.file)).toEqual(before);
});

test('a catalog that cannot be read is an error, and a repair sets it aside', () => {
  const garbage = 'not a database '.repeat(100);
  const indexDir = tempFolder({ 'catalog.sqlite': garbage });
  expect(() => WritableCatalog.open(indexDir)).toThrow(/catalog\.sqlite is damaged.*--full/);
  WritableCatalog.open(indexDir, { repair: true }).close();
  const aside = readdirSync(indexDir).filter((name) => name.includes('damaged'));
  expect(aside.map((name) => readFileSync(join(indexDir, name), 'utf8'))).toEqual([garbage]);
});

test('a flipped bit in a value that still makes sense is found, also in a copy', () => {
  const writer = WritableCatalog.open(tempFolder());
  const { urls } = tablesOf(writer);
  urls.save({ ...urls.draft('http://wiki.example.test/', 1), etag: '"edition-1"' });
  writer.close();
  const bytes = readFileSync(writer.file);
  const damaged = openCatalog(
    tempFolder({ 'catalog.sqlite': withFlippedBit(bytes, bytes.indexOf('edition-1'), 0) }),
  );
  const copy = tempFolder();
  copyCatalog(damaged, copy);
  for (const catalog of [damaged, openCatalog(copy)]) {
    expect(() => verifyCatalog(catalog)).toThrow(`${catalog.file} is damaged`);
    catalog.close();
  }
});

test('a row of a URL passes its check whatever its texts hold', () => {
  const writer = WritableCatalog.open(tempFolder());
  const { urls } = tablesOf(writer);
  const url = 'http://wiki.example.test/';
  urls.save({ ...urls.draft(url, 1), reason: 'cut\0here', note: 'half \ud83d', lastmod: Number.NaN });
  expect(urls.get(url)).toMatchObject({ reason: 'cut', note: 'half \ufffd', lastmod: null });
  writer.close();
});

test('the links of each page read back as they were last saved, by URL', () => {
  const change = fc.tuple(fc.integer({ min: 1, max: 100 }), fc.uint8Array({ maxLength: 3 }));
  const prefix = 'http://wiki.example.test/';
  const check = (commits: [number, Uint8Array][][]) => {
    const database = new Database(IN_MEMORY);
    migrate(database);
    const { urls, links } = tablesOf(database);
    for (const changes of commits) {
      links.save(new Map(changes));
      for (const [id, row] of changes) {
        urls.save({ ...queuedRow(id, prefix + id, 1), linksHash: row.length > 0 ? crc32(row) : null });
      }
    }
    const latest = [...new Map(commits.flat())].filter(([, row]) => row.length > 0);
    expect([...links.pagesByUrl(1, prefix)].map(({ url, outgoing }) => `${url} ${[...outgoing]}`)).toEqual(
      latest.map(([id, row]) => `${prefix}${id} ${[...row]}`).sort(),
    );
    database.close();
  };
  fc.assert(fc.property(fc.array(fc.array(change)), check), { seed: 1 });
});

test.each([
  { pages: 5000, bytes: 4 },
  { pages: 250, bytes: 500_000 },
])('links read back in rounds, from $pages pages of $bytes bytes', ({ pages, bytes }) => {
  const prefix = 'http://wiki.example.test/';
  const database = new Database(IN_MEMORY);
  migrate(database);
  const { urls, links } = tablesOf(database);
  const ids = Array.from({ length: pages }, (_, index) => index + 1);
  const rows = new Map(ids.map((id) => [id, Buffer.alloc(bytes, `${id} `)]));
  links.save(rows);
  for (const [id, row] of rows) urls.save({ ...queuedRow(id, prefix + id, 1), linksHash: crc32(row) });
  const read = Array.from(links.pagesByUrl(1, prefix), ({ url, outgoing }) => `${url} ${crc32(outgoing)}`);
  expect(read).toEqual([...rows].map(([id, row]) => `${prefix}${id} ${crc32(row)}`).sort());
  database.close();
});

// Ctrl-C terminates that thread at any moment, and inside a native module that would abort the process.
test('the thread that merges segments loads no native module', () => {
  const target = join(tempFolder(), 'merged.yseg');
  const script = JSON.stringify(packageFile('dist/src/engine/embedded/build/merge-worker.js'));
  const options = JSON.stringify({ workerData: { sources: [], target } });
  execFileSync(process.execPath, ['--no-addons', '-e', `new worker_threads.Worker(${script}, ${options})`]);
  expect(existsSync(target)).toBe(true);
});
