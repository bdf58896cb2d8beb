import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { TestIndex } from '../../support/indexing.js';
import { page, startSite } from '../../support/site.js';

/** It logs its calls, and does what the file `trouble` says. */
const PARSER = `import { appendFileSync, readFileSync } from 'node:fs';
  export default async (bytes) => {
    appendFileSync(new URL('calls', import.meta.url), '.');
    const trouble = readFileSync(new URL('trouble', import.meta.url), 'utf8');
    if (trouble === 'killed') process.kill(process.pid, 'SIGKILL');
    while (trouble === 'starved') await new Promise((resolve) => setTimeout(resolve, 100));
    return { text: Buffer.from(bytes).toString() };
  };`;

async function oneRecord(where: string, Limits = {}) {
  const folder = tempFolder({ 'parser.mjs': PARSER, trouble: '', calls: '' });
  const site = await startSite({ '/': page('front', '/a.rec') });
  const IndexedArea = where === 'file' ? { FilePrefix: 'share' } : { HttpPrefix: site.url('/') };
  const DocFormat = { MimeType: 'application/x-record', Extensions: ['rec'], Module: './parser.mjs' };
  const index = await TestIndex.create('', { IndexedArea, DocFormat, Limits }, folder);
  return {
    index,
    edit(body: string) {
      writeFiles(folder, { 'share/a.rec': body });
      site.routes['/a.rec'] = { body, headers: { 'content-type': DocFormat.MimeType } };
    },
    run(trouble = '') {
      writeFiles(folder, { trouble });
      return index.run();
    },
    calls: () => readFileSync(join(folder, 'calls')).length,
  };
}

test.each([
  ['file', 'killed'],
  ['file', 'starved'],
  ['page', 'killed'],
])('a %s whose parser is %s once keeps its text, and is read by the next run', async (where, trouble) => {
  const { index, edit, run } = await oneRecord(where, trouble === 'starved' ? { ParseTime: 2 } : {});
  edit('alpha');
  await run();
  edit('bravo');
  expect(await run(trouble)).toMatchObject({ failed: 1, updated: 0, complete: true });
  expect(await index.find('alpha')).toHaveLength(1);
  expect(await run()).toMatchObject({ failed: 0, updated: 1 });
  expect(await index.find('bravo')).toHaveLength(1);
});

test.each(['file', 'page'])('a %s that kills its parser twice is left until it changes', async (where) => {
  const { index, edit, run, calls } = await oneRecord(where);
  edit('alpha');
  for (const isTried of [true, true, false]) {
    const callsBefore = calls();
    expect(await run('killed')).toMatchObject({ failed: 1 });
    expect(calls() > callsBefore).toBe(isTried);
  }
  edit('bravo');
  await run();
  expect(await index.find('bravo')).toHaveLength(1);
});
