import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { URL_STATES } from '../../../src/catalog/url-row.js';
import { makeCrawl, TestIndex } from '../../support/indexing.js';
import { page, type Route, redirect } from '../../support/site.js';

const ROUNDS = Number(process.env.HISTORY_ROUNDS ?? 3);
const WORDS = ['alpha', 'bravo', 'charlie', 'delta', 'echo', 'foxtrot'];
const PATHS = [...'abcdefghijklmnop'].map((letter, position) => `/${letter.repeat(1 + (position % 3))}`);

const withTag = (body: string) => ({ body, headers: { etag: `"${Buffer.from(body).toString('hex')}"` } });
const word = fc.constantFrom(...WORDS);
const path = fc.constantFrom(...PATHS);
const body = fc.oneof(
  { weight: 4, arbitrary: word.map((text) => page(text)) },
  {
    weight: 2,
    arbitrary: fc.tuple(path, word).map(([to, text]) => `<link rel=canonical href=${to}><p>${text}`),
  },
  { weight: 1, arbitrary: word.map((text) => `<meta name=robots content=noindex><p>${text}`) },
);
const route: fc.Arbitrary<Route> = fc.oneof(
  { weight: 3, arbitrary: body },
  { weight: 3, arbitrary: body.map(withTag) },
  { weight: 1, arbitrary: fc.constant({ status: 404 }) },
  { weight: 1, arbitrary: path.map((to) => redirect(to)) },
);
const edit = fc.array(fc.tuple(path, route), { minLength: PATHS.length, maxLength: PATHS.length });

async function contentsOf(index: TestIndex) {
  const found = await Promise.all(WORDS.map((text) => index.find(text)));
  return { found, urls: Object.fromEntries(URL_STATES.map((state) => [state, index.urls(state)])) };
}

test('whatever a site has been through, its index is the one that a first run would build', async () => {
  const { index, site } = await makeCrawl({ '/': page('front', ...PATHS) });
  for (const changes of fc.sample(edit, { seed: 11, numRuns: ROUNDS })) {
    // A page that redirects to itself has failed, and keeps its old copy on purpose.
    const kept = changes.filter(([path, answer]) => !isDeepStrictEqual(answer, redirect(path)));
    Object.assign(site.routes, Object.fromEntries(kept));
    await index.run({ confirmRemoval: true });
    const fresh = await TestIndex.create(site.origin, { IndexedArea: { HttpPrefix: site.url('/') } });
    await fresh.run();
    expect(await contentsOf(index)).toEqual(await contentsOf(fresh));
  }
});
