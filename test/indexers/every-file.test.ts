import { appendFileSync, chmodSync, copyFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSearcher } from '../../src/search/searcher.js';
import { serveIntranet } from '../http/intranet.js';
import { archive, mboxMessage, PST_PATH } from '../parsers/container-samples.js';
import { fixture } from '../parsers/office/samples.js';
import { writeFiles } from '../support/folders.js';
import { makeShare } from '../support/indexing.js';
import { titlesFor } from '../support/records.js';

const KEY = '-----BEGIN OPENSSH PRIVATE KEY-----\nswordfish';

test('every file is found by its name and folder, and what is left unread is counted and explained', async () => {
  const { share, index } = await makeShare({
    'Склад/Доверенность.jpg': 'x',
    'Склад/План.dwg': 'x',
    'Склад/Праздник.mp4': '',
    'Склад/firmware': Buffer.alloc(100, 1),
    'Склад/id_rsa': 'swordfish',
    'Склад/Договор': fixture('report.pdf'),
    'Склад/Тендер.7z': archive('tender.7z'),
  });
  // Sparse files, which would take long to read.
  for (const name of ['Праздник.mp4', 'firmware']) truncateSync(join(share, 'Склад', name), 4 * 1024 ** 3);

  expect(await index.run()).toMatchObject({ added: 7, failed: 0, skipped: 0, nameOnly: 5, unread: 1 });
  expect(await index.results('склад')).toHaveLength(7);
  expect(await index.results('праздник')).toMatchObject([{ title: 'Праздник.mp4', mime: 'video/mp4' }]);
  expect(await index.results('"согласования договоров"')).toMatchObject([{ mime: 'application/pdf' }]);
  expect(await index.find('swordfish')).toEqual([]);
  expect(index.explain('Склад/План.dwg').reason).toMatch(/by its name only: there is no parser for \.dwg/);
  expect(index.explain('Склад/Тендер.7z').reason).toMatch(/photo\.jpg: it is an image/);
  expect(await index.run()).toMatchObject({ unchanged: 7, updated: 0 });
});

test('keys, settings and the scripts of a site are found, but neither read nor sent', async () => {
  const secrets = [
    'share/id_rsa',
    'share/deploy',
    'share/key.txt',
    'share/web.config',
    'share/appsettings.json',
  ];
  const scripts = ['index.php', 'index.php.bak', 'cgi-bin/form'];
  const site = await serveIntranet(
    {
      ...Object.fromEntries(secrets.map((name, index) => [name, index < 3 ? KEY : '"swordfish"'])),
      ...Object.fromEntries(scripts.map((name) => [`www/${name}`, 'swordfish'])),
      'share/tool.php': 'backup',
      'share/plan.dwg': 'lines',
    },
    {
      IndexedArea: [
        { FilePrefix: 'share', Access: 'Everyone' },
        { FilePrefix: 'www', HttpPrefix: 'http://www.example.test/', Access: 'Everyone' },
      ],
    },
  );
  const totalOf = async (text: string) =>
    JSON.parse((await site.get('/search', { text, correct: 'no' })).text).total;
  expect(await Promise.all(['swordfish', 'appsettings', 'form', 'backup'].map(totalOf))).toEqual([
    0, 1, 1, 1,
  ]);
  for (const url of [
    ...secrets.map(site.fileUrl),
    ...scripts.map((name) => `http://www.example.test/${name}`),
  ]) {
    expect((await site.get('/file', { url })).status, url).toBe(404);
  }
  expect((await site.get('/file', { url: site.fileUrl('share/plan.dwg') })).text).toBe('lines');
  expect((await site.get('/file', { url: site.fileUrl('share/tool.php') })).text).toBe('backup');
});

test('a new Exclude reaches the members of an archive that has not changed', async () => {
  const { index } = await makeShare({ 'a.7z': archive('tender.7z') });
  await index.run();
  await index.configure({ IndexedArea: { FilePrefix: 'share', Exclude: 'terms.*' } });
  await index.run();
  expect([await index.find('Tender terms'), await index.find('отпуск')]).toEqual([[], ['a.7z']]);
});

describe('a mailbox is its messages', () => {
  const RENT = mboxMessage('Rent', 'memo about the warehouse');
  const PAINT = mboxMessage('Paint', 'memo about the walls');

  test.each(['mail.mbox', 'Inbox'])('those of %s come, stay and go with it', async (name) => {
    const { share, index } = await makeShare({ [name]: RENT, 'other.txt': 'words' });
    expect(await index.run()).toMatchObject({ added: 3, failed: 0, nameOnly: 0 });
    const [message] = await index.results('warehouse');
    expect(message).toMatchObject({ title: 'Rent', attributes: { author: 'Anna' } });
    expect(new Date(message.modified ?? 0)).toEqual(new Date('2026-05-04T10:00Z'));
    expect(message.url).toMatch(new RegExp(`/${name}\\?message=\\w+$`));
    expect(await index.run()).toMatchObject({ unchanged: 3, removed: 0 });

    appendFileSync(join(share, name), PAINT);
    expect(await index.run()).toMatchObject({ added: 1, updated: 1, unchanged: 2 });
    writeFiles(share, { [name]: PAINT });
    expect(await index.run()).toMatchObject({ added: 0, removed: 1 });
    expect(await index.results('memo')).toMatchObject([{ title: 'Paint' }]);
    rmSync(join(share, name));
    await index.run({ confirmRemoval: true });
    expect(await index.results('memo')).toEqual([]);
  });

  test.runIf(process.platform !== 'win32')('they follow its rights, and a rule that names it', async () => {
    const area = { Access: 'Everyone', Include: [{ Regex: '\\.mbox$' }] };
    const { share, index } = await makeShare({ 'a.mbox': RENT + PAINT }, area);
    async function totalForGuests() {
      await index.run();
      const searcher = await openSearcher(index.config);
      return searcher
        .search({ text: 'memo' }, [])
        .then(({ total }) => total)
        .finally(() => searcher.close());
    }
    chmodSync(share, 0o755);
    chmodSync(join(share, 'a.mbox'), 0o644);
    expect(await totalForGuests()).toBe(2);
    chmodSync(join(share, 'a.mbox'), 0o600);
    expect(await totalForGuests()).toBe(0);
    expect(await index.results('memo')).toHaveLength(2);
  });

  test.runIf(process.platform !== 'win32')(
    'those that stay after it has changed and closed are not shown',
    async () => {
      const letters = Array.from({ length: 30 }, (_, n) => mboxMessage(`Letter ${n}`, `memo number${n}`));
      const { share, index } = await makeShare({ 'a.mbox': letters.join('') }, { Access: 'Everyone' });
      async function rewrite(messages: string[], mode: number) {
        writeFiles(share, { 'a.mbox': messages.join('') });
        chmodSync(join(share, 'a.mbox'), mode);
        const [{ status }] = (await index.run()).areas;
        return [status, (await titlesFor(index, 'memo', [])).length];
      }
      chmodSync(share, 0o755);
      expect(await rewrite(letters, 0o644)).toEqual(['complete', 10]);
      expect(await rewrite(letters.slice(0, 1), 0o600)).toEqual(['held-back', 0]);
      expect(await rewrite(letters, 0o644)).toEqual(['complete', 10]);
    },
  );

  test('deleted ones whose removal was held back go once it is confirmed', async () => {
    const letters = Array.from({ length: 30 }, (_, n) => mboxMessage(`Letter ${n}`, `memo number${n}`));
    const { share, index } = await makeShare({ 'a.mbox': letters.join('') });
    await index.run();
    writeFiles(share, { 'a.mbox': letters[0] });
    for (const run of ['first', 'second']) {
      expect((await index.run()).areas[0].status, run).toBe('held-back');
    }
    expect(await index.run({ confirmRemoval: true })).toMatchObject({ removed: 29, complete: true });
  });

  test('it is never sent whole, since it may hold hidden messages and excluded attachments', async () => {
    const site = await serveIntranet({ 'share/a.mbox': RENT + PAINT });
    const answer = await site.get('/file', { url: site.fileUrl('share/a.mbox') });
    expect([answer.status, answer.json().error.code]).toEqual([403, 'members-withheld']);
  });

  test('the size limit is for each message, and one past it is found by its subject', async () => {
    const large = mboxMessage('Holiday photos', 'word '.repeat(400_000));
    const { index } = await makeShare(
      { 'a.mbox': RENT + large + PAINT },
      {},
      { Limits: { DocumentSize: '1 MB' } },
    );
    expect(await index.run()).toMatchObject({ added: 3, failed: 1, causes: [{ cause: 'too-large' }] });
    expect(await index.results('holiday')).toMatchObject([{ title: 'Holiday photos' }]);
  });

  test('a damaged mailbox is found by its name, with the cause', async () => {
    const { index } = await makeShare({ 'old.mbox': 'just words', 'old.pst': '!BDN\0\0\0\0SM cut short' });
    expect(await index.run()).toMatchObject({ complete: true, causes: [{ cause: 'corrupt', count: 2 }] });
    expect(await index.results('old')).toHaveLength(2);
  });

  test('a PST file larger than a document may be gives each of its items', async () => {
    const { share, index } = await makeShare({ 'a.txt': 'words' }, {}, { Limits: { DocumentSize: '10 MB' } });
    copyFileSync(PST_PATH, join(share, 'enron.pst'));
    expect(await index.run()).toMatchObject({ added: 73, failed: 0 });
    const [message] = await index.results('title:"New OBA"');
    expect(message).toMatchObject({
      url: expect.stringMatching(/enron\.pst\?message=\d+$/),
      mime: 'message/rfc822',
    });
  });

  test('each of several in a run gives its own messages, also after a damaged one', async () => {
    const { share, index } = await makeShare({
      'a.mbox': RENT,
      'c.pst': '!BDN\0\0\0\0SM cut short',
      'z.mbox': PAINT,
    });
    copyFileSync(join(PST_PATH, '../pstextractortest@outlook.com.ost'), join(share, 'b.ost'));
    for (const name of ['d.pst', 'f.pst']) copyFileSync(PST_PATH, join(share, name));
    copyFileSync(join(share, 'b.ost'), join(share, 'e.ost'));
    expect(await index.run()).toMatchObject({ complete: true, causes: [{ cause: 'corrupt', count: 1 }] });
    const mailboxesWith = async (text) =>
      (await index.results(text)).map(({ url }) => /\w+\.\w+(?=\?)/.exec(url)?.[0]).sort();
    expect(await mailboxesWith('"memo about the warehouse" | "memo about the walls"')).toEqual([
      'a.mbox',
      'z.mbox',
    ]);
    expect(new Set(await mailboxesWith('title:"New OBA"'))).toEqual(new Set(['d.pst', 'f.pst']));
    expect(await index.run()).toMatchObject({ added: 0, updated: 0, removed: 0 });
  });

  test('a message opens as a stored copy, and has no file to send', async () => {
    const site = await serveIntranet(
      { 'share/a.mbox': RENT },
      { IndexedArea: { FilePrefix: 'share', Access: 'Everyone' } },
    );
    const [{ url }] = JSON.parse((await site.get('/search', { text: 'warehouse' })).text).results;
    expect((await site.get('/', { text: 'warehouse' })).text).not.toContain('file?url=');
    expect((await site.get('/document', { url })).text).toContain('memo about the warehouse');
    expect((await site.get('/file', { url })).status).toBe(404);
  });
});
