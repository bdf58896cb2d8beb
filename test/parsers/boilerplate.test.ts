import { expect, test } from 'vitest';
import { headingsOf, openParser } from './support.js';

const { documentOf, textOf } = openParser();
const LINKS = '<a href="/">Home</a> | <a href="/contacts">Contacts</a>';
const CONTENT = '<h1>Boilers</h1><p>Inspection</p>';

test.each([
  `<nav>Sections: ${LINKS}</nav>`,
  '<div role="navigation">Sections</div>',
  '<header><h1>Acme</h1>We make everything</header>',
  '<footer><h3>Acme</h3>All rights reserved</footer>',
  '<div id="footer">All rights reserved</div>',
  '<div class="row site-footer">All rights reserved</div>',
  `<ul class="topMenu"><li>${LINKS}</ul>`,
  `<table><tr><td class=left_nav>${LINKS}</table>`,
  `<aside>${LINKS}</aside>`,
  '<div class="breadcrumbs">Home / Services</div>',
  '<div id="cookie-banner">We use cookies</div>',
  '<section class="cookie_consent">We use cookies</section>',
  '<div class="cookies">We use cookies <button>OK</button></div>',
  '<noscript>Switch on JavaScript</noscript>',
])('%s is left out, before the content or after it', async (boilerplate) => {
  for (const html of [boilerplate + CONTENT, CONTENT + boilerplate]) {
    const document = await documentOf('a.html', html);
    expect(document.text).toBe('Boilers\nInspection');
    expect(headingsOf(document)).toEqual(['Boilers']);
  }
});

test.each([
  ["the canteen's menu", '<div class="menu">Borscht, needle</div>'],
  ['a note beside the text', '<aside class="sidebar">Mind the needle</aside>'],
  ['a chapter on cookies', '<div id="cookies"><h2>Cookies</h2>needle <a href=a>RFC</a></div>'],
  ['a chapter on navigation', `<section id="navigation">needle ${LINKS} ${LINKS}</section>`],
  ["an article's header", `<article><header><a href=a>needle</a> ${LINKS}</header>Text</article>`],
  ["a section's header", '<section><header>needle</header>Text</section>'],
  ["a quotation's source", '<blockquote>Text<footer>needle</footer></blockquote>'],
  ['the footers of cards', '<div>A<footer>needle</footer></div><div>B<footer>10</footer></div>'],
  ['a question that opens on a click', '<div class="card-header"><a href="#q">needle?</a></div>'],
  ['a wrapper named after what it wraps', `<div class="has-sidebar"><a href=a>needle</a>${LINKS}</div>`],
  ['what a menu with no end tag swallows', `<nav>${LINKS}<p>The needle is in this paragraph of text.</p>`],
  ['long text in a footer', `<footer>${'A long footnote. '.repeat(100)}needle</footer>`],
  ['the main part inside a header', '<header><main>needle</main></header>'],
  ['a tab that is hidden at first', '<div hidden>needle</div>'],
])('%s stays', async (_, html) => {
  expect(await textOf('a.html', CONTENT + html)).toContain('needle');
});

test.each(['h1', 'h2'])("a header with the page's only title, in %s, stays", async (tag) => {
  expect(await textOf('a.html', `<header><${tag}>Report</${tag}>Lead</header>Text`)).toBe(
    'Report\nLead\nText',
  );
});

test('a logo and a menu go even when the page has no other main heading', async () => {
  const html = `<header><h1><a href="/">Acme</a></h1><nav>${LINKS}</nav></header>Text`;
  expect(await textOf('a.html', html)).toBe('Text');
});

test('a page that is only a menu keeps it', async () => {
  expect(await textOf('a.html', `<nav>${LINKS}</nav>`)).toBe('Home | Contacts');
});

test('a menu still gives its links, and counts in telling duplicates', async () => {
  expect(await documentOf('a.html', `<nav>${LINKS}</nav>Text`)).toMatchObject({
    wholeText: 'Home | Contacts\nText',
    links: [{ text: 'Home' }, { text: 'Contacts' }],
  });
});
