import damerauLevenshtein from 'damerau-levenshtein';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { editCost } from '../../src/search/correction/edit-costs.js';
import { Lexicon } from '../../src/search/lexicon.js';
import { indexTexts } from './support.js';

let index;
beforeAll(async () => {
  index = await indexTexts({
    leave:
      'Заявление на отпуск. Годовой отчёт о продажах. Бюджет, объявление, ёлка и хорошие люди. Это же съезд.',
    code: 'An infix operator; max_connections; the postgres configuration table. Option j. Room 1234.',
    form: 'Fill in the request form',
    foam1: 'Shaving foam',
    foam2: 'More foam',
    names: 'Jiri says: pick leave days, set the stype. У вас DRC, Сидоров.',
    network: 'Wi-Fi for a wife',
    become: 'Хочу стать врачом',
  });
});

test.each([
  ['отпск', 'отпуск'],
  ['оптуск', 'отпуск'],
  ['Гадовой отчёт', 'Годовой отчёт'],
  ['отчтё', 'отчёт'],
  ['CONFIGURATOIN', 'CONFIGURATION'],
  ['konfiguratin', 'configuration'],
  ['max_conections', 'max_connections'],
  ['infixoperator', 'infix operator'],
  ['foem', 'foam'],
  ['foamj', 'foam'],
  ['request foem', 'request form'],
  ['title:x | годовой отчтё -zzzz', 'title:x | годовой отчёт -zzzz'],
  ['jngecr', 'отпуск'],
  ['шташч', 'infix'],
  [',.l;tn', 'бюджет'],
  ['j,]zdktybt', 'объявление'],
  ['`krf', 'ёлка'],
  ['[jhjibt k.lb', 'хорошие люди'],
  ["'nj ;t c]tpl", 'это же съезд'],
  ['Jnx`n j ghjlf;f[', 'Отчёт о продажах'],
  ['ьфч_сщттусешщты', 'max_connections'],
  ['postgres jngecr', 'postgres отпуск'],
  ['отпускк zeppelin', 'отпуск zeppelin'],
])('%s finds nothing, so %s is searched for instead', async (typed, text) => {
  const response = await index.search(typed);
  expect(response.correction).toEqual({ text, applied: true });
  expect(response.total).toBeGreaterThan(0);
  expect(response.results).toEqual((await index.search(text)).results);
});

test('a correction is only offered when the typed query finds something', async () => {
  expect(await index.search('shaving | отпск')).toMatchObject({
    total: 1,
    correction: { text: 'shaving | отпуск', applied: false },
  });
});

test.each([
  ['a real word', 'сталь', 'стать'],
  ['a real word', 'sick leave', 'pick leave'],
  ['an abbreviation', 'ЭДО', 'ЭТО'],
  ['an abbreviation', 'эдо', 'это'],
  ['an abbreviation', 'ВКС', 'DRC'],
  ['a name', 'Skype', 'Stype'],
  ['an identifier', 'xoperator', 'operator'],
  ['a name', 'skype', 'stype'],
  ['a name', 'Сидоркв', 'Сидоров'],
  ['a quoted text', '"Jira"', '"Jiri"'],
  ['a quoted text', '"годовой отчтё"', '"годовой отчёт"'],
  ['a quoted text', '"jngecr"', '"отпуск"'],
])('%s that no document has is not replaced unasked: %s', async (_kind, typed, text) => {
  const response = await index.search(typed);
  expect(response.correction).toEqual({ text, applied: false });
  expect(response.total === 0 || response.relaxed).toBe(true);
});

test('a correction can be declined', async () => {
  expect(await index.search('отпск', { correct: false })).toMatchObject({ total: 0, correction: null });
  expect(await index.search('годовой отпск', { correct: false })).toMatchObject({
    relaxed: true,
    results: [{ missing: ['отпск'] }],
  });
});

test.each([
  'отпуск',
  'отпусками',
  'tables',
  'request foam',
  '+отпск',
  'отпуск -бюджт',
  '!отпск',
  'отпск*',
  '1235',
  'zeppelin',
  'wifi',
  'InfixOperator',
  'request TABLX zeppelin',
])('%s is left as it is', async (text) => {
  expect((await index.search(text)).correction).toBeNull();
});

test('the lexicon proposes every word that is one edit away', async () => {
  const word = fc.string({ unit: fc.constantFrom(...'abcde'), minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(
    fc.uniqueArray(word, { minLength: 50, maxLength: 100 }),
    word,
    async (forms, typed) => {
      const lexicon = await Lexicon.of(
        forms.map((form) => ({ form, documents: 1 })),
        new AbortController().signal,
      );
      const proposed = lexicon
        .roughlyLike(typed, 1)
        .filter(({ form }) => editCost(typed, form, 1) !== undefined);
      const close = forms.filter((form) => damerauLevenshtein(typed, form).steps === 1);
      expect(proposed.map(({ form }) => form).sort()).toEqual(close.sort());
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
