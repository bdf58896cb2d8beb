import { describe, expect, test } from 'vitest';
import { headingsOf, openParser } from './support.js';

const { documentOf, outcomeOf } = openParser();
const page = (html: string, request = {}) => documentOf('page.html', html, request);

describe('text', () => {
  test.each([
    [
      'blocks part words, and inline tags do not',
      '<h2>Parking</h2><p>Permits<br>renewal</p><table><tr><td>north</td><td>gate</td></tr></table><p><b>W</b>arehouse</p>',
      'Parking\nPermits renewal\nnorth\ngate\nWarehouse',
    ],
    [
      'end tags may be left out',
      '<ul><li>one<li>two</ul><dl><dt>a<dd>b</dl><p>c<p>d',
      'one\ntwo\na\nb\nc\nd',
    ],
    [
      'tags match in any letter case',
      '<P>one</P><DIV>two<BR>three</DIV><SCRIPT>x</ScRiPt>',
      'one\ntwo three',
    ],
    ['wrapped lines are one block', '<p>annual\r\n\t leave&nbsp;form</p>', 'annual leave form'],
    ['two line breaks end a block', 'one<br>two<br> <br>three</p>four', 'one two\nthree\nfour'],
    ['an empty line ends a preformatted block', '<pre>a &lt; b\n<i>c</i>\n\nd</pre>', 'a < b c\nd'],
    [
      'images and controls part words',
      'a<img src=x>b<button>c</button><select><option>d<option>e</select>',
      'a b c\nd\ne',
    ],
    [
      'scripts, styles and templates are not text',
      'a <script>if (a<b) "<p>x"</script><style>p{}</style><template><p>x</p></template>b',
      'a\nb',
    ],
    [
      'comments do not part words',
      'ware<!-- <p>x</p> -->house<!--> <![if !IE]>door<?php x ?>',
      'warehouse door',
    ],
    [
      'entities are decoded once',
      '&laquo;AT&T&raquo; &amp;lt; &#1071;&#x44F; &copy 5 < 6',
      '«AT&T» &lt; Яя © 5 < 6',
    ],
    ['a bracket in an attribute does not end the tag', '<p title="a > b" data-x=\'">\' y=it\'s>text', 'text'],
    ['empty XHTML elements swallow nothing', '<title/><script src="a"/><iframe src="b"/><p>text</p>', 'text'],
    [
      'noindex hides text across elements',
      '<p>a<noindex>x</p><p>x</noindex>b<!-- noindex -->x<!--/noindex-->c',
      'a\nb c',
    ],
    ['a permalink sign is not text', '<h2>Leave<a href="#leave">¶</a></h2>', 'Leave'],
    ['nor is one written as a number', '<h2>Leave<a href="#leave">&#xB6;</a></h2>', 'Leave'],
    [
      'the name of an icon is no word',
      '<i aria-hidden="true" class="material-icons">phone</i>Helpdesk<mat-icon>home</mat-icon>line',
      'Helpdesk line',
    ],
    [
      'a marker does not join the word beside it',
      'Tasks<span class="badge badge-red"><span>1</span>2</span>open<span class=sr-only>now</span>, <b aria-hidden=true>x</b>y',
      'Tasks 12 open now, x y',
    ],
    [
      'a footnote stands apart, and a unit or an ordinal does not',
      'leave<sup><a href=#n>1</a></sup>. 5 м<sup>2</sup>, 1<sup>st</sup>, 10<sup>3</sup>, H<sub>2</sub>O',
      'leave 1. 5 м2, 1st, 10 3, H2O',
    ],
    ['a plain span parts nothing', '<span class="big">W</span>are<span>house</span>', 'Warehouse'],
    [
      'two links in a row are two words, unless they are one link',
      '<a href=a>Home</a><a href=b>Ne</a><a href=b>ws</a>',
      'Home News',
    ],
    ['an icon with no end tag ends with its block', '<p><i class=material-icons>phone</p>text', 'text'],
    [
      'a picture says its alternative text, unless that is a file name',
      'See<img alt="floor plan"><img alt="img_01.PNG"><svg role=img aria-label=exits></svg>here',
      'See floor plan exits here',
    ],
    ['a page may be cut off inside a tag', '<p>text</p><a href="x', 'text'],
  ])('%s', async (_, html, text) => {
    expect((await page(html)).text).toBe(text);
  });

  test('a page nested 100,000 deep is read, stray end tags and all', async () => {
    const html = `${'<div class="menu"><b>'.repeat(100_000)}bottom${'</li></i>'.repeat(100_000)}`;
    expect((await page(html)).text).toBe('bottom');
  });
});

describe('zones and properties', () => {
  test('title, description and headings are apart from each other', async () => {
    const document = await page(`<html lang="RU-ru"><title> Using <dialog>
      &amp; forms </title><META NAME="Description" CONTENT="How &amp; why"><meta name=author content="A. Petrova">
      <meta property="article:modified_time" content="2026-05-04T10:00:00Z">
      <h1>First<br>line</h1><p>Text<h2><b>Sec</b>ond</h3>More<h3></h3><svg><title>icon</title></svg>`);
    expect(document).toMatchObject({
      title: 'Using <dialog> & forms',
      description: 'How & why',
      text: 'First line\nText\nSecond\nMore',
      language: 'ru',
      modified: Date.UTC(2026, 4, 4, 10),
      attributes: { author: ['A. Petrova'] },
    });
    expect(headingsOf(document)).toEqual(['First line', 'Second']);
  });

  test('a heading with no end tag does not take the page', async () => {
    expect(headingsOf(await page('<h1>Title<p>Text<p>More'))).toEqual(['Title']);
  });

  test('every robots tag is kept, under its name', async () => {
    const { metaTags } = await page(`<META NAME="Robots" CONTENT="NOINDEX"><meta name=robots content=nofollow>
      <meta name="YServer" content="none"><meta name="__proto__" content="x">text`);
    expect(Object.entries(metaTags)).toEqual([
      ['robots', ['NOINDEX', 'nofollow']],
      ['yserver', ['none']],
      ['__proto__', ['x']],
    ]);
  });

  test.each([
    ['0; Url=portal/start.html', { seconds: 0, href: 'portal/start.html' }],
    ["5;URL='a b.html'", { seconds: 5, href: 'a b.html' }],
    ['1.5, next.html', { seconds: 1, href: 'next.html' }],
    ['30', undefined],
    ['30; ', undefined],
  ])('a refresh of %j leads to %j', async (content, refresh) => {
    expect((await page(`<meta http-equiv=Refresh content="${content}">`)).refresh).toEqual(refresh);
  });

  test('a refresh for browsers without scripts counts only on a page with no text of its own', async () => {
    const fallback = '<noscript><meta http-equiv=refresh content="0; url=plain.html">Go on</noscript>';
    expect((await page(`${fallback}<p>Text`)).refresh).toBeUndefined();
    expect((await page(fallback)).refresh?.href).toBe('plain.html');
  });
});

describe('links', () => {
  test('links come from anchors, image maps and frames, with their text', async () => {
    const document = await page(`<base target=_top><base href="/wiki/"><base href="/other/">
      <link rel=stylesheet href=a.css><link REL="Canonical" href="/guide">
      <a href="?sort=new&amp;page=2&copy=1">Next <b>page</b></a> <a href=b/ rel="ugc NoFollow"><p>Two</p><p>blocks</a>
      <a href=" c "><img alt="Logo"></a> <a href="#top">Top</a> <a name=x>Place</a> <a href=d>Open<a href=e>ed</a>
      <map><area href=f alt=Hall></map><frame src=g><iframe src=h>No frames</iframe><noindex><a href=i>Hidden</a>`);
    expect(document).toMatchObject({ base: '/wiki/', canonical: '/guide' });
    expect(document.links.map(({ href, text }) => `${href}|${text}`)).toEqual([
      '?sort=new&page=2&copy=1|Next page',
      'b/|Two blocks',
      ' c |Logo',
      'd|Open',
      'e|ed',
      'f|Hall',
      'g|',
      'h|',
      'i|',
    ]);
    expect(document.links.filter(({ nofollow }) => nofollow).map(({ href }) => href)).toEqual(['b/']);
  });

  test.each([
    ['<embed src=a.pdf><object data=b.pdf><param name=src value=c.pdf></object>', 'a.pdf b.pdf c.pdf'],
    ['<iframe src="v.html?file=%2Fa.pdf"></iframe>', 'v.html?file=%2Fa.pdf /a.pdf'],
    ['<link rel=next href=2><link rel=alternate type=application/rss+xml href=feed>', '2'],
    ['<svg><a xlink:href=a><text>A</text></a></svg>', 'a'],
    ['<select><option value=/a.html>A<option value=7>B</select>', '/a.html'],
    [
      `<tr onclick="location.href='a'"><td data-href=b><button onclick="window.open('c', '_blank')">`,
      'a b c',
    ],
    [
      `<a href="javascript:showFile('/a.docx')">A</a><a href=# onclick="open('b');return false">B</a>`,
      '/a.docx b',
    ],
    [`<button onclick="location='delete.php?id=1'"><button onclick="location='a?id=' + id">`, ''],
  ])('%s points at %j', async (html, hrefs) => {
    expect((await page(html)).links.map(({ href }) => href).join(' ')).toBe(hrefs);
  });

  test('a page of frames has no text, and still gives its links', async () => {
    expect(await outcomeOf('a.html', '<frameset><frame src=menu.html></frameset>')).toMatchObject({
      status: 'no-text',
      document: { links: [{ href: 'menu.html' }] },
    });
  });

  test('links past the limit are left out, with a warning; those past the text limit are not', async () => {
    const small = openParser({ limits: { linksPerPage: 2, textLength: 4 } });
    const document = await small.documentOf(
      'a.html',
      'long text <a href=a>a</a><a href=b>b</a><a href=c>c</a>',
    );
    expect(document).toMatchObject({ text: 'long', truncated: true, links: [{ href: 'a' }, { href: 'b' }] });
    expect(document.warnings).toEqual(['its links past Limits.LinksPerPage were left out']);
  });
});

describe('Content and Remove', () => {
  const html = `<title>Boilers</title><header>Switchboard <a href="/map.html">Map</a></header>
    <main><h2>Boiler</h2>in<b>spec</b>tion<span class="promo">Raffle</span>day <nav>Steps</nav></main>
    <table><tr><td>Cell</table><div class="promo">Raffle</div>`;

  test('removed parts are not text, and their links are still given', async () => {
    const document = await page(html, { remove: ['header', '.promo'] });
    expect(document.text).toBe('Boiler\ninspection day\nCell');
    expect(document.links).toMatchObject([{ href: '/map.html' }]);
  });

  test('Content is taken as it is, once, with the title and every link', async () => {
    const document = await page(html, {
      content: ['main', 'main h2', 'body > table > tbody td'],
      remove: ['.promo'],
    });
    expect(document).toMatchObject({ title: 'Boilers', text: 'Boiler\ninspection day\nSteps\nCell' });
    expect(headingsOf(document)).toEqual(['Boiler']);
    expect(document.links).toHaveLength(1);
  });

  test('a page where Content matches nothing is read whole, with a warning', async () => {
    const document = await page('<p>Text</p>', { content: ['main'] });
    expect(document).toMatchObject({ text: 'Text', warnings: [expect.stringContaining('Content')] });
  });

  test('a page too deep for selectors is refused', async () => {
    const outcome = await outcomeOf('a.html', '<div>'.repeat(100_000), { content: ['main'] });
    expect(outcome).toMatchObject({ status: 'too-large', reason: expect.stringContaining('deeper') });
  });
});

describe("a platform's layout", () => {
  const layout = { content: ['#title', 'div.body'], remove: ['.edit'] };
  const html = `<div>Menu <a href=a>A</a></div><h1 id=title>Leave</h1><p class=body>From the wiki</p>
    <div class="wide body"><h2>Forms<span class=edit><span>[</span><a href=b>edit</a>]</span></h2>Sign</div>Footer`;

  test('gives the content without its noise, and every link', async () => {
    const document = await page(html, { layout });
    expect(document).toMatchObject({ text: 'Leave\nForms\nSign', links: [{ text: 'A' }, { href: 'b' }] });
    expect(headingsOf(document)).toEqual(['Leave', 'Forms']);
  });

  test('yields to Content, adds to Remove, and leaves alone a page that it does not fit', async () => {
    expect((await page(html, { layout, content: ['p'] })).text).toBe('From the wiki');
    expect((await page(html, { layout, remove: ['h1'] })).text).toBe('Forms\nSign');
    expect((await page('<p>Text', { layout })).text).toBe('Text');
  });
});

describe('login forms', () => {
  const form = '<form>Name <input name=user> Password <input type=PASSWORD></form>';
  const hints = '<p>Ask the help desk if you have lost it.</p>'.repeat(10);

  test.each([
    ['a bare form', form, true],
    [
      'a form with hints, on a page that says what it is',
      `<title>Вход в систему</title>${form}${hints}`,
      true,
    ],
    ['an article beside a login box', `<title>News</title>${form}${hints}`, false],
    [
      'a short page with a login box in its header',
      `<header>${form}</header><main>Closed today</main>`,
      false,
    ],
    ['a page about logging in', '<title>Log in</title>Use your password.', false],
  ])('%s', async (_, html, isLoginForm) => {
    expect((await page(html)).isLoginForm).toBe(isLoginForm);
  });
});
