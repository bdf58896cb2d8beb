// The characters of a page, gathered into lines and measured.
import { type Line, WIDEST_WORD_GAP } from '../layout/reading-order.js';
import { joinSpacedLetters } from '../spaced-letters.js';
import type { Pdfium } from './pdfium.js';

/** PDFium puts this in place of a hyphen that ends a line, and starts no new line after it. */
const LINE_END_HYPHEN = 0x2;
const LINE_FEED = 0xa;
const SPACE = 0x20;
const LAST_CODE_POINT = 0x10ffff;
const LEVEL_RADIANS = 0.05;
const RAISED_POINTS = 1.5;
const WORD_END = /^\p{L}{3}$/u;
const WORD_END_LENGTH = 3;
const LIGATURE = /[\ufb00-\ufb06]/g;
const NON_CHARACTER = /[\ufffe\uffff]/g;
/** In font sizes. */
const CHARACTER_WIDTH = 0.5;
const NEXT_LINE_STEP = 0.8;
/** Among spaced letters, the gap between two words is so much wider than the narrowest. */
const WIDER_GAP = 0.2;

interface Word {
  text: string;
  /** The indexes on the page of its first and last characters. */
  readonly first: number;
  last: number;
}

interface Point {
  readonly x: number;
  readonly y: number;
}

/** A page's lines, in the order in which they were drawn, and cut at wide gaps. */
export function readLines(pdfium: Pdfium, page: number): Line[] {
  const { api } = pdfium;
  // PDFium sorts and breaks text as it would lie on the screen, which garbles what is drawn sideways or
  // upside down. So the page is turned to put its text upright, and is then turned back.
  const rotation = api._FPDFPage_GetRotation(page);
  let reader = readTurned(pdfium, page, 0);
  if (reader.quarterTurns !== 0) reader = readTurned(pdfium, page, reader.quarterTurns);
  api._FPDFPage_SetRotation(page, rotation);
  return reader.lines;
}

function readTurned(pdfium: Pdfium, page: number, quarterTurns: number): LineReader {
  const { api } = pdfium;
  if (api._FPDFPage_GetRotation(page) !== quarterTurns) api._FPDFPage_SetRotation(page, quarterTurns);
  const textPage = api._FPDFText_LoadPage(page);
  const reader = new LineReader(pdfium, textPage, quarterTurns);
  reader.read();
  api._FPDFText_ClosePage(textPage);
  return reader;
}

class LineReader {
  readonly lines: Line[] = [];
  /** How many characters are written in each of the four directions. */
  private readonly lengthByTurns = [0, 0, 0, 0];
  private words: Word[] = [];
  private word: Word | undefined;

  constructor(
    private readonly pdfium: Pdfium,
    private readonly textPage: number,
    private readonly levelTurns: number,
  ) {}

  /** The direction of most of the text, counted against the clock. */
  get quarterTurns(): number {
    return this.lengthByTurns.indexOf(Math.max(...this.lengthByTurns));
  }

  read(): void {
    const { api } = this.pdfium;
    const count = api._FPDFText_CountChars(this.textPage);
    for (let index = 0; index < count; index++) {
      const code = api._FPDFText_GetUnicode(this.textPage, index);
      if (code === LINE_END_HYPHEN) this.addCharacter('-', index);
      else if (code > SPACE && code <= LAST_CODE_POINT) this.addCharacter(String.fromCodePoint(code), index);
      else this.word = undefined;
      if (code === LINE_FEED || code === LINE_END_HYPHEN) this.endLine();
    }
    this.endLine();
  }

  private addCharacter(character: string, index: number): void {
    if (this.word && !this.isAtFootnoteMark(this.word, character, index)) {
      this.word.text += character;
      this.word.last = index;
    } else {
      this.word = { text: character, first: index, last: index };
      this.words.push(this.word);
    }
  }

  /** A raised number after a word, or before a line's first, is no part of it. That of "m2" is. */
  private isAtFootnoteMark({ text }: Word, character: string, index: number): boolean {
    const mayBe = isDigit(character)
      ? WORD_END.test(text.slice(-WORD_END_LENGTH))
      : this.words.length === 1 && text.length < WORD_END_LENGTH && isDigit(text.at(-1) ?? '');
    if (!mayBe) return false;
    const { angle } = this.styleOf(index);
    const rise = this.originOf(index, angle).y - this.originOf(index - 1, angle).y;
    return (isDigit(character) ? rise : -rise) > RAISED_POINTS;
  }

  private endLine(): void {
    const { words } = this;
    this.words = [];
    this.word = undefined;
    if (words.length === 0) return;
    const { angle, fontSize } = this.styleOf(middleOf(words));
    let start = 0;
    for (let index = 1; index < words.length; index++) {
      const end = this.originOf(words[index - 1].last, angle);
      const next = this.originOf(words[index].first, angle);
      const isFar = next.x - end.x > (WIDEST_WORD_GAP + CHARACTER_WIDTH) * fontSize;
      if (!isFar && Math.abs(next.y - end.y) < NEXT_LINE_STEP * fontSize) continue;
      this.addLine(words.slice(start, index));
      start = index;
    }
    this.addLine(words.slice(start));
  }

  private addLine(words: readonly Word[]): void {
    const middle = middleOf(words);
    const { angle, fontSize } = this.styleOf(middle);
    const text = toLetters(this.textOf(words, angle, fontSize));
    if (text === '') return;
    const exactTurns = angle / (Math.PI / 2);
    const turns = Math.round(exactTurns) & 3;
    const isSquare = Math.abs(exactTurns - Math.round(exactTurns)) < LEVEL_RADIANS;
    if (isSquare) this.lengthByTurns[turns] += text.length;
    this.lines.push({
      text,
      left: this.originOf(words[0].first, angle).x,
      right: this.originOf(words[words.length - 1].last, angle).x,
      baseline: this.originOf(middle, angle).y,
      fontSize,
      isLevel: isSquare && turns === this.levelTurns,
    });
  }

  private textOf(words: readonly Word[], angle: number, fontSize: number): string {
    const text = words.map((word) => word.text).join(' ');
    if (joinSpacedLetters(text) === text) return text;
    // PDFium gives one space for a gap of any width, so the gaps are measured to find where words end.
    const gaps = words.slice(1).map((word, index) => this.gapBetween(words[index].last, word.first, angle));
    const narrowest = gaps.reduce((least, gap) => Math.min(least, gap));
    const spaceBefore = (index: number) => (gaps[index - 1] > narrowest + WIDER_GAP * fontSize ? '  ' : ' ');
    return joinSpacedLetters(words.map((word, index) => spaceBefore(index) + word.text).join(''));
  }

  private gapBetween(before: number, after: number, angle: number): number {
    const { pdfium } = this;
    pdfium.api._FPDFText_GetLooseCharBox(this.textPage, before, pdfium.scratch);
    const [left, top, right, bottom] = pdfium.readFloats();
    const width = Math.abs((right - left) * Math.cos(angle)) + Math.abs((top - bottom) * Math.sin(angle));
    return this.originOf(after, angle).x - this.originOf(before, angle).x - width;
  }

  private styleOf(index: number): { angle: number; fontSize: number } {
    const { pdfium, textPage } = this;
    pdfium.api._FPDFText_GetMatrix(textPage, index, pdfium.scratch);
    const [a, b, c, d] = pdfium.readFloats();
    const fontSize = Math.abs(pdfium.api._FPDFText_GetFontSize(textPage, index)) * Math.hypot(c, d);
    return { angle: Math.atan2(b, a), fontSize };
  }

  /** Along and across the direction of writing. */
  private originOf(index: number, angle: number): Point {
    const { pdfium } = this;
    const [xAt, yAt] = [pdfium.scratch, pdfium.scratch + Float64Array.BYTES_PER_ELEMENT];
    pdfium.api._FPDFText_GetCharOrigin(this.textPage, index, xAt, yAt);
    const { memory } = pdfium;
    const x = memory.getFloat64(xAt, true);
    const y = memory.getFloat64(yAt, true);
    if (angle === 0) return { x, y };
    return { x: x * Math.cos(angle) + y * Math.sin(angle), y: y * Math.cos(angle) - x * Math.sin(angle) };
  }
}

/** The ends of a line are often bullets, initials or footnote marks, in a size of their own. */
function middleOf(words: readonly Word[]): number {
  const centre = (words[0].first + words[words.length - 1].last + 1) >> 1;
  const word = words.find(({ last }) => last >= centre) ?? words[0];
  return Math.max(centre, word.first);
}

function isDigit(character: string): boolean {
  return character >= '0' && character <= '9';
}

function toLetters(text: string): string {
  return text
    .replace(LIGATURE, (ligature) => ligature.normalize('NFKC'))
    .replace(NON_CHARACTER, '')
    .trim();
}
