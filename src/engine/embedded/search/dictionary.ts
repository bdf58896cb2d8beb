import { LRUCache } from 'lru-cache';
import { lemmaKeys } from '../../../analysis/lemmas.js';
import { beyondTermsOf, formOf } from '../../../analysis/terms.js';
import type { Word } from '../../../query/tree.js';
import { MAX_PREFIX_TERMS, prefixTooBroad, suffixTooBroad } from '../../limits.js';
import { wordKey } from '../../matching/words.js';
import type { TermPostings } from '../segment/postings-format.js';
import type { Segment } from '../segment/segment.js';
import { hashOfKey } from '../storage/key-filter.js';
import type { EntryRange } from '../storage/sorted-table.js';
import type { Corpus } from './corpus.js';

const MAX_REMEMBERED = { words: 20_000, terms: 100_000 };

const NO_ENTRIES: EntryRange = { start: 0, end: 0 };
const NO_TERMS: readonly FoundTerm[] = [];

export interface FoundTerm {
  readonly postings: TermPostings;
  /** False for another grammatical form than the typed one. */
  readonly isAsTyped: boolean;
}

/** The terms that a query word stands for. */
export interface FoundWord {
  /** One list for each part of the corpus. */
  readonly termsByPart: readonly (readonly FoundTerm[])[];
  readonly termCount: number;
  /** The number of postings, which is what reading them costs. */
  readonly cost: number;
  /** False if no document holds two of the terms, so that `cost` is the number of documents. */
  readonly mayRepeatDocuments: boolean;
}

interface HashedKey {
  readonly text: string;
  readonly hash: number;
}

/** What is sought in each segment for one word. */
interface Sought {
  readonly form: HashedKey;
  readonly match: Word['match'];
  readonly keys: readonly HashedKey[];
  /** Those that are their own keys, which the table of lemmas does not list. */
  readonly keysThatAreForms: readonly HashedKey[];
}

/** Looks words up in the tables of a corpus, and remembers where their postings lie. */
export class Dictionary {
  private readonly found = new LRUCache<string, FoundWord>({
    max: MAX_REMEMBERED.words,
    maxSize: MAX_REMEMBERED.terms,
    sizeCalculation: (word) => word.termCount + 1,
  });
  private readonly languages: string[];

  constructor(private readonly corpus: Corpus) {
    this.languages = [...new Set(corpus.parts.flatMap((part) => part.segment.stemmedLanguages))];
  }

  lookUp(word: Word): FoundWord {
    const key = wordKey(word);
    let found = this.found.get(key);
    if (!found) {
      found = this.amongAllForms(word) ?? this.find(word);
      this.found.set(key, found);
    }
    return found;
  }

  /** For a word that will not be needed again soon. */
  find(word: Word): FoundWord {
    const sought = soughtFor(word, this.languages);
    return foundWordOf(this.corpus.parts.map(({ segment }) => termsIn(segment, sought)));
  }

  /** A search asks for a word in all its forms, and then for the typed one. */
  private amongAllForms(word: Word): FoundWord | undefined {
    const allForms = word.match === 'exact' && this.found.peek(wordKey({ ...word, match: 'lemma' }));
    if (!allForms) return undefined;
    return foundWordOf(allForms.termsByPart.map((terms) => terms.filter((term) => term.isAsTyped)));
  }
}

function foundWordOf(termsByPart: FoundWord['termsByPart']): FoundWord {
  let termCount = 0;
  let cost = 0;
  for (const terms of termsByPart) {
    termCount += terms.length;
    for (const { postings } of terms) cost += postings.documentCount;
  }
  const mayRepeatDocuments = termsByPart.some((terms) => terms.length > 1);
  return { termsByPart, termCount, cost, mayRepeatDocuments };
}

function hashed(text: string): HashedKey {
  return { text, hash: hashOfKey(text) };
}

function soughtFor({ form, match }: Word, languages: readonly string[]): Sought {
  const keys = match === 'lemma' ? lemmaKeys(form, languages).map(hashed) : [];
  const keysThatAreForms = keys.filter(({ text }) => text !== form && lemmaKeys(text, []).includes(text));
  return { form: hashed(form), match, keys: match === 'key' ? [hashed(form)] : keys, keysThatAreForms };
}

function typedEntries({ terms, termFilter }: Segment, { form, match }: Sought): EntryRange {
  if (match === 'prefix') return terms.startingWith(form.text);
  return termFilter.mayHold(form.hash) ? terms.between(form.text, beyondTermsOf(form.text)) : NO_ENTRIES;
}

function otherEntries({ terms, termFilter, lemmas, lemmaFilter }: Segment, sought: Sought): number[] {
  const entries: number[] = [];
  for (const { text, hash } of sought.keys) {
    if (!lemmaFilter.mayHold(hash)) continue;
    const { start, end } = lemmas.equalTo(text);
    for (let entry = start; entry < end; entry++) entries.push(lemmas.valueAt(entry));
  }
  for (const { text, hash } of sought.keysThatAreForms) {
    const { start, end } = termFilter.mayHold(hash) ? terms.equalTo(text) : NO_ENTRIES;
    if (start < end) entries.push(start);
  }
  return entries;
}

function termsEndingIn(segment: Segment, suffix: string): FoundTerm[] {
  const found: FoundTerm[] = [];
  for (let entry = 0; entry < segment.terms.count; entry++) {
    if (!formOf(segment.terms.keyAt(entry)).endsWith(suffix)) continue;
    if (found.length === MAX_PREFIX_TERMS) throw suffixTooBroad(suffix);
    found.push({ postings: segment.postingsOf(entry), isAsTyped: true });
  }
  return found;
}

function termsIn(segment: Segment, sought: Sought): readonly FoundTerm[] {
  if (sought.match === 'suffix') return termsEndingIn(segment, sought.form.text);
  const typed = typedEntries(segment, sought);
  if (typed.end - typed.start > MAX_PREFIX_TERMS) throw prefixTooBroad(sought.form.text);
  const entries = otherEntries(segment, sought);
  for (let entry = typed.start; entry < typed.end; entry++) entries.push(entry);
  if (entries.length === 0) return NO_TERMS;
  // In the table's order, which it reads fastest.
  return entries
    .sort((first, second) => first - second)
    .filter((entry, index) => index === 0 || entry !== entries[index - 1])
    .map((entry) => ({
      postings: segment.postingsOf(entry),
      isAsTyped: sought.match === 'key' || (entry >= typed.start && entry < typed.end),
    }));
}
