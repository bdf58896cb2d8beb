import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Deadline } from '../../src/core/deadline.js';
import { EVERYTHING, page, urlOf, word, wordsApart } from '../engine/contract/builders.js';
import { TestIndex } from '../engine/contract/harness.js';
import { tempFolder } from '../support/folders.js';
import { administer, deleteIndex, URLS } from './support/engine-settings.js';
import { failure, startGateway } from './support/gateway.js';
import { createOpenSearchStore } from './support/store.js';

const pages = (count: number) => Array.from({ length: count }, (_, n) => page(`p${n}`, 'night train leaves'));

async function indexBehindGateway(settings = {}) {
  const gateway = await startGateway();
  const index = await TestIndex.forTest(() => createOpenSearchStore({ Url: gateway.url, ...settings }));
  return { gateway, index };
}

describe('writing', () => {
  test('an overloaded or vanishing cluster is tried again until every document is in', async () => {
    const { gateway, index } = await indexBehindGateway();
    const mishaps = [failure(429, 'rejected_execution_exception'), 'hang-up', failure(503, 'no_shard')];
    gateway.intercept = ({ path }) => (path.includes('_bulk') ? mishaps.shift() : undefined);
    await index.commit(pages(20));
    expect(mishaps).toEqual([]);
    expect((await index.engine.status()).documents).toBe(20);
  });

  test('of a bulk request, only the items that failed are sent again', async () => {
    const { gateway, index } = await indexBehindGateway();
    const sizes = [];
    gateway.intercept = async ({ path, body, forward }) => {
      if (!path.includes('_bulk')) return undefined;
      const lines = body.trimEnd().split('\n');
      if (sizes.push(lines.length / 2) > 1) return undefined;
      const answer = await forward(`${lines.slice(0, -2).join('\n')}\n`);
      answer.json.items.push({ index: { status: 429, error: { type: 'rejected_execution_exception' } } });
      return answer;
    };
    await index.commit(pages(5));
    expect(sizes.slice(0, 2)).toEqual([5, 1]);
    expect((await index.engine.status()).documents).toBe(5);
  });

  test('a document that the cluster refuses is reported, and the others are indexed', async () => {
    const index = await TestIndex.forTest(createOpenSearchStore);
    const values = Array.from({ length: 10_001 }, (_, n) => String(n));
    const batch = await index.flush([page('a', ''), page('huge', '', { attributes: { tag: values } })]);
    expect(batch.rejected).toEqual([
      { url: urlOf('huge'), cause: expect.stringContaining('nested documents') },
    ]);
    await index.writer.commit({ batches: [batch], removedUrls: [] }, () => {});
    expect(await index.found(EVERYTHING)).toEqual(['a']);
  });

  test('a request that is too large is split, down to the one document that is', async () => {
    const { gateway, index } = await indexBehindGateway();
    gateway.intercept = ({ body }) => (body.length > 20_000 ? { status: 413, json: {} } : undefined);
    const { rejected } = await index.flush([...pages(60), page('huge', 'train '.repeat(5000))]);
    expect(rejected).toEqual([{ url: urlOf('huge'), cause: expect.stringContaining('max_content_length') }]);
    await index.commit([]);
    expect((await index.engine.status()).documents).toBe(60);
  });

  test('a slow cluster holds the writer back', async () => {
    const { gateway, index } = await indexBehindGateway();
    let added = 0;
    let addedWhileWaiting = 0;
    gateway.intercept = async ({ path }) => {
      if (!path.includes('_bulk') || addedWhileWaiting > 0) return;
      await new Promise((resolve) => setTimeout(resolve, 1000));
      addedWhileWaiting = added;
    };
    for (const document of pages(2000)) {
      await index.batchWriter.add(document);
      added++;
    }
    expect(addedWhileWaiting).toBeLessThanOrEqual(1000);
  });

  test('while the cluster stays away, neither a flush nor a commit succeeds', async () => {
    const { gateway, index } = await indexBehindGateway({ Timeout: 3 });
    const updateCatalog = vi.fn();
    gateway.intercept = () => 'hang-up';
    const attempts = [
      index.flush(pages(1)),
      index.writer.commit({ batches: [], removedUrls: [] }, updateCatalog),
    ];
    for (const { reason } of await Promise.allSettled(attempts))
      expect(reason).toMatchObject({ kind: 'unavailable' });
    expect(updateCatalog).not.toHaveBeenCalled();

    gateway.intercept = () => undefined;
    await expect(index.batchWriter.flush()).rejects.toMatchObject({ kind: 'unavailable' });
  });

  test('an index that is deleted in mid-run is not made again by a write', async () => {
    const index = await TestIndex.forTest(createOpenSearchStore);
    await deleteIndex(index.store.index);
    await expect(index.flush(pages(1))).rejects.toMatchObject({ code: 'no-index' });
    expect(await administer('GET', `/${index.store.index}*`)).toEqual({});
  });

  test("somebody else's index is refused and left as it is", async () => {
    const store = await createOpenSearchStore();
    onTestFinished(store.destroy);
    await administer('PUT', `/${store.index}/_doc/1?refresh`, { own: true });
    await expect(store.openWriter()).rejects.toMatchObject({ code: 'foreign-index' });
    expect((await administer('GET', `/${store.index}/_count`)).count).toBe(1);
  });
});

describe('searching', () => {
  test.each([
    ['a failed shard', { _shards: { total: 2, successful: 1, failures: [{ reason: { type: 'io' } }] } }],
    ['a missing shard', { _shards: { total: 2, successful: 1 } }],
    ['a timeout', { timed_out: true }],
  ])('%s is an error, not a short answer', async (_name, damage) => {
    const { gateway, index } = await indexBehindGateway();
    await index.commit(pages(3));
    gateway.intercept = async ({ body, forward }) => {
      if (!body.includes('function_score')) return undefined;
      const { status, json } = await forward();
      return { status, json: { ...json, ...damage } };
    };
    await expect(index.search(word('train'))).rejects.toMatchObject({ kind: 'unavailable' });
  });

  test('a cluster that is down is unavailable, and is used again when it is back', async () => {
    const { gateway, index } = await indexBehindGateway();
    await index.commit(pages(1));
    gateway.intercept = () => 'hang-up';
    await expect(index.engine.status()).rejects.toMatchObject({ kind: 'unavailable' });
    await expect(index.search(word('train'))).rejects.toMatchObject({ kind: 'unavailable' });
    gateway.intercept = () => undefined;
    expect(await index.found(word('train'))).toEqual(['p0']);
  });

  test('a dead node in the list is passed over', async () => {
    const dead = await startGateway();
    dead.intercept = () => 'hang-up';
    const index = await TestIndex.forTest(
      () => createOpenSearchStore({ Url: [dead.url, ...URLS] }),
      pages(1),
    );
    expect(await index.found(word('train'))).toEqual(['p0']);
  });

  test.each([
    ['in the middle of a body', () => 'stall'],
    ['before it answers', ({ closed }) => closed.then(() => 'hang-up')],
  ])(
    'a node that stalls %s is passed over, or is an outage, and never the fault of the query',
    async (_name, stall) => {
      const sick = await startGateway();
      const open = (Url) => TestIndex.forTest(() => createOpenSearchStore({ Url, Timeout: 3 }), pages(1));
      const [withSecondNode, alone] = await Promise.all([open([sick.url, ...URLS]), open([sick.url])]);
      let isSick = false;
      sick.intercept = (exchange) => {
        isSick ||= exchange.body.includes('function_score');
        return isSick ? stall(exchange) : undefined;
      };
      const search = (index) => index.found(word('train'), { deadline: new Deadline(2) });
      await expect(search(alone)).rejects.toMatchObject({ kind: 'unavailable' });
      expect(await search(withSecondNode)).toEqual(['p0']);
    },
  );

  test('a search that a healthy node works on for too long is cancelled there', async () => {
    const { gateway, index } = await indexBehindGateway();
    await index.commit(pages(1));
    let cancelled;
    gateway.intercept = ({ body, closed }) => {
      if (!body.includes('function_score')) return undefined;
      cancelled = closed;
      return closed.then(() => 'hang-up');
    };
    const search = index.search(word('train'), { deadline: new Deadline(1) });
    await expect(search).rejects.toMatchObject({ kind: 'usage', code: 'query-too-costly' });
    await cancelled;
  });

  test('a chain of distances is refused past its limit, while simple ones have none', async () => {
    const index = await TestIndex.forTest(createOpenSearchStore, pages(5001));
    const pair = wordsApart(word('night'), word('train'), 1, 1);
    const chain = wordsApart(pair, word('leaves'), 1, 1);
    expect((await index.search(pair)).total).toBe(5001);
    await expect(index.search(chain)).rejects.toMatchObject({ kind: 'usage', code: 'query-too-complex' });
    await index.commit([], ['p0']);
    expect((await index.search(chain)).total).toBe(5000);
  });

  test('a prefix of very many words is refused only where its places are needed', async () => {
    const text = Array.from({ length: 1100 }, (_, n) => `item${n}`).join(' ');
    const index = await TestIndex.forTest(createOpenSearchStore, [page('a', text)]);
    expect(await index.found(word('item', { match: 'prefix' }))).toEqual(['a']);
    const inZone = index.search(word('item', { match: 'prefix', zone: 'text' }));
    await expect(inZone).rejects.toMatchObject({ kind: 'usage', code: 'query-too-complex' });
  });
});

describe('authentication and TLS', () => {
  async function secureGateway() {
    const folder = tempFolder();
    const [keyFile, certFile] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
    const options = '-x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', ['req', ...options.split(' '), '-keyout', keyFile, '-out', certFile], {
      stdio: 'pipe',
    });
    const [key, cert] = [readFileSync(keyFile), readFileSync(certFile)];
    const gateway = await startGateway({ key, cert, ca: cert, requestCert: true });
    gateway.intercept = ({ authorization }) =>
      authorization === `Basic ${Buffer.from('robot:па:роль').toString('base64')}`
        ? undefined
        : { status: 401, json: {} };
    const files = { CaFile: certFile, CertFile: certFile, KeyFile: keyFile };
    return { Url: gateway.url, UserName: 'robot', UserPassword: 'па:роль', ...files };
  }

  test('a password, a private authority and a client certificate are used', async () => {
    const settings = await secureGateway();
    const index = await TestIndex.forTest(() => createOpenSearchStore(settings), pages(1));
    expect(await index.found(word('train'))).toEqual(['p0']);
  });

  test.each([
    ['a wrong password', { UserPassword: 'secret-but-wrong' }, /denied access/],
    ['an unknown authority', { CaFile: undefined }, /self.signed certificate/],
  ])('%s is named, and no password is shown', async (_name, change, expected) => {
    const store = await createOpenSearchStore({ ...(await secureGateway()), ...change });
    onTestFinished(store.destroy);
    const { message } = await store.openWriter().catch((error) => error);
    expect(message).toMatch(expected);
    expect(message).not.toMatch(/secret|роль/);
  });
});
