import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { documentResponse } from '../../src/http/api/response-schemas.js';
import { html, SHARE, send, serveIntranet } from './intranet.js';

const TOKEN = 'a-long-enough-token-for-the-tests';
const AS_OLGA = { authorization: `Bearer ${TOKEN}` };
const AS_JSON = { accept: 'application/json' };
const LONG_TEXT = Array.from({ length: 12_000 }, (_, line) => `Clause ${line} of the long contract.`).join(
  '\n\n',
);

let intranet;
const clients: Client[] = [];

beforeAll(async () => {
  intranet = await serveIntranet(
    {
      'share/leave.html': html('Annual leave', '<h1>Rules</h1><p>Everyone has 28 days of leave.</p>'),
      'share/contract.txt': `${LONG_TEXT}\n\nThe penalty is stated last.`,
      'share/hr/pay.html': html('Pay scale', '<p>Unused leave is paid at the director rate.</p>'),
    },
    {
      IndexedArea: [SHARE, { FilePrefix: 'share/hr', Access: 'hr' }],
      Server: { Users: [{ Name: 'olga', Token: TOKEN, Groups: 'hr' }] },
    },
  );
});

afterAll(() => Promise.all(clients.map((client) => client.close())));

async function connect(headers = {}, options = {}, { url } = intranet) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }),
  );
  clients.push(client);
  async function call(name: string, input: object) {
    const { content, isError = false } = await client.callTool({ name, arguments: { ...input } });
    return { text: content[0].text, isError };
  }
  return { client, call };
}

describe.each([
  ['the first revision that the client offers', {}],
  ['the newest revision', { versionNegotiation: { mode: 'auto' } }],
])('MCP in %s', (_, options) => {
  test('offers search and read', async () => {
    const { tools } = await (await connect({}, options)).client.listTools();
    expect(tools.map(({ name, inputSchema }) => [name, inputSchema.required])).toEqual([
      ['search', ['query']],
      ['read', ['url']],
    ]);
  });

  test("finds and reads under the caller's own rights", async () => {
    const [guest, olga] = [await connect({}, options), await connect(AS_OLGA, options)];
    const url = intranet.fileUrl('share/hr/pay.html');
    const found = await guest.call('search', { query: 'leave' });
    expect(found.text).toContain(`1. Annual leave\nURL: ${intranet.fileUrl('share/leave.html')}`);
    expect(found.text).toContain('28 days');
    expect(found.text).not.toMatch(/pay/i);
    expect((await olga.call('search', { query: 'leave' })).text).toContain(url);
    expect((await olga.call('read', { url })).text).toContain('director rate');
    expect(await guest.call('read', { url })).toEqual(await guest.call('read', { url: `${url}.absent` }));
    expect((await guest.call('read', { url })).isError).toBe(true);
  });
});

test('read gives a long text in pages that add up to it, and can open at a word', async () => {
  const { call } = await connect();
  const url = intranet.fileUrl('share/contract.txt');
  const clauses = [];
  for (let page = 0, goesOn = true; goesOn; page++) {
    const { text } = await call('read', { url, page });
    expect(text.length).toBeLessThan(20_000);
    clauses.push(...text.match(/^Clause.*/gm));
    goesOn = text.includes(`read page ${page + 1}`);
  }
  expect([...new Set(clauses)].join('\n\n')).toBe(LONG_TEXT);
  expect((await call('read', { url, query: 'penalty' })).text).toContain('The penalty is stated last.');
  expect(await call('read', { url, page: 999 })).toMatchObject({ isError: true, text: /last page is/ });
});

test('a record is read by its ID, since its link may be shared or have a fragment', async () => {
  const comments = ['toner', 'paper'].map((text) => ({
    id: text,
    text,
    url: 'https://desk.test/7#comments',
  }));
  const desk = await serveIntranet(
    { 'desk.mjs': `export default () => ${JSON.stringify(comments)}` },
    { IndexedArea: { Source: { Module: 'desk.mjs' }, Access: 'Everyone' } },
  );
  const { call } = await connect({}, {}, desk);
  const [, url] = /^ID: (.*)/m.exec((await call('search', { query: 'paper' })).text) ?? [];
  expect((await call('read', { url })).text).toMatch(/\npaper$/);
});

test('MCP refuses wrong credentials, and a request that another site made a browser send', async () => {
  const post = (headers: object) =>
    send(`${intranet.url}/mcp`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    });
  expect((await post({})).status).toBe(200);
  expect((await post({ authorization: 'Bearer wrong' })).status).toBe(401);
  expect((await post({ origin: 'https://other.example.test' })).status).toBe(403);
  expect((await intranet.get('/mcp', {}, { accept: 'text/event-stream' })).status).toBe(405);
});

test('/document as JSON comes in pages whose marks point into their own text', async () => {
  const url = intranet.fileUrl('share/contract.txt');
  const pageOf = async (query: object) =>
    documentResponse.parse((await intranet.get('/document', { url, ...query }, AS_JSON)).json());
  const atMatch = await pageOf({ text: 'penalty' });
  expect(atMatch).toMatchObject({ url, page: 2, pages: 3 });
  expect(atMatch.marks.map((mark) => atMatch.text.slice(...mark))).toEqual(['penalty']);
  const pages = await Promise.all([0, 1, 2, 3].map((p) => pageOf({ p })));
  expect(pages[3].text).toBe('');
  expect(pages.map(({ text }) => text).join('')).toContain(LONG_TEXT.replaceAll('\n\n', '\n'));

  const closed = { url: intranet.fileUrl('share/hr/pay.html') };
  expect((await intranet.get('/document', closed, AS_JSON)).json().error.code).toBe('no-such-document');
  expect((await intranet.get('/document', closed, { ...AS_JSON, ...AS_OLGA })).json().title).toBe(
    'Pay scale',
  );
});
