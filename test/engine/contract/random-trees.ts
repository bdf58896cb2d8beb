import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type CreateStore, TestIndex } from './harness.js';
import { compareText, facetsOf, type Match, NaiveIndex, valuesOf } from './naive-scan.js';
import { history, scope } from './random-documents.js';
import { query } from './random-queries.js';

const FIRST_SEED = Number(process.env.CONTRACT_SEED ?? 1);
const HISTORIES = Number(process.env.CONTRACT_HISTORIES ?? 3);
const QUERIES_PER_HISTORY = 300;
const ORDERINGS_PER_HISTORY = 40;

async function applyCommit(index: TestIndex, naive: NaiveIndex, { batches, removedUrls }) {
  const flushed = [];
  for (const documents of batches) flushed.push(await index.flush(documents));
  await index.writer.commit({ batches: flushed, removedUrls }, () => {});
  for (const document of batches.flat()) naive.documents.set(document.url, document);
  for (const url of removedUrls) naive.documents.delete(url);
}

async function buildBoth(createStore: CreateStore, seed: number) {
  const [{ commits, links, lastCommit }] = fc.sample(history, { seed, numRuns: 1, unbiased: true });
  const index = await TestIndex.forTest(createStore);
  const naive = new NaiveIndex();
  for (const commit of commits) await applyCommit(index, naive, commit);

  const linksToIndexed = Object.entries(links).filter(([url]) => naive.documents.has(url));
  for (const [url, texts] of linksToIndexed) naive.linkTexts.set(url, texts);
  for (const prefix of [
    'https://wiki.example.test/',
    'https://elsewhere.test/',
    'http://docs.example.test:8080/',
    'file:///srv/',
  ]) {
    await index.link(Object.fromEntries(linksToIndexed.filter(([url]) => url.startsWith(prefix))), prefix);
  }
  await applyCommit(index, naive, lastCommit);
  return { index, naive };
}

function byDate(order: 'newest' | 'oldest') {
  const direction = order === 'newest' ? -1 : 1;
  const key = ({ document }: Match) =>
    document.modified === undefined ? Number.MAX_SAFE_INTEGER : direction * document.modified;
  return (a: Match, b: Match) => key(a) - key(b) || compareText(a.document.url, b.document.url);
}

function groupsOf(sorted: readonly Match[], by: 'host' | 'area'): [string, Match[]][] {
  const nameOf = (match: Match) => valuesOf(match, by)[0] ?? '';
  const names = [...new Set(sorted.map(nameOf))];
  return names.map((name) => [name, sorted.filter((match) => nameOf(match) === name)]);
}

const urls = (found: readonly { document: { url: string } }[]) => found.map(({ document }) => document.url);

export function describeRandomTrees(createStore: CreateStore): void {
  const seeds = Array.from({ length: HISTORIES }, (_, offset) => FIRST_SEED + offset);

  describe.each(seeds)('after random commits (seed %i)', (seed) => {
    test('a random query finds what a scan of every document finds, with its total and facets', async () => {
      const { index, naive } = await buildBoth(createStore, seed);
      let selective = 0;
      const agrees = fc.asyncProperty(query, scope, async (tree, areas) => {
        const expected = naive.scan(tree, areas);
        const result = await index.search(tree, { scope: areas, withFacets: true });
        expect(urls(result.hits).sort()).toEqual(urls(expected).sort());
        expect(result.total).toBe(expected.length);
        expect(result.facets).toEqual(facetsOf(expected));
        const scores = result.hits.map((hit) => hit.score);
        expect(scores).toEqual(scores.toSorted((a, b) => b - a));
        if (expected.length > 0) selective++;
      });
      await fc.assert(agrees, { seed, numRuns: QUERIES_PER_HISTORY });
      expect(selective).toBeGreaterThan(QUERIES_PER_HISTORY / 3);
    });

    test('asking only for hits gives the very hits of a whole search', async () => {
      const { index } = await buildBoth(createStore, seed);
      const anyOf = fc
        .array(query, { minLength: 1, maxLength: 5 })
        .map((optional) => ({ kind: 'group', required: [], optional, excluded: [] }));
      const paging = fc.record({ offset: fc.nat(2), limit: fc.integer({ min: 1, max: 3 }) });
      const agrees = fc.asyncProperty(fc.oneof(query, anyOf), scope, paging, async (tree, areas, page) => {
        const whole = await index.search(tree, { scope: areas, ...page });
        const best = await index.search(tree, { scope: areas, ...page, onlyCandidates: true });
        expect(best.hits).toEqual(whole.hits);
      });
      await fc.assert(agrees, { seed, numRuns: QUERIES_PER_HISTORY });
    });

    test('orders by date, groups, pages and probes agree with the scan', async () => {
      const { index, naive } = await buildBoth(createStore, seed);
      const paging = fc.record({
        order: fc.constantFrom('newest', 'oldest'),
        offset: fc.nat(2),
        limit: fc.nat(6),
        grouping: fc.record({
          by: fc.constantFrom('host', 'area'),
          hitsPerGroup: fc.integer({ min: 1, max: 3 }),
        }),
      });
      const agrees = fc.asyncProperty(query, query, scope, paging, async (tree, probe, areas, request) => {
        const { order, offset, limit, grouping } = request;
        const sorted = naive.scan(tree, areas).sort(byDate(order));
        const probed = urls(naive.scan(probe, areas));
        const plain = await index.search(tree, { scope: areas, order, offset, limit, probes: [probe] });
        expect(plain.hits.map((hit) => [hit.document.url, hit.matchedProbes])).toEqual(
          urls(sorted.slice(offset, offset + limit)).map((url) => [url, [probed.includes(url)]]),
        );

        const groups = groupsOf(sorted, grouping.by);
        const grouped = await index.search(tree, { scope: areas, ...request });
        expect(grouped).toMatchObject({ total: sorted.length, totalGroups: groups.length });
        expect(grouped.hits.map((hit) => [hit.document.url, hit.group])).toEqual(
          groups.slice(offset, offset + limit).flatMap(([name, members]) => {
            return urls(members.slice(0, grouping.hitsPerGroup)).map((url) => [
              url,
              { name, total: members.length },
            ]);
          }),
        );
      });
      await fc.assert(agrees, { seed, numRuns: ORDERINGS_PER_HISTORY });
    });
  });
}
