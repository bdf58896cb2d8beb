/** Sets of the same documents and queries in Russian and English, made from two translated manuals. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CheerioAPI, load } from 'cheerio';
import type { Collection, JudgedQuery } from '../relevance/collection.js';

export const LANGUAGES = ['ru', 'en'] as const;
export type Language = (typeof LANGUAGES)[number];

const BLOCKS = 'p, div, li, dt, dd, td, th, pre, br, h1, h2, h3, h4, h5, h6';
/** Translations are partial. A page or a query counts as Russian from this share of Cyrillic letters. */
const MIN_CYRILLIC_SHARE = 0.6;

interface Page {
  readonly title: string;
  readonly text: string;
  /** In the same order in every translation. They are not part of the text. */
  readonly queries: readonly string[];
}

interface Manual {
  readonly name: string;
  readonly folders: Readonly<Record<Language, string>>;
  read($: CheerioAPI): Page;
}

function textOf($: CheerioAPI, selector: string): string {
  $(BLOCKS).after('\u2029');
  const blocks = $(selector).text().split('\u2029');
  return blocks.flatMap((block) => block.replace(/\s+/g, ' ').trim() || []).join('\n');
}

const withoutNumber = (heading: string) => heading.replace(/^[\w.]*\d\.\s+/, '').trim();

const MANUALS: readonly Manual[] = [
  {
    // A query is a page's first entry in the help's own index.
    name: 'libreoffice',
    folders: {
      ru: 'libreoffice-help-ru/usr/share/libreoffice/help/ru/text',
      en: 'libreoffice-help-en-us/usr/share/libreoffice/help/en-US/text',
    },
    read: ($) => ({
      title: $('title').text(),
      queries: [
        $('meta[itemprop=keywords]')
          .attr('content')
          ?.replace(/\s*[,;]\s*/g, ' ') ?? '',
      ],
      text: textOf($, '#DisplayArea'),
    }),
  },
  {
    // A query is the heading of a subsection.
    name: 'handbook',
    folders: {
      ru: 'debian-handbook/usr/share/doc/debian-handbook/html/ru-RU',
      en: 'debian-handbook/usr/share/doc/debian-handbook/html/en-US',
    },
    read($) {
      const headings = $('h3.title, h4.title').remove().toArray();
      $('.docnav, .toc, #banner, #title').remove();
      const queries = headings.map((heading) => withoutNumber($(heading).text()));
      return { title: withoutNumber($('title').text()), queries, text: textOf($, 'body') };
    },
  },
];

function isRussian(text: string): boolean {
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return count(/\p{Script=Cyrillic}/gu) > MIN_CYRILLIC_SHARE * count(/\p{L}/gu);
}

export interface ParallelSet {
  readonly name: string;
  collection(queries: Language, documents: Language): Collection;
}

function readSet(corpus: string, { name, folders, read }: Manual): ParallelSet {
  const fileOf = (language: Language, path: string) => join(corpus, folders[language], path);
  const paths = readdirSync(fileOf('ru', ''), { recursive: true, encoding: 'utf8' }).sort();
  const pages = paths
    .filter((path) => path.endsWith('.html') && existsSync(fileOf('en', path)))
    .map((path) => ({
      ru: read(load(readFileSync(fileOf('ru', path)))),
      en: read(load(readFileSync(fileOf('en', path)))),
    }))
    .filter(({ ru, en }) => isRussian(ru.text) && ru.queries.length === en.queries.length)
    // File names are searchable, so they must say nothing that a query could match.
    .map((page, index) => ({ ...page, fileName: `zz${index}zz.html` }));

  function queriesIn(language: Language): JudgedQuery[] {
    return pages.flatMap((page) => {
      const translated = page[language].queries.filter((_, index) => isRussian(page.ru.queries[index]));
      return translated.map((text) => ({ text, grades: new Map([[page.fileName, 1]]) }));
    });
  }

  return {
    name,
    collection: (queries, documents) => ({
      name: `${name}-${queries}-${documents}`,
      documents: pages.map((page) => ({ ...page[documents], name: page.fileName })),
      queries: queriesIn(queries),
    }),
  };
}

/** `corpus` is a folder that `scripts/corpus` has filled. */
export function readParallelSets(corpus: string): ParallelSet[] {
  return MANUALS.map((manual) => readSet(corpus, manual));
}
