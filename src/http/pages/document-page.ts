import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Span } from '../../core/document.js';
import { isRecordUrl } from '../../core/url.js';
import { DOCUMENT_PAGE_LENGTH, documentPageOf, TextPages } from '../../search/results/text-pages.js';
import type { MarkedDocument } from '../../search/types.js';
import { documentParameters } from '../api/schemas.js';
import { untilHangUp } from '../api/search.js';
import { noSuchDocument } from '../errors.js';
import { readParameters } from '../parameters.js';
import type { Services } from '../services.js';
import { kindOf } from './document-kinds.js';
import { Frame, sendPage } from './frame.js';
import type { Messages } from './messages/en.js';
import { pagingOf } from './paging.js';
import { isOnShare, originalHref, placeName } from './result-view.js';

/** Hands out the items of a sorted list, each once, as a position moves forward past their starts. */
function cursorOver<Item>(items: readonly Item[], startOf: (item: Item) => number) {
  let next = 0;
  return (position: number): Item[] => {
    const first = next;
    while (next < items.length && startOf(items[next]) < position) next++;
    return items.slice(first, next);
  };
}

function blocksOf(copy: MarkedDocument, [from, to]: Span, t: Messages) {
  const marksBefore = cursorOver(copy.marks, ([start]) => start);
  const partsBefore = cursorOver(copy.parts, ({ start }) => start);
  const headingStarts = new Set(copy.headings.map(([start]) => start));
  marksBefore(from);
  return Array.from(copy.text.slice(from, to).matchAll(/[^\n]+/g), ({ 0: text, index }) => {
    const start = from + index;
    const marks = marksBefore(start + text.length);
    const part = partsBefore(start + text.length).at(-1);
    return {
      text,
      marks: marks.map(([markStart, markEnd]): Span => [markStart - start, markEnd - start]),
      hasFirstMatch: marks.length > 0 && marks[0] === copy.marks[0],
      isHeading: headingStarts.has(start),
      place: part && placeName(part.places, t),
    };
  });
}

function asksForJson({ headers: { accept = '' } }: FastifyRequest): boolean {
  return /\bapplication\/json\b/i.test(accept) && !accept.includes('text/html');
}

export async function sendDocumentPage(reply: FastifyReply, { searcher, setup }: Services) {
  const { request } = reply;
  const { url, text, p } = readParameters(documentParameters, request.query);
  const copy = await searcher.markedDocument(url, text, request.visitor, untilHangUp(reply));
  if (copy === undefined) throw noSuchDocument();

  const pages = new TextPages(copy.text, DOCUMENT_PAGE_LENGTH);
  const wanted = p ?? pages.pageHolding(copy.marks[0]?.[0] ?? 0);
  if (asksForJson(request)) return reply.send(documentPageOf(copy, wanted, DOCUMENT_PAGE_LENGTH));

  const frame = new Frame(request, setup);
  const page = Math.min(wanted, pages.count - 1);
  return sendPage(reply, frame, 'document', {
    text,
    copy,
    address: copy.address,
    isOnShare: isOnShare(copy.url, setup.config),
    kind: kindOf(copy.mime, frame.t).label,
    original: isRecordUrl(copy.url) ? undefined : originalHref(copy.url, frame),
    blocks: blocksOf(copy, pages.spanOf(page), frame.t),
    paging: pagingOf(page, pages.count, (other) => frame.link('document', { url, text, p: other })),
  });
}
