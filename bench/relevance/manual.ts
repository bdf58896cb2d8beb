import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load } from 'cheerio';
import type { Collection, JudgedQuery, TestDocument } from './collection.js';

const BOOK_INDEX = 'bookindex.html';
export const BLOCKS = 'p, div, li, dt, dd, td, th, pre, br, h1, h2, h3, h4, h5, h6';

/** Each entry of the index is a query, led by the entries above it. The pages that it links to are right. */
function readBookIndex(file: string): JudgedQuery[] {
  const $ = load(readFileSync(file));
  const termOf = (entry: ReturnType<typeof $>) =>
    entry
      .contents()
      .first()
      .text()
      .replace(/(,|\(see.*)\s*$/s, '')
      .trim();
  const gradesByText = new Map<string, Map<string, number>>();
  for (const link of $('dt > a.indexterm')) {
    const entry = $(link).parent();
    const outerEntries = entry
      .parents('dd')
      .toArray()
      .reverse()
      .map((list) => $(list).prev('dt'));
    const text = [...outerEntries, entry].map(termOf).join(' ');
    if (!/\p{L}/u.test(text)) continue;
    gradesByText.set(text, (gradesByText.get(text) ?? new Map()).set(link.attribs.href.split('#')[0], 1));
  }
  return [...gradesByText].map(([text, grades]) => ({ text, grades }));
}

function readPage(folder: string, name: string): TestDocument {
  const $ = load(readFileSync(join(folder, name)), { xml: { xmlMode: false } });
  $('.navheader, .navfooter').remove();
  $(BLOCKS).after(' ');
  return { name, title: $('title').text(), text: $('body').text() };
}

/** The PostgreSQL manual in or below this folder, with its own index as queries and right answers. */
export function readManual(root: string): Collection {
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' });
  const bookIndex = paths.find((path) => path.endsWith(BOOK_INDEX));
  if (!bookIndex) throw new Error(`There is no ${BOOK_INDEX} in ${root}.`);
  const folder = dirname(join(root, bookIndex));
  const names = readdirSync(folder).filter((name) => name.endsWith('.html') && name !== BOOK_INDEX);
  return {
    name: 'postgresql-index',
    documents: names.map((name) => readPage(folder, name)),
    queries: readBookIndex(join(folder, BOOK_INDEX)),
    site: { folder, exclude: [BOOK_INDEX] },
  };
}
