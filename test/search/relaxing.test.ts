import { beforeAll, describe, expect, test } from 'vitest';
import { indexTexts, marked, nameOf } from './support.js';

function copies(count, name, text) {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`${name}${at}`, `${text} n${at}`]));
}

describe('relaxing', () => {
  let index;
  beforeAll(async () => {
    index = await indexTexts({
      both: `A parking permit is issued by security. ${'The office opens early and closes late. '.repeat(30)}`,
      parking: 'parking parking',
      permit: 'Work permit for the visitor',
      password: 'Password reset instructions',
      it: 'IT budget',
      budget: 'Sales budget',
      ...copies(10, 'ten', 'red apple'),
      ...copies(9, 'nine', 'green pear'),
      fruit: 'apple pear',
    });
  });

  const missingIn = ({ results }) => results.map((result) => [nameOf(result), ...result.missing].join(' '));

  test('documents with only some words follow those with all, and name what they lack as it was typed', async () => {
    const response = await index.search('Parking permits');
    expect(response).toMatchObject({ total: 3, relaxed: true, correction: null });
    expect(missingIn(response)).toEqual(['both', 'parking permits', 'permit Parking']);
  });

  test('ten documents with every word are enough, and nine are not', async () => {
    expect(await index.search('red apple')).toMatchObject({ total: 10, relaxed: false });
    expect(await index.search('green pear')).toMatchObject({ total: 10, relaxed: true });
  });

  test('a filter of the request does not change whether the query is relaxed', async () => {
    expect(await index.search('red apple', { filters: ['n1 | pear'] })).toMatchObject({
      total: 1,
      relaxed: false,
    });
  });

  test('a query that finds no more when relaxed is not called relaxed', async () => {
    expect(await index.search('password reset')).toMatchObject({ total: 1, relaxed: false });
  });

  test.each([
    ['+parking permit', ['both']],
    ['"work permit" parking', ['permit parking']],
    ['parking visitor -security', ['parking visitor', 'permit parking']],
    ['parking && visitor', []],
    ['+zeppelin parking', []],
    ['"permit parking" security', []],
  ])('%s is relaxed only if it finds nothing, and only in its plain words', async (text, results) => {
    expect(missingIn(await index.search(text)).sort()).toEqual(results);
  });

  test('a stop word alone brings in no document', async () => {
    expect(missingIn(await index.search('the password'))).toEqual(['password the']);
    expect(await index.found('the')).toBe('both permit');
    expect(await index.found('the it IT')).toBe('it');
  });

  test('a question is answered by the words that matter', async () => {
    expect(missingIn(await index.search('How do I reset my password?'))).toEqual(['password']);
    expect(missingIn(await index.search('what is the IT budget'))).toEqual(['it', 'budget IT']);
  });

  test('a long sentence keeps to its quotes until they leave nothing to find', async () => {
    const sentence = 'where do I get a parking pass or the';
    expect(await index.found(`${sentence} "work permit"`)).toBe('permit');
    expect(await index.found(`${sentence} "zeppelin licence"`)).toBe('both parking');
    expect(await index.found('is there parking for a "zeppelin licence"?')).toBe('both parking');
  });

  test('in a paragraph, quotes and signs are punctuation, but a minus still excludes', async () => {
    const paragraph = `I am looking for something (a form, a memo and/or a "letter to the guards") that tells how a
      security desk & staff issue a /parking permit/ to someone who comes here by car`;
    expect(await index.ranked(paragraph)).toContain('both');
    expect(await index.ranked(`${paragraph} -office`)).not.toContain('both');
  });
});

describe('synonyms', () => {
  let index;
  beforeAll(async () => {
    const texts = {
      vacation: 'vacation request form',
      leave: 'annual leave request',
      apart: 'leave the annual meeting',
      short: 'справка из ОК',
      long: 'справка из отдела кадров',
    };
    index = await indexTexts(texts, { Synonyms: ['vacation, annual leave', ['ОК', 'отдел кадров']] });
  });

  test('a word finds a phrase, which is marked and ranks below the typed word', async () => {
    const { results } = await index.search('vacations');
    expect(results.map((result) => marked(result.snippets[0]))).toEqual([['vacation'], ['annual', 'leave']]);
  });

  test.each([
    ['annual leave', 'apart leave vacation'],
    ['отделу кадров', 'long short'],
    ['ок', 'long short'],
    ['leave', 'apart leave'],
    ['vacation /1 request', 'leave vacation'],
    ['"vacation"', 'vacation'],
    ['!vacation', 'vacation'],
    ['request -vacation', 'leave'],
  ])('%s', async (text, names) => {
    expect(await index.found(text)).toBe(names);
  });
});
