import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SHARE, serveIntranet } from '../http/intranet.js';
import { BROWSERS, follow, openTabIn, textOf } from './both-browsers.js';

const PATIENCE = { timeout: 60_000 };
const Users = ['olga', 'ivan'].map((Name) => ({ Name, Token: `password-of-${Name}`, Groups: Name }));

let site;
let front;
let url;
/** The challenge of each 401 that a browser got, by path. */
let challenges;

/** Stands before the server to note its challenges. `/old` asks for Basic, as the first release did. */
function pass(incoming, outgoing) {
  const { method, headers } = incoming;
  if (incoming.url === '/old') {
    return outgoing
      .writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic realm="yserver"' })
      .end('old');
  }
  if (incoming.url === '/portal') {
    return outgoing.writeHead(200, { 'content-type': 'text/html' }).end('<script src="widget.js"></script>');
  }
  const onward = request(site.url + incoming.url, { method, headers }, (answer) => {
    if (answer.statusCode === 401)
      challenges[incoming.url.split('?')[0]] = answer.headers['www-authenticate'];
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
  });
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
}

beforeAll(async () => {
  const files = { 'share/plan.txt': 'Open budget', 'olga/pay.txt': 'Salaries of directors' };
  const IndexedArea = [SHARE, { FilePrefix: 'olga', Access: 'olga' }];
  site = await serveIntranet(files, { IndexedArea, Server: { Users, RequireLogin: true } });
  front = createServer(pass).listen(0, '127.0.0.1');
  await once(front, 'listening');
  url = `http://127.0.0.1:${front.address().port}`;
});

afterAll(() => void front.close());

async function signIn(tab, name) {
  await tab.goto(`${url}/login`);
  await tab.type('[name=name]', name);
  await tab.type('[name=password]', `password-of-${name}`);
  await follow(tab, '.login button');
}

const signOut = (tab) => follow(tab, '.menu button');

describe.each(BROWSERS)('in %s', (browser) => {
  test('neither the page nor the widget raises a password prompt once the session has ended', async () => {
    challenges = {};
    const tab = await openTabIn(browser);
    await signIn(tab, 'olga');
    await tab.evaluate(() => fetch('logout', { method: 'POST' }));
    await tab.type('[name=text]', 'bud');
    await expect.poll(() => challenges['/suggest'], PATIENCE).toMatch(/^Bearer/);
    // A prompt would hold the request back.
    expect(await tab.evaluate(async () => (await fetch('suggest?text=bud')).status)).toBe(401);

    await tab.goto(`${url}/portal`);
    await (await tab.waitForSelector('>>> input')).type('budget\n');
    await expect.poll(() => challenges['/search'], PATIENCE).toMatch(/^Bearer/);
  });

  test('signing in and out takes effect although the browser remembers a password', async () => {
    const tab = await openTabIn(browser);
    await tab.goto(`${url.replace('//', '//olga:password-of-olga@')}/old`);
    await tab.goto(url);
    expect(await textOf(tab, '.user')).toBe('olga');
    await signIn(tab, 'ivan');
    expect(await textOf(tab, '.user')).toBe('ivan');
    await signOut(tab);
    await tab.goto(`${url}/?text=salaries`);
    expect(new URL(tab.url()).pathname).toBe('/login');
  });

  test.each([
    ['a stored copy', 'document'],
    ['a file', 'file'],
    ['results', ''],
  ])('Back does not bring up %s after signing out', async (_, page) => {
    const tab = await openTabIn(browser);
    await signIn(tab, 'olga');
    await tab.goto(
      `${url}/${page}?${new URLSearchParams({ url: site.fileUrl('olga/pay.txt'), text: 'salaries' })}`,
    );
    expect(await textOf(tab)).toContain('directors');
    await tab.goto(`${url}/help`);
    await signOut(tab);
    // The page may be gone before it can answer. The poll below proves that the browser went back.
    await tab.evaluate(() => history.go(-2)).catch(() => {});
    const place = () => tab.evaluate(() => decodeURIComponent(location.href)).catch(() => '');
    await expect.poll(place, PATIENCE).toContain('salaries');
    await tab.waitForSelector('main');
    expect(await textOf(tab)).not.toContain('directors');
  });
});
