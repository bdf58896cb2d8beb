import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Inbox } from '../../indexers/push/inbox.js';
import { backUp } from '../../indexers/upkeep/backup.js';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { packageFile } from '../../src/core/package.js';
import { openInbox, startServer } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { TestIndex } from '../support/indexing.js';
import { titlesFor } from '../support/records.js';
import { page, startSite } from '../support/site.js';

const CRM = 'https://crm.example.test/';
const AREA = { Name: 'crm', PushPrefix: CRM, Writers: 'robots', Access: 'Everyone', Exclude: 'drafts/' };
const TOKENS = { robot: 'r'.repeat(32), olga: 'o'.repeat(32) };
const PATIENTLY = { timeout: 30_000, interval: 100 };

async function pushServer(...otherAreas: object[]) {
  const Users = [
    { Name: 'robot', Groups: ['robots'], Token: TOKENS.robot },
    { Name: 'olga', Groups: ['sales'], Token: TOKENS.olga },
  ];
  const Limits = { DocumentSize: '1 MB', RequestsPerSecond: 0 };
  const index = await TestIndex.create(CRM, {
    IndexedArea: [AREA, ...otherAreas],
    Server: { Users, LogLevel: 'error' },
    Limits,
  });
  const server = await startServer(index.config, { port: 0 });
  onTestFinished(() => server.close());
  const signedIn = (user: string) => (user ? { authorization: `Bearer ${TOKENS[user]}` } : undefined);
  const send = (
    method: string,
    target: string,
    body?: object | string,
    type = 'application/json',
    user = 'robot',
  ) =>
    fetch(`${server.url}/documents?url=${target.includes('://') ? '' : CRM}${target}`, {
      method,
      headers: { ...signedIn(user), ...(body !== undefined && { 'content-type': type }) },
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  const found = async (text: string, user = '') => {
    const answer = await fetch(`${server.url}/search?text=%2B${text}`, { headers: signedIn(user) });
    return (await answer.json()).results.map(({ url }) => url.replace(CRM, '')).sort();
  };
  return { index, send, found };
}

test('a server starts empty, and follows texts, files, rights and deletions', async () => {
  const { send, found, index } = await pushServer();
  expect(await found('deal')).toEqual([]);
  const pdf = readFileSync(packageFile('examples/share/finance/annual-report-2026.pdf'));
  const answers = await Promise.all([
    send('PUT', '1', {
      title: 'Northwind',
      text: 'deal',
      modified: '05.03.2026',
      attributes: { Stage: 'lead' },
    }),
    send('PUT', '2', { text: 'closed deal', access: ['sales'] }),
    send('PUT', '3', { text: 'deal for no one', access: null }),
    send('PUT', '4&access=', 'deal in a file for no one', 'text/plain'),
    send('PUT', '5&access=sales,board', '<title>Page</title><p>deal', 'text/html'),
    send('PUT', 'report', pdf, 'application/pdf'),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200, 200]);
  await expect.poll(() => index.urls(), PATIENTLY).toHaveLength(6);
  expect([await found('deal'), await found('deal', 'olga')]).toEqual([['1'], ['1', '2', '5']]);
  expect(await index.results('stage:lead')).toMatchObject([
    { title: 'Northwind', modified: '2026-03-05T00:00:00.000Z' },
  ]);
  expect(index.explain('report')).toMatchObject({ state: 'indexed', parser: 'pdf' });

  await send('DELETE', '1');
  await send('PUT', '1', { text: 'deal again' });
  await send('PUT', '5', '<meta name="robots" content="noindex"><p>deal', 'text/html');
  for (const gone of ['2', '3', '4', 'report', 'never-pushed'])
    expect((await send('DELETE', gone)).status).toBe(200);
  await expect.poll(() => index.urls(), PATIENTLY).toEqual(['1']);
  expect(await found('again')).toEqual(['1']);
});

test('a wrong push is refused with its cause, and too many get 429 until the indexer catches up', async () => {
  const { send, index } = await pushServer();
  const text = { text: 'deal' };
  for (const [answer, status, message] of [
    [send('PUT', '1', text, undefined, ''), 401, /token/],
    [send('DELETE', '1', undefined, undefined, 'olga'), 403, /Writers/],
    [send('PUT', 'https://other.example.test/1', text), 400, /no PushPrefix/],
    [send('PUT', '1%23part', text), 400, /fragment/],
    [send('PUT', 'drafts/1', text), 400, /Exclude/],
    [send('PUT', '1', { ...text, acess: ['sales'] }), 400, /acess/],
    [send('PUT', '1', { ...text, modified: 'soon' }), 400, /modified: must be a date/],
    [send('PUT', '1&access=sales', text), 400, /in the body/],
    [send('PUT', '1&acess=sales', 'deal', 'text/plain'), 400, /"acess" is unknown/],
    [send('DELETE', 'deal?year=2026&number=7'), 400, /"number" is unknown/],
    [send('PUT', '1', '{"text":'), 400, /not JSON/],
    [send('PUT', '1', 'x'.repeat(1_100_000), 'text/plain'), 413, /DocumentSize/],
  ] as const) {
    const response = await answer;
    expect([response.status, (await response.json()).error.message]).toEqual([
      status,
      expect.stringMatching(message),
    ]);
  }

  const stalledRun = WritableCatalog.open(index.config.indexDir);
  const inbox = new Inbox(index.config.indexDir);
  inbox.write(Array.from({ length: 2000 }, (_, n) => ({ url: `${CRM}${n}`, fields: text })));
  inbox.close();
  const refusal = await send('PUT', 'late', text);
  expect([refusal.status, refusal.headers.get('retry-after')]).toEqual([429, '1']);
  expect((await send('DELETE', '0')).status).toBe(200);
  stalledRun.close();
  await expect.poll(() => index.urls().length, PATIENTLY).toBe(1999);
  await expect.poll(async () => (await send('PUT', 'late', text)).status, PATIENTLY).toBe(200);
});

test('another run takes over from the indexer of pushes, and indexes them while it reads', async () => {
  const site = await startSite({});
  const { send, found, index } = await pushServer({ Name: 'wiki', HttpPrefix: site.url('/') });
  await send('PUT', '1', { text: 'deal' });
  await expect.poll(() => found('deal'), PATIENTLY).toEqual(['1']);
  site.routes['/'] = async () => {
    await send('PUT', '2', { text: 'deal' });
    await send('DELETE', '1');
    await expect.poll(() => found('deal'), PATIENTLY).toEqual(['2']);
    return page('front');
  };
  expect(await index.run({ area: 'wiki' })).toMatchObject({ added: 1, complete: true });
});

test('pushed documents outlast a full run, a repair and a backup', async () => {
  const index = await TestIndex.create(CRM, { IndexedArea: { ...AREA, Update: 'Keep' } });
  const inbox = await openInbox(index.config);
  await inbox.put(`${CRM}1`, { text: 'deal' });
  await inbox.put(`${CRM}2.html`, { bytes: Buffer.from('<p>deal') });
  await inbox.put(`${CRM}3`, { text: 'deal' });
  expect(await index.run({ dryRun: true })).toMatchObject({ added: 3 });
  expect(await index.run()).toMatchObject({ added: 3, unchanged: 0, complete: true });
  expect(await index.run({ full: true })).toMatchObject({ updated: 3, removed: 0 });
  await inbox.delete(`${CRM}3`);
  await inbox.put(`${CRM}4`, { text: 'deal' });
  await inbox.close();

  const backup = tempFolder();
  await backUp(index.config, backup);
  writeFileSync(join(index.config.indexDir, 'catalog.sqlite'), 'garbage '.repeat(100));
  await index.run({ full: true });
  expect(await index.find('deal')).toEqual(['1', '2.html', '4']);

  await index.configure({ IndexedArea: AREA, IndexDir: backup });
  expect(await index.run()).toMatchObject({ added: 1, removed: 1, unchanged: 2, complete: true });
});

test('a push is not acknowledged into an inbox that was deleted while it was open', async () => {
  const { config } = await TestIndex.create(CRM, { IndexedArea: [AREA] });
  const inbox = await openInbox(config);
  onTestFinished(() => inbox.close());
  await inbox.put(`${CRM}1`, { text: 'deal' });
  const refusal = { code: 'inbox-replaced', message: expect.stringContaining('inbox.sqlite') };

  rmSync(config.indexDir, { recursive: true });
  await expect(inbox.put(`${CRM}2`, { text: 'deal' })).rejects.toMatchObject(refusal);
  new Inbox(config.indexDir).close();
  await expect(inbox.delete(`${CRM}1`)).rejects.toMatchObject(refusal);
});

test('a PushPrefix needs Writers', async () => {
  await expect(TestIndex.create('', { IndexedArea: { PushPrefix: CRM } })).rejects.toThrow('needs Writers');
});

test('what was pushed to a closed area does not pass to the open one around it', async () => {
  const closed = { PushPrefix: `${CRM}hr/`, Writers: 'robots', Access: 'hr' };
  const index = await TestIndex.create(CRM, { IndexedArea: [AREA, closed] });
  const inbox = await openInbox(index.config);
  onTestFinished(() => inbox.close());
  async function foundAfterRun(groups: string[], options = {}) {
    await index.run(options);
    return titlesFor(index, 'memo', groups);
  }
  for (const title of ['Pay', 'Leave'])
    await inbox.put(`${CRM}hr/${title}`, { title, text: `memo on ${title}` });
  expect(await foundAfterRun([])).toEqual([]);

  await index.configure({ IndexedArea: AREA });
  expect(await foundAfterRun([])).toEqual([]);
  expect(index.explain('hr/Pay').reason).toContain(`pushed to the closed area ${CRM}hr/`);
  await inbox.put(`${CRM}hr/Leave`, { title: 'Leave', text: 'memo for all' });
  expect(await foundAfterRun([], { full: true })).toEqual(['Leave']);

  await index.configure({ IndexedArea: [AREA, closed] });
  expect(await foundAfterRun(['hr'])).toEqual(['Leave', 'Pay']);
});
