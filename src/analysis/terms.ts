/**
 * Terms: what an index keeps for a word, and the keys under which a query finds it.
 *
 * A term is a form, followed by whatever else its keys depend on: where an identifier had its capitals,
 * and the language of a document that has stems of its own. So the keys are a function of the term
 * alone, and a match never depends on which documents share a segment. The terms of one form sort together.
 *
 * `getUserName` has the form `getusername`, that word's stem as its lemma key, and variant keys for
 * its parts: `get`, `user`, `name`, `getuser` and `username`.
 */
import { dependsOnLanguage, isStemmedLanguage, lemmaKeys } from './lemmas.js';
import { caseBreaksOf, partKeys } from './parts.js';
import { transliterationKeys } from './transliteration.js';

const SEPARATOR = '\u0001';
const AFTER_SEPARATOR = '\u0002';
const CASE_BREAKS = /^\d/;

/** The term of a word as a text spells it, in a language with no stems of its own. */
export function termOfSpelling(spelling: string, form: string): string {
  const breaks = spelling.length === form.length ? caseBreaksOf(spelling) : [];
  return breaks.length > 0 ? form + SEPARATOR + breaks.join() : form;
}

/** The same term in a document of this language. */
export function termIn(term: string, language: string): string {
  return isStemmedLanguage(language) && dependsOnLanguage(formOf(term)) ? term + SEPARATOR + language : term;
}

export function formOf(term: string): string {
  const end = term.indexOf(SEPARATOR);
  return end < 0 ? term : term.slice(0, end);
}

/** The least string above all the terms of a form. */
export function beyondTermsOf(form: string): string {
  return form + AFTER_SEPARATOR;
}

function notesOf(term: string): string[] {
  return term.includes(SEPARATOR) ? term.split(SEPARATOR).slice(1) : [];
}

/** The keys that a term shares with the other grammatical forms of its word. */
export function lemmaKeysOf(term: string): string[] {
  const languages = notesOf(term).filter(isStemmedLanguage);
  return lemmaKeys(formOf(term), languages);
}

/**
 * The keys under which other words find a term: those of its parts, and of its sound in the other
 * alphabet. They are distinct, and each begins with a sign that no form or lemma key holds.
 */
export function variantKeysOf(term: string, lemmas: readonly string[] = lemmaKeysOf(term)): string[] {
  const form = formOf(term);
  const caseBreaks = notesOf(term).find((note) => CASE_BREAKS.test(note));
  if (caseBreaks) return partKeys(form, caseBreaks.split(',').map(Number));
  return [...transliterationKeys(form, lemmas), ...partKeys(form, [])];
}
