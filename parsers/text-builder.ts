import { isDeepStrictEqual } from 'node:util';
import type { Part, Place, Span } from '../src/core/document.js';
import type { Extraction } from './document.js';

export type BuiltText = Required<Pick<Extraction, 'text' | 'headings' | 'parts' | 'truncated'>>;

const TAB = 0x09;
const LINE_FEED = 0x0a;
const SPACE = 0x20;
const FIRST_CAPACITY = 8192;

/** What lies between the last character kept and the next. A wider gap swallows a narrower one. */
const NO_GAP = 0;
const WORD_GAP = 1;
const LINE_GAP = 2;
const CELL_GAP = 3;
const BLOCK_GAP = 4;
/** The character that stands for each gap. */
const SEPARATORS = Uint16Array.of(0, SPACE, SPACE, TAB, LINE_FEED);

/** White space and control characters. */
const BLANK_RANGES = [
  [0x00, 0x20],
  [0x7f, 0xa0],
  [0x2000, 0x200a],
  [0x2028, 0x2029],
  [0x202f, 0x202f],
  [0x205f, 0x205f],
  [0x3000, 0x3000],
  [0xfeff, 0xfeff],
];
const IS_BLANK = new Uint8Array(0x10000);
for (const [first, last] of BLANK_RANGES) IS_BLANK.fill(1, first, last + 1);

/** Collapses white space and control characters to single spaces, and trims. */
export function tidy(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/**
 * Gathers a document's text block by block. White space is collapsed, line feeds included, and
 * empty blocks are dropped. Past `maxLength` characters nothing more is kept.
 */
export class TextBuilder {
  private units = new Uint16Array(FIRST_CAPACITY);
  private size = 0;
  private gap = BLOCK_GAP;
  private blockStart = 0;
  private full = false;
  private truncated = false;
  private readonly headings: Span[] = [];
  private readonly parts: Part[] = [];

  constructor(private readonly maxLength: number) {}

  /** The length of the text so far. A space or line feed counts only once a word follows it. */
  get length(): number {
    return this.size;
  }

  /** True once the limit is passed: the parser may stop reading. */
  get isFull(): boolean {
    return this.full;
  }

  /** Goes on with the current block, adding no space: the runs of one word join up. */
  add(text: string, start = 0, end = text.length): void {
    if (this.full) return;
    // Copied to just past the place where it will stand, and collapsed from there.
    const units = this.reserve(end - start);
    const copyStart = this.size + 1;
    for (let index = start; index < end; index++) units[copyStart + index - start] = text.charCodeAt(index);
    this.addUnits(units, copyStart, copyStart + end - start);
  }

  /** Like `add`, for a stretch of UTF-16 code units. */
  addUnits(source: Uint16Array, start: number, end: number): void {
    let index = start;
    while (index < end && IS_BLANK[source[index]] === 1) index++;
    if (index > start) this.endWord();
    if (index === end || this.full) return;

    const units = this.reserve(end - index);
    let size = this.size;
    if (this.gap !== NO_GAP && size > 0) units[size++] = SEPARATORS[this.gap];
    if (this.gap === BLOCK_GAP) this.blockStart = size;
    let wasBlank = 0;
    // With no branches, since a processor cannot guess where words end.
    for (; index < end; index++) {
      const unit = source[index];
      const isBlank = IS_BLANK[unit];
      units[size] = unit + isBlank * (SPACE - unit);
      size += 1 - (isBlank & wasBlank);
      wasBlank = isBlank;
    }
    size -= wasBlank;
    this.gap = wasBlank === 1 ? WORD_GAP : NO_GAP;
    this.full = size > this.maxLength;
    this.size = this.full ? this.maxLength : size;
  }

  endWord(): void {
    if (this.gap === NO_GAP) this.gap = WORD_GAP;
  }

  /** One line break only wraps a paragraph; a second in a row ends it. */
  endLine(): void {
    this.gap = this.gap < LINE_GAP ? LINE_GAP : BLOCK_GAP;
  }

  /** Adds a cell to the current row, which `endBlock` ends. Cells are parted by a tab. */
  addCell(text: string): void {
    this.add(text);
    if (this.gap < CELL_GAP) this.gap = CELL_GAP;
  }

  endBlock(): void {
    this.gap = BLOCK_GAP;
  }

  /** Ends the current block, as a heading. */
  endHeading(): void {
    const hasText = this.gap !== BLOCK_GAP && this.blockStart < this.size;
    if (hasText) this.headings.push([this.blockStart, this.size]);
    this.endBlock();
  }

  addBlock(text: string): void {
    this.endBlock();
    this.add(text);
    this.endBlock();
  }

  addHeading(text: string): void {
    this.endBlock();
    this.add(text);
    this.endHeading();
  }

  /** Makes a block of each line. */
  addLines(text: string): void {
    for (const line of text.split(/[\r\n]+/)) this.addBlock(line);
  }

  /** Like `add`, for text whose paragraphs are wrapped into lines and parted by empty ones. */
  addWrapped(text: string): void {
    const lineEnd = text.includes('\n') ? '\n' : '\r';
    let start = 0;
    for (let end = text.indexOf(lineEnd); end !== -1 && !this.full; end = text.indexOf(lineEnd, start)) {
      this.add(text, start, end);
      this.endLine();
      start = end + 1;
    }
    this.add(text, start);
  }

  /** What follows is at this place, such as page 3. With no place, the document's own text goes on. */
  startPart(...places: Place[]): void {
    this.endBlock();
    this.addPart(this.nextBlockStart(), places);
  }

  /** Like `startPart`, in the middle of a paragraph. */
  startPartInBlock(place: Place): void {
    this.endWord();
    this.addPart(this.nextBlockStart(), [place]);
  }

  /** Adds another extraction's text with its headings, and its parts inside `places`, if any. */
  addExtraction({ text, headings = [], parts = [], truncated }: Extraction, ...places: Place[]): void {
    if (places.length > 0) this.startPart(...places);
    const offset = this.nextBlockStart();
    for (const [start, end] of headings) this.headings.push([offset + start, offset + end]);
    for (const part of parts) this.addPart(offset + part.start, [...places, ...part.places]);
    for (const row of text.split('\n')) {
      this.endBlock();
      for (const cell of row.split('\t')) this.addCell(cell);
    }
    this.endBlock();
    if (truncated) this.markTruncated();
  }

  /** Notes that something was left out at a limit other than the length of the text. */
  markTruncated(): void {
    this.truncated = true;
  }

  finish(): BuiltText {
    const bytes = Buffer.from(this.units.buffer, 0, this.size * Uint16Array.BYTES_PER_ELEMENT);
    const text = bytes.toString('utf16le').toWellFormed().trimEnd();
    return {
      text,
      headings: this.headings
        .filter(([start]) => start < text.length)
        .map(([start, end]) => [start, Math.min(end, text.length)]),
      parts: this.parts.filter((part) => part.start < text.length),
      truncated: this.truncated || this.full,
    };
  }

  private nextBlockStart(): number {
    return this.size === 0 ? 0 : this.size + 1;
  }

  /** A part with no text gives way to the next, and one at the place of the last only goes on with it. */
  private addPart(start: number, places: readonly Place[]): void {
    if (this.parts.at(-1)?.start === start) this.parts.pop();
    if (!isDeepStrictEqual(this.parts.at(-1)?.places ?? [], places)) this.parts.push({ start, places });
  }

  /** Makes room for `count` more units and the gap before them. */
  private reserve(count: number): Uint16Array {
    const needed = this.size + count + 1;
    if (needed > this.units.length) {
      const larger = new Uint16Array(Math.max(needed, this.units.length * 2));
      larger.set(this.units);
      this.units = larger;
    }
    return this.units;
  }
}
