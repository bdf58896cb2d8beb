/**
 * A document's forward index: what rescoring and snippets need of it, without its text. A script in the
 * cluster sends only the lines of the words that are asked for, so no search analyses a document again.
 *
 * The first line is the header, as JSON. Each further one is a form, all its terms, and its positions:
 *
 *     trains<TAB>|trains|~en:train|<TAB>4A1
 */
import { Sentences } from '../../../analysis/sentences.js';
import { ZONES } from '../../../analysis/zones.js';
import type { Word } from '../../../query/tree.js';
import type { DocumentSummary } from '../../engine.js';
import { termsOf } from './terms.js';

export interface Header {
  readonly summary: DocumentSummary;
  readonly acl: string;
  readonly textLength: number;
  /** Of the body without its headings. */
  readonly textWords: number;
  /** See `packSentences`. */
  readonly sentences: string;
}

// Numbers are written in digits of this base, the lowest first. The last digit of each has other letters.
const BASE = 30;
const LAST_DIGITS = '0'.charCodeAt(0);
const FURTHER_DIGITS = ']'.charCodeAt(0);

export function packNumber(number: number): string {
  let packed = '';
  let rest = number;
  for (; rest >= BASE; rest = Math.floor(rest / BASE))
    packed += String.fromCharCode(FURTHER_DIGITS + (rest % BASE));
  return packed + String.fromCharCode(LAST_DIGITS + rest);
}

class NumberReader {
  constructor(
    private readonly packed: string,
    private index = 0,
  ) {}

  get hasMore(): boolean {
    return this.index < this.packed.length;
  }

  next(): number {
    let number = 0;
    for (let scale = 1; ; scale *= BASE) {
      const code = this.packed.charCodeAt(this.index++);
      if (!(code >= FURTHER_DIGITS)) return number + scale * (code - LAST_DIGITS);
      number += scale * (code - FURTHER_DIGITS);
    }
  }
}

/**
 * Three numbers for each: its zone with `followsGap`, the step from the last position, and the step from the
 * last offset. Offsets begin anew in the title, the description, the path and the body.
 */
export function packSentences({ count, positions, offsets, zones, followsGap }: Sentences): string {
  let packed = '';
  for (let sentence = 0; sentence < count; sentence++) {
    const step = offsets[sentence] - (offsets[sentence - 1] ?? 0);
    const beginsAnew = step < 0;
    packed += packNumber(zones[sentence] + ZONES.length * (followsGap[sentence] + (beginsAnew ? 2 : 0)));
    packed += packNumber(positions[sentence] - (positions[sentence - 1] ?? 0));
    packed += packNumber(beginsAnew ? offsets[sentence] : step);
  }
  return packed;
}

export function unpackSentences(packed: string): Sentences {
  const sentences = new Sentences();
  sentences.reserve(Math.ceil(packed.length / 3));
  let position = 0;
  let offset = 0;
  for (const numbers = new NumberReader(packed); numbers.hasMore; ) {
    const kind = numbers.next();
    const flags = Math.floor(kind / ZONES.length);
    position += numbers.next();
    offset = numbers.next() + (flags & 2 ? 0 : offset);
    sentences.add(position, offset, kind % ZONES.length, flags & 1);
  }
  return sentences;
}

/** `terms` are joined by bars, the form first. `steps` are the packed steps between its positions. */
export function lineOf(form: string, terms: string, steps: string): string {
  return `\n${form}\t|${terms}|\t${steps}`;
}

/** A line is of this word if it holds one of these strings. */
export function needlesOf(word: Word, languages: readonly string[]): string[] {
  if (word.match === 'prefix') return [`\n${word.form}`];
  if (word.match === 'suffix') return [`${word.form}\t|`];
  return termsOf(word, languages).map((term) => `|${term}|`);
}

/** Of all the lines that hold one of the needles, in ascending order. */
export function positionsIn(lines: Iterable<string>, needles: readonly string[]): number[] {
  const positions: number[] = [];
  let matched = 0;
  for (const line of lines) {
    if (!needles.some((needle) => line.includes(needle))) continue;
    matched++;
    let position = 0;
    for (const steps = new NumberReader(line, line.lastIndexOf('\t') + 1); steps.hasMore; ) {
      position += steps.next();
      positions.push(position);
    }
  }
  return matched > 1 ? positions.sort((first, second) => first - second) : positions;
}

/** Gives the header, and then the lines that hold a needle. */
export const LINES_SCRIPT = `
  String all = doc['forward'].value.utf8ToString();
  String feed = params.lineFeed;
  int first = all.indexOf(feed);
  List found = [all.substring(0, first)];
  Set starts = new HashSet();
  for (String needle : params.needles) {
    int at = all.indexOf(needle, first);
    while (at >= 0) {
      int start = all.lastIndexOf(feed, at);
      int end = all.indexOf(feed, at + 1);
      if (end < 0) break;
      if (starts.add(start)) found.add(all.substring(start, end));
      at = all.indexOf(needle, end);
    }
  }
  return found;`;

/** A line feed also ends the last line. */
export function packForwardIndex(header: Header, lines: string): string {
  return Buffer.from(`${JSON.stringify(header)}${lines}\n`).toString('base64');
}
