/** A stretch of a stored copy as the pieces that a page shows: paragraphs, headings, rows, and the names of places. */
import type { Place, Span } from '../../core/document.js';
import { fragmentOf } from '../../search/results/present.js';
import type { MarkedDocument } from '../../search/types.js';
import { markUp } from '../templates.js';
import type { Messages } from './messages/en.js';
import { placeName } from './result-view.js';

type Piece =
  | { readonly kind: 'place'; readonly name: string; readonly fragment: string }
  | { readonly kind: 'p' | 'h2'; readonly markup: string }
  | { readonly kind: 'table'; readonly rows: string[][] };

/** Hands out the items of a sorted list, each once, as a position moves forward past their starts. */
function cursorOver<Item>(items: readonly Item[], startOf: (item: Item) => number) {
  let next = 0;
  return (position: number): Item[] => {
    const first = next;
    while (next < items.length && startOf(items[next]) < position) next++;
    return items.slice(first, next);
  };
}

/** The start of the match at this offset, or else the next letter. By default, the first match. */
export function passageAt({ text, marks }: MarkedDocument, offset: number | undefined): number | undefined {
  // The document may have changed since the link was made.
  if (offset === undefined || offset >= text.length) return marks[0]?.[0];
  const mark = marks.find(([start, end]) => start <= offset && offset < end);
  return mark?.[0] ?? offset + Math.max(0, text.slice(offset).search(/\S/));
}

export function placesAt({ parts }: MarkedDocument, offset: number): readonly Place[] {
  return parts.findLast(({ start }) => start <= offset)?.places ?? [];
}

/** Marks up stretches of the text, which must come in order. The passage gets the id `match`. */
function markerOf({ text, marks }: MarkedDocument, from: number, passage = -1) {
  const marksBefore = cursorOver(marks, ([start]) => start);
  marksBefore(from);
  return (start: number, end: number): string => {
    const inside = marksBefore(end);
    const slice = (first: number, last: number, open?: string) => {
      const spans = inside
        .filter(([markStart]) => markStart >= first && markStart < last)
        .map(([markStart, markEnd]): Span => [markStart - first, Math.min(markEnd, last) - first]);
      return markUp(text.slice(first, last), spans, open);
    };
    if (passage < start || passage >= end) return slice(start, end);
    const match = inside.find(([markStart]) => markStart === passage);
    const after = Math.min(match?.[1] ?? passage, end);
    const anchor = match ? slice(passage, after, '<mark id="match" class="current">') : '<a id="match"></a>';
    return slice(start, passage) + anchor + slice(after, end);
  };
}

/** The blocks of a stretch. One in which a page begins is cut there. */
function* blocksIn({ text, parts }: MarkedDocument, [from, to]: Span): Generator<Span> {
  const partsBefore = cursorOver(parts, ({ start }) => start);
  for (const { 0: line, index } of text.slice(from, to).matchAll(/[^\n]+/g)) {
    let start = from + index;
    const end = start + line.length;
    for (const part of partsBefore(end)) {
      if (part.start <= start) continue;
      yield [start, part.start];
      start = part.start;
    }
    yield [start, end];
  }
}

export function piecesOf(
  copy: MarkedDocument,
  span: Span,
  passage: number | undefined,
  t: Messages,
): Piece[] {
  const pieces: Piece[] = [];
  const marked = markerOf(copy, span[0], passage);
  const partsBefore = cursorOver(copy.parts, ({ start }) => start);
  const headingStarts = new Set(copy.headings.map(([start]) => start));
  for (const [start, end] of blocksIn(copy, span)) {
    const places = partsBefore(end).at(-1)?.places;
    if (places?.length)
      pieces.push({ kind: 'place', name: placeName(places, t), fragment: fragmentOf(copy, places) });

    const block = copy.text.slice(start, end);
    if (!block.includes('\t')) {
      pieces.push({ kind: headingStarts.has(start) ? 'h2' : 'p', markup: marked(start, end) });
      continue;
    }
    const row = Array.from(block.matchAll(/[^\t]+/g), ({ 0: cell, index }) =>
      marked(start + index, start + index + cell.length),
    );
    // Empty cells are not stored, so a shorter row must not stand under the columns of a longer one.
    const last = pieces.at(-1);
    if (last?.kind === 'table' && last.rows[0].length === row.length) last.rows.push(row);
    else pieces.push({ kind: 'table', rows: [row] });
  }
  return pieces;
}
