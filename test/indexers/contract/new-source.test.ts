import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SOURCES } from '../../../indexers/registry.js';
import { openCatalog } from '../../../src/catalog/catalog.js';
import { tablesOf } from '../../../src/catalog/tables.js';
import { decodeAcl, groupRights } from '../../../src/core/acl.js';
import { normalizeUrl, recordPrefix, recordUrl } from '../../../src/core/url.js';
import { phoneBook } from './phone-book.js';

// The registry line. It comes before the config's schema is loaded.
SOURCES.push(phoneBook);
const { tempFolder, writeFiles } = await import('../../support/folders.js');
const { TestIndex } = await import('../../support/indexing.js');

async function indexedBook(book: string) {
  const folder = tempFolder({ 'phones.txt': book });
  const index = await TestIndex.create(
    'source://phones/',
    { IndexedArea: { PhoneBook: 'phones.txt' } },
    folder,
  );
  await index.run();
  return { index, folder, edit: (text: string) => writeFiles(folder, { 'phones.txt': text }) };
}

test('a source of one file gets updates, removals, explanations and the guard against outages', async () => {
  const { index, folder, edit } = await indexedBook('Olga;101\nAnna;102\nIvan;103');
  expect(await index.find('phone')).toEqual(['Anna', 'Ivan', 'Olga']);

  edit('Pavel;104\nIvan;103\nOlga;777\nIvan;105');
  const report = await index.run();
  expect(report).toMatchObject({ added: 1, updated: 1, unchanged: 1, removed: 1, complete: true });
  expect(report.notes.join()).toContain('source://phones/Ivan is listed more than once');
  expect(await index.find('777')).toEqual(['Olga']);
  expect(index.explain('Pavel')).toMatchObject({ state: 'indexed', area: 'phones' });

  rmSync(join(folder, 'phones.txt'));
  expect(await index.run()).toMatchObject({ removed: 0, complete: false });
  expect(await index.find('phone')).toEqual(['Ivan', 'Olga', 'Pavel']);
});

test.each(['Changed', 'New', 'Keep'])(
  'new rights alone need no reading, under Update: %s',
  async (Update) => {
    const { index, edit } = await indexedBook('Olga;101\nAnna;102');
    await index.configure({ IndexedArea: { PhoneBook: 'phones.txt', Update } });
    edit('Olga;101;board\nAnna;102');
    expect(await index.run()).toMatchObject({ added: 0, updated: 0, complete: true });
    const catalog = openCatalog(index.config.indexDir);
    const acl = tablesOf(catalog).urls.get('source://phones/Olga')?.acl ?? '';
    catalog.close();
    expect(decodeAcl(acl)?.rights).toEqual(groupRights(['board']));
  },
);

test('an area has one source', async () => {
  await expect(TestIndex.create('', { IndexedArea: { FilePrefix: '.', PhoneBook: 'a' } })).rejects.toThrow(
    'PhoneBook does not go with FilePrefix',
  );
});

test('any name and id give a URL in normal form', () => {
  const id = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1 }),
    fc.constantFrom('.', '..', 'a/../b', '?x#y'),
  );
  const check = (name: string, id: string) => {
    const url = recordUrl(recordPrefix(name), id);
    expect(normalizeUrl(url)).toBe(url);
  };
  fc.assert(fc.property(id, id, check), { seed: 1 });
});
