import type { IndexSearcher, WordCount } from '../engine/engine.js';
import { forEachInSlices } from './derived.js';

/** The commonest words are kept. A rarer one is still found, but never proposed. */
const MAX_WORDS = 400_000;
const MAX_WORD_LENGTH = 40;
const LETTER_BITS = 32;

export const MIN_BEGINNING = 2;

/** Words of one length, each with the set of its letters as bits. */
interface Bucket {
  readonly words: WordCount[];
  readonly letterSets: number[];
}

function letterSetOf(form: string): number {
  let letters = 0;
  for (let index = 0; index < form.length; index++) letters |= 1 << (form.charCodeAt(index) % LETTER_BITS);
  return letters;
}

function hasAtMostBits(bits: number, count: number): boolean {
  let rest = bits;
  for (let removed = 0; removed < count; removed++) rest &= rest - 1;
  return rest === 0;
}

function bucketKey(form: string, length: number): number {
  const isLatin = form <= '\u024f';
  return isLatin ? length : -length;
}

/**
 * The words of all areas, hidden ones too: it only proposes, and each proposal must be checked
 * against what the caller may see.
 */
export class Lexicon {
  private readonly buckets = new Map<number, Bucket>();
  private readonly byBeginning = new Map<string, WordCount[]>();
  private readonly sorted = new Set<WordCount[]>();

  static async read(searcher: IndexSearcher, signal: AbortSignal): Promise<Lexicon> {
    return Lexicon.of(await searcher.listWords(MAX_WORDS), signal);
  }

  static async of(words: readonly WordCount[], signal: AbortSignal): Promise<Lexicon> {
    const lexicon = new Lexicon();
    await forEachInSlices(words, signal, (word) => lexicon.add(word));
    return lexicon;
  }

  private add(word: WordCount): void {
    const { form } = word;
    if (form.length < MIN_BEGINNING || form.length > MAX_WORD_LENGTH || form[0] <= '9') return;
    const key = bucketKey(form, form.length);
    const bucket = this.buckets.get(key) ?? { words: [], letterSets: [] };
    if (bucket.words.length === 0) this.buckets.set(key, bucket);
    bucket.words.push(word);
    bucket.letterSets.push(letterSetOf(form));

    const beginning = form.slice(0, MIN_BEGINNING);
    const sameBeginning = this.byBeginning.get(beginning);
    if (sameBeginning) sameBeginning.push(word);
    else this.byBeginning.set(beginning, [word]);
  }

  has(form: string): boolean {
    return this.roughlyLike(form, 0).some((word) => word.form === form);
  }

  /** Every word within so many edits of the form, among others: one edit adds and drops one letter at most. */
  roughlyLike(form: string, edits: number): WordCount[] {
    const letters = letterSetOf(form);
    const found: WordCount[] = [];
    for (let length = form.length - edits; length <= form.length + edits; length++) {
      const { words = [], letterSets = [] } = this.buckets.get(bucketKey(form, length)) ?? {};
      const mayGain = edits - Math.max(0, form.length - length);
      const mayLose = edits - Math.max(0, length - form.length);
      for (let index = 0; index < letterSets.length; index++) {
        const other = letterSets[index];
        if (hasAtMostBits(letters & ~other, mayLose) && hasAtMostBits(other & ~letters, mayGain)) {
          found.push(words[index]);
        }
      }
    }
    return found;
  }

  /** The commonest words that begin so. */
  complete(beginning: string, limit: number): WordCount[] {
    const words = this.byBeginning.get(beginning.slice(0, MIN_BEGINNING)) ?? [];
    if (words.length > 1 && !this.sorted.has(words)) this.sorted.add(words.sort(commonestFirst));
    const found: WordCount[] = [];
    for (const word of words) {
      if (word.form.startsWith(beginning) && found.push(word) === limit) break;
    }
    return found;
  }
}

function commonestFirst(a: WordCount, b: WordCount): number {
  return b.documents - a.documents || (a.form < b.form ? -1 : 1);
}
