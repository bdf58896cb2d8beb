import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { lookUpAccount } from '../../src/http/access/accounts.js';
import { hashPassword, verifyPassword } from '../../src/http/access/passwords.js';
import { startServer } from '../../src/http/server.js';
import { makeConfig } from '../support/folders.js';
import { SHARE, send, serveIntranet } from './intranet.js';

const PASSWORD = 'мой:пароль';
const TOKEN = 'token-of-the-robot-0123456789';
const PAGE = { accept: 'text/html' };
const AREAS = [SHARE, { Name: 'hr', FilePrefix: 'share/hr', Access: ['hr', 'кадры'] }];

let site;
let users;

const basic = (name, password) => ({
  authorization: `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`,
});
const cookieOf = (answer) => ({ cookie: answer.headers['set-cookie'][0].split(';')[0] });
const signIn = (form = {}) => site.post('/login', { name: 'Ольга', password: PASSWORD, ...form });
const seen = async (headers) => (await site.get('/search', { text: 'budget' }, headers)).json().total;
const status = async (path, headers) => (await site.get(path, {}, headers)).status;
const useServer = (Server) => site.reload({ Server });

beforeAll(async () => {
  users = [
    { Name: 'Ольга', PasswordHash: await hashPassword(PASSWORD), Groups: 'hr' },
    { Name: 'robot', Token: TOKEN, Groups: ['hr', 'admin'] },
  ];
  const files = { 'share/plan.txt': 'Open budget', 'share/hr/pay.txt': 'Closed budget' };
  site = await serveIntranet(files, { IndexedArea: AREAS });
});

afterEach(() => {
  vi.useRealTimers();
  return site.reload();
});

test('a password hash is salted, and fits its password in either Unicode composition', async () => {
  const { PasswordHash } = users[0];
  expect(await hashPassword(PASSWORD)).not.toBe(PasswordHash);
  expect(await verifyPassword(PASSWORD.normalize('NFD'), PasswordHash)).toBe(true);
});

describe('programs', () => {
  test('sign in with Basic or Bearer, and Yandex.XML clients with key', async () => {
    await useServer({ Users: users });
    expect(await seen({})).toBe(1);
    expect(await seen(basic('ольга', PASSWORD))).toBe(2);
    expect(await seen(basic('robot', TOKEN))).toBe(2);
    expect(await seen({ authorization: `bearer ${TOKEN}` })).toBe(2);
    expect((await site.get('/xmlsearch', { query: 'closed', key: TOKEN })).text).toContain('pay.txt');
    expect((await site.get('/xmlsearch', { query: 'open', key: 'old' })).text).toContain('plan.txt');
  });

  test('get 401 for wrong credentials, not fewer results', async () => {
    await useServer({ Users: users });
    for (const headers of [basic('Ольга', TOKEN), basic('nobody', ''), { authorization: 'Bearer wrong' }]) {
      expect(await status('/search', headers)).toBe(401);
    }
  });

  test('after ten wrong passwords, even the right one waits', async () => {
    await useServer({ Users: users });
    expect(await seen(basic('Ольга', PASSWORD))).toBe(2);
    await Promise.all([...'0123456789'].map((guess) => status('/search', basic('Ольга', guess))));
    expect(await status('/search', basic('Ольга', PASSWORD))).toBe(429);
    expect(await seen(basic('robot', TOKEN))).toBe(2);
  });

  test.each([
    ['Bearer', (token) => site.get('/search', { text: 'a' }, { authorization: `Bearer ${token}` })],
    ['key', (key) => site.get('/xmlsearch', { query: 'open', key })],
    ['the form', (token) => site.post('/login', { token })],
  ])(
    'a hundred different wrong tokens in %s stop further wrong ones, and no right token or password',
    async (_, send) => {
      const bearer = { authorization: `Bearer ${TOKEN}` };
      await useServer({ Users: users });
      for (let count = 0; count < 100; count++) await send('outdated');
      expect(await seen(bearer)).toBe(2);
      for (let guess = 1; guess < 100; guess++) await send(`guess-${guess}`);
      expect((await send('one-more')).headers['retry-after']).toBe('60');
      for (const token of ['outdated', TOKEN]) expect((await send(token)).status).not.toBe(429);
      expect(await seen(bearer)).toBe(2);
      expect(await seen(basic('Ольга', PASSWORD))).toBe(2);
      expect((await signIn()).status).toBe(303);
      expect(await seen({})).toBe(1);
    },
  );

  test('a token that is short enough to guess waits its turn with the guesses, and then passes', async () => {
    await useServer({ Users: { Name: 'robot', Token: 'short', Groups: 'hr' } });
    const sendToken = (token) => status('/search', { authorization: `Bearer ${token}` });
    for (let guess = 0; guess < 100; guess++) await sendToken(`guess-${guess}`);
    const answered = [];
    await Promise.all(
      [...'abc'].map(async (guess) => answered.push(await sendToken(guess), performance.now())),
    );
    expect(answered.filter((_, at) => at % 2 === 0)).toEqual([429, 429, 429]);
    expect(answered[5] - answered[1]).toBeGreaterThan(100);
    expect(await sendToken('short')).toBe(200);
  });

  test("wrong passwords for a program's name do not stop its long token", async () => {
    await useServer({ Users: users });
    await Promise.all([...'0123456789'].map((guess) => status('/search', basic('robot', guess))));
    expect(await status('/search', basic('robot', 'one-more'))).toBe(429);
    expect(await seen(basic('robot', TOKEN))).toBe(2);
  });

  test('learn who they are from /whoami', async () => {
    await useServer({ Users: users, RequireLogin: true });
    const whoami = async (headers) => (await site.get('/whoami', {}, headers)).json();
    expect(await whoami({})).toEqual({ name: null, groups: [] });
    expect(await whoami(basic('ольга', PASSWORD))).toEqual({ name: 'Ольга', groups: ['hr'] });
    expect(await status('/whoami', basic('robot', 'wrong'))).toBe(401);
  });
});

describe('browsers', () => {
  const BROWSER = { 'user-agent': 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0' };

  test('are never asked for Basic, as programs are', async () => {
    await useServer({ Users: users, RequireLogin: true });
    const challenge = async (path, headers) =>
      (await site.get(path, {}, headers)).headers['www-authenticate'];
    for (const path of ['/suggest', '/search', '/xmlsearch', '/file', '/admin/progress']) {
      expect(await challenge(path, {})).toMatch(/^Basic/);
      expect(await challenge(path, BROWSER)).toMatch(/^Bearer/);
      expect(await challenge(path, { 'sec-fetch-site': 'same-site' })).toMatch(/^Bearer/);
    }
  });

  test('are guests with a password that was meant for a proxy, however often they send it', async () => {
    await useServer({ Users: users });
    const headers = { ...BROWSER, ...basic('Ольга', 'for the proxy') };
    for (let count = 0; count < 12; count++) expect(await seen(headers)).toBe(1);
    expect((await signIn()).status).toBe(303);
  });
});

describe('people', () => {
  test('stay signed out after a restart, and on another server of the same index', async () => {
    const Server = { Users: users, SessionSecret: 'shared by all servers', LogLevel: 'silent' };
    await useServer(Server);
    const config = await makeConfig({ IndexedArea: AREAS, Server }, site.folder);
    const start = async () => {
      const server = await startServer(config, { port: 0 });
      onTestFinished(() => server.close());
      return async (headers) => (await send(`${server.url}/whoami`, { headers })).json().name;
    };
    const [ended, replaced, kept] = [
      cookieOf(await signIn()),
      cookieOf(await signIn()),
      cookieOf(await signIn()),
    ];
    const nameOnOther = await start();
    expect(await nameOnOther(ended)).toBe('Ольга');
    await site.post('/logout', {}, ended);
    await site.post('/login', { name: 'robot', password: TOKEN }, replaced);
    for (const nameOf of [nameOnOther, await start()]) {
      expect(await Promise.all([ended, replaced, kept].map(nameOf))).toEqual([null, null, 'Ольга']);
    }
  });

  test.each([
    '/docs/?text=x',
    '/docs?text=a%26b%25',
    '/admin/problems',
    `/?text=${encodeURIComponent('ё\u00a0ж 😀')}`,
  ])('come back to %s after signing in', async (address) => {
    await useServer({ Users: users, RequireLogin: true, Collection: 'docs' });
    const page = new URL(address, site.url);
    const login = new URL((await send(page.href, { headers: PAGE })).headers.location, page);
    const { location } = (await signIn({ next: login.searchParams.get('next') })).headers;
    expect(new URL(location, login).href).toBe(page.href);
  });

  test('are offered to sign in at a closed copy, exactly as at an absent one', async () => {
    await useServer({ Users: users });
    const pageOf = async (name) => {
      const { status, text } = await site.get('/document', { url: site.fileUrl(`share/hr/${name}`) }, PAGE);
      return [status, text.replaceAll(name, '')];
    };
    expect(await pageOf('pay.txt')).toEqual([404, expect.stringContaining('only after you sign in')]);
    expect(await pageOf('none.txt')).toEqual(await pageOf('pay.txt'));
  });

  test('sign in, return to their page, and sign out for good', async () => {
    await useServer({ Users: users });
    const answer = await signIn({ next: '?text=budget' });
    expect(answer.headers.location).toBe('./?text=budget');
    expect(answer.headers['set-cookie'][0]).toMatch(/HttpOnly; SameSite=Lax/);
    expect(await seen(cookieOf(answer))).toBe(2);
    await site.post('/logout', {}, cookieOf(answer));
    expect(await seen(cookieOf(answer))).toBe(1);
  });

  test('are told of a wrong password, and never led to another site', async () => {
    await useServer({ Users: users });
    expect(await signIn({ password: 'wrong' })).toMatchObject({
      status: 401,
      text: expect.stringContaining('is wrong'),
    });
    for (const next of [
      '//other.example.test',
      '../other',
      'a/../..',
      'https://other.example.test/',
      '\\\\other',
      '?a\r\nb',
    ]) {
      expect((await signIn({ next })).headers.location).toBe('./');
    }
  });

  test('lose a session that is altered, too old, or older than their password', async () => {
    await useServer({ Users: users, SessionTime: 600 });
    const session = cookieOf(await signIn());
    const altered = session.cookie.replace(/(?<==.{50})./, (letter) => (letter === 'A' ? 'B' : 'A'));
    for (const cookie of [altered, 'yserver_session=x']) expect(await seen({ cookie })).toBe(1);
    vi.setSystemTime(Date.now() + 601_000);
    expect(await seen(session)).toBe(1);
    vi.useRealTimers();
    expect(await seen(session)).toBe(2);
    await useServer({ Users: { ...users[0], PasswordHash: await hashPassword('new') } });
    expect(await seen(session)).toBe(1);
  });

  test('see nothing before they sign in, with RequireLogin', async () => {
    await useServer({ Users: users, RequireLogin: true });
    for (const path of [
      '/',
      '/search',
      '/suggest',
      '/xmlsearch',
      '/document',
      '/preview',
      '/file',
      '/picture',
    ]) {
      expect(await status(path)).toBe(401);
    }
    expect((await site.get('/', { text: 'a' }, PAGE)).headers.location).toBe('./login?next=%3Ftext%3Da');
    for (const path of ['/login', '/healthz', '/assets/base.css']) expect(await status(path)).toBe(200);
  });
});

describe('/admin and /metrics', () => {
  test('open to the printed token while there are no users', async () => {
    const { adminToken } = site.server;
    expect(await status('/metrics')).toBe(401);
    expect(await status('/metrics', site.admin)).toBe(200);
    expect(await status('/admin', cookieOf(await site.get('/login', { token: adminToken })))).toBe(200);
    expect((await site.get('/login', { token: 'wrong' })).status).toBe(401);
  });

  test('open only to the group admin once there are', async () => {
    await useServer({ Users: users });
    expect(await status('/admin', site.admin)).toBe(401);
    expect(await status('/admin', basic('Ольга', PASSWORD))).toBe(403);
    expect(await status('/admin', basic('robot', TOKEN))).toBe(200);
  });

  test.each([
    [{ origin: 'http://other.example.test' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
    [{ 'sec-fetch-site': 'same-origin' }, 303],
    [{ origin: 'http://localhost:1', host: 'localhost:1' }, 303],
    [{}, 303],
  ])('a POST with %o gets %i', async (headers, expected) => {
    expect((await site.post('/admin/stop', {}, { ...site.admin, ...headers })).status).toBe(expected);
  });
});

test('the headers of a TrustedProxy count only from its addresses', async () => {
  const headers = {
    'x-remote-user': 'olga',
    'x-remote-groups': Buffer.from('all, кадры').toString('latin1'),
  };
  expect(await seen(headers)).toBe(1);
  await useServer({ TrustedProxy: { Addresses: '192.0.2.1' } });
  expect(await seen({ ...headers, 'x-forwarded-for': '192.0.2.1' })).toBe(1);
  await useServer({ TrustedProxy: { Addresses: '127.0.0.0/8' } });
  expect(await seen(headers)).toBe(2);
});

test.each([
  ['hr, a;b,x=y', ['hr', 'a;b', 'x=y']],
  ['CN=hr,CN=Users,DC=corp,DC=test', ['hr']],
  ['CN=hr,OU=Groups,DC=corp;cn=staff, ou=Groups, dc=corp', ['hr', 'staff']],
  ['CN=hr,CN=Users,DC=corp,DC=test,CN=staff,CN=Users,DC=corp,DC=test,plain', ['plain', 'hr', 'staff']],
  ['cn=hr,o=corp,c=ru,cn=staff,o=corp', ['hr', 'staff']],
  ['CN=hr,DC=corp|CN=a|CN=b,DC=corp^CN=c,DC=corp', ['hr', 'a|CN=b', 'c']],
  ['CN=Sales\\, East\\;CN=hr,DC=corp;CN=\\D0\\AFк 100%,DC=corp', ['Sales, East;CN=hr', 'Як 100%']],
])("a proxy's groups %s are %j", async (header, groups) => {
  await useServer({ TrustedProxy: { Addresses: '127.0.0.1' } });
  const headers = { 'x-remote-user': 'olga', 'x-remote-groups': Buffer.from(header).toString('latin1') };
  expect((await site.get('/whoami', {}, headers)).json()).toEqual({ name: 'olga', groups });
});

test("a directory's group makes an admin only if AdminGroups names it", async () => {
  const statusWith = (groups) => status('/metrics', { 'x-remote-user': 'olga', 'x-remote-groups': groups });
  await useServer({ TrustedProxy: { Addresses: '127.0.0.1' }, AdminGroups: 'Search Admins' });
  expect(await statusWith('admin')).toBe(200);
  expect(await statusWith('CN=admin,DC=corp')).toBe(403);
  expect(await statusWith('CN=search admins,DC=corp')).toBe(200);
});

test('an account is looked up by its name', async () => {
  const config = await makeConfig({ IndexedArea: SHARE, Server: { Users: users } });
  expect(await lookUpAccount(config, 'ольга')).toMatchObject({ name: 'Ольга', groups: ['hr'] });
  await expect(lookUpAccount(config, 'nobody')).rejects.toThrow('There is no user "nobody"');
});

test('on loopback, only loopback names and that of PublicUrl are answered', async () => {
  await useServer({ PublicUrl: 'https://search.example.test/' });
  for (const host of ['localhost:17000', '[::1]:1', 'Search.Example.Test'])
    expect(await status('/', { host })).toBe(200);
  for (const host of ['other.example.test', '127.0.0.1.example.test'])
    expect(await status('/', { host })).toBe(403);
});

describe('while a private source has no Access', () => {
  const folder = { FilePrefix: 'share' };
  const signedIn = {
    HttpPrefix: 'http://wiki.example.test/',
    HttpOptions: { Authorization: { UserName: 'robot', UserPassword: 'secret' } },
  };

  test.each([
    [folder, { Host: '0.0.0.0' }],
    [signedIn, { Host: '0.0.0.0' }],
    [folder, { PublicUrl: 'https://search.example.test/' }],
    [folder, { TrustedProxy: { Addresses: '127.0.0.1' } }],
  ])('the server does not start with %o and %o', async (IndexedArea, Server) => {
    const config = await makeConfig({ IndexedArea, Server });
    await expect(startServer(config, { port: 0 })).rejects.toThrow(
      /server\.config\.yml:\d+: .*Access: Everyone/,
    );
  });

  test('forwarded requests are refused, and so is a reload that would publish it', async () => {
    await site.reload({ IndexedArea: folder });
    expect(await status('/search')).toBe(200);
    for (const name of ['x-forwarded-for', 'forwarded', 'x-real-ip']) {
      expect(await status('/search', { [name]: '192.0.2.7' })).toBe(403);
    }
    const Server = { PublicUrl: 'https://search.example.test/' };
    await expect(site.reload({ IndexedArea: folder, Server })).rejects.toThrow('has no Access');
    expect(await status('/', { host: 'search.example.test' })).toBe(403);
  });
});
