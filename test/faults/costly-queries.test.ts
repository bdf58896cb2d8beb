import { beforeAll, expect, test } from 'vitest';
import { residentMegabytes } from '../../bench/support/process.js';
import { send } from '../http/intranet.js';
import { runJson, startServer } from '../support/cli.js';
import { makeShare } from '../support/indexing.js';
import { cpuSecondsOf } from './support/cost.js';

const DOCUMENTS = 4000;
const COPIES_AT_ONCE = 20;
/** For the server, over all the copies of a request and the ordinary searches beside them. */
const CAP = { cpuSeconds: 3, megabytes: 500 };

const words = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join(' ');
const search = (text: string, rest = '') => ({ path: `/search?${new URLSearchParams({ text })}${rest}` });
const FORM = { method: 'POST', headers: { 'content-type': 'application/x-www-form-urlencoded' } };
let server;

const ordinaryTotal = async () => (await send(`${server.url}/search?text=memo`)).json().total;

beforeAll(async () => {
  const memo = (number: number) => [`${number}.txt`, `memo ${words(10, (n) => `part${number}x${n}`)}`];
  const files = Object.fromEntries(Array.from({ length: DOCUMENTS }, (_, number) => memo(number)));
  const { folder: cwd } = await makeShare(files);
  await runJson(['index'], { cwd });
  server = await startServer({ cwd });
  await ordinaryTotal();
});

test.each([
  ['100 KB of words', search('word '.repeat(20_000)), 400, /4,?096/],
  ['2,000 alternatives', search(words(2000, () => 'a|').replaceAll(' ', '')), 400, /1,?024/],
  ['5,000 opening brackets', search('('.repeat(5000)), 400, /4,?096/],
  ['brackets 1,000 deep', search(`${'('.repeat(1000)}memo${')'.repeat(1000)}`), 400, /32/],
  ['100 prefixes', search(words(100, (n) => `part${n}*`)), 400, /32/],
  ['a prefix of 40,000 words', search('part*'), 400, /30,?000/],
  ['100 distances', search(`${words(100, () => 'memo /2')} memo`), 400, /32/],
  ['a lone star', search('*'), 200, /total/],
  ['page 1,000,000', search('memo', '&p=1000000'), 400, /10,?000/],
  ['1,000,000 results', search('memo', '&numdoc=1000000'), 400, /100/],
  ['a request line of 140 KB', search('a'.repeat(140_000)), 431, /./],
  ['a body of 100 KB', { path: '/login', ...FORM, body: `name=${'a'.repeat(100_000)}` }, 413, /./],
])('%s: a quick answer or a clear refusal, and ordinary searches go on', async (_, request, status, said) => {
  const { pid } = server.child;
  const before = cpuSecondsOf(pid).own;
  const both = () => Promise.all([send(server.url + request.path, request), ordinaryTotal()]);
  for (const [answer, total] of await Promise.all(Array.from({ length: COPIES_AT_ONCE }, both))) {
    expect(answer).toMatchObject({ status, text: expect.stringMatching(said) });
    expect(total).toBe(DOCUMENTS);
  }
  expect(cpuSecondsOf(pid).own - before).toBeLessThan(CAP.cpuSeconds);
  expect(residentMegabytes(pid)).toBeLessThan(CAP.megabytes);
});
