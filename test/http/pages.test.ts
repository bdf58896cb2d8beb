import { parseXml } from '@rgrove/parse-xml';
import { load } from 'cheerio';
import { beforeAll, describe, expect, test } from 'vitest';
import { ru } from '../../src/http/pages/messages/ru.js';
import { column, pdf } from '../parsers/office/samples.js';
import { writeFiles } from '../support/folders.js';
import { html, manyFiles, SHARE, send, serveIntranet } from './intranet.js';

const MARKUP = '<i>"x"</i>';
const FOLDERS = Array.from({ length: 70 }, (_, index) => `room-${index + 10}`);
const AREAS = [
  { ...SHARE, DisplayPrefix: '\\\\server\\share' },
  {
    Name: MARKUP,
    FilePrefix: 'wiki',
    HttpPrefix: 'http://wiki.example.test/',
    Access: 'Everyone',
    Attributes: { team: MARKUP },
  },
];

let site;
const open = async (path, query = {}, headers = {}) =>
  load((await site.get(path, query, { accept: 'text/html', ...headers })).text);
const follow = async (link) => load((await send(new URL(link.attr('href'), site.url).href)).text);
const texts = (elements) => elements.toArray().map((_, index) => elements.eq(index).text().trim());

beforeAll(async () => {
  site = await serveIntranet(
    {
      'wiki/<i>формы.html': html(
        'Using &lt;dialog&gt; &amp; forms',
        '<pre>&lt;button onclick="go()"&gt;checkout&lt;/button&gt;</pre>',
      ),
      'wiki/parking.html': html('Parking', '<h2>Rules</h2><p>A parking permit is free.</p>'),
      'wiki/private.html': html('Rota', '<meta name="robots" content="noarchive"><p>Night rota</p>'),
      'share/Кадры/Отпуск 2026.txt': 'График отпусков и checkout.',
      'share/long.txt': `${'Filler words go here.\n\n'.repeat(20_000)}The zeppelin hangar is last.`,
      'share/split.pdf': pdf([
        column([
          'The inspection of the boiler begins on the first page and then it',
          'goes on and on for many long lines until it is at last',
        ]),
        column(['carried over to the chimney on the second page.']),
      ]),
      ...Object.fromEntries(FOLDERS.map((name) => [`share/${name}/plan.txt`, `Evacuation from ${name}`])),
      ...manyFiles('share', 21, 'Parking space'),
    },
    { IndexedArea: AREAS },
  );
});

describe('the search page', () => {
  test.each(['checkout', '<i>checkout</i>', '"><i>checkout'])('shows markup as text for %s', async (text) => {
    const $ = await open('/', { text });
    expect($('input[name=text]').val()).toBe(text);
    expect(texts($('.result h2'))).toContain('Using <dialog> & forms');
    expect(texts($('.snippet'))).toContain('<button onclick="go()">checkout</button>');
    expect(texts($('.address span'))).toContain('wiki.example.test/<i>формы.html');
    expect(texts($('.facets span'))).toContain(MARKUP);
    expect($('dialog, i, [onclick]')).toHaveLength(0);
  });

  test("shows a share's path as people know it, and links to the file", async () => {
    const $ = await open('/', { text: 'отпуск' });
    expect($('.copy').attr('data-path')).toBe('\\\\server\\share\\Кадры\\Отпуск 2026.txt');
    expect(texts($('.snippet mark'))).toEqual(['отпусков']);
    expect((await follow($('.result h2 a'))).text()).toBe('График отпусков и checkout.');
  });

  test('keeps facets, order, page and language in its links', async () => {
    let $ = await open('/', { text: 'parking', lang: 'ru' });
    expect($('h1').text()).toBe('22 результата');
    $ = await follow($('.facets a:contains("share")'));
    $ = await follow($('.switch a:contains("По дате")'));
    $ = await follow($('.paging a:contains("3")'));
    expect($('h1').text()).toBe('21 результат');
    expect($('.result')).toHaveLength(1);
    expect(texts($('[aria-current]'))).toEqual(['По дате', 'share 21', '3']);
    expect((await follow($('.facets [aria-current]')))('h1').text()).toBe('22 результата');
  });

  test('lists all the values of a facet on request, though /search gives the commonest', async () => {
    expect((await site.get('/search', { text: 'evacuation' })).json().facets.folder).toHaveLength(20);
    const $ = await follow((await open('/', { text: 'evacuation' }))('.facets .more'));
    expect(texts($('#all-values li span'))).toEqual(FOLDERS);
  });

  test('puts the ends of a range of dates in order, and refuses a day that is none', async () => {
    const $ = await open('/', { text: 'parking', since: '2021-05-01', until: '2020-02-03' });
    expect(texts($('.chosen a'))).toEqual(['Changed from 3 Feb 2020 until 1 May 2021']);
    expect((await open('/', { text: 'parking', since: '2021-02-30' }))('.error').text()).toContain('"since"');
  });

  test('names missing words, and offers to require them', async () => {
    const $ = await open('/', { text: 'parking permit' });
    expect($('.missing s').first().text()).toBe('permit');
    const strict = await follow($('.missing a').first());
    expect(strict('input[name=text]').val()).toBe('parking +permit');
    expect(texts(strict('.result h2'))).toEqual(['Parking']);
  });

  test('says when it corrected the query, and gives advice when nothing is found', async () => {
    expect((await open('/', { text: 'parknig' }))('.correction').text()).toMatch(/parknig.*parking$/);
    const declined = await follow((await open('/', { text: 'parknig' }))('.as-typed a'));
    expect(declined('.correction, .result')).toHaveLength(0);
    expect((await open('/', { text: 'qqqqzzzz' }))('.empty').text()).toContain('Check the spelling');
  });

  test('speaks the language of the URL, else of the config, else of the browser', async () => {
    const language = async (query, accepted) =>
      (await open('/', query, { 'accept-language': accepted }))('html').attr('lang');
    expect(await language({}, 'de, ru-RU;q=0.9, en;q=0.8')).toBe('ru');
    expect(await language({}, 'de')).toBe('en');
    await site.reload({ Server: { Language: 'ru' } });
    expect(await language({}, 'en')).toBe('ru');
    expect(await language({ lang: 'en' }, 'ru')).toBe('en');
    await site.reload();
  });

  test('takes its title, logo and stylesheet from the config', async () => {
    writeFiles(site.folder, { 'logo.svg': '<svg>Our logo</svg>', 'look.css': 'body { color: red }' });
    await site.reload({ Server: { Title: MARKUP, Logo: 'logo.svg', Stylesheet: 'look.css' } });
    const $ = await open('/');
    expect($('h1').text()).toBe(MARKUP);
    expect((await follow($('link[rel=icon]'))).text()).toBe('Our logo');
    expect((await follow($('link[rel=stylesheet]').last())).text()).toBe('body { color: red }');
    await site.reload();
  });

  test('has only relative links to itself, and answers under the prefix of PublicUrl and under Collection', async () => {
    await site.reload({ Server: { PublicUrl: 'https://intranet.example.test/find', Collection: 'docs' } });
    for (const [path, root] of [
      ['/find/', './'],
      ['/docs', './'],
      ['/find/docs/', '../'],
    ]) {
      const $ = await open(path, { text: 'space' });
      const links = $('[href], [src], [action]')
        .toArray()
        .map(({ attribs }) => attribs.href ?? attribs.src ?? attribs.action);
      expect($('.result')).toHaveLength(10);
      expect(links.filter((link) => !link.startsWith(root) && !/^([#?]|http:\/\/wiki)/.test(link))).toEqual(
        [],
      );
    }
    const description = (await site.get('/opensearch.xml')).text;
    expect(parseXml(description).root.name).toBe('OpenSearchDescription');
    expect(description).toContain('"https://intranet.example.test/find/?text={searchTerms}"');
    await site.reload();
  });
});

describe('/document', () => {
  test('shows the stored text with its headings and the matches marked', async () => {
    const $ = await open('/document', { url: 'http://wiki.example.test/parking.html', text: 'permits' });
    expect(texts($('.stored h2'))).toEqual(['Rules']);
    expect(texts($('mark#match'))).toEqual(['permit']);
  });

  test('opens a long text at the page of the first match, and its pages hold all of it', async () => {
    const query = { url: site.fileUrl('share/long.txt'), text: 'zeppelin' };
    expect((await open('/document', query))('#match').parent().text()).toBe('The zeppelin hangar is last.');
    const pages = await Promise.all([0, 1, 2].map((p) => site.get('/document', { ...query, p })));
    expect(pages.flatMap(({ text }) => text.match(/<p>Filler words go here\.<\/p>/g))).toHaveLength(20_000);
  });

  test('names a page where it begins, also in the middle of a paragraph', async () => {
    const $ = await open('/document', { url: site.fileUrl('share/split.pdf') });
    expect(texts($('.stored > *'))).toEqual([
      'Page 1',
      expect.stringMatching(/^The inspection.*at last$/),
      'Page 2',
      'carried over to the chimney on the second page.',
    ]);
  });

  test('opens at the first match if the link points past a text that has since changed', async () => {
    const query = { url: 'http://wiki.example.test/parking.html', text: 'permit' };
    for (const stale of [{ at: 9999 }, { match: 9 }]) {
      expect((await open('/document', { ...query, ...stale }))('#match').text()).toBe('permit');
    }
  });

  test('is neither offered nor shown for a noarchive page', async () => {
    expect((await open('/', { text: 'rota' }))('.result a')).toHaveLength(1);
    expect(
      (await open('/document', { url: 'http://wiki.example.test/private.html' }))('.status').text(),
    ).toBe('404');
    expect((await site.get('/preview', { url: 'http://wiki.example.test/private.html' })).status).toBe(404);
  });
});

test('/open leads to a heading of a web page, and for its title to the top', async () => {
  const url = 'http://wiki.example.test/parking.html';
  expect((await site.get('/open', { url, heading: 'Rules' })).headers.location).toBe(`${url}#:~:text=Rules`);
  expect((await site.get('/open', { url, heading: 'Parking' })).headers.location).toBe(url);
});

test.each([
  [1, 'результат'],
  [3, 'результата'],
  [5, 'результатов'],
  [11, 'результатов'],
  [112, 'результатов'],
  [121, 'результат'],
])('in Russian it is %i %s', (count, noun) => {
  expect(ru.found(count)).toBe(`${count} ${noun}`);
});
