import { afterEach, expect, test, vi } from 'vitest';
import { articles, makeCrawl, makeShare, memos } from '../../support/indexing.js';
import { page } from '../../support/site.js';

const YEAR = 365 * 24 * 60 * 60 * 1000;

afterEach(() => vi.useRealTimers());

test('a stop keeps all that was counted as done, and the next run reads only the rest', async () => {
  const { index } = await makeShare(memos(3000));
  const stopper = new AbortController();
  let done = 0;
  const onProgress = (progress) => {
    if (stopper.signal.aborted || progress.done === 0) return;
    done = progress.done;
    stopper.abort();
  };
  const { added } = await index.run({ signal: stopper.signal, onProgress });
  expect(added).toBeGreaterThanOrEqual(done);
  expect(index.urls()).toHaveLength(added);
  expect(await index.run()).toMatchObject({ unchanged: added, added: 3000 - added, complete: true });
});

test('a crawl that is stopped while the clock is a year ahead loses no page, and hides no later edit', async () => {
  const { index, site } = await makeCrawl(articles(5), { HttpOptions: { Connections: 1 } });
  await index.run();
  const stopper = new AbortController();
  site.routes['/4'] = () => stopper.abort();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + YEAR });
  expect(await index.run({ signal: stopper.signal })).toMatchObject({ interrupted: true, removed: 0 });
  vi.useRealTimers();
  expect(await index.find('article')).toHaveLength(5);

  site.routes = { ...articles(5), '/': page('rewritten', '/0'), '/0': page('amended') };
  expect(await index.run()).toMatchObject({ updated: 2, removed: 0, complete: true });
});
