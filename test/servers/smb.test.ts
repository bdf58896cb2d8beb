import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { SHARE, serveIntranet } from '../http/intranet.js';
import { runCli, runJson } from '../support/cli.js';
import { LDAP, PASSWORD, startDomain, startRelay } from '../support/domain.js';
import { makeConfig, tempFolder } from '../support/folders.js';
import {
  compareWithSamba,
  READ,
  SmbOptions,
  shareFolder,
  sidOf,
  WHOLE_SHARE,
  writeToShare,
} from '../support/share.js';

beforeAll(startDomain);

const basic = (name) => (name ? { authorization: `Basic ${btoa(`${name}:${PASSWORD}`)}` } : {});
const areaAt = (SmbPrefix, more = {}) => ({ SmbPrefix, SmbOptions, Access: 'Everyone', ...more });
const deny = (path, name) => writeToShare([{ path, exists: true, aces: `(D;;${READ};;;${sidOf(name)})` }]);

async function serve(IndexedArea) {
  const site = await serveIntranet({}, { IndexedArea, Server: { Ldap: LDAP } });
  const results = async (user, text) =>
    (await site.get('/search', { text, numdoc: 100 }, basic(user))).json().results;
  return {
    ...site,
    results,
    /** The names of the files that this user finds. */
    find: async (user, text = 'budget') =>
      (await results(user, text)).map(({ address }) => address.split('\\').at(-1)).sort(),
    /** Gives the report on the first area. */
    async index(changed = IndexedArea, options = {}) {
      const config = await makeConfig({ IndexedArea: changed, Workers: 1 }, site.folder);
      return (await runIndex(config, options)).areas[0];
    },
  };
}

async function relayed(prefix) {
  const relay = await startRelay(445);
  onTestFinished(relay.close);
  return { relay, prefix: prefix.replace('127.0.0.1', `127.0.0.1:${relay.port}`) };
}

describe('who finds a file', () => {
  test('is decided by its DACL, in order, with nested and primary groups', async () => {
    const site = await serve(WHOLE_SHARE);
    const ofHr = ['for-eng1.txt', 'for-intern1.txt', 'handbook.txt', 'menu.txt', 'policy.txt'];
    const expected = {
      '': [],
      outsider1: ['menu.txt'],
      eng1: ['design.txt', 'for-eng1.txt', 'handbook.txt', 'menu.txt'],
      intern1: ofHr,
      payroll1: ['annual.txt', ...ofHr, 'salaries.txt', 'итоги года.txt'],
    };
    for (const [user, names] of Object.entries(expected))
      expect(await site.find(user, 'ext:txt'), user).toEqual(names);
    expect((await site.results('payroll1', 'итоги'))[0].address).toBe(
      '\\\\127.0.0.1\\docs\\Отчёты\\итоги года.txt',
    );
  });

  test('is explained by the entry that decides, with its name', async () => {
    const { folder: cwd } = await serve(WHOLE_SHARE);
    const explain = (user) =>
      runJson(['explain', 'smb://127.0.0.1/docs/hr/salaries.txt', '--user', user], { cwd });
    expect(await explain('intern1')).toMatchObject({
      visible: false,
      access: expect.stringContaining('refuses interns (S-1-5-21-'),
    });
    expect(await explain('hr1')).toMatchObject({
      visible: true,
      access: expect.stringContaining('admits hr (S-1-5-21-'),
    });
  });

  test('is what Samba says, under random ACLs', () =>
    compareWithSamba({ seed: 1, fileCount: 300, userCount: 6 }));

  test('is up to Access alone with FileRights: Ignore', async () => {
    const site = await serve(areaAt(shareFolder({ 'a.txt': 'Budget' }).prefix, { FileRights: 'Ignore' }));
    expect(await site.find('')).toEqual(['a.txt']);
  });

  test.each(['Changed', 'New', 'Keep'])(
    'changes at the next run with no download, under Update: %s',
    async (Update) => {
      const folder = shareFolder({
        'a.txt': `Budget ${'of the year '.repeat(50_000)}`,
        'b.txt': 'Budget two',
        'c.txt': 'Budget three',
      });
      const { relay, prefix } = await relayed(folder.prefix);
      const site = await serve(areaAt(prefix));
      deny(`${folder.name}/a.txt`, 'hr');
      deny(`${folder.name}/c.txt`, 'crawlers');
      writeToShare([
        { path: `${folder.name}/b.txt`, exists: true, aces: `(A;;${READ};;;${sidOf('outsider1')})` },
      ]);
      relay.cutAfter(300_000);
      await site.index(areaAt(prefix, { Update }));
      expect(await site.find('hr1')).toEqual(['b.txt']);
      expect(await site.find('eng1')).toEqual(['a.txt', 'b.txt']);
      expect(await site.find('outsider1')).toEqual(['b.txt']);
    },
  );
});

describe('a run', () => {
  test('reads what is new or changed under any name, and removes what has gone', async () => {
    const odd = ["100% #1 a+b;c@d&e='f'.txt", 'йод 😀.txt', '%41.txt'];
    const files = {
      'a.txt': 'Budget one',
      'sub/b.txt': 'Budget two',
      '~$lock.txt': 'Budget',
      'empty.txt': '',
    };
    const folder = shareFolder({
      ...files,
      ...Object.fromEntries(odd.map((name) => [name, `Budget ${name}`])),
    });
    symlinkSync('..', join(folder.onDisk, 'sub/loop'));
    const site = await serve(areaAt(`\\\\127.0.0.1\\docs\\${folder.name}`));
    expect(await site.find('hr1')).toEqual([...odd, 'a.txt', 'b.txt'].sort());
    expect(await site.index()).toMatchObject({ status: 'complete', added: 0, updated: 0, removed: 0 });

    writeToShare([
      { path: `${folder.name}/a.txt`, text: 'Salary one' },
      { path: `${folder.name}/c.txt`, text: 'Salary' },
    ]);
    rmSync(join(folder.onDisk, 'sub'), { recursive: true });
    expect(await site.index()).toMatchObject({ status: 'complete', added: 1, updated: 1, removed: 1 });
    expect(await site.find('hr1', 'salary')).toEqual(['a.txt', 'c.txt']);
  });

  test("gives each message of a mailbox the mailbox's rights", async () => {
    const message = (subject) =>
      `From a@example.test Mon Jan  4 10:00:00 2027\nFrom: a@example.test\nSubject: ${subject}\n\nOn the budget of ${subject}\n\n`;
    const folder = shareFolder({ 'mail.mbox': message('spring') + message('autumn') });
    const site = await serve(areaAt(folder.prefix));
    expect(await site.find('hr1')).toHaveLength(2);
    deny(`${folder.name}/mail.mbox`, 'hr');
    await site.index();
    expect([(await site.find('hr1')).length, (await site.find('eng1')).length]).toEqual([0, 2]);
  });

  test.each(['docs', 'sealed'])('sends neither names nor the password in the clear to %s', async (share) => {
    const { relay, prefix } = await relayed(
      shareFolder({ 'salaries.txt': 'Budget' }).prefix.replace('docs', share),
    );
    expect(await (await serve(areaAt(prefix))).find('hr1')).toEqual(['salaries.txt']);
    for (const secret of ['salaries', PASSWORD])
      expect(relay.sent().includes(secret, 0, 'utf16le')).toBe(false);
  });

  test('removes nothing and closes nothing, wherever the share drops', async () => {
    const files = Array.from({ length: 60 }, (_, number) => [
      `d${number % 6}/${number}.txt`,
      `Budget ${number}`,
    ]);
    const { relay, prefix } = await relayed(shareFolder(Object.fromEntries(files)).prefix);
    const site = await serve(areaAt(prefix));
    for (const bytes of [0, 2000, 3500, 6000, 12_000, 25_000, 40_000]) {
      relay.restore();
      relay.cutAfter(bytes);
      expect(await site.index(), `after ${bytes}`).toMatchObject({ status: 'incomplete', removed: 0 });
      expect(await site.find('hr1')).toHaveLength(60);
    }
  });

  test.each([
    [{ SmbOptions: { ...SmbOptions, UserPassword: 'not-this-one' } }, 'refuses the account'],
    [{ SmbOptions: undefined }, 'refuses the account'],
  ])('with %j says why, and removes nothing', async (change, reason) => {
    const { prefix } = shareFolder({ 'a.txt': 'Budget' });
    const site = await serve(areaAt(prefix));
    expect(await site.index(areaAt(prefix, change))).toMatchObject({
      removed: 0,
      problems: [expect.stringContaining(reason)],
    });
  });

  test('shows no one the files of a folder that is locked to its account, until it opens again', async () => {
    const { name, prefix } = shareFolder({ 'a.txt': 'Budget' });
    const site = await serve(areaAt(prefix));
    deny(name, 'crawlers');
    expect(await site.index()).toMatchObject({
      removed: 0,
      problems: [expect.stringContaining('may not read')],
    });
    expect(await site.find('hr1')).toEqual([]);
    writeToShare([{ path: name, exists: true, aces: `(A;;${READ};;;${sidOf('crawlers')})` }]);
    await site.index();
    expect(await site.find('hr1')).toEqual(['a.txt']);
  });

  test('keeps a closed folder closed in any letter case, and when it is renamed or replaced', async () => {
    const { prefix, onDisk } = shareFolder({ 'a.txt': 'Budget', 'hr/pay.txt': 'Closed budget' });
    const site = await serve([areaAt(prefix), areaAt(`${prefix}HR`, { Access: 'hr' })]);
    expect([await site.find('eng1'), await site.find('hr1')]).toEqual([['a.txt'], ['a.txt', 'pay.txt']]);
    renameSync(join(onDisk, 'hr'), join(onDisk, 'people'));
    expect((await site.index()).problems).toEqual([expect.stringContaining('is missing')]);
    mkdirSync(join(onDisk, 'hr'));
    expect((await site.index()).problems).toEqual([expect.stringContaining('has been replaced')]);
    expect(await site.find('eng1')).toEqual(['a.txt']);
  });
});

test('/file sends a file or a range of it, to those whom its DACL admits now', async () => {
  const text = `Budget ${randomBytes(1_500_000).toString('base64')}`;
  const folder = shareFolder({ 'Отчёт.txt': text, 'b.txt': 'Budget' });
  const { relay, prefix } = await relayed(folder.prefix);
  const site = await serve(areaAt(prefix));
  const url = prefix + encodeURIComponent('Отчёт.txt');
  const get = (user, headers = {}) => site.get('/file', { url }, { ...basic(user), ...headers });
  expect((await site.get('/', { text: 'отчёт' }, basic('hr1'))).text).toContain('./file?url=smb');
  const whole = await Promise.all(Array.from({ length: 6 }, () => get('hr1')));
  expect(whole.map((answer) => answer.text === text)).toEqual(Array(6).fill(true));
  expect(await get('hr1', { range: 'bytes=1048570-1048589' })).toMatchObject({
    status: 206,
    text: text.slice(1_048_570, 1_048_590),
  });
  expect(Math.abs(Date.parse(whole[0].headers['last-modified']) - Date.now())).toBeLessThan(3_600_000);

  deny(`${folder.name}/Отчёт.txt`, 'hr');
  const statusFor = async (user) => (await get(user)).status;
  expect(await Promise.all(['hr1', 'eng1', 'outsider1', ''].map(statusFor))).toEqual([404, 200, 404, 404]);
  relay.cut();
  expect((await get('eng1')).json().error.code).toBe('share-unavailable');
  relay.restore();
  expect(await statusFor('eng1')).toBe(200);
});

test('init takes a UNC path, and check, index and explain go on from there', async () => {
  const cwd = tempFolder();
  const options = { cwd, env: { SMB_USER: 'CORP\\reader', SMB_PASSWORD: PASSWORD } };
  const init = await runCli(['init', '\\\\127.0.0.1\\docs\\Отчёты'], { cwd });
  expect(init).toMatchObject({ status: 0, stderr: expect.stringContaining("share's own permissions") });
  expect(readFileSync(join(cwd, 'server.config.yml'), 'utf8')).toContain('Ldap:');

  const check = await runCli(['check'], options);
  expect(check.stdout).toContain('can be read');
  expect(check.stderr).toMatch(/share's own permissions.*\n.*no Server.Ldap/);
  const refused = await runCli(['check'], { cwd, env: { ...options.env, SMB_PASSWORD: 'not-this-one' } });
  expect(refused).toMatchObject({ status: 0, stderr: expect.stringContaining('refuses the account') });

  await runJson(['index', '\\\\127.0.0.1\\docs\\Отчёты\\итоги года.txt'], options);
  const explain = (path) => runJson(['explain', `\\\\127.0.0.1\\DOCS\\Отчёты\\${path}`], options);
  expect(await explain('итоги года.txt')).toMatchObject({ state: 'indexed' });
  expect((await explain('none.txt')).reason).not.toContain('link');
});

test.each(['smb://files', '\\\\files', '/mnt/share', 'smb://reader:secret@files/docs'])(
  '%s is no SmbPrefix',
  async (SmbPrefix) => {
    const error = await makeConfig({ IndexedArea: [SHARE, { SmbPrefix }] }).catch((thrown) => thrown);
    expect(error.message).toMatch(/SmbPrefix must/);
    expect(error.message).not.toContain('secret');
  },
);
