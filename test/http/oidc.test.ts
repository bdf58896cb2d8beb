import { CookieJar } from 'tough-cookie';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { SignIn } from '../../src/http/access/sign-in.js';
import { makeConfig } from '../support/folders.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { SHARE, send, serveIntranet } from './intranet.js';

const REFRESH_TOKENS = { issueRefreshToken: () => true, rotateRefreshToken: true };
const GROUPS_IN_ID_TOKEN = { conformIdTokenClaims: false, features: { userinfo: { enabled: false } } };

let site;

beforeAll(async () => {
  const files = { 'share/plan.txt': 'Open budget', 'hr/pay.txt': 'Closed budget' };
  site = await serveIntranet(files, { IndexedArea: [SHARE, { FilePrefix: 'hr', Access: 'hr' }] });
});

afterEach(() => vi.useRealTimers());

const pass = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);

async function useProvider(groupsOf, settings = {}) {
  const provider = await startIdentityProvider(`${site.url}/oidc-callback`, groupsOf, settings);
  onTestFinished(provider.close);
  await site.reload({ Server: { Oidc: provider.options } });
  return provider;
}

/** Keeps cookies and follows redirects, but not to `stopAt`. */
function newBrowser() {
  const jar = new CookieJar();
  async function open(url, { form = undefined, stopAt = undefined } = {}) {
    if (stopAt && new URL(url).pathname === stopAt) return { url };
    const headers = {
      cookie: jar.getCookieStringSync(url),
      'content-type': 'application/x-www-form-urlencoded',
    };
    const answer = await send(url, { method: form === undefined ? 'GET' : 'POST', headers, body: form });
    for (const cookie of answer.headers['set-cookie'] ?? []) jar.setCookieSync(cookie, url);
    const { location } = answer.headers;
    return location ? open(new URL(location, url).href, { stopAt }) : { ...answer, url };
  }
  async function signIn(name, stopAt = undefined) {
    const login = await open(`${site.url}/login?with=oidc&next=%3Ftext%3Dbudget`);
    const consent = await open(login.url, { form: `prompt=login&login=${name}&password=any` });
    return open(consent.url, { form: 'prompt=consent', stopAt });
  }
  const whoami = async () => (await open(`${site.url}/whoami`)).json();
  return { open, signIn, whoami };
}

describe.each([
  ['an access token', {}],
  ['refresh tokens that serve once', REFRESH_TOKENS],
  ['groups only in the ID token', { ...REFRESH_TOKENS, ...GROUPS_IN_ID_TOKEN }],
])('with %s', (_, settings) => {
  test('groups follow the provider within two minutes, and the session ends with the account', async () => {
    const groupsOf = { olga: ['CN=HR,OU=Groups,DC=corp', '/admin'] };
    await useProvider(groupsOf, settings);
    const browser = newBrowser();
    const page = await browser.signIn('olga');
    expect(page).toMatchObject({ url: `${site.url}/?text=budget`, text: expect.stringContaining('pay.txt') });
    expect(await browser.whoami()).toEqual({ name: 'olga', groups: ['HR', 'admin'] });
    expect((await browser.open(`${site.url}/metrics`)).status).toBe(403);

    for (const groups of [['sales'], [], ['it']]) {
      groupsOf.olga = groups;
      pass(2);
      expect(await Promise.all([browser.whoami(), browser.whoami()])).toEqual(
        Array(2).fill({ name: 'olga', groups }),
      );
    }
    delete groupsOf.olga;
    pass(2);
    expect((await browser.whoami()).name).toBe(null);
  });
});

test('a session outlasts a reload, with the newest refresh token', async () => {
  const { options } = await useProvider({ olga: ['hr'] }, REFRESH_TOKENS);
  const browser = newBrowser();
  await browser.signIn('olga');
  for (let count = 0; count < 3; count++) {
    await site.reload({ Server: { Oidc: options } });
    expect(await browser.whoami()).toEqual({ name: 'olga', groups: ['hr'] });
  }
});

test('a session whose groups cannot be asked for again ends when they are due', async () => {
  await useProvider({ olga: ['hr'] }, GROUPS_IN_ID_TOKEN);
  const browser = newBrowser();
  await browser.signIn('olga');
  expect((await browser.whoami()).groups).toEqual(['hr']);
  pass(2);
  expect((await browser.whoami()).name).toBe(null);
});

test('the way back from the provider serves only the browser that set out, and only once', async () => {
  await useProvider({ olga: ['hr'] });
  const [first, other] = [newBrowser(), newBrowser()];
  const { url } = await first.signIn('olga', '/oidc-callback');
  await other.open(`${site.url}/login?with=oidc`);
  for (const browser of [other, newBrowser()]) expect((await browser.open(url)).status).toBe(401);
  expect((await first.open(url)).status).toBe(200);
  expect((await first.open(url)).status).toBe(401);
});

test('after signing out, the provider asks who is there', async () => {
  await useProvider({ olga: ['hr'] });
  const browser = newBrowser();
  await browser.signIn('olga');
  await browser.open(`${site.url}/logout`, { form: '' });
  expect((await browser.whoami()).name).toBe(null);
  expect((await browser.open(`${site.url}/login?with=oidc`)).text).toContain('name="password"');
});

test('a provider that is down keeps those it knew for ten minutes more, and check tells of it', async () => {
  const provider = await useProvider({ olga: ['hr'] });
  const browser = newBrowser();
  await browser.signIn('olga');
  const { server } = await makeConfig({ IndexedArea: SHARE, Server: { Oidc: provider.options } });
  expect(await new SignIn(server).checkConnections()).toMatchObject([{ works: true }]);
  provider.state.isDown = true;
  expect(await new SignIn(server).checkConnections()).toMatchObject([{ works: false }]);
  pass(11);
  expect((await browser.whoami()).name).toBe('olga');
  pass(1);
  expect((await browser.whoami()).error.code).toBe('provider-unavailable');
  provider.state.isDown = false;
  expect((await browser.whoami()).name).toBe('olga');
});

test('a provider on another machine must be reached over TLS', async () => {
  const Oidc = { Issuer: 'http://id.example.test', ClientId: 'search' };
  await expect(makeConfig({ IndexedArea: SHARE, Server: { Oidc } })).rejects.toThrow(
    'must begin with https://',
  );
});
