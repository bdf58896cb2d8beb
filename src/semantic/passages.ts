/**
 * Cuts a document's text into the passages that are embedded. A passage is about a paragraph, since one
 * vector holds one thought: whole blocks where they fit, and a heading with the text below it.
 */
import type { DocumentContent, Span } from '../core/document.js';

/** About 120 tokens, which is what small models are trained on. */
const MAX_PASSAGE_LENGTH = 500;
/** A shorter one goes on past a heading or a full stop. */
const MIN_PASSAGE_LENGTH = 200;
/** About a million characters, or 400 printed pages. The rest of a document is found by its words alone. */
export const MAX_PASSAGES_PER_DOCUMENT = 2500;
/** Below this, it is a table of figures or a dump, which means nothing to a model. */
const MIN_SHARE_OF_LETTERS = 0.4;

/** From the best place to cut to the worst. */
const BREAKS = [/\n/g, /[.!?…]["»)]?\s|[。！？]/g, /\s/g];

/** Where the passage that starts at `start` ends, if no heading ends it sooner. */
function findEnd(text: string, start: number): number {
  if (text.length - start <= MAX_PASSAGE_LENGTH) return text.length;
  // A short rest shares the text with the passage before it, since a few words alone say little.
  const latest = Math.min(start + MAX_PASSAGE_LENGTH, text.length - MIN_PASSAGE_LENGTH);
  const earliest = start + MIN_PASSAGE_LENGTH;
  const stretch = text.slice(earliest, latest);
  for (const pattern of BREAKS) {
    const last = Array.from(stretch.matchAll(pattern)).at(-1);
    if (last) return earliest + last.index + last[0].length;
  }
  const splitsSurrogatePair = /^[\uD800-\uDBFF]/.test(text[latest - 1]);
  return splitsSurrogatePair ? latest - 1 : latest;
}

export function isProse(text: string): boolean {
  const letters = text.replace(/\P{L}+/gu, '').length;
  return letters > 1 && letters >= text.length * MIN_SHARE_OF_LETTERS;
}

/** In order, with no overlap. */
export function passagesOf({ text, headings }: Pick<DocumentContent, 'text' | 'headings'>): Span[] {
  const passages: Span[] = [];
  let nextHeading = 0;
  let start = 0;
  while (start < text.length && passages.length < MAX_PASSAGES_PER_DOCUMENT) {
    while (headings[nextHeading]?.[0] < start + MIN_PASSAGE_LENGTH) nextHeading++;
    const end = Math.min(findEnd(text, start), headings[nextHeading]?.[0] ?? text.length);
    if (isProse(text.slice(start, end))) passages.push([start, end]);
    start = end;
  }
  return passages;
}
