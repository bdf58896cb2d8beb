import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { html, manyFiles, SHARE, serveIntranet } from './intranet.js';

const HR = {
  Name: 'personnel',
  FilePrefix: 'share/hr',
  Access: 'hr',
  Attributes: { department: 'staffing' },
};
const USERS = [
  { Name: 'olga', Token: 'token-of-olga-0123456789', Groups: 'hr' },
  { Name: 'ivan', Token: 'token-of-ivan-0123456789', Groups: 'sales' },
];
const OLGA = { authorization: `Bearer ${USERS[0].Token}` };
const OUTSIDERS = [{}, { authorization: `Bearer ${USERS[1].Token}` }];

const QUERIES = [
  'budget',
  'budget meeting',
  'budget zanzibar',
  'zanzibar',
  'zanzibra',
  'zan',
  'zan*',
  'яфтяшифк',
  '"severance zanzibar"',
  'budget -zanzibar',
  'area:personnel',
  'department:staffing',
  'mime:html',
  'url:*',
  'увольнения',
  'увол',
];

let site;

beforeAll(async () => {
  site = await serveIntranet(
    {
      'share/plan.txt': 'The budget meeting is on Monday.',
      'share/menu.txt': 'The canteen budget is small.',
      'share/hr/layoffs.html': html(
        'Zanzibar layoffs',
        '<h1>Увольнения</h1><p>Severance zanzibar budget.</p>',
      ),
      // Enough to make the query "budget meeting" need no relaxing, were they counted.
      ...manyFiles('share/hr', 12, 'Budget meeting on zanzibar'),
    },
    { IndexedArea: [SHARE, HR], Server: { Users: USERS } },
  );
});

/** What a caller gets from every route, less what differs between any two answers. */
async function everythingShownTo(headers) {
  const urls = [site.fileUrl('share/hr/layoffs.html'), `${site.fileUrl('share')}/x/../hr/note-1.txt`];
  const requests = [
    ...QUERIES.flatMap((text) => [
      ['/search', { text }],
      ['/search', { text, how: 'tm', group: 'area', explain: 1 }],
      ['/search', { text, filter: 'area:personnel' }],
      ['/suggest', { text }],
      ['/', { text }],
      ['/', { text, xml: 'yes' }],
      ['/xmlsearch', { query: text }],
    ]),
    ...['/document', '/preview', '/file', '/picture', '/open'].flatMap((path) =>
      urls.map((url) => [path, { url }]),
    ),
    ...['/', '/healthz', '/metrics', '/admin', '/admin/failures.csv', '/openapi.json'].map((path) => [
      path,
      {},
    ]),
  ];
  const answers = [];
  for (const [path, query] of requests) {
    const { status, text } = await site.get(path, query, headers);
    answers.push({ path, query, status, text: text.replace(/<reqid>.*?<|<response date=".*?"/g, '') });
  }
  return answers;
}

test('a member of the group finds, is offered and opens its documents', async () => {
  const url = site.fileUrl('share/hr/layoffs.html');
  const found = (await site.get('/search', { text: 'budget meeting' }, OLGA)).json();
  expect(found).toMatchObject({ total: 13, relaxed: false, facets: { department: [{ count: 12 }] } });
  expect((await site.get('/search', { text: 'zanzibra' }, OLGA)).json().correction.text).toBe('zanzibar');
  expect((await site.get('/suggest', { text: 'zan' }, OLGA)).text).toContain('Zanzibar layoffs');
  expect((await site.get('/document', { url }, OLGA)).text).toContain('Severance');
  expect((await site.get('/file', { url }, OLGA)).text).toContain('Severance');
});

test('access follows a reloaded config with no new indexing, and a document in no area is hidden', async () => {
  const total = async (text, headers) => (await site.get('/search', { text }, headers)).json().total;
  await site.reload({ IndexedArea: [SHARE, { ...HR, Access: 'Everyone' }] });
  expect(await total('severance', {})).toBe(1);
  await site.reload({ IndexedArea: [HR] });
  expect(await total('canteen', OLGA)).toBe(0);
  await site.reload();
  expect(await total('severance', {})).toBe(0);
});

test('to anyone else, every route answers exactly as if the area had never existed', async () => {
  const whileHidden = await Promise.all(OUTSIDERS.map(everythingShownTo));

  rmSync(join(site.folder, 'share/hr'), { recursive: true });
  await site.reload({ IndexedArea: [SHARE] });
  await runIndex({ ...site.config, areas: site.config.areas.slice(0, 1) }, { confirmRemoval: true });
  await site.reload({ IndexedArea: [SHARE, { ...HR, Access: 'Everyone' }] });
  await expect.poll(async () => (await site.get('/search', { text: '+zanzibar' })).json().total).toBe(0);
  await site.reload({ IndexedArea: [SHARE] });

  expect(await Promise.all(OUTSIDERS.map(everythingShownTo))).toEqual(whileHidden);
});
