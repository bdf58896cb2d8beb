/** A long stored text is handed out in pages, which count from 0 and break between blocks or words. */
import type { Span } from '../../core/document.js';
import type { MarkedDocument } from '../types.js';

/** Of the pages of `/document`, in characters. */
export const DOCUMENT_PAGE_LENGTH = 200_000;
/** How far a page may run over, to end with a block or a word. */
const MAX_OVERRUN_SHARE = 0.05;

export class TextPages {
  readonly count: number;

  constructor(
    private readonly text: string,
    private readonly pageLength: number,
  ) {
    this.count = this.pageHolding(Math.max(0, text.length - 1)) + 1;
  }

  spanOf(page: number): Span {
    return [this.#startOf(page), this.#startOf(page + 1)];
  }

  pageHolding(offset: number): number {
    const page = Math.floor(offset / this.pageLength);
    return offset < this.#startOf(page) ? page - 1 : page;
  }

  /** At the next block if there is one near, or else at the next word. */
  #startOf(page: number): number {
    const offset = Math.min(page * this.pageLength, this.text.length);
    if (offset === 0) return 0;
    const ahead = this.text.slice(offset, offset + this.pageLength * MAX_OVERRUN_SHARE);
    return offset + 1 + (ahead.includes('\n') ? ahead.indexOf('\n') : ahead.indexOf(' '));
  }
}

/** One page of a stored copy, whose offsets count from the start of that page. */
export interface DocumentPage extends MarkedDocument {
  readonly page: number;
  readonly pages: number;
}

/** A page past the last has no text, so a program that reads on knows when to stop. */
export function documentPageOf(copy: MarkedDocument, page: number, pageLength: number): DocumentPage {
  const pages = new TextPages(copy.text, pageLength);
  const [from, to] = pages.spanOf(page);
  const onPage = (spans: readonly Span[]) =>
    spans
      .filter(([start, end]) => start < to && end > from)
      .map(([start, end]): Span => [Math.max(start, from) - from, Math.min(end, to) - from]);
  const parts = copy.parts
    .filter(({ start }, index) => start < to && (copy.parts[index + 1]?.start ?? copy.text.length) > from)
    .map(({ start, places }) => ({ start: Math.max(start, from) - from, places }));
  return {
    ...copy,
    text: copy.text.slice(from, to),
    marks: onPage(copy.marks),
    headings: onPage(copy.headings),
    parts,
    page,
    pages: pages.count,
  };
}
