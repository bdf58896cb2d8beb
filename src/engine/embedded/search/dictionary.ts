/**
 * Finds the terms that a query word stands for in each segment: its own form, and through the table of
 * keys its other grammatical forms. It remembers where their postings lie, and never the postings.
 */
import { LRUCache } from 'lru-cache';
import { isStemmedLanguage, languageOfKey, lemmaKeys } from '../../../analysis/lemmas.js';
import { beyondTermsOf, formOf } from '../../../analysis/terms.js';
import type { Deadline } from '../../../core/deadline.js';
import type { Word } from '../../../query/tree.js';
import { MAX_PREFIX_TERMS, prefixTooBroad, suffixTooBroad } from '../../limits.js';
import type { TermInfo } from '../segment/postings.js';
import type { Segment } from '../segment/segment.js';
import { hashOfKey } from '../storage/bloom-filter.js';
import type { EntryRange } from '../storage/sorted-table.js';

/** For each way of matching. */
const MAX_REMEMBERED = { words: 10_000, terms: 100_000 };
const TERMS_BETWEEN_PAUSES = 4096;
const NO_TERMS: readonly FoundTerm[] = [];
const NO_ENTRIES: EntryRange = { start: 0, end: 0 };

export interface FoundTerm extends TermInfo {
  /** False for another grammatical form than the typed one. */
  readonly isAsTyped: boolean;
}

/** The terms that a query word stands for. */
export class FoundWord {
  readonly termCount: number = 0;
  /** The most terms that it has in one segment. */
  readonly mostInSegment: number = 0;
  /** The `documentFrequency` is at least this, which takes no counting. */
  readonly leastFrequency: number = 0;
  /** The number of postings of all the terms. */
  readonly postingCount: number = 0;
  /** The documents that hold any of them, hidden and deleted ones too. Set once they have been counted. */
  documentFrequency: number | undefined;

  /** One list for each segment. */
  constructor(readonly terms: readonly (readonly FoundTerm[])[]) {
    for (const ofSegment of terms) {
      this.termCount += ofSegment.length;
      this.mostInSegment = Math.max(this.mostInSegment, ofSegment.length);
      let commonest = 0;
      for (const { documentFrequency } of ofSegment) {
        this.postingCount += documentFrequency;
        commonest = Math.max(commonest, documentFrequency);
      }
      this.leastFrequency += commonest;
    }
    this.documentFrequency = this.mostInSegment <= 1 ? this.postingCount : undefined;
  }
}

interface HashedKey {
  readonly text: string;
  readonly hash: number;
  /** If it has one, only a segment with documents in that language can hold it. */
  readonly language: string;
}

/** What is sought in each segment for one word. */
interface Sought {
  readonly form: HashedKey;
  readonly match: Word['match'];
  readonly keys: readonly HashedKey[];
  /** Those that are their own keys, which the table of keys does not list. */
  readonly keysThatAreForms: readonly HashedKey[];
}

export class Dictionary {
  /** By the word's form alone, since joining it to the way of matching would cost more than the look-up. */
  private readonly found = new Map<Word['match'], LRUCache<string, FoundWord>>();
  /** Most spellings that are tried are in no document. */
  private readonly absent: FoundWord;
  /** The languages of the documents that have stems of their own. */
  private readonly languages: string[];
  private readonly languagesBySegment: string[][];

  constructor(private readonly segments: readonly Segment[]) {
    this.absent = new FoundWord(segments.map(() => NO_TERMS));
    this.languagesBySegment = segments.map(stemmedLanguagesOf);
    this.languages = [...new Set(this.languagesBySegment.flat())];
  }

  async lookUp(word: Word, deadline: Deadline): Promise<FoundWord> {
    const remembered = this.rememberedFor(word.match);
    let found = remembered.get(word.form);
    if (!found) {
      found = this.amongAllForms(word) ?? (await this.find(word, deadline));
      remembered.set(word.form, found);
    }
    return found;
  }

  private rememberedFor(match: Word['match']): LRUCache<string, FoundWord> {
    let remembered = this.found.get(match);
    if (!remembered) {
      const { words: max, terms: maxSize } = MAX_REMEMBERED;
      remembered = new LRUCache({ max, maxSize, sizeCalculation: (word) => word.termCount + 1 });
      this.found.set(match, remembered);
    }
    return remembered;
  }

  private async find(word: Word, deadline: Deadline): Promise<FoundWord> {
    const sought = soughtFor(word, this.languages);
    const terms: (readonly FoundTerm[])[] = [];
    const suffixed = new Set<string>();
    if (deadline.isDue()) await deadline.pause();
    if (word.match === 'prefix') await checkBreadth(word.form, this.segments, deadline);
    for (const [index, segment] of this.segments.entries()) {
      if (word.match === 'prefix' && deadline.isDue()) await deadline.pause();
      terms.push(
        word.match === 'suffix'
          ? await termsEndingIn(segment, word.form, suffixed, deadline)
          : termsIn(segment, sought, this.languagesBySegment[index]),
      );
    }
    return terms.some(({ length }) => length > 0) ? new FoundWord(terms) : this.absent;
  }

  /** A search asks for a word in all its forms, and then for the typed one. */
  private amongAllForms(word: Word): FoundWord | undefined {
    const allForms = word.match === 'exact' && this.rememberedFor('lemma').peek(word.form);
    if (!allForms) return undefined;
    return new FoundWord(allForms.terms.map((terms) => terms.filter((term) => term.isAsTyped)));
  }
}

function stemmedLanguagesOf(segment: Segment): string[] {
  const { labels } = segment.column('labels').sets;
  return labels.flatMap(([field, value]) => (field === 'language' && isStemmedLanguage(value) ? value : []));
}

function hashed(text: string, language = ''): HashedKey {
  return { text, hash: hashOfKey(text), language };
}

function soughtFor({ form, match }: Word, languages: readonly string[]): Sought {
  const texts = match === 'lemma' ? lemmaKeys(form, languages) : [];
  const keys = texts.map((text) => hashed(text, languageOfKey(text)));
  const keysThatAreForms = keys.filter(({ text, language }) => {
    return language === '' && text !== form && lemmaKeys(text, []).includes(text);
  });
  return { form: hashed(form), match, keys: match === 'key' ? [hashed(form)] : keys, keysThatAreForms };
}

function typedEntries({ terms, termFilter }: Segment, { form, match }: Sought): EntryRange {
  if (match === 'prefix') return terms.startingWith(form.text);
  return termFilter.mayHold(form.hash) ? terms.between(form.text, beyondTermsOf(form.text)) : NO_ENTRIES;
}

function otherEntries(
  { terms, termFilter, keys, keyFilter }: Segment,
  sought: Sought,
  languages: readonly string[],
): number[] {
  const entries: number[] = [];
  for (const { text, hash, language } of sought.keys) {
    if (language !== '' && !languages.includes(language)) continue;
    const { start, end } = keyFilter.mayHold(hash) ? keys.equalTo(text) : NO_ENTRIES;
    for (let entry = start; entry < end; entry++) entries.push(keys.valueAt(entry));
  }
  for (const { text, hash } of sought.keysThatAreForms) {
    const { start, end } = termFilter.mayHold(hash) ? terms.equalTo(text) : NO_ENTRIES;
    if (start < end) entries.push(start);
  }
  return entries;
}

function termsIn(segment: Segment, sought: Sought, languages: readonly string[]): readonly FoundTerm[] {
  const typed = typedEntries(segment, sought);
  const entries = otherEntries(segment, sought, languages);
  for (let entry = typed.start; entry < typed.end; entry++) entries.push(entry);
  if (entries.length === 0) return NO_TERMS;
  // In the table's order, which it reads fastest.
  return entries
    .sort((first, second) => first - second)
    .filter((entry, index) => index === 0 || entry !== entries[index - 1])
    .map((entry) =>
      termAt(segment, entry, sought.match === 'key' || (entry >= typed.start && entry < typed.end)),
    );
}

function termAt(segment: Segment, entry: number, isAsTyped: boolean): FoundTerm {
  const { offset, length, positionsOffset, documentFrequency } = segment.termInfoAt(entry);
  return { offset, length, positionsOffset, documentFrequency, isAsTyped };
}

/** The limit counts the different words of the whole index, so the answer does not depend on how segments lie. */
async function checkBreadth(prefix: string, segments: readonly Segment[], deadline: Deadline): Promise<void> {
  const ranges = segments.map(({ terms }) => terms.startingWith(prefix));
  if (ranges.reduce((sum, { start, end }) => sum + end - start, 0) <= MAX_PREFIX_TERMS) return;
  const forms = new Set<string>();
  for (const [index, { start, end }] of ranges.entries()) {
    for (let entry = start; entry < end; entry++) {
      if ((entry - start) % TERMS_BETWEEN_PAUSES === 0 && deadline.isDue()) await deadline.pause();
      if (forms.add(formOf(segments[index].terms.keyAt(entry))).size > MAX_PREFIX_TERMS)
        throw prefixTooBroad(prefix);
    }
  }
}

/** `forms` gathers the words that all segments have given. */
async function termsEndingIn(
  segment: Segment,
  suffix: string,
  forms: Set<string>,
  deadline: Deadline,
): Promise<FoundTerm[]> {
  const found: FoundTerm[] = [];
  for (let entry = 0; entry < segment.terms.count; entry++) {
    if (entry % TERMS_BETWEEN_PAUSES === 0 && deadline.isDue()) await deadline.pause();
    const form = formOf(segment.terms.keyAt(entry));
    if (!form.endsWith(suffix)) continue;
    if (forms.add(form).size > MAX_PREFIX_TERMS) throw suffixTooBroad(suffix);
    found.push(termAt(segment, entry, true));
  }
  return found;
}
