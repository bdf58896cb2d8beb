/** The stored copy of a document: whole at `/document`, and around the found passage at `/preview`. */
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Config, findArea } from '../../../config/config.js';
import { sourceOf } from '../../../indexers/registry.js';
import type { Span } from '../../core/document.js';
import { fragmentOf } from '../../search/results/present.js';
import { DOCUMENT_PAGE_LENGTH, documentPageOf, TextPages } from '../../search/results/text-pages.js';
import type { MarkedDocument } from '../../search/types.js';
import { documentParameters } from '../api/schemas.js';
import { untilHangUp } from '../api/search.js';
import { noSuchDocument } from '../errors.js';
import { parseQueryString, readParameters, singleValue, wholeNumber } from '../parameters.js';
import type { Services } from '../services.js';
import { kindOf } from './document-kinds.js';
import { Frame, type LinkParameters, sendPage } from './frame.js';
import { pagingOf } from './paging.js';
import { hasOriginal, isOnShare, originalHref, storedTextHref } from './result-view.js';
import { passageAt, piecesOf, placesAt } from './stored-text.js';

/** In characters. Above the picture of a page, the text is only a pointer. */
const PREVIEW = { before: 200, after: 4000, afterWithPicture: 300 };

const copyParameters = documentParameters.extend({
  /** Counted from 1. It outranks `at`. */
  match: wholeNumber(1).optional(),
  /** The query string of the search that led here, apart from `text`. */
  from: singleValue().optional(),
});

function asksForJson({ headers: { accept = '' } }: FastifyRequest): boolean {
  return /\bapplication\/json\b/i.test(accept) && !accept.includes('text/html');
}

async function readCopy(reply: FastifyReply, { searcher }: Services) {
  const { query, visitor } = reply.request;
  const asked = readParameters(copyParameters, query);
  const copy = await searcher.markedDocument(asked.url, asked.text, visitor, untilHangUp(reply));
  if (copy === undefined) throw noSuchDocument();
  const passage = passageAt(copy, asked.match ? copy.marks[asked.match - 1]?.[0] : asked.at);
  return { asked, copy, passage };
}

function headOf(copy: MarkedDocument, offset: number, frame: Frame, config: Config) {
  const fragment = fragmentOf(copy, placesAt(copy, offset));
  return {
    copy,
    isOnShare: isOnShare(copy.url, config),
    kind: kindOf(copy, frame.t).label,
    original: hasOriginal(copy) ? originalHref(copy.url, frame) + fragment : undefined,
  };
}

/** The numbers, from 1, of the current match, of its neighbours over the whole text, and of the first that is shown. */
function matchesAround({ marks }: MarkedDocument, offset: number, [from]: Span) {
  const countBefore = (position: number) => marks.findLastIndex(([start]) => start < position) + 1;
  const before = countBefore(offset);
  const current = marks[before]?.[0] === offset ? before + 1 : undefined;
  return {
    current,
    previous: before || marks.length,
    next: ((current ?? before) % marks.length) + 1,
    firstShown: countBefore(from) + 1,
  };
}

export async function sendDocumentPage(reply: FastifyReply, services: Services) {
  const { request } = reply;
  const { asked, copy, passage: found } = await readCopy(reply, services);
  const { url, text, from } = asked;
  const pages = new TextPages(copy.text, DOCUMENT_PAGE_LENGTH);
  const wanted = asked.p ?? pages.pageHolding(found ?? 0);
  if (asksForJson(request)) return reply.send(documentPageOf(copy, wanted, DOCUMENT_PAGE_LENGTH));

  const frame = new Frame(request, services.setup);
  const page = Math.min(wanted, pages.count - 1);
  const span = pages.spanOf(page);
  const passage = found !== undefined && pages.pageHolding(found) === page ? found : undefined;
  const offset = passage ?? span[0];
  const search = { text, ...(parseQueryString(from ?? '') as LinkParameters) };
  return sendPage(reply, frame, 'document', {
    ...headOf(copy, offset, frame, services.setup.config),
    text,
    back: text || from ? frame.link('', search) : undefined,
    pieces: piecesOf(copy, span, passage, frame.t),
    matches: copy.marks.length > 0 && matchesAround(copy, offset, span),
    hrefOfMatch: (match: number) => storedTextHref({ url, text, from, match }, frame),
    paging: pagingOf(page, pages.count, (p) => frame.link('document', { url, text, from, p })),
  });
}

/** Begins at a block or a word a little before the offset, and ends at a word. */
function spanAround(text: string, offset: number, after: number): Span {
  const earliest = Math.max(0, offset - PREVIEW.before);
  const lead = text.slice(earliest, offset);
  const start = earliest === 0 ? 0 : earliest + 1 + lead.indexOf(lead.includes('\n') ? '\n' : ' ');
  const tail = text.slice(offset, offset + after);
  const lastWord = tail.length < after ? -1 : tail.search(/\s\S*$/);
  return [start, offset + (lastWord > 0 ? lastWord : tail.length)];
}

/** The page to draw, if the document is a PDF that the server can read. */
function pictureOf(copy: MarkedDocument, offset: number, frame: Frame, config: Config) {
  const area = findArea(config, copy.id ?? copy.url);
  if (copy.mime !== 'application/pdf' || !area || !sourceOf(area).open) return undefined;
  const [place] = placesAt(copy, offset);
  if (place && place.kind !== 'page') return undefined;
  const page = place?.name ?? '1';
  return { page, src: frame.link('picture', { url: copy.url, page }) };
}

export async function sendPreview(reply: FastifyReply, services: Services) {
  const { asked, copy, passage } = await readCopy(reply, services);
  const { url, text, from } = asked;
  const { config } = services.setup;
  const frame = new Frame(reply.request, services.setup);
  const offset = passage ?? 0;
  const picture = pictureOf(copy, offset, frame, config);
  const partEnd = copy.parts.find(({ start }) => start > offset)?.start ?? copy.text.length;
  const after = picture ? Math.min(PREVIEW.afterWithPicture, partEnd - offset) : PREVIEW.after;
  const span = spanAround(copy.text, offset, after);
  return sendPage(reply, frame, 'preview', {
    ...headOf(copy, offset, frame, config),
    picture,
    pieces: piecesOf(copy, span, passage, frame.t),
    isCut: span[1] < copy.text.length,
    whole: storedTextHref({ url, text, from, at: passage }, frame),
  });
}
