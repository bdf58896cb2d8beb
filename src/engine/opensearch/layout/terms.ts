import { LRUCache } from 'lru-cache';
import { lemmaKeys } from '../../../analysis/lemmas.js';
import { formOf, variantKeysOf } from '../../../analysis/terms.js';
import type { Zone } from '../../../analysis/zones.js';
import type { Word } from '../../../query/tree.js';
import { type Clause, prefix } from '../client/clauses.js';

// A form is indexed as it is. All other terms begin with a sign that no form holds.

/** They stand with the first and last word of a sentence, or with its only one. */
export const SENTENCE_START = '<';
export const SENTENCE_END = '>';
export const ONE_WORD_SENTENCE = '=';

/** How many sentences apart OpenSearch itself can look. As many empty ones end each document. */
export const MAX_SENTENCE_REACH = 10;

/** It stands with every word of the zone. Plain text has none. */
export function zoneTerm(zone: Zone): string {
  return `@${zone}`;
}

/** The terms that all grammatical forms of a word share. A word with no lemma has only its form. */
function lemmaTerms(form: string, languages: readonly string[]): string[] {
  const keys = lemmaKeys(form, languages);
  return keys.length === 0 ? [form] : keys.map((key) => `~${key}`);
}

const MAX_REMEMBERED_FORMS = 200_000;
const termsByLanguageAndForm = new LRUCache<string, readonly string[]>({ max: MAX_REMEMBERED_FORMS });

/** All that one of the analyser's terms is indexed under in a document of this language, its form first. */
export function indexedTerms(term: string, language: string): readonly string[] {
  const name = `${language} ${term}`;
  let terms = termsByLanguageAndForm.get(name);
  if (!terms) {
    const form = formOf(term);
    terms = [...new Set([form, ...lemmaTerms(form, [language]), ...variantKeysOf(term)])];
    termsByLanguageAndForm.set(name, terms);
  }
  return terms;
}

/** A document holds the word if it holds one of these. Not for prefixes and suffixes. */
export function termsOf(word: Word, languages: readonly string[]): string[] {
  return word.match === 'lemma' ? lemmaTerms(word.form, languages) : [word.form];
}

export function hasWildcard({ match }: Word): boolean {
  return match === 'prefix' || match === 'suffix';
}

/** The forms that begin or end as the word does. A suffix must not match the terms that begin with a sign. */
export function wildcardClause(field: string, { form, match }: Word): Clause {
  if (match === 'prefix') return prefix(field, form);
  return { regexp: { [field]: { value: `([^~%$@<>=^].*)?"${form}"`, flags: 'NONE' } } };
}

/** For scores, a stem drops its language. Most languages then agree, and a word needs few clauses. */
export function scoredTerms(terms: readonly string[]): string[] {
  return [...new Set(terms.map((term) => term.replace(/^~\w+:/, '~')))];
}

/** Lucene refuses a term of more than 32,766 bytes. This is longer than any query. */
const MAX_VALUE_LENGTH = 8000;

/** Text as a keyword field can hold it. */
export function asKeyword(text: string): string {
  return text.slice(0, MAX_VALUE_LENGTH).toWellFormed();
}

/** All that filters compare lies in one field, so that no attribute's name becomes the name of a field. */
export function filterTerm(field: string, value: string): string {
  return asKeyword(`${field}\0${value.toLowerCase()}`);
}

/** Deeper prefixes are rare, and are looked up among the whole URLs, which is slower. */
const MAX_BEGINNINGS = 24;

/** The URL up to each `/` or `?`. With these indexed, an area or a folder of any size is one term. */
export function beginningsOf(url: string): string[] {
  const separators = [...url.matchAll(/[/?]/g)].slice(0, MAX_BEGINNINGS);
  return separators.map(({ index }) => url.slice(0, index + 1));
}
