/**
 * The one tokenizer of indexing, queries and highlighting. Each word has one position, and a block
 * is followed by a gap: `AB-12 ok` gives `ab`, `12` and `ok` at 0, 1 and 2.
 */
import type { Attributes, DocumentContent } from '../core/document.js';
import { extendHash } from '../core/hash.js';
import {
  HIGH_SURROGATE,
  IDEOGRAPH,
  isLetterPair,
  kindOf,
  LETTER,
  LINE_FEED,
  MARK,
  SPACE,
  STOP,
  WIDE_STOP,
} from './characters.js';
import { withCapacity } from './growth.js';
import { isAbbreviation, Sentences } from './sentences.js';
import { HASH_SEED, Vocabulary } from './vocabulary.js';
import { DESCRIPTION_ZONE, HEADING_ZONE, PATH_ZONE, TEXT_ZONE, TITLE_ZONE } from './zones.js';

/** Raised when the same text would give other tokens or lemmas, which outdates stored indexes. */
export const ANALYSIS_VERSION = 2;

/** Positions left empty between blocks, so that no phrase runs from one into the next. */
export const BLOCK_GAP = 8;

/** Text without punctuation is cut into sentences of this length. */
export const MAX_SENTENCE_WORDS = 256;

export const NO_FORM = -1;

export interface AnalyzedContent extends Omit<DocumentContent, 'parts'> {
  readonly path: string;
  readonly attributes?: Attributes;
}

/** People type a surname or a keyword as a plain word, so these count as names of the document, like its path. */
const NAMING_ATTRIBUTES = ['author', 'keywords'];

const INITIAL_CAPACITY = 1024;
const FULL_STOP = '.'.charCodeAt(0);
const PLUS = '+'.charCodeAt(0);
const SHARP = '#'.charCodeAt(0);
const LAST_DIGIT = '9'.charCodeAt(0);

// What lies between the last word and the next. A later value outranks an earlier one.
const NO_BREAK = 0;
const STOP_SEEN = 1;
const SENTENCE_BREAK = 2;
const BLOCK_BREAK = 3;

/**
 * Splits text into words: runs of letters and digits, with `C++` and `C#` kept whole. The results
 * are parallel arrays, valid up to `count` and until the next scan.
 */
export class Tokenizer {
  readonly vocabulary = new Vocabulary();
  readonly sentences = new Sentences();
  count = 0;
  /** Indexes into `vocabulary.forms` and `vocabulary.terms`. */
  formIds = new Int32Array(INITIAL_CAPACITY);
  positions = new Int32Array(INITIAL_CAPACITY);
  /** Offsets into the zone's own string. */
  starts = new Int32Array(INITIAL_CAPACITY);
  ends = new Int32Array(INITIAL_CAPACITY);

  /** The text being scanned and a zero after it. Reading these is faster than reading a string. */
  private codes = new Uint16Array(INITIAL_CAPACITY);
  private codeBytes = Buffer.from(this.codes.buffer);
  private unwantedInitials: Uint8Array | undefined;
  private nextPosition = 0;
  private sentenceStart = 0;

  /** A word whose first code unit is marked with 1 in `unwantedInitials` may get `NO_FORM`, which is quicker. */
  scanText(text: string, unwantedInitials?: Uint8Array): void {
    this.reset(unwantedInitials);
    this.scanWhole(text, TEXT_ZONE);
  }

  /** All zones share one run of positions: the title, the description, the path, then the body. */
  scanDocument(
    { title, description, path, attributes, text, headings }: AnalyzedContent,
    unwantedInitials?: Uint8Array,
  ): void {
    this.reset(unwantedInitials);
    this.scanWhole(title, TITLE_ZONE);
    this.scanWhole(description, DESCRIPTION_ZONE);
    const names = NAMING_ATTRIBUTES.flatMap((name) => attributes?.[name] ?? []);
    this.scanWhole([path, ...names].join('\n'), PATH_ZONE);
    this.load(text);
    let scanned = 0;
    for (const [start, end] of headings) {
      if (start < scanned || end < start || end > text.length) continue;
      this.scan(scanned, start, TEXT_ZONE);
      this.scan(start, end, HEADING_ZONE);
      scanned = end;
    }
    this.scan(scanned, text.length, TEXT_ZONE);
  }

  private reset(unwantedInitials?: Uint8Array): void {
    this.unwantedInitials = unwantedInitials;
    this.count = 0;
    this.sentences.count = 0;
    this.nextPosition = 0;
  }

  private load(text: string): void {
    if (text.length >= this.codes.length) {
      this.codes = new Uint16Array(Math.max(text.length + 1, this.codes.length * 2));
      this.codeBytes = Buffer.from(this.codes.buffer);
    }
    this.codeBytes.write(text, 'utf16le');
    this.codes[text.length] = 0;
  }

  private scanWhole(text: string, zone: number): void {
    this.load(text);
    this.scan(0, text.length, zone);
  }

  private scan(from: number, to: number, zone: number): void {
    const { codes } = this;
    let gap = BLOCK_BREAK;
    let index = from;
    while (index < to) {
      const code = codes[index];
      const kind = kindOf(code);
      if (kind === LETTER) {
        this.noteGap(gap, index, zone);
        index = this.readWord(index, to);
        gap = NO_BREAK;
      } else if (kind === SPACE) {
        if (gap === STOP_SEEN) gap = SENTENCE_BREAK;
        index++;
      } else if (kind === IDEOGRAPH || (kind === HIGH_SURROGATE && isLetterPair(code, codes[index + 1]))) {
        this.noteGap(gap, index, zone);
        index = this.readIdeograph(index, kind === IDEOGRAPH ? index + 1 : index + 2, to);
        gap = NO_BREAK;
      } else {
        if (kind === LINE_FEED) gap = BLOCK_BREAK;
        else if (kind === WIDE_STOP) gap = Math.max(gap, SENTENCE_BREAK);
        else if (kind === STOP && gap === NO_BREAK && !this.endsAbbreviation(index)) gap = STOP_SEEN;
        index++;
      }
    }
  }

  private endsAbbreviation(index: number): boolean {
    const last = this.count - 1;
    if (this.codes[index] !== FULL_STOP || this.ends[last] !== index) return false;
    return isAbbreviation(this.vocabulary.forms[this.formIds[last]]);
  }

  private noteGap(gap: number, offset: number, zone: number): void {
    if (gap < SENTENCE_BREAK && this.count - this.sentenceStart < MAX_SENTENCE_WORDS) return;
    const followsGap = gap === BLOCK_BREAK && this.count > 0;
    if (followsGap) this.nextPosition += BLOCK_GAP;
    this.sentences.add(this.nextPosition, offset, zone, followsGap ? 1 : 0);
    this.sentenceStart = this.count;
  }

  private readWord(start: number, limit: number): number {
    const { codes } = this;
    let hash = HASH_SEED;
    let end = start;
    do {
      hash = extendHash(hash, codes[end]);
      end++;
    } while (end < limit && kindOf(codes[end]) <= MARK);

    if (end === start + 1 && codes[start] > LAST_DIGIT) {
      const suffixEnd = this.endOfLanguageSuffix(end, limit);
      for (; end < suffixEnd; end++) hash = extendHash(hash, codes[end]);
    }
    this.addToken(start, end, hash);
    return end;
  }

  /** Finds the `++` or `#` that makes a single letter the name of a programming language. */
  private endOfLanguageSuffix(start: number, limit: number): number {
    const { codes } = this;
    const isPlusPlus = codes[start] === PLUS && start + 1 < limit && codes[start + 1] === PLUS;
    if (isPlusPlus) return start + 2;
    const isSharp = codes[start] === SHARP && start < limit && kindOf(codes[start + 1]) !== LETTER;
    return isSharp ? start + 1 : start;
  }

  private readIdeograph(start: number, baseEnd: number, limit: number): number {
    let end = baseEnd;
    while (end < limit && kindOf(this.codes[end]) === MARK) end++;
    let hash = HASH_SEED;
    for (let index = start; index < end; index++) hash = extendHash(hash, this.codes[index]);
    this.addToken(start, end, hash);
    return end;
  }

  private addToken(start: number, end: number, hash: number): void {
    if (this.count === this.formIds.length) this.grow();
    const token = this.count++;
    this.formIds[token] = this.isUnwanted(start, end)
      ? NO_FORM
      : this.vocabulary.idOfSpelling(this.codes, start, end, hash);
    this.positions[token] = this.nextPosition++;
    this.starts[token] = start;
    this.ends[token] = end;
  }

  /** The word before a full stop is always needed, since it may be an abbreviation. */
  private isUnwanted(start: number, end: number): boolean {
    const { unwantedInitials, codes } = this;
    if (!unwantedInitials || codes[start] >= unwantedInitials.length) return false;
    return unwantedInitials[codes[start]] === 1 && codes[end] !== FULL_STOP;
  }

  private grow(): void {
    const needed = this.count + 1;
    this.formIds = withCapacity(this.formIds, needed);
    this.positions = withCapacity(this.positions, needed);
    this.starts = withCapacity(this.starts, needed);
    this.ends = withCapacity(this.ends, needed);
  }
}
