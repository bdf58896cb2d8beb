import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { openSearcher } from '../../src/search/searcher.js';
import { html, manyFiles, SHARE, serveIntranet } from '../http/intranet.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { makeConfig, tempFolder } from '../support/folders.js';

const FILLER = 'The committee met again and went through the remaining items of the agenda.\n\n';
const EXPENSES = html('Expense reimbursement', '<p>Expenses are reimbursed within five days.</p>');

const namesOf = ({ results }) => results.map(({ url }) => url.split('/').at(-1));

/** What search by meaning must do on either engine. `engineSettings` gives the settings of a new, empty index. */
export function describeHybridSearch(engineSettings: () => object) {
  describe('a hybrid search', () => {
    let intranet;
    const search = async (text: string, more = {}) =>
      (await intranet.get('/search', { text, ...more })).json();

    beforeAll(async () => {
      const { url } = await startEmbeddingsServer();
      const closedNeighbours = Array.from({ length: 150 }, (_, index) => [
        `share/hr/${index}.txt`,
        `Salary ${index}`,
      ]);
      intranet = await serveIntranet(
        {
          'share/expenses.html': EXPENSES,
          'share/costs.txt': 'Form AB-17: a refund of costs.',
          'share/pay.html': html('Заработная плата', '<p>Выплачивается дважды в месяц.</p>'),
          'share/minutes.txt': `${FILLER.repeat(300)}A penguin was seen in the yard.\n\n${FILLER.repeat(300)}`,
          'share/holiday.html': html(
            'Holidays',
            '<meta name="robots" content="nosnippet"><p>A secret holiday.</p>',
          ),
          'share/leave.html': html('Отпуск', '<p>Отпуск длится 28 дней.</p>'),
          ...manyFiles('share/notes', 12, 'Routine'),
          ...Object.fromEntries(closedNeighbours),
        },
        {
          ...engineSettings(),
          IndexedArea: [SHARE, { FilePrefix: 'share/hr', Access: 'hr' }],
          Semantic: { Url: url },
        },
      );
    });

    test('finds another language, says so, and shows the passage', async () => {
      const found = await search('возмещение расходов');
      expect(namesOf(found).sort()).toEqual(['costs.txt', 'expenses.html']);
      expect(found).toMatchObject({ total: 2, relaxed: false, correction: null });
      expect(found.results.find(({ url }) => url.endsWith('expenses.html'))).toMatchObject({
        semantic: true,
        missing: [],
        snippets: [{ text: 'Expenses are reimbursed within five days.', marks: [] }],
      });
      expect(found.facets.mime.map(({ count }) => count)).toEqual([1, 1]);
      expect((await search('возмещение расходов', { semantic: 'no' })).total).toBe(0);
    });

    test('finds a long document by a passage deep inside it', async () => {
      const { results } = await search('пингвины');
      expect(results.map(({ snippets }) => snippets[0].text)).toEqual([
        expect.stringContaining('A penguin was seen'),
      ]);
    });

    test('puts a match by words first, and shows no text of a page that allows no snippet', async () => {
      const found = await search('отпуск');
      expect(namesOf(found)).toEqual(['leave.html', 'holiday.html']);
      expect(found.results.map(({ semantic }) => semantic)).toEqual([undefined, true]);
      expect(JSON.stringify(found)).not.toContain('secret');
    });

    test('applies rights and filters before it takes the nearest', async () => {
      expect(namesOf(await search('зарплата'))).toEqual(['pay.html']);
      expect((await search('зарплата')).facets.area).toEqual([{ value: 'share', count: 1 }]);
      expect(namesOf(await search('возмещение расходов', { filter: 'ext:txt' }))).toEqual(['costs.txt']);
      expect(namesOf(await search('возмещение расходов ext:html'))).toEqual(['expenses.html']);
    });

    test.each([
      ['"возмещение расходов"', []],
      ['+возмещение +расходов', []],
      ['title:возмещение', []],
      ['возмещение расходов -refund', ['expenses.html']],
      ['возмещение расходов AB-17', ['costs.txt']],
      ['возмещение расходов Иванов', []],
      ['volcano eruption', []],
    ])('keeps quotes, operators, codes and names literal, and can find nothing: %s', async (text, names) => {
      expect(namesOf(await search(text))).toEqual(names);
    });

    test('counts, pages and sorts them with the rest', async () => {
      for (const how of ['rlv', 'tm']) {
        const pages = await Promise.all([0, 1, 2].map((p) => search('отпуск', { numdoc: 1, p, how })));
        expect(pages.map(({ total }) => total)).toEqual([2, 2, 2]);
        expect(pages.flatMap(namesOf)).toEqual(['leave.html', 'holiday.html']);
      }
    });

    test.each(['routine', 'committee agenda', '"routine"'])(
      'counts the same facets as a search by words where meaning adds nothing: %s',
      async (text) => {
        const { facets } = await search(text, { semantic: 'no' });
        expect(facets.area).toHaveLength(1);
        expect((await search(text)).facets).toEqual(facets);
      },
    );

    test('explains a score by its parts', async () => {
      const [{ score, explanation }] = (await search('отпуск', { explain: 1 })).results;
      expect(explanation.map(({ name }) => name)).toContain('meaning');
      expect(explanation.reduce((sum, { value }) => sum + value, 0)).toBeCloseTo(score, 3);
    });
  });

  describe('embedding', () => {
    async function setUp(files: Record<string, string>) {
      const model = await startEmbeddingsServer();
      const folder = tempFolder(files);
      const settings = { ...engineSettings(), IndexedArea: SHARE, Workers: 1 };
      const configOf = (Semantic) => makeConfig({ ...settings, Semantic }, folder);
      const config = await configOf({ Url: model.url, Model: 'small' });
      async function find(text: string, searchedWith = config) {
        const searcher = await openSearcher(searchedWith);
        onTestFinished(() => searcher.close());
        return namesOf(await searcher.search({ text }));
      }
      return { model, folder, config, configOf, find, index: (options = {}) => runIndex(config, options) };
    }

    test('is not repeated for unchanged text, a copy, a moved file or a full run', async () => {
      const paragraphs = ['Fire', 'Lunch', 'Wages'].map((topic) =>
        `${topic} is the subject here. ${FILLER.repeat(5)}`.replaceAll('\n', ' '),
      );
      const page = (blocks: string[]) => html('Rules', `<p>${blocks.join('<p>')}`);
      const { folder, index, find } = await setUp({
        'share/a.html': page(paragraphs),
        'share/b.html': page(paragraphs),
      });
      const embedded = async (options = {}) => (await index(options)).embedding.passages;
      expect(await embedded()).toBe(4);
      expect((await index()).embedding).toEqual({ documents: 0, passages: 0, problems: [] });
      expect(await embedded({ full: true })).toBe(0);
      rmSync(join(folder, 'share/b.html'));
      renameSync(join(folder, 'share/a.html'), join(folder, 'share/c.html'));
      expect(await embedded({ confirmRemoval: true })).toBe(0);
      expect(await find('пожар')).toEqual(['c.html']);

      writeFileSync(
        join(folder, 'share/c.html'),
        page(paragraphs.with(0, paragraphs[0].replace('Fire', 'Penguin'))),
      );
      expect(await embedded()).toBe(1);
      expect([await find('пожар'), await find('пингвин')]).toEqual([[], ['c.html']]);
    });

    test('gives the model ordinary words in lower case, and abbreviations as they were typed', async () => {
      const { model, index, find } = await setUp({ 'share/expenses.html': EXPENSES });
      await index();
      for (const text of ['Зарплата', 'ЗАРПЛАТА', 'IT Costs']) await find(text);
      const queries = model.texts.filter((text) => /зарплата|it costs/i.test(text));
      expect(queries).toEqual([' зарплата', ' зарплата', 'IT costs']);
    });

    test('starts over when the model changes, by its name or behind it', async () => {
      const { model, configOf, index, find } = await setUp({ 'share/expenses.html': EXPENSES });
      await index();
      model.seed = 'another';
      expect(await find('возмещение расходов')).toEqual([]);
      expect((await index()).embedding.passages).toBe(2);
      expect(await find('возмещение расходов')).toEqual(['expenses.html']);
      const renamed = await configOf({ Url: model.url, Model: 'large' });
      expect((await runIndex(renamed)).embedding.passages).toBe(2);
      expect(await find('возмещение расходов', renamed)).toEqual(['expenses.html']);
    });

    test('that fails leaves the words searchable, and an old vector finds no new text', async () => {
      const { model, folder, index, find } = await setUp({ 'share/a.html': EXPENSES });
      await index();
      writeFileSync(
        join(folder, 'share/a.html'),
        html('Notice', '<p>The yard is closed on Monday, for cleaning.</p>'),
      );
      model.fault = () => 500;
      const report = await index();
      expect(report).toMatchObject({ updated: 1, complete: false });
      expect(report.embedding.problems).toEqual([
        expect.stringMatching(/embeddings server .* answered 500\.$/),
      ]);
      model.fault = () => undefined;
      expect([await find('yard'), await find('возмещение расходов')]).toEqual([['a.html'], []]);
    });

    test('that has not reached a document yet does not bury it among those near in meaning', async () => {
      const wages = Array.from({ length: 12 }, (_, index) => [
        `share/${index}.html`,
        html(`Wages ${index}`, '<p>Lunch and holidays.</p>'),
      ]);
      const { model, folder, configOf, index, find } = await setUp({
        ...Object.fromEntries(wages),
        'share/old.html': html('Old salary', '<p>The salary of last year, and its tables.</p>'),
      });
      await index();
      writeFileSync(join(folder, 'share/new.html'), html('Salary', '<p>The salary of this year.</p>'));
      await runIndex(await configOf(false));
      expect((await find('salary')).slice(0, 2).sort()).toEqual(['new.html', 'old.html']);
      expect((await runIndex(await configOf({ Url: model.url, Model: 'small' }))).embedding.documents).toBe(
        1,
      );
    });

    test('passes over a text that the model refuses, and tries it again in the next run', async () => {
      const { model, index, find } = await setUp({
        'share/a.html': EXPENSES,
        'share/b.html': html('Fire', '<p>Poison</p>'),
      });
      model.fault = (texts) => (texts.includes('Poison') ? 400 : undefined);
      expect((await index()).embedding.problems).toEqual([expect.stringContaining('b.html')]);
      expect([await find('возмещение расходов'), await find('пожар')]).toEqual([['a.html'], ['b.html']]);
      model.fault = () => undefined;
      expect((await index()).embedding).toEqual({ documents: 1, passages: 1, problems: [] });
    });
  });
}
