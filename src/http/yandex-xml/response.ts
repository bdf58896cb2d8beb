import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import type { Span } from '../../core/document.js';
import { hostOf } from '../../engine/fields.js';
import type { SearchResponse, SearchResult } from '../../search/types.js';
import type { HttpError } from '../errors.js';
import type { Messages } from '../pages/messages/en.js';
import { markUp, render } from '../templates.js';
import type { XmlRequest } from './request.js';

export const XML_ERRORS = {
  querySyntax: 1,
  emptyQuery: 2,
  nothingFound: 15,
  malformedRequest: 18,
  incompatibleParameters: 19,
  unknown: 20,
  wrongKey: 42,
  tooManyRequests: 55,
} as const;

export interface XmlAnswer {
  readonly asked?: XmlRequest;
  readonly found?: ReturnType<typeof foundView>;
  readonly error?: { readonly code: number; readonly message: string };
  /** Yandex.Server's clients replace `<hlword priority="strict">` as a string; the others get it bare. */
  readonly marksHavePriority?: boolean;
}

export function xmlErrorOf({ status, code, message }: HttpError): XmlAnswer['error'] {
  const isPastLimit = code.startsWith('query-') || code === 'prefix-too-broad';
  if (isPastLimit) return { code: XML_ERRORS.querySyntax, message };
  if (code === 'incompatible-parameters') return { code: XML_ERRORS.incompatibleParameters, message };
  if (status === 401) return { code: XML_ERRORS.wrongKey, message };
  if (status === 429) return { code: XML_ERRORS.tooManyRequests, message };
  return { code: status < 500 ? XML_ERRORS.malformedRequest : XML_ERRORS.unknown, message };
}

function documentView(result: SearchResult) {
  return { id: crc32(result.url), domain: hostOf(result.url), result };
}

/** Without a grouping, each result is a group of its own. */
function groupsOf(results: readonly SearchResult[]) {
  const groups: { name: string; total: number; documents: ReturnType<typeof documentView>[] }[] = [];
  for (const result of results) {
    const last = groups.at(-1);
    if (last !== undefined && last.name === result.group?.name) last.documents.push(documentView(result));
    else groups.push({ name: '', total: 1, ...result.group, documents: [documentView(result)] });
  }
  return groups;
}

export function foundView(asked: XmlRequest, response: SearchResponse, t: Messages) {
  const { total, totalGroups = total, correction } = response;
  const groups = groupsOf(response.results);
  const before = asked.page * asked.groupsOnPage;
  const inWords = t.found(total);
  return { total, totalGroups, inWords, correction, groups, first: before + 1, last: before + groups.length };
}

/** `2026-05-04T10:00:00.000Z` is `20260504T100000`. */
function timeOf(iso: string): string {
  return iso.replace(/[-:]|\..*/g, '');
}

export function sendXml(reply: FastifyReply, answer: XmlAnswer): FastifyReply {
  const open = answer.marksHavePriority ? '<hlword priority="strict">' : '<hlword>';
  const highlight = (text: string, marks: readonly Span[]) => markUp(text, marks, open, '</hlword>');
  const xml = render('yandex-xml', { highlight, timeOf, requestId: randomUUID(), ...answer });
  return reply.type('text/xml; charset=utf-8').send(xml);
}
