import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { indexFiles, indexTexts, nameOf, page } from './support.js';

test('a word counts most in a title, then in a heading, then in the text', async () => {
  const { ranked } = await indexFiles({
    'docs/a.html': page('Staff news', '<h2>This week</h2><p>We open the parking soon'),
    'docs/b.html': page('Staff news', '<h2>New parking</h2><p>We open the gates soon'),
    'docs/c.html': page('Staff parking', '<h2>This week</h2><p>We open the gates soon'),
  });
  expect(await ranked('parking')).toEqual(['c', 'b', 'a']);
});

test('words that stand together rank above the same words apart', async () => {
  const { ranked } = await indexTexts({
    a: 'the night we took a long slow old train',
    b: 'we took a long slow old night train the',
  });
  expect(await ranked('night train')).toEqual(['b', 'a']);
});

test('a sentence that opens with the query ranks above a passing mention, but only in the typed form', async () => {
  const { ranked } = await indexTexts({
    a: 'Vouchers are paid for here',
    b: 'Pay with a voucher here',
    c: 'Voucher means a prepaid ticket',
  });
  expect(await ranked('voucher')).toEqual(['c', 'b', 'a']);
});

test('a copied message ranks above a page that has its words more often', async () => {
  const { ranked } = await indexTexts({
    a: 'Open the file. Open a lock file. Lock the open file, or you could not.',
    b: 'It stops with the message: could not open the lock file. Ask for help then.',
  });
  expect(await ranked('could not open the lock file')).toEqual(['b', 'a']);
});

test('for a question, a page on the topic of the best ones ranks above one that is not', async () => {
  const { ranked } = await indexTexts({
    best1: 'wing flutter speed depends on stiffness and damping',
    best2: 'wing flutter speed falls with damping and stiffness',
    other: 'the east wing has meeting rooms',
    topical: 'the thin wing has stiffness damping',
  });
  expect((await ranked('what limits wing flutter speed?')).slice(2)).toEqual(['topical', 'other']);
});

test('a title that holds the query ranks above a sentence that opens with it', async () => {
  const { ranked } = await indexFiles({
    'docs/a.html': page(
      'Glossary of terms',
      '<p>Virtual environment: a folder. Each virtual environment is apart.',
    ),
    'docs/b.html': page('12. Virtual Environments', '<p>How to make a virtual environment and use it.'),
  });
  expect(await ranked('virtual environment')).toEqual(['b', 'a']);
});

test('a file that is named as the query ranks above one that mentions it more', async () => {
  const index = await indexTexts({
    'Штатное расписание 2026': 'Должности и оклады: штатное расписание утверждено приказом',
    Протокол: 'Обсудили штатное расписание, затем снова штатное расписание',
  });
  expect(await index.ranked('штатного расписания')).toEqual(['Штатное расписание 2026', 'Протокол']);
});

test('a hyphen after a quotation of any kind excludes nothing', async () => {
  const index = await indexTexts({ schools: 'Die Model C Schulen' });
  for (const text of ['„Model C“-Schulen', '«Model C»-Schulen', '"Model C"-Schulen'])
    expect(await index.found(text)).toBe('schools');
});

test("a title that is just the query ranks first, however long the site's name after it", async () => {
  const titled = (title: string, text: string) => page(`${title} — Acme Staff Handbook Online`, `<p>${text}`);
  const { ranked } = await indexFiles({
    'docs/a.html': titled('Travel expenses of drivers', 'On travel expenses, and more on travel expenses.'),
    'docs/b.html': titled('4.2. The travel expenses', 'Keep all receipts, and hand them in within a week.'),
  });
  expect(await ranked('travel expenses')).toEqual(['b', 'a']);
});

test('a file name may shorten the words and run them together', async () => {
  const { ranked } = await indexTexts({
    notes: 'To configure a printer, or to configure a printer again, ask us',
    configprinter: 'To configure a printer, open the settings and choose it there',
  });
  expect(await ranked('configure printer')).toEqual(['configprinter', 'notes']);
});

test('a document that begins with the query ranks above one that comes to it late', async () => {
  const filler = 'The office opens early and closes late. '.repeat(40);
  const { ranked } = await indexTexts({
    a: `${filler} We hold a fire drill.`,
    b: `We hold a fire drill on each floor. ${filler}`,
  });
  expect(await ranked('fire drill')).toEqual(['b', 'a']);
});

test('ranking follows titles that change between two searches', async () => {
  const [named, other] = [page('Parking', '<p>Ask first'), page('Parking fines and fees', '<p>On parking')];
  const index = await indexFiles({ 'docs/a.html': named, 'docs/b.html': other });
  expect(await index.ranked('parking')).toEqual(['a', 'b']);
  writeFileSync(join(index.folder, 'docs/a.html'), other);
  writeFileSync(join(index.folder, 'docs/b.html'), named);
  await runIndex(index.config, { full: true });
  expect(await index.ranked('parking')).toEqual(['b', 'a']);
});

test('where a word is lacking, another of the same root is better than none', async () => {
  const index = await indexTexts({
    a: 'Аллергия на пыльцу бывает весной',
    b: 'Холодовая аллергия бывает зимой или поздней осенью',
    c: 'Аллергия на холод бывает редко, и её давно умеют лечить',
  });
  const { results } = await index.search('бывает ли аллергия на холод?');
  expect(results.map((result) => [nameOf(result), ...result.missing])).toEqual([
    ['c'],
    ['b', 'холод'],
    ['a', 'холод'],
  ]);
});

test('of two files with the name that was typed, the one that also has it as its title is first', async () => {
  const index = await indexFiles({
    'docs/mentions/currency.html': page('Uses of currency (Guide)', '<p>Currency here. Currency there.'),
    'docs/topics/currency.html': page('Currency (Guide)', '<p>What a country pays with.'),
  });
  expect((await index.search('currency')).results[0].title).toBe('Currency (Guide)');
});
