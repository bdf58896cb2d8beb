import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { splitQuery, targetOf } from '../../../src/core/url.js';
import type { PageReading } from '../crawl.js';
import { pairsOf } from './shape.js';
import { NEW_TEXT, type NewText, type VisitedPage } from './signs.js';

const REMEMBERED_TEXTS = 20_000;
const REMEMBERED_PATHS = 200;
/** A path with more `name=value` pairs than this uses them to name its documents, as a forum does. */
const FEW_VALUES = 1000;
/** Two parameters, such as a section and a page, cannot multiply without bound. */
const MIXED_PARAMETERS = 3;
const MIXED_LINKS = 3;

/** A shingle is this many words in a row, so one new word makes this many new shingles. */
const SHINGLE_WORDS = 4;
const SHINGLE_SLOTS = 2 ** 20;
const SHINGLE_FACTOR = 0x9e3779b1;
const MAX_MEASURED_LENGTH = 20_000;
const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)\p{L}{0,6}`;
const WEEKDAY = `(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|пн|вт|ср|чт|пт|сб|вс|понедельник|вторник|среда|четверг|пятница|суббота|воскресенье)`;
/** What differs between two empty pages of a calendar. */
const DATE_OR_TIME = new RegExp(
  String.raw`(?<![\p{L}\d])(?:\d{1,6}([-./])\d\d?\1\d{1,4}|\d{4}-\d\d|\d\d?:\d\d(?::\d\d)?|0[.,]\d{3,}|(?:\d\d? )?${MONTH}(?:[ ,.]{1,2}\d{1,6}){0,2}|${WEEKDAY})(?![\p{L}\d])`,
  'giu',
);

/** Tells what is new in a page, from a bounded memory of the pages before it. */
export class Novelty {
  private readonly texts = new LRUCache<number, true>({ max: REMEMBERED_TEXTS });
  private readonly wordings = new LRUCache<number, true>({ max: REMEMBERED_TEXTS });
  private readonly pairsByPath = new LRUCache<string, Set<string>>({ max: REMEMBERED_PATHS });
  /** Each slot holds the last shingle that fell into it. */
  private shingles?: Int32Array;

  describe(url: string, { textHash, wordsHash }: PageReading, newLinks: readonly string[]): VisitedPage {
    const [address] = splitQuery(url);
    const remixes = newLinks.filter((link) => this.isRemix(link) && link.startsWith(`${address}?`));
    return {
      url,
      newLinks,
      repeatsText: recurs(this.texts, textHash),
      repeatsWords: recurs(this.wordings, wordsHash),
      remixesValues: remixes.length >= MIXED_LINKS && remixes.length === newLinks.length,
    };
  }

  /** It reads the whole text, so it is asked only about suspects. */
  measure(url: string, text: string): NewText {
    this.shingles ??= new Int32Array(SHINGLE_SLOTS);
    const padding = new Array<number>(SHINGLE_WORDS - 1).fill(0);
    const ownWords = ownWordsOf(url, text);
    const words = [...padding, ...ownWords.map((word) => crc32(word)), ...padding];
    let newShingles = 0;
    for (let start = 0; start + SHINGLE_WORDS <= words.length; start++) {
      let shingle = 0;
      for (let index = start; index < start + SHINGLE_WORDS; index++) {
        shingle = Math.imul(shingle, SHINGLE_FACTOR) ^ words[index];
      }
      const slot = shingle & (SHINGLE_SLOTS - 1);
      if (this.shingles[slot] !== shingle) newShingles++;
      this.shingles[slot] = shingle;
    }
    if (newShingles === 0) return NEW_TEXT.none;
    // Small figures soon recur one by one, while the row of them is new.
    const hasFigures = ownWords.filter((word) => /^\d+$/.test(word)).length > 1;
    return newShingles > SHINGLE_WORDS || hasFigures ? NEW_TEXT.more : NEW_TEXT.oneWord;
  }

  private isRemix(link: string): boolean {
    const pairs = pairsOf(link);
    if (pairs.length === 0) return false;
    const [address] = splitQuery(link);
    const known = this.pairsByPath.get(address) ?? new Set();
    this.pairsByPath.set(address, known);
    const knownBefore = known.size;
    if (knownBefore >= FEW_VALUES) return false;
    for (const pair of pairs) known.add(pair);
    return known.size === knownBefore && pairs.length >= MIXED_PARAMETERS;
  }
}

function recurs(seen: LRUCache<number, true>, hash: number): boolean {
  const wasSeen = seen.has(hash);
  seen.set(hash, true);
  return wasSeen;
}

/** The words and figures of a page, without dates, its own number, and those of its neighbours. */
function ownWordsOf(url: string, text: string): string[] {
  const numbers = targetOf(url).match(/\d+/g)?.map(Number) ?? [];
  const echoes = new Set(numbers.flatMap((number) => [number - 1, number, number + 1]));
  const words =
    text
      .slice(0, MAX_MEASURED_LENGTH)
      .replace(DATE_OR_TIME, ' ')
      .match(/[\p{L}\d]+/gu) ?? [];
  return words.filter((word) => !echoes.has(Number(word)));
}
