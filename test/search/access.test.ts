import { beforeAll, expect, test } from 'vitest';
import { makeConfig } from '../support/folders.js';
import { indexFiles, page } from './support.js';

const OPEN = { Name: 'open', FilePrefix: 'docs', HttpPrefix: 'https://example.test/' };
const BOARD = {
  Name: 'board',
  FilePrefix: 'board',
  HttpPrefix: 'https://example.test/board/',
  Access: ['board'],
  Attributes: { deal: 'zenith' },
};
const SECRET_URL = 'https://example.test/board/s0.html';

const OPEN_FILES = {
  'docs/plan.html': page('Holiday plan', '<p>The deal: zenith of summer. A merged cell.'),
  'docs/chart.html': page('Chart', '<p>holiday chart'),
};
const SECRET_FILES = Object.fromEntries(
  Array.from({ length: 12 }, (_, at) => [
    `board/s${at}.html`,
    page(`Merger plan ${at}`, '<h2>Holiday layoffs</h2><p>holiday plan, секретно, holiday -chart'),
  ]),
);

let withSecrets;
let withoutSecrets;
beforeAll(async () => {
  withSecrets = await indexFiles({ ...OPEN_FILES, ...SECRET_FILES }, { IndexedArea: [OPEN, BOARD] });
  withoutSecrets = await indexFiles(OPEN_FILES, { IndexedArea: [OPEN] });
});

async function allThatIsLearnt({ searcher }, text, caller?) {
  const response = await searcher.search({ text }, caller);
  const results = response.results
    .map(({ score, modified, ...rest }) => rest)
    .sort((a, b) => a.url.localeCompare(b.url));
  return { ...response, results, suggestions: await searcher.suggest(text, caller) };
}

test.each([
  ...[
    'merger',
    'mergex',
    'layofs',
    'ctrhtnyj',
    'holiday plan',
    'holiday -chart',
    'mer',
    'holiday la',
    'lay*',
  ],
  ...['area:board', 'deal:zenith', '#deal="zenith"', SECRET_URL],
])('for %s, an outsider is answered as if the hidden area did not exist', async (text) => {
  const expected = await allThatIsLearnt(withoutSecrets, text);
  expect(await allThatIsLearnt(withSecrets, text)).toEqual(expected);
  expect(await allThatIsLearnt(withSecrets, text, ['staff'])).toEqual(expected);
  expect(await allThatIsLearnt(withSecrets, text, ['board'])).not.toEqual(expected);
});

test('a hidden document has no copy and no file', async () => {
  const { searcher } = withSecrets;
  expect(await searcher.markedDocument(SECRET_URL, 'plan')).toBeUndefined();
  expect(await searcher.findIndexed(SECRET_URL)).toBeUndefined();
  expect(await searcher.findIndexed(SECRET_URL, 'all')).toMatchObject({ area: 'board', mime: 'text/html' });
});

test('access follows a new config at once, and a document in no area is hidden', async () => {
  const { searcher, folder } = withSecrets;
  searcher.useConfig(await makeConfig({ IndexedArea: { ...BOARD, Access: 'Everyone' } }, folder));
  expect((await searcher.search({ text: 'holiday', copies: 'all' })).total).toBe(12);
  expect(await searcher.suggest('merger')).toContainEqual({ text: 'Merger plan 0', url: SECRET_URL });
  expect(await searcher.suggest('chart', 'all')).toEqual([{ text: 'chart' }]);
});
