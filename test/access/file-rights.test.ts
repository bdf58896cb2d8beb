import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { RightsReader } from '../../indexers/files/file-rights.js';
import { findAccessWarnings } from '../../indexers/inspect/warnings.js';
import { GUEST, judgeRights } from '../../src/core/acl.js';
import { hide, runIndex } from '../../src/index.js';
import { html, SHARE, serveIntranet } from '../http/intranet.js';
import { runCli, runJson } from '../support/cli.js';
import { namesFound, OWNER } from '../support/closed-text.js';
import { makeConfig, tempFolder, writeFiles } from '../support/folders.js';

const token = (name) => `token-of-${name}-0123456789abcdef`;
const Users = [
  { Name: OWNER.name, Token: token('owner') },
  { Name: 'olga', Token: token('olga'), Groups: ['hr', 'admin'] },
];
const as = (name) => ({ authorization: `Bearer ${token(name)}` });

function chmodAll(folder, modes): void {
  for (const [path, mode] of Object.entries(modes)) chmodSync(join(folder, 'share', path), mode);
}

test.each([
  ['a 600 file in a 755 share', { '': 0o755, 'a/b.txt': 0o600 }, [], false],
  ['a 660 file in a 770 share', { '': 0o770, a: 0o770, 'a/b.txt': 0o660 }, [], true],
  ['a 600 file in a 770 share', { '': 0o770, a: 0o770, 'a/b.txt': 0o600 }, [], false],
  ['a 600 file in a 700 share', { '': 0o700, a: 0o700, 'a/b.txt': 0o600 }, [], true],
  ['a 644 file in a 750 folder', { a: 0o750 }, [], false],
  ['a 644 file in a 711 folder', { a: 0o711 }, [], true],
  ['a 750 folder that is an area', { a: 0o750 }, [{ FilePrefix: 'share/a' }], false],
  ['a 750 folder with its own Access', { a: 0o750 }, [{ FilePrefix: 'share/a', Access: 'Everyone' }], true],
  ['FileRights: Ignore', { 'a/b.txt': 0o600 }, [{ FilePrefix: 'share/a', FileRights: 'Ignore' }], true],
])('%s', async (_, modes, nested, followsAccess) => {
  const folder = tempFolder({ 'share/a/b.txt': 'memo' });
  chmodAll(folder, modes);
  const config = await makeConfig({ IndexedArea: [SHARE, ...nested] }, folder);
  await runIndex(config);
  expect(await namesFound(config, GUEST)).toEqual(followsAccess ? ['b.txt'] : []);
  expect(await namesFound(config, OWNER)).toEqual(['b.txt']);
});

test('/file obeys the rights of now, and explain and search say what a person sees and why', async () => {
  const site = await serveIntranet({ 'share/a/pay.txt': 'memo on pay' }, { Server: { Users } });
  const [cwd, url] = [site.folder, site.fileUrl('share/a/pay.txt')];
  const explain = (user) => runJson(['explain', url, '--user', user], { cwd });
  chmodAll(cwd, { a: 0o700 });
  expect((await site.get('/file', { url }, as('olga'))).status).toBe(404);
  expect((await site.get('/file', { url }, as('owner'))).text).toBe('memo on pay');
  expect(await explain('olga')).toMatchObject({
    visible: true,
    access: expect.stringContaining('changes at the next run'),
  });

  await runIndex(site.config);
  const access = `the folder ${cwd}/share/a admits only the user ${OWNER.name}`;
  expect(await explain('Olga')).toMatchObject({ visible: false, access });
  expect((await runCli(['explain', url, '--user', OWNER.name], { cwd })).stdout).toContain(
    `yes: a folder above it admits the user ${OWNER.name}`,
  );
  expect((await runJson(['search', 'memo', '--user', 'olga'], { cwd })).total).toBe(0);
  expect((await runJson(['search', 'memo', '--user', OWNER.name], { cwd })).total).toBe(1);
  expect(await runCli(['search', 'memo', '--user', 'nobody-here'], { cwd })).toMatchObject({
    status: 2,
    stdout: '',
  });

  const admin = async (query) => (await site.get('/admin', query, as('olga'))).text;
  expect(await admin({ url, user: 'olga' })).toContain(access);
  expect(await admin({ url, user: 'nobody-here' })).toContain('There is no user');
  expect(await admin({ text: 'memo', user: 'olga' })).not.toContain('pay.txt');
  const asOwner = await admin({ text: 'memo', user: OWNER.name });
  expect(asOwner).toContain('pay.txt');
  expect(asOwner).not.toContain('on pay');
});

test('a file that is locked and rewritten between listing and reading has the rights of its new text', async () => {
  const folder = tempFolder({ 'share/a.txt': 'draft', 'share/z/b.txt': 'memo' });
  const config = await makeConfig({ IndexedArea: SHARE }, folder);
  // The worker has not started yet when the walk comes to the last folder.
  const onFolder = (path) => {
    if (!String(path).endsWith('/z')) return;
    chmodAll(folder, { 'a.txt': 0o600 });
    writeFiles(folder, { 'share/a.txt': 'memo on pay' });
  };
  await runIndex(config, { onFolder });
  expect(await namesFound(config, GUEST)).toEqual(['b.txt']);
  expect(await namesFound(config, OWNER)).toEqual(['a.txt', 'b.txt']);
});

test('the text of links on a page that not all may see, or that is hidden, finds nothing', async () => {
  const link = (text) => html('Page', `<a href="target.html">${text}</a>`);
  const folder = tempFolder({
    'share/target.html': html('Target', 'plain'),
    'share/own.html': link('dismissal'),
    'share/leak.html': link('merger'),
    'share/open.html': link('holiday'),
  });
  const config = await makeConfig({ IndexedArea: SHARE }, folder);
  const linked = () =>
    Promise.all(
      ['dismissal', 'merger', 'holiday'].map(
        async (word) => (await namesFound(config, GUEST, `anchor:${word}`)).length,
      ),
    );
  await runIndex(config);
  expect(await linked()).toEqual([1, 1, 1]);
  chmodAll(folder, { 'own.html': 0o600 });
  await runIndex(config);
  expect(await linked()).toEqual([0, 1, 1]);
  await hide(config, join(folder, 'share/leak.html'));
  await runIndex(config);
  expect(await linked()).toEqual([0, 0, 1]);
});

test.each(['Changed', 'New'])(
  'under Update: %s, a new Exclude reaches the members of an archive',
  async (Update) => {
    const members = { 'a.txt': Buffer.from('holiday'), 'pay/b.txt': Buffer.from('dismissal') };
    const folder = tempFolder({ 'share/all.zip': zipSync(members), 'share/c.txt': 'other' });
    await runIndex(await makeConfig({ IndexedArea: SHARE }, folder));
    const config = await makeConfig({ IndexedArea: { ...SHARE, Update, Exclude: 'pay/' } }, folder);
    expect(await runIndex(config)).toMatchObject({ updated: 1, unchanged: 1 });
    expect(await namesFound(config, GUEST, 'dismissal')).toEqual([]);
    expect(await namesFound(config, GUEST, 'holiday')).toEqual(['all.zip']);
  },
);

test('files that were indexed without their rights are warned of until a run has read those', async () => {
  const folder = tempFolder({ 'share/a.txt': 'memo' });
  chmodAll(folder, { 'a.txt': 0o600 });
  await runIndex(await makeConfig({ IndexedArea: { ...SHARE, FileRights: 'Ignore' } }, folder));
  const config = await makeConfig({ IndexedArea: SHARE }, folder);
  expect(await findAccessWarnings(config)).toEqual([expect.stringContaining('have not been read yet')]);
  expect(await runIndex(config)).toMatchObject({ updated: 0, unchanged: 1 });
  expect(await findAccessWarnings(config)).toEqual([]);
  expect(await namesFound(config, GUEST)).toEqual([]);
});

// Few kernels that run tests can mount these, so the attributes are given as the bytes of their specifications.
describe('on a network mount or on macOS', () => {
  async function rightsOn(fileSystem, attribute, [ofFolder, ofFile]) {
    const folder = tempFolder({ 'share/a.txt': 'memo' });
    const config = await makeConfig({ IndexedArea: SHARE }, folder);
    const system = {
      fileSystemOf: () => fileSystem,
      readAttribute: (path, name) =>
        (name === attribute && (path.endsWith('.txt') ? ofFile : ofFolder)) || 'unsupported',
      readMacAcl: (path) => (path.endsWith('.txt') ? ofFile : ofFolder),
      nameOfId: (kind) => (kind === 'user' ? 'anna' : 'staff'),
    };
    const file = join(folder, 'share/a.txt');
    return new RightsReader(config, { system }).atRootOf(config.areas[0]).rightsOf(file, statSync(file));
  }

  function numbers(method, size, ...values) {
    const bytes = Buffer.alloc(size * values.length);
    for (const [index, value] of values.entries()) bytes[method](value, size * index);
    return bytes;
  }
  const xdr = (...values) => numbers('writeUInt32BE', 4, ...values);
  const long = (...values) => numbers('writeUInt32LE', 4, ...values);
  const short = (...values) => numbers('writeUInt16LE', 2, ...values);

  function nfs4Acl(...entries) {
    const padded = (who) => Buffer.from(who.padEnd(Math.ceil(who.length / 4) * 4, '\0'));
    return Buffer.concat([
      xdr(entries.length),
      ...entries.flatMap(([type, flags, who]) => [xdr(type, flags, 0x21, who.length), padded(who)]),
    ]);
  }

  function descriptor(...entries) {
    const aces = entries.map(([type, rid]) =>
      Buffer.concat([
        Buffer.of(type, 0),
        short(24),
        long(0x1200a9),
        Buffer.of(1, 2, 0, 0, 0, 0, 0, 5),
        long(32, rid),
      ]),
    );
    return Buffer.concat([
      short(1, 0x8004),
      long(0, 0, 0, 20),
      short(2, 8 + 24 * aces.length, aces.length, 0),
      ...aces,
    ]);
  }

  test('an NFS 4 ACL is read in order', async () => {
    const ofFile = nfs4Acl(
      [0, 0, 'OWNER@'],
      [0, 8, 'EVERYONE@'],
      [1, 0, 'ivan@corp.test'],
      [0, 0x40, 'hr@corp.test'],
    );
    const rights = await rightsOn('nfs', 'system.nfs4_acl', [nfs4Acl([0, 0, 'EVERYONE@']), ofFile]);
    const admits = (name, ...groups) => judgeRights({ name, groups, domains: ['corp.test'] }, rights).visible;
    expect([admits('anna'), admits('olga', 'hr'), admits('ivan', 'hr'), admits('petr')]).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test("a CIFS file follows Access if all of its share's audience can read it, and else its DACL", async () => {
    const ofShare = descriptor([0, 544], [0, 545]);
    expect(await rightsOn('cifs', 'system.cifs_acl', [ofShare, ofShare])).toEqual([]);
    const rights = await rightsOn('cifs', 'system.cifs_acl', [ofShare, descriptor([1, 546], [0, 544])]);
    const admits = (...rids) =>
      judgeRights({ groups: [], sids: rids.map((rid) => `S-1-5-32-${rid}`) }, rights).visible;
    expect([admits(544), admits(545), admits(544, 546)]).toEqual([true, false, false]);
  });

  test.each([
    ['group:AB-0C:everyone:12:deny:delete', ['anna', 'olga', 'ivan']],
    ['user:FF-01:ivan:502:deny,inherited:read,write', ['anna', 'olga']],
    ['user:FF-01:ivan:502:deny,file_inherit,only_inherit:read', ['anna', 'olga', 'ivan']],
    ['group:AB-01:hr:601:allow:read\ngroup:AB-0C:everyone:12:deny:read', ['olga']],
    ['user:FF-01:anna:501:allow:read\nuser:FF-02:::deny:read', ['anna']],
    ['group:AB-3D:localaccounts:61:deny:read', []],
    ['user:FF-01:ivan:502:audit:read', []],
  ])('the macOS ACL %j comes before the mode', async (lines, expected) => {
    const rights = await rightsOn('mac', '', [undefined, `!#acl 1\n${lines}\n`]);
    const admits = (name) => judgeRights({ name, groups: name === 'olga' ? ['hr'] : [] }, rights).visible;
    expect(['anna', 'olga', 'ivan'].filter(admits)).toEqual(expected);
  });

  test.each([
    ['cifs', 'none', [], /FileRights: Ignore/],
    ['nfs', 'none', [], /FileRights: Ignore/],
    [
      'nfs',
      'system.nfs4_acl',
      [nfs4Acl([0, 0, 'EVERYONE@']), nfs4Acl([0, 0, 'EVERYONE@']).subarray(0, 22)],
      /damaged/,
    ],
    ['cifs', 'system.cifs_acl', [descriptor([0, 545]), descriptor([0, 545]).subarray(0, 40)], /./],
  ])(
    '%s with a missing or damaged attribute admits no one',
    async (fileSystem, attribute, values, reason) => {
      expect(await rightsOn(fileSystem, attribute, values)).toEqual({
        nobody: expect.stringMatching(reason),
      });
    },
  );
});
