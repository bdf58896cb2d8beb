/**
 * Lemma keys: what the grammatical forms of one word have in common. Russian words get their lemmas
 * from a dictionary and all others a stem, without accents: `люди` has the key `человек`, and `cafés` has `cafe`.
 */
import { stem as englishStem } from 'porter2';
import { foldAccents } from './forms.js';
import { russianLemmas } from './russian.js';
import { snowballStem } from './snowball.js';

/** Languages in the Latin script, English aside, whose documents get their own stems. */
export const STEMMED_LANGUAGES = [
  'da',
  'de',
  'es',
  'fi',
  'fr',
  'hu',
  'it',
  'nl',
  'pt',
  'ro',
  'sv',
  'tr',
] as const;

export type StemmedLanguage = (typeof STEMMED_LANGUAGES)[number];

const LATIN_WORD = /^\p{sc=Latin}+$/u;
const CYRILLIC_WORD = /^\p{sc=Cyrillic}+$/u;
const GREEK_WORD = /^\p{sc=Greek}+$/u;
const ARABIC_WORD = /^\p{sc=Arabic}+$/u;
const HEBREW_WORD = /^\p{sc=Hebrew}+$/u;

export function isStemmedLanguage(language: string): language is StemmedLanguage {
  return STEMMED_LANGUAGES.some((stemmed) => stemmed === language);
}

/** True if the form's keys depend on the language of its document. */
export function dependsOnLanguage(form: string): boolean {
  return LATIN_WORD.test(foldAccents(form));
}

/** The language whose documents alone can have this lemma key. Empty for a key of all documents. */
export function languageOfKey(key: string): string {
  return key.slice(0, Math.max(0, key.indexOf(':')));
}

/**
 * Two forms are one word if they are equal or share a key. The script chooses the rules, so a page in
 * two languages is found in both. Numbers and words of mixed scripts have no keys.
 *
 * `languages` is the document's language for a word in a document, and all that the index holds
 * (or `STEMMED_LANGUAGES`) for a word in a query.
 */
export function lemmaKeys(form: string, languages: readonly string[]): string[] {
  const plain = foldAccents(form);
  if (LATIN_WORD.test(plain)) {
    const keys = [englishStem(plain)];
    for (const language of languages) {
      if (isStemmedLanguage(language)) keys.push(`${language}:${foldAccents(snowballStem(form, language))}`);
    }
    return keys;
  }
  if (CYRILLIC_WORD.test(plain)) {
    const lemmas = russianLemmas(plain);
    return lemmas.length > 0 ? lemmas : [snowballStem(plain, 'ru')];
  }
  if (GREEK_WORD.test(plain)) return [snowballStem(plain, 'el') || plain];
  if (ARABIC_WORD.test(plain)) return [snowballStem(plain, 'ar') || plain];
  return HEBREW_WORD.test(plain) ? [plain] : [];
}
