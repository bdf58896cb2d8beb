import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../../src/core/package.js';
import { runJson } from '../../support/cli.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { TestIndex } from '../../support/indexing.js';
import { titlesFor } from '../../support/records.js';

test('the example indexes its notes, and the manual shows it as it is', async () => {
  const cwd = tempFolder();
  cpSync(packageFile('examples/source'), cwd, { recursive: true });
  expect(await runJson(['index'], { cwd })).toMatchObject({ added: 2, failed: 0 });
  expect(await runJson(['search', 'toner', 'author:helpdesk'], { cwd })).toMatchObject({
    results: [{ url: 'https://notes.example.com/1', id: 'source://notes/1', area: 'notes' }],
  });
  expect(await runJson(['explain', 'https://notes.example.com/1'], { cwd })).toMatchObject({
    state: 'indexed',
  });
  await runJson(['hide', 'https://notes.example.com/1'], { cwd });
  expect(await runJson(['search', '+toner'], { cwd })).toMatchObject({ total: 0 });
  expect(readFileSync(packageFile('docs/sources.md'), 'utf8')).toContain(
    readFileSync(join(cwd, 'notes.mjs'), 'utf8'),
  );
});

async function indexedModule(body: string) {
  const folder = tempFolder();
  const Source = { Module: 'own.mjs', Timeout: 1, Config: { api: { token: 'hunter2' } } };
  const index = await TestIndex.create(
    'source://own/',
    { IndexedArea: { Source, Access: 'Everyone' } },
    folder,
  );
  const run = (next: string) => {
    writeFiles(folder, { 'own.mjs': `export default async function* (config) { ${next} }` });
    return index.run();
  };
  await run(body);
  return { index, run };
}

test.each([
  ['throw new Error("refused " + config.api.token)', 'failed: refused ***. Nothing was removed.'],
  ['await new Promise(() => {})', 'nothing came for 1 s'],
  ['yield "text"', 'something other than an object'],
])('a module that does `%s` half-way removes nothing', async (trouble, problem) => {
  const { index, run } = await indexedModule(
    'yield { id: 1, text: "memo one" }; yield { id: 2, text: "memo two" }',
  );
  const [area] = (await run(`yield { id: 3, text: "memo three" }; ${trouble}`)).areas;
  expect(area).toMatchObject({ added: 1, removed: 0, problems: [expect.stringContaining(problem)] });
  expect(await index.find('memo')).toEqual(['1', '2', '3']);
});

test('a record with a version is read only when that changes, and may be a file', async () => {
  const file = `({ bytes: Buffer.from('<title>Rules</title><p>parking rules'), name: 'rules.html' })`;
  const others = 'yield { id: "b", text: "b" }; yield { id: "c", text: "c" }';
  const { index, run } = await indexedModule(`yield { id: "a", version: 1, read: () => ${file} }; ${others}`);
  const unreadable = (version: number) =>
    `yield { id: "a", version: ${version}, read() { throw new Error("503") } }; ${others}`;
  expect(await run(unreadable(1))).toMatchObject({ unchanged: 3, failed: 0 });
  expect(await run(unreadable(2))).toMatchObject({ failed: 1, removed: 0, complete: true });
  expect(await index.results('parking')).toMatchObject([{ title: 'Rules', mime: 'text/html' }]);
});

test.each(['version: Math.random(),', ''])(
  'a record {%s} whose access has changed, and that cannot be read, is shown to no one',
  async (version) => {
    const record = (access: string, read: string) =>
      `yield { id: 1, ${version} access: "${access}", read() { ${read} } }; yield { id: 2, text: "b" }`;
    const [readable, failing] = ['return { title: "Pay", text: "memo" }', 'throw new Error("503")'];
    const { index, run } = await indexedModule(record('staff', readable));
    await run(record('staff', failing));
    expect(await titlesFor(index, 'memo', ['staff'])).toEqual(['Pay']);
    await run(record('hr', failing));
    expect(await titlesFor(index, 'memo', ['staff', 'hr'])).toEqual([]);
    await run(record('hr', readable));
    expect(await titlesFor(index, 'memo', ['hr'])).toEqual(['Pay']);
  },
);

test.each(['version: 1,', ''])(
  'a record {%s} whose access comes only from read() is refused',
  async (version) => {
    const { index } = await indexedModule(
      `yield { id: 1, ${version} read: () => ({ text: "memo", access: "hr" }) }; yield { id: 2, text: "memo" }`,
    );
    expect(await index.find('memo')).toEqual(['2']);
    expect(index.explain('1')).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('beside its id'),
    });
  },
);

test.each(['access', 'Access', 'ACCESS'])('a record is closed by the key %s', async (key) => {
  const { index } = await indexedModule(`yield { id: 1, title: "Pay", text: "memo", ${key}: "hr" }`);
  expect(await titlesFor(index, 'memo', [])).toEqual([]);
  expect(await titlesFor(index, 'memo', ['hr'])).toEqual(['Pay']);
});

test('a record whose id is a whole text is left out', async () => {
  const { index } = await indexedModule(
    'yield { id: "x".repeat(5000), text: "memo" }; yield { id: 2, text: "memo" }',
  );
  expect(await index.find('memo')).toEqual(['2']);
});

test('values that have no JSON stop no run, and bytes may be what fetch gives', async () => {
  const { index } = await indexedModule(`
    const team = { name: 'hr' };
    team.parent = team;
    yield { id: 1, text: 'memo', attributes: { owner: { id: 7n }, team } };
    yield { id: 2, text: 'memo', access: [team] };
    yield { id: 3, name: 'a.txt', bytes: await new Response('memo in a file').arrayBuffer() };`);
  expect(await titlesFor(index, 'memo', ['hr'])).toHaveLength(2);
  expect(await index.results('file')).toHaveLength(1);
  expect(await index.results('memo')).toContainEqual(
    expect.objectContaining({ attributes: { owner: '{"id":"7"}' } }),
  );
});

test('a long text that comes as an attribute is cut, and so swells no answer', async () => {
  const { index } = await indexedModule(
    'yield { id: 1, text: "memo", attributes: { html: "x".repeat(1e6) } }',
  );
  const [{ attributes }] = await index.results('memo');
  expect(attributes.html.length).toBe(1000);
});

test('a best bet names a record by the link that its result shows', async () => {
  const url = 'https://desk.test/7';
  const { index } = await indexedModule(`yield { id: 1, url: "${url}", text: "toner" }`);
  await index.configure({
    IndexedArea: { Source: { Module: 'own.mjs' }, Access: 'Everyone' },
    BestBets: { Queries: ['printer'], Url: url },
  });
  expect(await index.results('printer')).toMatchObject([{ url, pinned: true }]);
});

test('a run for single documents names their ids, and removes no other', async () => {
  const { index } = await indexedModule(
    'for (const id of arguments[1].ids ?? ["a/я", "b"]) yield { id, text: arguments[1].ids ? "second" : "first" }',
  );
  const urls = [`source://own/${encodeURIComponent('a/я')}`];
  expect(await index.run({ urls })).toMatchObject({ updated: 1, added: 0, removed: 0 });
  expect(await index.results('first')).toHaveLength(1);
});
