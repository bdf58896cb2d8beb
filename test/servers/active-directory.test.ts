import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { lookUpAccount } from '../../src/http/access/accounts.js';
import { SHARE, serveIntranet } from '../http/intranet.js';
import { runCli } from '../support/cli.js';
import {
  changeDomain,
  domainFile,
  groupDn,
  LDAP,
  modification,
  newGroup,
  newUser,
  PASSWORD,
  passwordLine,
  startDomain,
  startRelay,
  ticketOf,
  uniqueName,
  userDn,
} from '../support/domain.js';
import { makeConfig, tempFolder } from '../support/folders.js';

const MINUTE_MS = 60_000;
const KERBEROS = { Keytab: domainFile('http.keytab') };

let site;

const basic = (name, password = PASSWORD) => ({
  authorization: `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`,
});
const whoami = async (headers) => (await site.get('/whoami', {}, headers)).json();
const seen = async (headers) => (await site.get('/search', { text: 'budget' }, headers)).json().total;
const signIn = (name, password = PASSWORD) => site.post('/login', { name, password });
const sessionOf = async (name) => ({ cookie: (await signIn(name)).headers['set-cookie'][0].split(';')[0] });
const useServer = (Server) => site.reload({ Server: { Ldap: LDAP, ...Server } });
const pass = (minutes) => vi.setSystemTime(Date.now() + minutes * MINUTE_MS);

async function relayTo(port) {
  const relay = await startRelay(port);
  onTestFinished(relay.close);
  return relay;
}

beforeAll(startDomain);

beforeAll(async () => {
  const files = { 'share/plan.txt': 'Open budget', 'hr/pay.txt': 'Closed budget' };
  const IndexedArea = [SHARE, { FilePrefix: 'hr', Access: 'HR' }];
  site = await serveIntranet(files, { IndexedArea, Server: { Ldap: LDAP } });
});

afterEach(() => {
  vi.useRealTimers();
  return site.reload();
});

describe('a password', () => {
  test.each(['hr1', ' HR1 ', 'corp\\hr1', 'hr1@corp.example.test'])('signs %j in', async (name) => {
    expect(await whoami(basic(name))).toMatchObject({ name: 'hr1', groups: expect.arrayContaining(['hr']) });
    expect(await seen(await sessionOf(name))).toBe(2);
  });

  test.each([
    ['hr1', 'wrong'],
    ['hr1', ''],
    ['', ''],
    ['former1', PASSWORD],
    ['OTHER\\hr1', PASSWORD],
    ['hr1@other.example.test', PASSWORD],
    ['hr*', PASSWORD],
    ['hr1)(cn=hr1', PASSWORD],
    ['hr', PASSWORD],
  ])('is refused for %j with %j', async (name, password) => {
    expect((await whoami(basic(name, password))).error.code).toBe('wrong-credentials');
    expect((await signIn(name, password)).status).toBe(401);
  });

  test('is encrypted also on the way to an ldap:// address', async () => {
    const relay = await relayTo(389);
    await useServer({ Ldap: { ...LDAP, Url: `ldap://127.0.0.1:${relay.port}` } });
    expect((await whoami(basic('hr1'))).name).toBe('hr1');
    expect(relay.sent().includes(PASSWORD)).toBe(false);
  });

  test.each(['ldap', 'ldaps'])('is not sent to an %s server with an unknown certificate', async (scheme) => {
    await useServer({ Ldap: { ...LDAP, Url: `${scheme}://127.0.0.1`, CaFile: undefined } });
    expect((await signIn('hr1')).status).toBe(503);
  });

  test("of the directory does not open the config's user of that name", async () => {
    await useServer({ Users: { Name: 'eng1', Token: 'a-long-token-of-the-config', Groups: 'admin' } });
    expect((await signIn('eng1')).status).toBe(401);
    expect((await site.get('/metrics', {}, await sessionOf('CORP\\eng1'))).status).toBe(403);
  });
});

describe('groups', () => {
  test('are the nested and the primary ones too, with their SIDs', async () => {
    const ofEveryone = (await whoami(basic('outsider1'))).groups;
    expect(ofEveryone).toContain('Domain Users');
    expect((await whoami(basic('payroll1'))).groups).toEqual(
      [...ofEveryone, 'hr', 'payroll', 'staff', 'Бухгалтерия'].sort(),
    );
    const { groups, sids } = await lookUpAccount(site.config, 'CORP\\eng1');
    expect(groups).toEqual(expect.arrayContaining(['engineers', 'staff']));
    expect(sids).toEqual(expect.arrayContaining(['S-1-1-0', 'S-1-5-11', 'S-1-5-21-1000-2000-3000-513']));
    expect(await lookUpAccount(site.config, 'former1')).toEqual({ groups: [] });
    await expect(lookUpAccount(site.config, 'nobody1')).rejects.toThrow('There is no user');
  });

  test('come by name for a person whom a proxy has signed in', async () => {
    await useServer({ TrustedProxy: { Addresses: '127.0.0.1' } });
    const seenBy = (name) => seen({ 'x-remote-user': name });
    expect(await Promise.all(['CORP\\hr1', 'eng1', 'former1', 'OTHER\\hr1'].map(seenBy))).toEqual([
      2, 1, 1, 1,
    ]);
  });

  test('make an admin only where the config says so', async () => {
    const status = async () => (await site.get('/metrics', {}, basic('payroll1'))).status;
    expect(await status()).toBe(403);
    await useServer({ AdminGroups: 'бухгалтерия' });
    expect(await status()).toBe(200);
  });
});

test.each([
  [
    'leaves the group',
    (name) => modification(groupDn(`${name}s`), 'delete', `member: ${userDn(name)}`),
    true,
  ],
  ['is disabled', (name) => modification(userDn(name), 'replace', 'userAccountControl: 66050'), false],
  ['expires', (name) => modification(userDn(name), 'replace', 'accountExpires: 130000000000000000'), false],
  ['gets a new password', (name) => modification(userDn(name), 'replace', passwordLine('Another-2')), false],
])('one who %s loses access within two minutes, without signing out', async (_, change, staysSignedIn) => {
  const name = uniqueName('temp');
  changeDomain(newUser(name), newGroup(`${name}s`, [userDn(name)]));
  const IndexedArea = [SHARE, { FilePrefix: 'hr', Access: `${name}s` }];
  await site.reload({ IndexedArea });
  const session = await sessionOf(name);
  expect(await seen(session)).toBe(2);
  changeDomain(change(name));
  pass(2);
  expect(await seen(session)).toBe(1);
  expect((await whoami(session)).name).toBe(staysSignedIn ? name : null);
});

describe('while the directory is down', () => {
  test('no one new gets in, the others stay for ten minutes more, and the config has its own users', async () => {
    const relay = await relayTo(636);
    const Users = { Name: 'root', Token: 'a-long-token-of-the-config', Groups: 'admin' };
    await useServer({ Ldap: { ...LDAP, Url: `ldaps://127.0.0.1:${relay.port}` }, Users });
    const session = await sessionOf('hr1');
    relay.cut();
    for (const name of ['hr1', 'eng1']) {
      expect(await signIn(name)).toMatchObject({
        status: 503,
        text: expect.stringContaining('does not answer'),
      });
    }
    expect((await whoami(basic('eng1'))).error.code).toBe('directory-unavailable');
    expect((await site.get('/metrics', {}, basic('root', Users.Token))).status).toBe(200);
    pass(11);
    expect(await seen(session)).toBe(2);
    pass(1);
    expect((await whoami(session)).error.code).toBe('directory-unavailable');
    expect((await site.get('/assets/base.css', {}, session)).status).toBe(200);
    relay.restore();
    expect(await seen(session)).toBe(2);
  });

  test('a second server answers', async () => {
    const relay = await relayTo(636);
    relay.cut();
    await useServer({ Ldap: { ...LDAP, Url: [`ldaps://127.0.0.1:${relay.port}`, LDAP.Url] } });
    expect(await seen(basic('hr1'))).toBe(2);
  });
});

describe('a Kerberos ticket', () => {
  async function curl(path, env) {
    const url = site.url.replace('127.0.0.1', 'localhost') + path;
    const { stdout } = await promisify(execFile)('curl', ['-s', '--negotiate', '-u', ':', url], { env });
    return JSON.parse(stdout);
  }

  test('signs a program in, with the groups of the directory', async () => {
    await useServer({ Kerberos: KERBEROS, RequireLogin: true });
    expect((await curl('/search?text=budget', ticketOf('hr1', tempFolder()))).total).toBe(2);
  });

  test('gives only the name where there is no directory', async () => {
    await site.reload({ Server: { Kerberos: KERBEROS } });
    expect(await curl('/whoami', ticketOf('hr1', tempFolder()))).toEqual({ name: 'hr1', groups: [] });
  });

  // What Windows sends when it has no ticket: NTLM, bare or inside SPNEGO.
  const NTLM = 'TlRMTVNTUAABAAAAB4IIogAAAAAAAAAAAAAAAAAAAAAGAbEdAAAADw==';
  const WRAPPED_NTLM =
    'YEgGBisGAQUFAqA+MDygDjAMBgorBgEEAYI3AgIKoioEKE5UTE1TU1AAAQAAAAeCCKIAAAAAAAAAAAAAAAAAAAAABgGxHQAAAA8=';

  test.each([NTLM, WRAPPED_NTLM, 'YII=', '!'])(
    'that is none, as %s, leads to the form with no second challenge',
    async (token) => {
      await useServer({ Kerberos: KERBEROS });
      const headers = { authorization: `Negotiate ${token}` };
      const answer = await site.get('/login', {}, headers);
      expect(answer.text).toContain('name="password"');
      expect(answer.headers['www-authenticate']).toBeUndefined();
      expect((await whoami(headers)).error.code).toBe('wrong-credentials');
    },
  );
});

test('check tries each connection, and only warns of one that fails', async () => {
  const check = async (Server) => {
    const { file } = await makeConfig({ IndexedArea: SHARE, Server }, tempFolder({ 'share/a.txt': 'a' }));
    return runCli(['check', '--config', file]);
  };
  const good = await check({ Ldap: LDAP, Kerberos: KERBEROS });
  expect(good).toMatchObject({ status: 0, stderr: '' });
  expect(good.stdout).toMatch(/Server.Ldap: .*Active Directory.*\nServer.Kerberos: /);

  const bad = await check({
    Ldap: { ...LDAP, BindPassword: 'not-this-one' },
    Kerberos: { Keytab: 'share/a.txt' },
  });
  expect(bad.status).toBe(0);
  expect(bad.stderr).toMatch(/Warning: Server.Ldap: .*refuses BindName.*\nWarning: Server.Kerberos: /);
  expect(bad.stderr).not.toContain('not-this-one');
});
