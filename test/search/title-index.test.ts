import { expect, test } from 'vitest';
import { unrestricted } from '../../src/engine/principal.js';
import { TitleIndex } from '../../src/search/suggestions/title-index.js';
import { page, SITE, WHOLE_SITE } from '../engine/contract/builders.js';
import { TestIndex } from '../engine/contract/harness.js';
import { createEmbeddedStore } from '../engine/embedded-store.js';

async function titlesOf(documents) {
  const index = await TestIndex.forTest(createEmbeddedStore, documents);
  return index.use((searcher) => TitleIndex.read(searcher, new AbortController().signal));
}

function admitting(...acls) {
  return { ...unrestricted(WHOLE_SITE), admits: (acl) => acls.includes(acl) };
}

test('a title is found behind a thousand better ones that the caller may not see', async () => {
  const closed = Array.from({ length: 1000 }, (_, at) =>
    page(`closed${at}`, '', { title: `Plan ${at}`, acl: `owner${at}` }),
  );
  const titles = await titlesOf([...closed, page('open', '', { title: 'The holiday plan', acl: 'staff' })]);
  for (const typed of ['pl', 'plan'])
    expect(titles.find(typed, admitting('staff'), 10)).toEqual([
      { text: 'The holiday plan', url: `${SITE}open` },
    ]);
  expect(titles.find('pl', admitting('staff', 'owner7'), 10).map(({ text }) => text)).toEqual([
    'Plan 7',
    'The holiday plan',
  ]);
});

test('a title that many share is given once, with a document that the caller may see', async () => {
  const owners = Array.from({ length: 20 }, (_, at) => `owner${at}`);
  const shared = owners.map((acl) => page(acl, '', { title: 'Report', acl }));
  const titles = await titlesOf([
    ...shared,
    page('yearly', '', { title: 'Report of the year', acl: 'owner3' }),
  ]);
  expect(titles.find('rep', admitting(...owners), 10).map(({ text }) => text)).toEqual([
    'Report',
    'Report of the year',
  ]);
  expect(titles.find('rep', admitting('owner12'), 10)).toEqual([{ text: 'Report', url: `${SITE}owner12` }]);
});
