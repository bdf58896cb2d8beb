import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../config/load.js';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folders.js';
import { page, redirect, startSite } from '../support/site.js';

async function init(sources: string[], cwd = tempFolder()) {
  const { status, stderr } = await runCli(['init', ...sources], { cwd });
  expect(status, stderr).toBe(0);
  const file = join(cwd, 'server.config.yml');
  return { stderr, text: readFileSync(file, 'utf8'), areas: (await loadConfig(file)).areas };
}

test('init lists sites and folders, whatever their names', async () => {
  const site = await startSite({ '/': page('home') });
  const name = 'Общие: #1 $' + '{HOME}';
  const cwd = tempFolder({ [`${name}/a.txt`]: 'a' });
  const outside = tempFolder();
  const { areas, text } = await init([site.origin, name, `${name}/`, outside], cwd);
  expect(areas).toMatchObject([{ prefix: site.url('/') }, { folder: join(cwd, name) }, { folder: outside }]);
  expect(text).not.toContain(cwd);
});

test("init follows a start URL's redirect", async () => {
  const moved = await startSite({
    '/': redirect('/en/start'),
    '/en/start': page('hello'),
    '/new/': page('new'),
  });
  const old = await startSite({ '/': redirect(moved.url('/')), '/old': redirect(moved.url('/new/')) });
  const { areas, stderr } = await init([old.url('/'), old.url('/old')]);
  expect(areas).toMatchObject([
    { prefix: moved.url('/'), startUrls: [moved.url('/'), moved.url('/en/start')] },
    { prefix: moved.url('/new/') },
  ]);
  expect(stderr).toContain(`redirects to ${moved.url('/new/')}`);
});

test('a page stands for its folder, and a folder with no final slash for itself', async () => {
  const site = await startSite({ '/wiki/Main': page('a', '/wiki/Other'), '/docs': page('b', '/docs/intro') });
  const { areas } = await init([site.url('/wiki/Main'), site.url('/docs')]);
  expect(areas.map(({ prefix }) => prefix)).toEqual([site.url('/wiki/'), site.url('/docs')]);
});

test('a redirect to a login page is not followed, and the config shows where the password goes', async () => {
  const site = await startSite({
    '/wiki/': redirect('/auth/login', 302),
    '/auth/login': '<input type="password">',
  });
  const { areas, text } = await init([site.url('/wiki/')]);
  expect(areas).toMatchObject([{ prefix: site.url('/wiki/') }]);
  expect(text).toContain(`Url: ${site.url('/auth/login')}`);
});

test('a login form in place of the page is noticed, and the config gets the names of its inputs', async () => {
  const form = '<form><input type=hidden name=token><input name=u><input type=PASSWORD name=p></form>';
  const site = await startSite({
    '/closed/': `<form><input name=q></form><h1>Вход</h1>${form}`,
    '/open/': `<h1>News</h1><p>${'The canteen opens at noon. '.repeat(20)}</p>${form}`,
  });
  const closed = await init([site.url('/closed/')]);
  expect(closed.stderr).toContain('asks for a password');
  expect(closed.text).toContain('Fields: { "u": robot, "p": ');
  expect((await init([site.url('/open/')])).text).not.toContain('Login:');
});

test('a site that does not answer is kept as typed, with a remark', async () => {
  const site = await startSite({ '/': (request) => void request.socket.destroy() });
  const { areas, stderr } = await init([site.url('/')]);
  expect(areas[0].prefix).toBe(site.url('/'));
  expect(stderr).toContain('could not be checked');
});

test('init never overwrites a config', async () => {
  const cwd = tempFolder({ 'server.config.yml': '# mine' });
  const { status, stderr } = await runCli(['init', '.'], { cwd });
  expect(status).toBe(2);
  expect(stderr).toContain('already exists');
  expect(readFileSync(join(cwd, 'server.config.yml'), 'utf8')).toBe('# mine');
});

test('a missing folder is named, and nothing is written', async () => {
  const cwd = tempFolder();
  const { status, stderr } = await runCli(['init', 'wiki.example.test'], { cwd });
  expect(status).toBe(2);
  expect(stderr).toContain('wiki.example.test is not a folder, nor a URL');
  expect(existsSync(join(cwd, 'server.config.yml'))).toBe(false);
});

test("init covers a wiki's files, wherever its articles lie", async () => {
  const wiki = '<meta name="generator" content="MediaWiki 1.39"><script src="/w/load.php?a"></script>';
  const site = await startSite({ '/': redirect('/wiki/Main_Page'), '*': wiki });
  const prefixesFor = async (path) =>
    (await init([site.url(path)])).areas.map(({ prefix }) => prefix.slice(site.origin.length));
  expect(await Promise.all(['/', '/wiki/Main_Page', '/w/index.php/Main_Page'].map(prefixesFor))).toEqual([
    ['/'],
    ['/wiki/', '/w/'],
    ['/w/'],
  ]);
});
