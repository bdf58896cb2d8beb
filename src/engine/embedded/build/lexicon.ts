import { withCapacity } from '../../../analysis/growth.js';
import { lemmaKeysOf, termIn, variantKeysOf } from '../../../analysis/terms.js';
import { Tokenizer } from '../../../analysis/tokenizer.js';

/** About 100 MB. */
const MAX_TERMS = 600_000;

const NO_KEYS: readonly string[] = [];

/**
 * The terms that one thread has met. It outlives a segment, so each word is normalised, stemmed and
 * put in order only once. Terms are numbered in the tokenizer's vocabulary, among the forms.
 */
export class Lexicon {
  readonly tokenizer = new Tokenizer();
  readonly terms = this.tokenizer.vocabulary.terms;
  /** For each language, the id of each form's term plus 1, or 0 while it is not known. */
  private readonly termIdsByLanguage = new Map<string, Int32Array<ArrayBuffer>>();
  private readonly keys: (readonly string[])[] = [];
  private readonly ordered: number[] = [];

  get isFull(): boolean {
    return this.terms.length >= MAX_TERMS;
  }

  /** The terms of the tokens that were just scanned, in a document of a language with its own stems. */
  termIdsIn(language: string): Int32Array {
    const { count, formIds, vocabulary } = this.tokenizer;
    const known = withCapacity(this.termIdsByLanguage.get(language) ?? new Int32Array(), this.terms.length);
    this.termIdsByLanguage.set(language, known);
    return formIds.subarray(0, count).map((formId) => {
      known[formId] ||= vocabulary.idOfTerm(termIn(this.terms[formId], language)) + 1;
      return known[formId] - 1;
    });
  }

  /** Analyses the terms that are new, and gives the ids of all in the order of their spellings. */
  settle(): readonly number[] {
    const { terms, keys, ordered } = this;
    for (let id = keys.length; id < terms.length; id++) {
      keys.push(listedKeysOf(terms[id]));
      ordered.push(id);
    }
    // The sort finds the run that is already in order, and only merges the new terms into it.
    return ordered.sort((first, second) => (terms[first] < terms[second] ? -1 : 1));
  }

  /** The keys under which a settled term is listed in the table of lemmas. */
  keysOf(id: number): readonly string[] {
    return this.keys[id];
  }
}

function listedKeysOf(term: string): readonly string[] {
  const lemmas = lemmaKeysOf(term);
  const keys = [...lemmas.filter((key) => key !== term), ...variantKeysOf(term, lemmas)];
  return keys.length > 0 ? keys : NO_KEYS;
}
