/**
 * Known-item search on a real site: someone knows that a page exists, and types what it is called. The
 * queries are link texts and titles. Each is taken out of a copy of the site, so no engine finds it verbatim
 * there: every link with a query's text goes, and for a title also the page's own title and heading.
 */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type CheerioAPI, load } from 'cheerio';
import { seededRandom } from '../support/random.js';
import type { Collection, TestDocument } from './collection.js';
import { BLOCKS } from './manual.js';

/** Of each kind. Titles are taken from at most so great a share of the pages. */
const QUERIES = 200;
const UNTITLED_SHARE = 0.25;
const MAX_QUERY_WORDS = 8;
/** Kept from the peer, which has no way to tell boilerplate from content. */
const BOILERPLATE =
  'script, style, nav, header, footer, aside, .navheader, .navfooter, .docnav, [role=navigation]';
/** What leads a name in a table of contents or a link to the next page. With nothing after it, it names nothing. */
const SECTION_NUMBER =
  /^(?:След\.|Пред\.|Next|Prev)?(?:(?:Chapter|Section|Part|Appendix|Глава|Раздел|Приложение) )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*(?:\. |\.?$)/;
const SITE_NAME = / [-—|] .*$/;

function parse(file: string): CheerioAPI {
  return load(readFileSync(file), { xml: { xmlMode: false } });
}

function asQuery(text: string): string {
  const query = text.replace(/\s+/g, ' ').trim().replace(SECTION_NUMBER, '').toLowerCase();
  const isTypable = /^[\p{L}\p{N}][\p{L}\p{N} ,.'_-]*$/u.test(query) && /\p{L}{3}/u.test(query);
  return isTypable && query.split(' ').length <= MAX_QUERY_WORDS ? query : '';
}

/** For each text, the pages that it names. */
class Names extends Map<string, Set<string>> {
  add(text: string, page: string): void {
    if (text) this.set(text, (this.get(text) ?? new Set()).add(page));
  }

  /** Of those that name one page alone. */
  sample(count: number): [text: string, page: string][] {
    const random = seededRandom(count);
    const unique = [...this].filter(([, pages]) => pages.size === 1);
    const shuffled = unique.map((entry) => ({ entry, order: random() })).sort((a, b) => a.order - b.order);
    return shuffled.slice(0, count).map(({ entry: [text, [page]] }) => [text, page]);
  }
}

function readNames(root: string, pages: readonly string[]): { links: Names; titles: Names } {
  const [links, titles, known] = [new Names(), new Names(), new Set(pages)];
  for (const page of pages) {
    const $ = parse(join(root, page));
    titles.add(asQuery($('title').text().replace(SITE_NAME, '')), page);
    const base = new URL($('base').attr('href') ?? '', pathToFileURL(join(root, page)));
    for (const link of $('a[href]')) {
      // A link to a part of a page names that part.
      if (/[#:]/.test(link.attribs.href) || link.attribs.href.startsWith('/')) continue;
      const target = relative(root, fileURLToPath(new URL(link.attribs.href, base)));
      if (target !== page && known.has(target)) links.add(asQuery($(link).text()), target);
    }
  }
  return { links, titles };
}

export interface KnownItemOptions {
  /** Leaves the queries in the site. A ranking that only suits pages without their names falls here. */
  readonly keepNames?: boolean;
}

/** Writes a copy of the site without its queries into `folder`. */
export function readKnownItems(
  name: string,
  root: string,
  folder: string,
  { keepNames }: KnownItemOptions,
): Collection {
  const pages = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.html'))
    .sort();
  const { links, titles } = readNames(root, pages);
  const byTitle = titles.sample(Math.min(QUERIES, Math.floor(pages.length * UNTITLED_SHARE)));
  const targets = new Map([...links.sample(QUERIES), ...byTitle]);
  const untitled = new Map(byTitle.map(([text, page]) => [page, text]));

  const documents = pages.map((page): TestDocument => {
    const $ = parse(join(root, page));
    $('a[href]')
      .filter((_, link) => !keepNames && targets.has(asQuery($(link).text())))
      .remove();
    if (!keepNames && untitled.has(page)) {
      $('title').text('');
      $('h1, h2').first().remove();
    }
    mkdirSync(dirname(join(folder, page)), { recursive: true });
    writeFileSync(join(folder, page), $.html());
    $(BOILERPLATE).remove();
    $(BLOCKS).after(' ');
    return { name: page, title: $('title').text(), text: $('body').text() };
  });
  const queries = [...targets].map(([text, page]) => ({ text, grades: new Map([[page, 1]]) }));
  return { name, documents, queries, site: { folder, exclude: [] } };
}
