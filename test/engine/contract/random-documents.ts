import fc from 'fast-check';
import type { IndexDocument, Span } from '../../../src/core/document.js';
import type { Scope } from '../../../src/engine/principal.js';
import { page } from './builders.js';
import { formsOf, LANGUAGES, type Language } from './vocabulary.js';

export const AREAS = [
  { name: 'wiki', prefix: 'https://wiki.example.test/' },
  { name: 'hr', prefix: 'https://wiki.example.test/hr' },
  { name: 'pay', prefix: 'https://wiki.example.test/hr/pay/' },
  { name: 'Docs', prefix: 'http://docs.example.test:8080/' },
  { name: 'share', prefix: 'file:///srv/share/' },
];

const FOLDERS = [
  ...AREAS.map((area) => area.prefix),
  'https://wiki.example.test/hr/',
  'https://wiki.example.test/hr-private/',
  'https://wiki.example.test/hr?page=',
  'https://elsewhere.test/',
];

const URLS = FOLDERS.flatMap((folder) => ['', 'a', 'B.html', 'c/d', 'c/e'].map((name) => folder + name));

export const MIMES = ['text/html', 'application/pdf', 'application/msword'];
export const DEPARTMENTS = ['it', 'it support', 'Кадры', 'Sales'];
export const AUTHORS = ['Anna', 'Boris'];
export const TIMES = ['2024-12-31T23:59:59.999Z', '2025-01-01T00:00Z', '2025-06-01', '2026-03-08'].map(
  Date.parse,
);

const url = fc.constantFrom(...URLS);

function sentenceOf(words: readonly string[]): string {
  const text = words.join(' ');
  return `${text[0].toUpperCase()}${text.slice(1)}!`;
}

/** Mostly in one language, as real pages are. A sentence never begins with a number. */
function block(language: Language, maxSentences: number): fc.Arbitrary<string> {
  const everyForm = LANGUAGES.flatMap(formsOf);
  const form = fc.oneof(fc.constantFrom(...formsOf(language)), fc.constantFrom(...everyForm));
  const sentence = fc
    .array(form, { minLength: 1, maxLength: 7 })
    .filter((words) => !/^\d/.test(words[0]))
    .map(sentenceOf);
  return fc.array(sentence, { minLength: 1, maxLength: maxSentences }).map((all) => all.join(' '));
}

function bodyOf(blocks: readonly { text: string; isHeading: boolean }[]) {
  const headings: Span[] = [];
  let start = 0;
  for (const { text, isHeading } of blocks) {
    if (isHeading) headings.push([start, start + text.length]);
    start += text.length + 1;
  }
  return { text: blocks.map(({ text }) => text).join('\n'), headings };
}

function documentIn(language: Language): fc.Arbitrary<IndexDocument> {
  const shortText = fc.oneof(fc.constant(''), block(language, 2));
  const values = (all: string[]) => fc.subarray(all, { minLength: 1, maxLength: 2 });
  const blocks = fc.array(fc.record({ text: block(language, 3), isHeading: fc.boolean() }), { maxLength: 4 });
  const attributes = { department: values(DEPARTMENTS), author: values(AUTHORS) };
  const fields = fc.record({
    title: shortText,
    description: shortText,
    path: fc.subarray(formsOf(language), { maxLength: 2 }).map((words) => words.join(' ')),
    mime: fc.constantFrom(...MIMES),
    language: fc.constantFrom(language, ''),
    modified: fc.constantFrom(undefined, ...TIMES),
    attributes: fc.record(attributes, { requiredKeys: [], noNullPrototype: true }),
  });
  return fc.tuple(url, blocks.map(bodyOf), fields).map(([name, body, rest]) => {
    return page(name, body.text, { ...body, ...rest });
  });
}

const language = fc.constantFrom(...LANGUAGES);

const commit = fc.record({
  batches: fc.array(fc.array(language.chain(documentIn), { minLength: 5, maxLength: 15 }), {
    minLength: 1,
    maxLength: 2,
  }),
  removedUrls: fc.array(url, { maxLength: 5 }),
});

const linkTexts = fc.array(
  language.chain((chosen) => block(chosen, 1)),
  { minLength: 1, maxLength: 3 },
);

/** Commits that add, replace and remove documents, and then links to some of them. */
export const history = fc.record({
  commits: fc.array(commit, { minLength: 2, maxLength: 5 }),
  links: fc.dictionary(url, linkTexts, { minKeys: 20, maxKeys: 30 }),
  lastCommit: commit,
});

export const scope: fc.Arbitrary<Scope> = fc.oneof(
  fc.constant(AREAS.map((area) => ({ ...area, isVisible: true }))),
  fc
    .tuple(fc.shuffledSubarray(AREAS, { minLength: 2 }), fc.subarray(AREAS, { maxLength: 2 }))
    .map(([areas, hidden]) => areas.map((area) => ({ ...area, isVisible: !hidden.includes(area) }))),
);
