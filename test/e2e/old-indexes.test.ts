// The fixtures were made by scripts/make-index-fixture.mjs, each by the release that introduced its format.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkIndex } from '../../indexers/upkeep/check.js';
import { packageFile } from '../../src/core/package.js';
import { tempFolder } from '../support/folders.js';
import { TestIndex } from '../support/indexing.js';
import { startSite } from '../support/site.js';

const RELEASED_FORMATS = [2, 3, 4];

test.each(RELEASED_FORMATS)('an index of format %i opens, answers and is updated', async (format) => {
  const fixture = packageFile(`test/fixtures/format-${format}`);
  const { area, pages } = JSON.parse(readFileSync(join(fixture, 'site.json'), 'utf8'));
  const origin = new URL(area.HttpPrefix).origin;
  const proxy = await startSite({
    '*': (request) => pages[new URL(request.url ?? '', origin).pathname] ?? { status: 404 },
  });
  const IndexDir = tempFolder();
  cpSync(join(fixture, 'index'), IndexDir, { recursive: true });
  const IndexedArea = { ...area, HttpOptions: { ProxyUrl: proxy.origin } };
  const index = await TestIndex.create(origin, { IndexDir, IndexedArea });
  const found = async (query: string) =>
    (await index.results(query)).map(({ url }) => url.replace(origin, ''));

  expect(checkIndex(index.config)).toMatchObject({ problems: [], documents: 4 });
  for (const query of ['заявление', '"за две недели"', 'heading:ежегодный', 'anchor:holidays', 'lang:ru']) {
    expect(await found(query), query).toEqual(['/leave']);
  }
  expect(await found('заявления & почтой')).toEqual([]);
  expect(await found('+obsolete')).toEqual([]);
  expect(await found('permit department:hr')).toEqual(['/parking']);
  expect((await index.results('B-12'))[0].snippets[0].text).toContain('Soup is served');
  expect(index.urls('duplicate')).toEqual(['/leave-copy']);

  pages['/canteen'] = '<title>Canteen</title><p>Porridge is served all day.';
  delete pages['/leave'];
  expect(await index.run()).toMatchObject({ complete: true });
  expect(await found('porridge')).toEqual(['/canteen']);
  expect(await found('+soup')).toEqual([]);
  expect(await found('заявление')).toEqual(['/leave-copy']);
  expect(await found('permit')).toEqual(['/parking']);
  expect(checkIndex(index.config)).toMatchObject({ problems: [], documents: 4 });
});
