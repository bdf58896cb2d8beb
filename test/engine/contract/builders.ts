import type { IndexDocument } from '../../../src/core/document.js';
import type { Scope } from '../../../src/engine/principal.js';
import type { Filter, Group, Near, Phrase, Positional, Query, Word } from '../../../src/query/tree.js';

export const SITE = 'https://wiki.example.test/';
export const WHOLE_SITE: Scope = [{ name: 'wiki', prefix: SITE, isVisible: true }];

const ids = new Map<string, number>();

/** As in a catalog, a URL keeps its number. */
export function idOf(url: string): number {
  if (!ids.has(url)) ids.set(url, ids.size + 1);
  return ids.get(url) as number;
}

export function urlOf(name: string): string {
  return name.includes('://') ? name : SITE + name;
}

export function page(name: string, text: string, rest: Partial<IndexDocument> = {}): IndexDocument {
  const url = urlOf(name);
  const content = { title: '', description: '', text, headings: [], parts: [] };
  const facts = { url, path: '', mime: 'text/html', size: text.length, language: 'en', attributes: {} };
  return { id: idOf(url), acl: '', ...content, ...facts, ...rest };
}

export function word(form: string, rest: Partial<Word> = {}): Word {
  return { kind: 'word', form, match: 'lemma', ...rest };
}

export function exact(form: string): Word {
  return word(form, { match: 'exact' });
}

export function phrase(text: string, rest: Partial<Phrase> = {}): Phrase {
  const words = text.split(' ').map((form) => (form === '*' ? null : exact(form)));
  return { kind: 'phrase', words, ...rest };
}

export function either(...alternatives: Positional[]): Positional {
  return { kind: 'either', alternatives };
}

export function inSentence(left: Positional, right: Positional, rest: Partial<Near> = {}): Near {
  return { kind: 'near', left, right, unit: 'sentence', min: 0, max: 0, negated: false, ...rest };
}

export function wordsApart(left: Positional, right: Positional, min: number, max: number): Near {
  return inSentence(left, right, { unit: 'word', min, max });
}

export function group(clauses: Partial<Group>): Group {
  return { kind: 'group', required: [], optional: [], excluded: [], ...clauses };
}

export function weighted(weight: number, child: Query): Query {
  return { kind: 'weighted', weight, child };
}

export function filter(field: Filter['field'], value: string, isPrefix = false): Filter {
  return { kind: 'filter', field, value, isPrefix };
}

export const EVERYTHING = group({});
