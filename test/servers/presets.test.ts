// Needs the Debian packages of the programs in platforms.ts.
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../config/load.js';
import { readableUrl } from '../../src/core/url.js';
import { runCli } from '../support/cli.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { TestIndex } from '../support/indexing.js';
import { serverFolder } from './daemons.js';
import * as real from './platforms.js';

const { range, wordFor } = real;
const REQUESTS_PER_DOCUMENT = 3;

/** Does what a new user does, and checks what must hold for every platform. */
async function initAndIndex({ origin, folder }, path: string, menuWords: string[]) {
  const cwd = tempFolder();
  await runCli(['init', origin + path], { cwd });
  const requests = () => readFileSync(join(folder, 'access.log'), 'utf8').trim().split('\n');
  const before = requests().length;
  const index = await TestIndex.create(origin, { IndexedArea: { HttpPrefix: origin } });
  index.config = await loadConfig(join(cwd, 'server.config.yml'));
  const report = await index.run();
  const documents = index.urls().map(readableUrl).sort();
  expect(report).toMatchObject({ complete: true, failed: 0 });
  expect(requests().length - before).toBeLessThanOrEqual(REQUESTS_PER_DOCUMENT * documents.length);
  for (const word of menuWords) expect({ [word]: await index.find(word) }).toEqual({ [word]: [] });
  expect(await index.run()).toMatchObject({ complete: true, added: 0, removed: 0, updated: 0 });
  const first = async (text: string) => readableUrl((await index.results(text))[0].url.slice(origin.length));
  return { index, documents, first };
}

const PRETTY_URLS =
  "update_option('permalink_structure', '/%year%/%postname%/'); delete_option('rewrite_rules');";
const mapOf = (count, entry) => Object.fromEntries(range(count).map(entry));

test.each([
  ['ru', 50, 'Заглавная_страница', ['править', 'навигация', 'источник', 'oldid', 'материал из', 'категория']],
  ['de', 20, 'Hauptseite', ['bearbeiten', 'navigation', 'abgerufen', 'oldid']],
])('MediaWiki in %s gives its articles and their files', async (language, count, mainPage, menuWords) => {
  const article = (n) =>
    `About ${wordFor(n)}.\n== Steps ==\nSee [[Article ${n + 1}]].\n== Forms ==\n[[Category:Rules]]`;
  const pages = {
    [mainPage]: '[[Article 1]] [[File:Plan.txt]] [[Unwritten]]',
    // Nothing links to the first of them.
    ...mapOf(count, (n) => [`Article ${n}`, article(n)]),
    ...mapOf(5, (n) => [`Talk:Article ${n}`, `Is ${wordFor(n)} right? ${wordFor(n)}!`]),
    Sabbatical: '#REDIRECT [[Article 7]]',
  };
  const wiki = await real.startMediaWiki(language, pages, { 'Plan.txt': 'evacuation route' });
  const typed = language === 'ru' ? '/wiki/' : `/wiki/index.php/${mainPage}`;
  const { index, documents, first } = await initAndIndex(wiki, typed, menuWords);

  const titles = [mainPage, ...range(count).map((n) => `Article_${n}`)];
  const file = await first('evacuation');
  expect(file).toMatch(/images\/.*Plan.txt$/);
  expect(documents).toEqual([file, ...titles.map((title) => `/wiki/index.php/${title}`)].sort());
  expect(await first('sabbatical')).toBe('/wiki/index.php/Article_7');
  expect(index.explain('/wiki/index.php?title=Article_1&oldid=999').rule).toContain('Preset: MediaWiki');
});

test('DokuWiki gives its pages and files, also those that were just edited, but no hidden one', async () => {
  const wiki = await real.startDokuWiki({
    'local.protected.php': "<?php $conf['hidepages'] = 'hidden';",
    'data/pages/start.txt': '====== Welcome ======\n[[hr:p1]] [[unwritten]] [[hidden]] {{plan.txt}}',
    'data/pages/hidden.txt': 'Not for searching',
    'data/media/plan.txt': 'evacuation route',
    'mime.local.conf': 'txt text/plain',
    ...mapOf(12, (n) => [`data/pages/hr/p${n}.txt`, `== A ==\n${wordFor(n)}\n== B ==\nb\n== C ==\nc`]),
  });
  utimesSync(join(wiki.folder, 'data/pages/hidden.txt'), 1e9, 1e9);
  const menuWords = ['sitemap', 'last modified', 'table of contents', 'trace', 'old revisions', 'searching'];
  const { documents, first } = await initAndIndex(wiki, '/', menuWords);
  expect(documents).toHaveLength(14);
  expect(await first(wordFor(5))).toBe('/doku.php?id=hr:p5');
  expect(await first('evacuation')).toContain('fetch.php');
});

test.each(['twentytwentythree', 'twentytwentyone'])(
  'WordPress with %s gives its posts and pages',
  async (theme) => {
    const posts = range(15).map(
      (
        n,
      ) => `wp_insert_post(['post_title' => 'Post ${n}', 'post_content' => 'About ${wordFor(n)}.', 'post_author' => 1,
      'post_status' => 'publish', 'post_date' => '${2000 + n}-05-01 10:00:00', 'tags_input' => ['t${n}']]);`,
    );
    const site = await real.startWordPress(
      theme,
      posts.join('') + (theme.endsWith('one') ? PRETTY_URLS : ''),
    );
    const menuWords = [
      'leave a reply',
      'proudly',
      'uncategorized',
      'skip to',
      'posted',
      'recent posts',
      'previous',
    ];
    const { index, documents } = await initAndIndex(site, '/', menuWords);
    // It comes with one post and one page.
    expect(documents).toHaveLength(17);
    expect(await index.find(wordFor(14))).toHaveLength(1);
  },
);

const FILES = mapOf(12, (n) => [`${['', 'hr/', 'hr/Бланки/'][n % 3]}${n}.txt`, `About ${wordFor(n)}`]);
const pathsBelow = (prefix) =>
  Object.keys(FILES)
    .map((path) => prefix + path)
    .sort();

test.each(['Apache', 'nginx'])('a listing of %s gives the files, once each', async (server) => {
  const folder = serverFolder();
  writeFiles(join(folder, 'root'), FILES);
  const site = await (server === 'nginx' ? real.startNginx(folder) : real.startApacheListing(FILES));
  expect((await initAndIndex(site, '/', ['index of'])).documents).toEqual(pathsBelow('/'));
});

test('cgit gives the newest files, once each', async () => {
  const site = await real.startCgit([{ '0.txt': 'superseded' }, FILES]);
  const { documents } = await initAndIndex(site, '/cgit/', ['superseded', 'diff']);
  expect(documents).toEqual(pathsBelow('/cgit/tools/plain/'));
});

test.each(['alabaster', 'sphinx_rtd_theme'])('Sphinx with %s gives its chapters', async (theme) => {
  const files = {
    'source/conf.py': `project = 'Handbook'\nhtml_theme = '${theme}'`,
    'source/index.rst': 'Welcome\n=======\n\n.. toctree::\n   :glob:\n\n   part/*',
    ...mapOf(6, (n) => [
      `source/part/${n}.rst`,
      `Chapter ${n}\n=========\n\n.. index:: x\n\nAbout ${wordFor(n)}.`,
    ]),
  };
  const site = await real.startBuilt(files, 'sphinx-build source root/docs');
  const { documents } = await initAndIndex(site, '/docs/', ['navigation', 'sphinx', 'page source', 'next']);
  expect(documents).toEqual(['/docs/', ...range(6).map((n) => `/docs/part/${n}.html`)]);
});

test.each(['mkdocs', 'readthedocs', 'material'])('MkDocs with %s gives its chapters', async (theme) => {
  const files = {
    'mkdocs.yml': `site_name: Handbook\ntheme: ${theme}`,
    'docs/index.md': '# Welcome',
    ...mapOf(6, (n) => [`docs/part/${n}.md`, `# Chapter ${n}\nAbout ${wordFor(n)}.\n## Steps`]),
  };
  const site = await real.startBuilt(files, 'mkdocs build -d root/docs');
  const { documents } = await initAndIndex(site, '/docs/', ['mkdocs', 'keyboard', 'search', 'next']);
  expect(documents).toEqual(['/docs/', ...range(6).map((n) => `/docs/part/${n}/`)]);
});
