import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linkResolver } from '../../../indexers/web/links.js';
import { pageControls } from '../../../indexers/web/page-controls.js';
import { findAction, isLoginUrl } from '../../../indexers/web/url-kinds.js';
import { normalizeUrl } from '../../../src/core/url.js';

const PAGE = 'http://a.test/wiki/topics/view';

test.each([
  [undefined, 'files#top', 'http://a.test/wiki/topics/files'],
  ['/wiki/', 'files', 'http://a.test/wiki/files'],
  ['', '?page=2', 'http://a.test/wiki/topics/view?page=2'],
  ['http://[broken', 'files', 'http://a.test/wiki/topics/files'],
  [undefined, '\\docs\\a\n.html', 'http://a.test/docs/a.html'],
  [undefined, '//b.test', 'http://b.test/'],
  [undefined, 'file:///etc/hosts', undefined],
])('with base %j, the link %j leads to %s', (base, href, url) => {
  expect(linkResolver(PAGE, base)(href)).toBe(url);
});

test('a plain path leads where the URL parser says', () => {
  const piece = fc.constantFrom(
    '../',
    './',
    '/',
    'a',
    'B.html',
    '~x-',
    '.',
    '..',
    'C:',
    '%7e',
    '?q',
    ' ',
    '\n',
  );
  const text = fc.array(piece, { maxLength: 7 }).map((pieces) => pieces.join(''));
  const root = fc.constantFrom(
    'http://a.test/',
    'https://a.test:8/b/c/',
    'file:///',
    'file:///C:/d/',
    'file://h/s/',
  );
  const check = (start: string, path: string, href: string) => {
    const page = normalizeUrl(start + path) ?? start;
    expect(linkResolver(page)(href)).toBe(normalizeUrl(href, page));
  };
  fc.assert(fc.property(root, text, text, check), { seed: 1, numRuns: 20_000 });
});

test.each([
  ['utf-8', '%D1%8F%E2%9C%93'],
  ['utf-16le', '%D1%8F%E2%9C%93'],
  ['windows-1251', '%FF%26%2310003%3B'],
  ['koi8-r', '%D1%26%2310003%3B'],
])('in a %s page, the path goes in UTF-8 and the query as a browser sends it', (charset, query) => {
  expect(linkResolver(PAGE, undefined, charset)('/я?q=я✓')).toBe(`http://a.test/%D1%8F?q=${query}`);
});

test.each([
  [{ Robots: 'NOINDEX' }, [], ['noIndex']],
  [{ robots: 'none' }, [], ['noIndex', 'noFollow']],
  [{ robots: 'index, follow', Finder: 'nofollow noarchive' }, [], ['noFollow', 'noArchive']],
  [{ googlebot: 'noindex', yandex: 'noindex' }, [], []],
  [{ robots: 'max-image-preview: none' }, [], []],
  [{}, ['nosnippet', 'Finder: noindex'], ['noSnippet', 'noIndex']],
  [{}, ['googlebot: noindex, nofollow', 'noarchive'], ['noArchive']],
  [{}, ['otherbot: noindex, finder: nofollow'], ['noFollow']],
  [{}, ['unavailable_after: Friday, 25 Jun 2100 15:00:00 GMT, noarchive'], ['noArchive']],
])('meta tags %j and headers %j forbid %j', (tags, headers, bans) => {
  const metaTags = Object.fromEntries(Object.entries(tags).map(([name, content]) => [name, [content]]));
  expect(Object.keys(pageControls('Finder', metaTags, headers))).toEqual(bans);
});

test.each([
  '/logout',
  '/logout.html',
  '/users/sign_out',
  '/Account/LogOff',
  '/wiki/Special:UserLogout',
  '/doku.php?do=logout',
  '/doku.php?id=start&do=edit',
  '/index.php?logout=yes',
  '/items/5/delete',
  '/delete-item/5',
  '/admin/deleteUser.php',
  '/pages/removepage.action?pageId=3',
  '/index.php?title=X&action=delete',
  '/list?del=4',
  '/post.php?post=1&_wpnonce=abc',
  '/Выход',
])('%s would change something', (path) => {
  expect(findAction(new URL(path, PAGE).href)).toBeDefined();
});

test.each([
  '/help/how-to-delete-a-file',
  '/help/how-to-log-out',
  '/docs/sql-delete.html',
  '/docs/logout-procedure',
  '/2024/05/password-reset-policy',
  '/doku.php?id=howto:delete',
  '/doku.php?id=howto:logout',
  '/index.php?title=Delete&action=view',
  '/catalog/outlet',
  '/blog-outline',
  '/dialog-out',
  '/delivery?id=3',
])('%s is only a page', (path) => {
  expect(findAction(new URL(path, PAGE).href)).toBeUndefined();
});

test.each([
  ['/login?next=/a', true],
  ['/wp-login.php', true],
  ['/users/sign_in', true],
  ['/doku.php?id=a&do=login', true],
  ['/index.php?title=Special:UserLogin', true],
  ['/realms/x/protocol/openid-connect/auth?client_id=1', true],
  ['/authors', false],
  ['/docs/oauth.html', false],
  ['/login/help.html', false],
])('whether %s is a login page: %s', (path, isLogin) => {
  expect(isLoginUrl(new URL(path, PAGE).href)).toBe(isLogin);
});
