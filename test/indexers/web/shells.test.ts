import { expect, test } from 'vitest';
import { isShell } from '../../../indexers/web/render/shell.js';
import { extractHtml } from '../../../parsers/html/extract.js';
import { DEFAULT_LIMITS } from '../../../src/core/limits.js';
import { normalizePageUrl } from '../../../src/core/route.js';
import { makeCrawl } from '../../support/indexing.js';
import { page } from '../../support/site.js';

const SCRIPT = '<script src=a.js></script>';
const SHELL = `<title>Portal</title><div id=root></div>${SCRIPT}`;

test.each([
  [true, SHELL],
  [true, `<header>Company portal</header><app-root>Loading…</app-root><footer>Call us</footer>${SCRIPT}`],
  [
    true,
    `<noscript>Sorry, this needs more.</noscript><div id="app"><div class=spinner></div></div>${SCRIPT}`,
  ],
  [true, `<h1>Staff</h1><p>Загрузка...</p>${SCRIPT}`],
  [
    true,
    `<h1>Staff</h1><ul id=people></ul><script>fetch('a').then(document.getElementById('people'))</script>`,
  ],
  [true, `<div ng-app><p>{{ name }}</p></div>${SCRIPT}`],
  [false, '<div id=root></div>'],
  [false, `<p>Closed today.</p><div class=clear></div><div id=popup></div>${SCRIPT}`],
  [false, `<img src=photo.jpg>${SCRIPT}`],
  [false, `<div id=root><p>Built on the server</p></div>${SCRIPT}`],
  [false, '<script type="application/ld+json">{}</script>'],
  [false, `<p>${'A long article. '.repeat(200)}<div id=app></div>${SCRIPT}`],
])('a shell: %s, %s', (expected, html) => {
  const { text } = extractHtml(html, DEFAULT_LIMITS, { withoutBoilerplate: true });
  expect(isShell(text, () => html)).toBe(expected);
});

test.each([
  ['#/отпуск#top', '#/%D0%BE%D1%82%D0%BF%D1%83%D1%81%D0%BA'],
  ['#!/a?b=1', '#!/a?b=1'],
  ['#!a', '#!a'],
  ...['#/', '#!', '#!/', '#top', '#a#/b'].map((fragment) => [fragment, '']),
])('the route of %s is %j', (fragment, route) => {
  expect(normalizePageUrl(`http://a.test/${fragment}`)).toBe(`http://a.test/${route}`);
});

test('with no browser, the summary counts the pages that need one and says what to install', async () => {
  const { site, index } = await makeCrawl({
    '/': page('front', '/a', '/b', '/c#/part'),
    '/c': page('plain'),
    '*': SHELL,
  });
  const configure = (keys = {}) =>
    index.configure({ IndexedArea: { HttpPrefix: site.url(), ...keys }, Browser: './no-such-browser' });
  await configure();
  for (let run = 0; run < 2; run++) {
    const { complete, notes } = await index.run();
    expect([complete, notes.join()]).toEqual([
      true,
      expect.stringMatching(/2 pages need a browser.*no-such-browser/),
    ]);
  }
  expect(index.urls()).toEqual(['/', '/a', '/b', '/c']);
  expect(index.explain('/a').reason).toContain('no browser');
  await configure({ Render: 'Never' });
  expect((await index.run()).notes).toEqual([]);
});
