import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveIntranet } from '../http/intranet.js';
import { domainFile, LDAP, PASSWORD, startDomain, ticketOf } from '../support/domain.js';
import { tempFolder } from '../support/folders.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { WHOLE_SHARE } from '../support/share.js';
import { eventually, expectAccessible } from './browser.js';

const OF_ENGINEERS = ['design.txt', 'for-eng1.txt', 'handbook.txt', 'menu.txt'];
const OF_INTERNS = ['for-eng1.txt', 'for-intern1.txt', 'handbook.txt', 'menu.txt', 'policy.txt'];

let provider;
let search;

beforeAll(startDomain);

beforeAll(async () => {
  const site = await serveIntranet({}, { IndexedArea: WHOLE_SHARE });
  // The keytab has the keys of this name.
  const origin = site.url.replace('127.0.0.1', 'localhost');
  search = `${origin}/?text=ext:txt`;
  provider = await startIdentityProvider(`${origin}/oidc-callback`, { intern1: [] });
  const Kerberos = { Keytab: domainFile('http.keytab') };
  await site.reload({ Server: { Ldap: LDAP, Kerberos, Oidc: provider.options, RequireLogin: true } });
});

afterAll(() => provider?.close());

/** Chromium on a computer of the domain. It uses no ticket in a private window, so it gets a profile. */
async function openTabOf(user: string | undefined, locale = 'en-GB') {
  const folder = tempFolder();
  const context = await chromium.launchPersistentContext(`${folder}/profile`, {
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--auth-server-allowlist=localhost'],
    env: user ? ticketOf(user, folder) : { ...process.env, KRB5CCNAME: `FILE:${folder}/none` },
    locale,
  });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(60_000);
  // The provider's own page asks for a font from outside.
  await context.route(/^https:/, (route) => route.abort());
  return context.newPage();
}

async function filesFound(tab) {
  await tab.waitForSelector('.result');
  const links = await tab
    .locator('.result h2 a')
    .evaluateAll((all) => all.map(({ href }) => decodeURIComponent(href)));
  return links.map((link) => link.split('/').at(-1)).sort();
}

test('with no ticket, a person gets the form, signs in with a password and opens their own files', async () => {
  const tab = await openTabOf(undefined, 'ru');
  await tab.goto(search);
  await expectAccessible(tab);
  await tab.getByLabel('Имя пользователя').fill('CORP\\eng1');
  await tab.getByLabel('Пароль').fill(PASSWORD);
  await tab.getByRole('button', { name: 'Войти' }).click();
  expect(await filesFound(tab)).toEqual(OF_ENGINEERS);
  await tab.locator('.result h2 a[href*=design]').click();
  await tab.getByText('This is engineering/design.txt').waitFor();
});

test('with a ticket, a person is signed in unasked, and stays signed out until they ask', async () => {
  const tab = await openTabOf('eng1');
  // A new profile ignores its first challenge.
  await eventually(async () => (await tab.goto(search)).status()).toBe(200);
  expect(await filesFound(tab)).toEqual(OF_ENGINEERS);
  await tab.getByRole('button', { name: 'Sign out' }).click();
  await tab.waitForURL(/login/);
  await tab.goto(search);
  await tab.getByRole('link', { name: 'Sign in with my Windows account' }).click();
  expect(await filesFound(tab)).toEqual(OF_ENGINEERS);
});

test("a person signs in at the identity provider, and has the directory's rights for that name", async () => {
  const tab = await openTabOf(undefined);
  await tab.goto(search);
  await tab.getByRole('link', { name: 'Sign in with my company account' }).click();
  await tab.locator('[name=login]').fill('intern1');
  await tab.locator('[name=password]').fill('any');
  await tab.getByRole('button', { name: 'Sign-in' }).click();
  await tab.getByRole('button', { name: 'Continue' }).click();
  expect(await filesFound(tab)).toEqual(OF_INTERNS);
});
