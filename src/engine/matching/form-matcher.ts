import { foldAccents, LATIN_LOOKALIKES } from '../../analysis/forms.js';
import { isStemmedLanguage, lemmaKeys } from '../../analysis/lemmas.js';
import { variantKeysOf } from '../../analysis/terms.js';
import { NO_FORM } from '../../analysis/tokenizer.js';
import type { Vocabulary } from '../../analysis/vocabulary.js';
import type { Word } from '../../query/tree.js';

const CYRILLIC_WORD = /^\p{sc=Cyrillic}+$/u;
const ASCII_CODES = 128;
const NONE: readonly number[] = [];

/** The lemma keys of the forms that a tokenizer has numbered, by the rules of one language. */
type KeyTable = Map<number, readonly string[]>;

/** Variant keys are the same in every language, so their table has a name of its own. */
const VARIANT_KEYS = 'variants';

const keyTables = new WeakMap<Vocabulary, Map<string, KeyTable>>();

function keyTableOf(vocabulary: Vocabulary, language: string): KeyTable {
  const tables = keyTables.get(vocabulary) ?? new Map<string, KeyTable>();
  const table: KeyTable = tables.get(language) ?? new Map();
  keyTables.set(vocabulary, tables.set(language, table));
  return table;
}

/** Languages with no rules of their own share one matcher. */
export function rulesOf(language: string): string {
  return isStemmedLanguage(language) ? language : '';
}

/** A stem keeps the first letter, though not its accent, so most of a text's words need not be looked at. */
export function unwantedInitialsFor(words: readonly Word[]): Uint8Array {
  const unwanted = new Uint8Array(ASCII_CODES).fill(1);
  for (const { form, match } of words) {
    if (match === 'suffix' || match === 'key') return unwanted.fill(0);
    const initial = foldAccents(form).charAt(0);
    const letters = initial.charCodeAt(0) < ASCII_CODES ? initial + initial.toUpperCase() : LATIN_LOOKALIKES;
    for (const letter of letters) unwanted[letter.charCodeAt(0)] = 0;
  }
  return unwanted;
}

/** Tells which words of a query a form in a text stands for. */
export class FormMatcher {
  private readonly found = new Map<number, readonly number[]>();
  private readonly keyTable: KeyTable;
  private readonly variantTable: KeyTable;
  private readonly wordsByKey = new Map<string, number[]>();
  private readonly needsDictionary: boolean;

  constructor(
    private readonly words: readonly Word[],
    readonly vocabulary: Vocabulary,
    private readonly language: string,
  ) {
    this.keyTable = keyTableOf(vocabulary, language);
    this.variantTable = keyTableOf(vocabulary, VARIANT_KEYS);
    this.needsDictionary = words.some(({ form, match }) => match === 'lemma' && CYRILLIC_WORD.test(form));
    for (const [index, { form, match }] of words.entries()) {
      for (const key of match === 'lemma' ? lemmaKeys(form, [language]) : []) {
        this.wordsByKey.set(key, [...(this.wordsByKey.get(key) ?? []), index]);
      }
    }
  }

  /** Indexes into the words. */
  wordsOf(formId: number): readonly number[] {
    if (formId === NO_FORM) return NONE;
    let words = this.found.get(formId);
    if (!words) {
      words = this.compare(formId);
      this.found.set(formId, words);
    }
    return words;
  }

  private compare(formId: number): readonly number[] {
    const form = this.vocabulary.forms[formId];
    let matched = NONE;
    for (const key of this.keysOf(formId, form)) {
      const words = this.wordsByKey.get(key);
      if (words) matched = [...matched, ...words];
    }
    for (let index = 0; index < this.words.length; index++) {
      if (this.isSpelledAs(this.words[index], formId)) matched = [...matched, index];
    }
    return matched.length > 1 ? [...new Set(matched)] : matched;
  }

  private isSpelledAs(word: Word, formId: number): boolean {
    const form = this.vocabulary.forms[formId];
    if (word.match === 'prefix') return form.startsWith(word.form);
    if (word.match === 'suffix') return form.endsWith(word.form);
    if (word.match !== 'key') return form === word.form;
    let keys = this.variantTable.get(formId);
    if (!keys) {
      keys = variantKeysOf(this.vocabulary.terms[formId]);
      this.variantTable.set(formId, keys);
    }
    return keys.includes(word.form);
  }

  private keysOf(formId: number, form: string): readonly string[] {
    let keys = this.keyTable.get(formId);
    if (!keys) {
      if (this.wordsByKey.size === 0 || (!this.needsDictionary && CYRILLIC_WORD.test(form))) return [];
      keys = lemmaKeys(form, [this.language]);
      this.keyTable.set(formId, keys);
    }
    return keys;
  }
}
