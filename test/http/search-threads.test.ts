import { connect } from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { REVIEW_MILLISECONDS } from '../../src/search/threads/pool.js';
import { writeFiles } from '../support/folders.js';
import { html, manyFiles, SHARE, serveIntranet } from './intranet.js';

const HR = { Name: 'hr', FilePrefix: 'hr', Access: 'hr' };
const FILES = {
  ...manyFiles('share', 30, 'Annual holiday rules'),
  'share/leave.html': html('Отпуск', '<p>Заявление на отпуск подают заранее.'),
  'hr/pay.txt': 'Holiday pay and salary.',
};
const Users = [
  { Name: 'root', Token: 'root-token', Groups: 'admin' },
  { Name: 'olga', Token: 'olga-token', Groups: 'hr' },
];
const OLGA = { authorization: 'Bearer olga-token' };
const CALLERS = 3;
const REQUESTS_AT_ONCE = 40;

let workers = [];
process.on('worker', (worker) => workers.push(worker));

/** Any thread dies of a message that is no order. */
const crash = (worker) => worker.postMessage(null);
const hasEnded = (worker) => worker.threadId === -1;

afterEach(() => {
  vi.useRealTimers();
});

/** Many requests in one packet, so that they queue however fast the server is. */
async function pipeline(url, query, headers = {}, path = '/search') {
  const lines = Object.entries({ host: 'localhost', ...headers }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  const head = `GET ${path}?${new URLSearchParams(query)} HTTP/1.1\r\n${lines.join('')}`;
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.write(`${`${head}\r\n`.repeat(REQUESTS_AT_ONCE - 1)}${head}connection: close\r\n\r\n`);
  const responses = Buffer.concat(await socket.toArray())
    .toString()
    .split('HTTP/1.1 ')
    .slice(1);
  expect(responses).toHaveLength(REQUESTS_AT_ONCE);
  return responses.map((response) => response.replace(/ .*?\r\n\r\n/s, ' '));
}

async function serve(SearchThreads = 2) {
  // The first searches of a query log start a thread too.
  const Server = { Users, SearchThreads, QueryLog: { Enabled: false } };
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const site = await serveIntranet(FILES, {
    IndexedArea: [SHARE, HR],
    Limits: { RequestsPerSecond: 0 },
    Server,
  });
  workers = [];

  const metric = async (name) => {
    const { text } = await site.get('/metrics', {}, { authorization: 'Bearer root-token' });
    return Number(new RegExp(`^yserver_${name} (\\d+)`, 'm').exec(text)[1]);
  };
  const ask = async (query, headers = {}, path = '/search') => {
    const { status, text } = await site.get(path, query, headers);
    return `${status} ${text}`;
  };

  /** Keeps searches queued until the condition holds, and gives the different answers. */
  async function crowdUntil(isDone, ...request) {
    const answers = new Set();
    let goesOn = true;
    const callers = Array.from({ length: CALLERS }, async () => {
      while (goesOn) for (const answer of await pipeline(site.url, ...request)) answers.add(answer);
    });
    await vi.waitUntil(isDone, { timeout: 60_000 }).finally(() => {
      goesOn = false;
    });
    await Promise.all(callers);
    return [...answers];
  }

  /** The different answers to a request that a thread has certainly answered too. */
  async function askThreads(...request) {
    const before = await metric('thread_searches_total');
    return crowdUntil(async () => (await metric('thread_searches_total')) > before, ...request);
  }
  return { ...site, Server, metric, ask, crowdUntil, askThreads };
}

const HOLIDAY = { text: 'holiday' };

test('a server that answers one search at a time starts no thread', async () => {
  const site = await serve();
  for (let count = 0; count < 50; count++) await site.ask(HOLIDAY);
  expect(workers).toEqual([]);
  expect(await site.metric('search_threads')).toBe(1);
});

test('threads give the very answers and refusals that the main thread gives, to each caller', async () => {
  const site = await serve(3);
  const requests = [
    [HOLIDAY],
    [HOLIDAY, OLGA],
    [{ text: 'отпуска', explain: 1 }],
    [{ text: 'holiday', group: 'area', filter: 'mime:txt' }, OLGA],
    [{ text: 'holiday', p: 5000 }],
    [{ text: 'a'.repeat(5000) }],
  ];
  const expected = [];
  for (const request of requests) expected.push([await site.ask(...request)]);
  await site.crowdUntil(async () => (await site.metric('search_threads')) === 3, HOLIDAY);

  const answers = [];
  for (const request of requests) answers.push(await site.askThreads(...request));
  expect(answers).toEqual(expected);
  expect(answers.map(([answer]) => answer.slice(0, 3))).toEqual(['200', '200', '200', '200', '400', '400']);
  expect(workers).toHaveLength(2);
});

test('a typo is corrected under load too', async () => {
  const site = await serve();
  const expected = await site.ask({ text: 'holidya' });
  expect(expected).toContain('"correction":{"text":"holiday"');
  await site.askThreads(HOLIDAY);
  expect(new Set(await pipeline(site.url, { text: 'holidya' }))).toEqual(new Set([expected]));
});

test('threads see each new commit, and obey a reloaded config at once', async () => {
  const site = await serve();
  await site.askThreads(HOLIDAY);
  writeFiles(site.folder, { 'share/new.txt': 'A zeppelin.' });
  await runIndex(site.config, {});
  expect(await site.askThreads({ text: 'zeppelin' })).toEqual([expect.stringContaining('"total":1,')]);

  await site.reload({ IndexedArea: [{ ...SHARE, Access: 'staff' }, HR] });
  expect(await site.askThreads({ text: '+holiday' })).toEqual([expect.stringContaining('"total":0,')]);
});

test('a search whose caller has hung up is called off in its thread', async () => {
  const site = await serve();
  const answers = await site.askThreads(HOLIDAY);
  const orders = vi.spyOn(workers[0], 'postMessage');
  const head = `GET /search?text=holiday HTTP/1.1\r\nhost: localhost\r\n\r\n`;
  const askAndLeave = () => {
    const socket = connect(Number(new URL(site.url).port), '127.0.0.1');
    socket.write(head, () => socket.destroy());
  };
  const isCalledOff = () => {
    for (let count = 0; count < 10; count++) askAndLeave();
    return orders.mock.calls.some(([order]) => order.kind === 'abort');
  };
  expect(await site.crowdUntil(isCalledOff, HOLIDAY)).toEqual(answers);
});

test('SearchThreads: 1 ends the threads, and starts no more', async () => {
  const site = await serve();
  await site.askThreads(HOLIDAY);
  await site.reload({ Server: { ...site.Server, SearchThreads: 1 } });
  await site.crowdUntil(() => hasEnded(workers[0]), HOLIDAY);
  const end = performance.now() + 1000;
  await site.crowdUntil(() => performance.now() > end, HOLIDAY);
  expect(workers).toHaveLength(1);
});

test('an idle thread ends, and the next rush starts another', async () => {
  const site = await serve();
  const answers = await site.askThreads(HOLIDAY);
  vi.advanceTimersByTime(2 * REVIEW_MILLISECONDS);
  await vi.waitUntil(() => hasEnded(workers[0]), { timeout: 60_000 });
  expect(await site.metric('search_threads')).toBe(1);
  expect(await site.askThreads(HOLIDAY)).toEqual(answers);
});

test('a thread that dies at work or at its start loses no request, and is logged', async () => {
  const site = await serve();
  const errors = vi.spyOn(site.server.log, 'error');
  const answers = await site.askThreads(HOLIDAY);

  // It dies just before it reads a search.
  const [worker] = workers;
  const send = worker.postMessage.bind(worker);
  vi.spyOn(worker, 'postMessage').mockImplementation((order) => [null, order].map((each) => send(each)));
  expect(await site.crowdUntil(() => errors.mock.calls.length === 1, HOLIDAY)).toEqual(answers);

  process.once('worker', crash);
  vi.advanceTimersByTime(REVIEW_MILLISECONDS);
  expect(await site.crowdUntil(() => errors.mock.calls.length === 2, HOLIDAY)).toEqual(answers);
  expect(errors.mock.calls[1][1]).toContain('A search thread failed');
  expect(workers).toHaveLength(2);
});

test('stopping the server ends its threads, also one that is still starting', async () => {
  const site = await serve(3);
  await site.crowdUntil(() => workers.length === 2, HOLIDAY);
  await site.server.close();
  expect(workers.map(hasEnded)).toEqual([true, true]);
});
