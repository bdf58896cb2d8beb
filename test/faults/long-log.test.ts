import { beforeAll, expect, test } from 'vitest';
import { residentMegabytes } from '../../bench/support/process.js';
import { send } from '../http/intranet.js';
import { runJson, startServer } from '../support/cli.js';
import { makeShare } from '../support/indexing.js';
import { cpuSecondsOf } from './support/cost.js';

/** For one request. The default `SearchTime` is 2 s, and collecting garbage takes a second core. */
const CAP = { cpuSeconds: 4, megabytes: 700 };
const LINE = '2026-10-10 10:10:10 INFO sent to 10.10.10.10 status 10\n';
const LOG = LINE.repeat(19_000_000 / LINE.length);
let server;
let url;

const repeated = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n));

beforeAll(async () => {
  const { folder: cwd } = await makeShare({ 'app.log': LOG });
  await runJson(['index'], { cwd });
  server = await startServer({ cwd });
  [{ url }] = (await send(`${server.url}/search?text=status`)).json().results;
});

const QUERIES = [
  ['one word 200 times', `(${repeated(200, () => '10').join('|')}) /9 info`],
  ['40 phrases', `(${repeated(40, (n) => `"10 ${'* '.repeat(n)}10"`).join('|')}) /9 status /1 info`],
  ['a chain of prefixes', repeated(16, () => '(s*|t*)').join(' /999 ')],
  ['a long phrase', `"${repeated(500, () => '10').join(' ')}"`],
  ['a common word', '10'],
];

test.each(['/search', '/document'].flatMap((path) => QUERIES.map((query) => [path, ...query])))(
  '%s of a 19 MB log, by %s: an answer or query-too-costly, in bounded time and memory',
  async (path, _name, text) => {
    const { pid } = server.child;
    const before = cpuSecondsOf(pid).own;
    const answer = await send(`${server.url}${path}?${new URLSearchParams({ text, url })}`);
    if (answer.status !== 200) expect(answer.json().error.code).toBe('query-too-costly');
    expect(cpuSecondsOf(pid).own - before).toBeLessThan(CAP.cpuSeconds);
    expect(residentMegabytes(pid)).toBeLessThan(CAP.megabytes);
    expect((await send(`${server.url}/healthz`)).status).toBe(200);
  },
);
