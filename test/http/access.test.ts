import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { hashPassword, verifyPassword } from '../../src/http/access/passwords.js';
import { startServer } from '../../src/http/server.js';
import { makeConfig } from '../support/folders.js';
import { SHARE, serveIntranet } from './intranet.js';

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
    'wait after a hundred different wrong tokens in %s, but not after one that is repeated',
    async (_, send) => {
      const bearer = { authorization: `Bearer ${TOKEN}` };
      await useServer({ Users: users });
      for (let count = 0; count < 100; count++) await send('outdated');
      expect(await seen(bearer)).toBe(2);
      for (let guess = 1; guess < 100; guess++) await send(`guess-${guess}`);
      for (const token of ['one-more', TOKEN]) expect((await send(token)).headers['retry-after']).toBe('60');
      expect(await status('/search', bearer)).toBe(429);
      expect(await seen({})).toBe(1);
    },
  );
});

describe('people', () => {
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
    for (const next of ['//other.example.test', 'https://other.example.test/', '\\\\other', '?a\r\nb']) {
      expect((await signIn({ next })).headers.location).toBe('./');
    }
  });

  test('lose a session that is altered, too old, or older than their password', async () => {
    await useServer({ Users: users, SessionTime: 600 });
    const session = cookieOf(await signIn());
    const asRobot = session.cookie.replace(/=[^.]*/, `=${Buffer.from('robot').toString('base64url')}`);
    expect(await seen({ cookie: asRobot })).toBe(1);
    vi.setSystemTime(Date.now() + 601_000);
    expect(await seen(session)).toBe(1);
    vi.useRealTimers();
    expect(await seen(session)).toBe(2);
    await useServer({ Users: { ...users[0], PasswordHash: await hashPassword('new') } });
    expect(await seen(session)).toBe(1);
  });

  test('see nothing before they sign in, with RequireLogin', async () => {
    await useServer({ Users: users, RequireLogin: true });
    for (const path of ['/', '/search', '/suggest', '/xmlsearch', '/document', '/file']) {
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
