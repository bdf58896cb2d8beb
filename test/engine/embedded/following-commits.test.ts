// A running engine makes each commit's tables from those of an earlier one. It must answer as a new engine does.
import { expect, test } from 'vitest';
import { seededRandom } from '../../../bench/support/random.js';
import { Deadline } from '../../../src/core/deadline.js';
import { Corpus, MAX_UNUSED_NUMBERS } from '../../../src/engine/embedded/search/corpus.js';
import { LiveSegment } from '../../../src/engine/embedded/segment/live-segment.js';
import { NOTHING_WITHDRAWN } from '../../../src/engine/principal.js';
import { idOf, page, SITE, urlOf, word } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

const STEPS = 60;
const NAMES = ['', 'hr/', 'hr/pay/'].flatMap((folder) => Array.from({ length: 12 }, (_, at) => folder + at));
const IDS = Uint32Array.from(NAMES, (name) => idOf(urlOf(name)));
const ACLS = ['open', 'staff', 'board'];
const WORDS = ['leave', 'salary', 'travel'];
const AREAS = [
  { name: 'site', prefix: SITE, isVisible: true },
  { name: 'hr', prefix: `${SITE}hr/`, isVisible: true, weight: 2 },
];
const PRINCIPALS = [ACLS, ['open', 'staff'], ['board']].map((acls) => {
  return { areas: AREAS, admits: (acl) => acls.includes(acl), withdrawn: NOTHING_WITHDRAWN };
});
const QUERIES = [word('leave'), word('salary'), { ...word('travel'), zone: 'anchor' }];

async function answersOf(searcher, foldsCopies = true) {
  const answers = [await searcher.matchingIds(IDS)];
  for (const query of QUERIES) {
    const request = { query, order: 'relevance', limit: NAMES.length, withFacets: true, foldsCopies };
    const { candidates, ...counts } = await searcher.retrieve(request);
    const hits = candidates.map(({ id, score, area, copies }) => [
      id,
      score,
      area,
      copies?.map((copy) => copy.id),
    ]);
    answers.push({ ...counts, hits });
  }
  return answers;
}

async function ask(engine, principal, foldsCopies) {
  const searcher = await engine.acquire(principal, new Deadline());
  return answersOf(searcher, foldsCopies).finally(searcher.release);
}

function changesOf(index, random) {
  const oneOf = (items) => items[Math.floor(random() * items.length)];
  const some = (share) => NAMES.filter(() => random() < share);
  const text = () => Array.from({ length: oneOf([1, 2, 3]) }, () => oneOf(WORDS)).join(' ');
  const pageOf = (name) => page(name, text(), { acl: oneOf(ACLS), path: name });
  const linksTo = (names) =>
    Object.fromEntries(names.map((name) => [name, random() < 0.2 ? [] : [text(), text()]]));
  const changes = [
    () => index.commit(some(0.5).map(pageOf)),
    () => index.commit(some(0.05).map(pageOf), some(0.05)),
    () => index.commit([], some(0.05)),
    () => {
      const aclUpdates = some(0.1).map((name) => ({ url: urlOf(name), acl: oneOf(ACLS) }));
      return index.writer.commit({ batches: [], removedUrls: [], aclUpdates }, () => {});
    },
    () => index.link(linksTo(some(0.6))),
    () => index.link(linksTo(some(0.1)), SITE, true),
  ];
  return () => oneOf(changes)();
}

test.each([1, 2, 3])('a running engine answers as a new one after any commits (seed %i)', async (seed) => {
  const random = seededRandom(seed);
  const index = await TestIndex.forTest(createEmbeddedStore);
  const change = changesOf(index, random);
  let earlier = null;
  for (let step = 0; step < STEPS; step++) {
    await change();
    await index.writer.finish();
    // Some commits are never seen, and of some only a part of the tables is made.
    if (random() < 0.2) continue;
    await index.engine.status();
    if (random() < 0.2) continue;
    const foldsCopies = random() < 0.7;
    const fresh = await index.store.openEngine();
    for (const principal of PRINCIPALS)
      expect(await ask(index.engine, principal, foldsCopies)).toEqual(
        await ask(fresh, principal, foldsCopies),
      );
    await fresh.close();

    // A search that began before the commit shares tables with the new ones, and must not notice them.
    if (earlier) expect(await answersOf(earlier.searcher, false)).toEqual(earlier.answers);
    earlier?.searcher.release();
    const searcher = await index.engine.acquire(PRINCIPALS[1], new Deadline());
    earlier = { searcher, answers: await answersOf(searcher, false) };
  }
  earlier?.searcher.release();
});

test("a document keeps its new area's link text when that of its old area goes", async () => {
  const index = await TestIndex.forTest(createEmbeddedStore, [
    page('hr/1', 'leave', { acl: 'open' }),
    page('hr/2', 'leave days', { acl: 'open' }),
  ]);
  await index.link({ 'hr/2': ['leave', 'leave'] }, `${SITE}hr/`);
  const alone = await ask(index.engine, PRINCIPALS[0]);
  await index.link({ 'hr/2': ['leave of absence'] });
  expect(await ask(index.engine, PRINCIPALS[0])).not.toEqual(alone);
  await index.link({});
  expect(await ask(index.engine, PRINCIPALS[0])).toEqual(alone);
});

/** Numbering needs only a segment's name and size. */
function liveSegment(name, documentCount = 10) {
  return LiveSegment.of({ documentCount, column: () => ({ sets: { labels: [] } }) }, { name });
}

test('a segment keeps its numbers, unless a restored backup brings its documents back', () => {
  const [first, second] = [liveSegment('first'), liveSegment('second')];
  const before = new Corpus([first, second]);
  const withDeletion = new Corpus([second.without([3])], before);
  const restored = new Corpus([second], withDeletion);
  expect(withDeletion.leaves[0].base).toBe(before.leaves[1].base);
  expect(restored.leavesNotIn(withDeletion)).toEqual(restored.leaves);
  expect(restored.isLive(withDeletion.leaves[0].base)).toBe(false);
});

test('the numbers start again before many are unused', () => {
  const size = MAX_UNUSED_NUMBERS / 4;
  const first = new Corpus([liveSegment('0', size)]);
  let corpus = first;
  for (let commit = 1; commit < 20; commit++) {
    corpus = new Corpus([liveSegment(`${commit}`, size)], corpus);
    expect(corpus.size).toBeLessThanOrEqual(MAX_UNUSED_NUMBERS + 2 * size);
  }
  expect(corpus.isNumberedAs(first)).toBe(false);
});
