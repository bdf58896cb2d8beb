import { zipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { Highlighter } from '../../src/search/results/highlighter.js';
import { indexFiles, marked, page } from './support.js';

const FILLER = 'Nothing of note happens in this sentence of the long report. ';

let index;
beforeAll(async () => {
  index = await indexFiles({
    'docs/best.html': page(
      'Guide',
      `<p>A boiler is a tank. ${FILLER.repeat(20)}The boiler inspection takes place every spring, before the heating is turned off. ${FILLER.repeat(20)}Boilers rust.`,
    ),
    'docs/endless.txt': `${'somewhat lengthy '.repeat(60)}zeppelin hangar ${'somewhat lengthy '.repeat(60)}`,
    'docs/code.html': page('Parts', '<p>Order 5 of the part AB-1234/5 &lt;today&gt; 😀 or tomorrow.'),
    'docs/described.html': page('Canteen', '<p>Soup', '<meta name="description" content="Menus and hours">'),
    'docs/plain.html': page('Garage', '<h1>Garage</h1><p>Open all night.'),
    'docs/secret.html': page(
      'Salaries',
      '<p>bonus 100',
      '<meta name="robots" content="nosnippet"><meta name="description" content="bonus">',
    ),
    'docs/uncopied.html': page('Prices', '<p>tariff', '<meta name="robots" content="noarchive">'),
    'docs/pack.zip': zipSync({ 'one.txt': Buffer.from('walrus'), 'two.txt': Buffer.from('narwhal') }),
  });
});

const first = async (text, more?) => (await index.search(text, more)).results[0];

test('the best passage comes first, as a whole sentence', async () => {
  const { snippets } = await first('boiler inspection');
  expect(snippets).toHaveLength(2);
  expect(snippets[0].text).toBe(
    'The boiler inspection takes place every spring, before the heating is turned off.',
  );
  expect(marked(snippets[0])).toEqual(['boiler', 'inspection']);
});

test('a request says how many passages it wants', async () => {
  expect((await first('boiler', { passages: 1 })).snippets).toHaveLength(1);
  expect((await first('boiler', { passages: 5 })).snippets.flatMap(marked).sort()).toEqual([
    'Boilers',
    'boiler',
    'boiler',
  ]);
});

test('a long sentence is cut between words', async () => {
  const [{ text }] = (await first('zeppelin hangar')).snippets;
  expect(text).toMatch(/^((somewhat|lengthy) )+zeppelin hangar( (somewhat|lengthy))+$/);
  expect(text.length).toBeLessThanOrEqual(200);
});

test('a phrase is marked as a whole, in plain text, by UTF-16 offsets', async () => {
  const [snippet] = (await first('AB-1234/5 tomorrow')).snippets;
  expect(snippet.text).toBe('Order 5 of the part AB-1234/5 <today> 😀 or tomorrow.');
  expect(marked(snippet)).toEqual(['AB-1234/5', 'tomorrow']);
});

test('when only the title matches, the description or the beginning is shown', async () => {
  expect(await first('canteen')).toMatchObject({
    titleMarks: [[0, 7]],
    snippets: [{ text: 'Menus and hours', marks: [] }],
  });
  expect((await first('garage')).snippets).toEqual([
    { text: 'Garage Open all night.', marks: [[0, 6]], start: 0 },
  ]);
});

test('a passage says which part of its document it is from, and stays inside it', async () => {
  const { snippets, places } = await first('walrus');
  expect(places).toEqual([{ kind: 'member', name: 'one.txt' }]);
  expect(snippets[0].text).not.toContain('narwhal');
});

test('nosnippet shows no text anywhere, and noarchive no copy', async () => {
  const secret = await first('bonus');
  expect(secret).toMatchObject({ title: 'Salaries', snippets: [], description: '' });
  expect(await index.searcher.markedDocument(secret.url, 'bonus')).toBeUndefined();
  const uncopied = await first('tariff');
  expect(uncopied).toMatchObject({ noArchive: true, snippets: [{ text: 'tariff' }] });
  expect(await index.searcher.markedDocument(uncopied.url, 'tariff')).toBeUndefined();
});

test('the stored copy marks every match of the query that was run, and nothing excluded', async () => {
  const document = await index.searcher.markedDocument((await first('boiler')).url, 'boilr ~ tank');
  expect(marked(document)).toEqual(['boiler', 'boiler', 'Boilers']);
});

test('a word is marked though its first letter is a capital, has an accent or is a Latin twin', () => {
  const marked = (form, text, language) =>
    Highlighter.of([{ kind: 'word', form, match: 'lemma' }])
      .marksIn(text, language)
      .map(([start, end]) => text.slice(start, end));
  expect(marked('report', 'See fig. 2, Reports', 'en')).toEqual(['Reports']);
  expect(marked('apfel', 'Die A\u0308pfel und Äpfel', 'de')).toEqual(['A\u0308pfel', 'Äpfel']);
  expect(marked('слово', 'Это Cлова и cлово', 'ru')).toEqual(['Cлова', 'cлово']);
});
