// Writes the pages of a PDF or XPS file. Headings, compound words and running headers show only against the
// whole document. A paragraph that runs over to the next page stays one block, and the page begins inside it.
import type { Place } from '../../../src/core/document.js';
import type { TextBuilder } from '../../text-builder.js';
import { LineJoiner } from './hyphenation.js';
import { endsInHyphen, type Paragraph } from './paragraphs.js';

const HEADING_SIZE_RATIO = 1.15;
const SMALL_PRINT_RATIO = 0.92;
const LONGEST_HEADING = 200;
/** How many paragraphs at each end of a page may be its running header, footer and number. */
const MARGIN_PARAGRAPHS = 3;
/** A line this long that ends in a small letter or a comma was ended by the margin, not by its author. */
const FULL_LINE_LENGTH = 45;
const PAGE_NUMBER = /^[\s\p{P}]*(?:0|[ivx]{1,6})[\s\p{P}]*$/u;

export interface Page {
  /** From 1. */
  readonly number: number;
  readonly paragraphs: Paragraph[];
  /** Comments, and the values of form fields. */
  readonly remarks: readonly string[];
}

/** A page's own text, and what stands before and after it. */
interface Sections {
  readonly header: Paragraph[];
  readonly body: Paragraph[];
  readonly footer: Paragraph[];
}

export function writePages(pages: readonly Page[], builder: TextBuilder): void {
  const paragraphs = pages.flatMap((page) => page.paragraphs);
  const joiner = new LineJoiner(paragraphs.flatMap(({ lines }) => lines));
  const bodySize = bodyFontSize(paragraphs);
  const sections = splitMargins(pages, bodySize);
  /** What stands between the halves of a paragraph waits for its end. */
  const waiting: Paragraph[] = [];

  function write({ lines, fontSize }: Paragraph): void {
    const text = joiner.join(lines);
    const isLarge = fontSize > bodySize * HEADING_SIZE_RATIO;
    if (isLarge && text.length <= LONGEST_HEADING && /\p{L}{2}/u.test(text)) builder.addHeading(text);
    else builder.addBlock(text);
  }

  let isContinued = false;
  for (const [index, { header, body, footer }] of sections.entries()) {
    const next = sections[index + 1]?.body[0];
    const last = body.at(-1);
    const runsOver = last !== undefined && next !== undefined && goesOn(last, next, bodySize);
    if (runsOver) finishLastWord(last, next);
    const place: Place = { kind: 'page', name: String(pages[index].number) };
    waiting.push(...header);
    if (isContinued) {
      builder.startPartInBlock(place);
      builder.add(joiner.join(body.shift()?.lines ?? []));
    } else builder.startPart(place);

    const after = [...footer, ...pages[index].remarks.map((text) => ({ lines: [text], fontSize: 0 }))];
    isContinued = runsOver;
    if (runsOver && body.length === 0) {
      for (const paragraph of after) waiting.push(paragraph);
      continue;
    }
    const unfinished = runsOver ? body.pop() : undefined;
    for (const paragraph of [...waiting.splice(0), ...body, ...after]) write(paragraph);
    if (unfinished) builder.add(joiner.join(unfinished.lines));
  }
}

function goesOn(last: Paragraph, next: Paragraph, bodySize: number): boolean {
  const line = last.lines.at(-1) ?? '';
  const isHeading = Math.max(last.fontSize, next.fontSize) > bodySize * HEADING_SIZE_RATIO;
  if (isHeading || /[.!?]$/.test(line)) return false;
  if (/^\p{Ll}(?![).])/u.test(next.lines[0])) return true;
  return line.length >= FULL_LINE_LENGTH && /[\p{Ll},]$/u.test(line);
}

/** Brings back the end of a word that is hyphenated over to the next page. */
function finishLastWord(last: Paragraph, next: Paragraph): void {
  if (!endsInHyphen(last.lines.at(-1) ?? '')) return;
  const [wordTail] = /^\S*/.exec(next.lines[0]) ?? [''];
  last.lines.push(wordTail);
  next.lines[0] = next.lines[0].slice(wordTail.length);
}

/** Margins hold what other pages repeat but for its numbers, a page's number, and footnotes in small print. */
function splitMargins(pages: readonly Page[], bodySize: number): Sections[] {
  const patternOf = ({ lines }: Paragraph) => lines.join(' ').replace(/\d+/g, '0');
  const pagesWith = new Map<string, number>();
  for (const { paragraphs } of pages) {
    const ends = [...paragraphs.slice(0, MARGIN_PARAGRAPHS), ...paragraphs.slice(-MARGIN_PARAGRAPHS)];
    for (const pattern of new Set(ends.map(patternOf)))
      pagesWith.set(pattern, (pagesWith.get(pattern) ?? 0) + 1);
  }
  function isBody(paragraph: Paragraph): boolean {
    if (paragraph.fontSize < bodySize * SMALL_PRINT_RATIO) return false;
    const pattern = patternOf(paragraph);
    return !PAGE_NUMBER.test(pattern) && (pagesWith.get(pattern) ?? 0) < 2;
  }
  return pages.map(({ paragraphs }) => {
    const start = Math.max(paragraphs.findIndex(isBody), 0);
    const end = paragraphs.findLastIndex(isBody) + 1;
    return {
      header: paragraphs.slice(0, start),
      body: paragraphs.slice(start, end),
      footer: paragraphs.slice(end),
    };
  });
}

/** The size that most of the text is in. */
function bodyFontSize(paragraphs: readonly Paragraph[]): number {
  const lengths = new Map<number, number>();
  for (const { lines, fontSize } of paragraphs) {
    const size = Math.round(fontSize);
    const length = lines.reduce((sum, line) => sum + line.length, 0);
    if (size > 0) lengths.set(size, (lengths.get(size) ?? 0) + length);
  }
  const [commonest] = [...lengths].sort(([, a], [, b]) => b - a);
  return commonest?.[0] ?? 0;
}
