import { YserverError } from '../core/errors.js';
import { MAX_FACET_VALUES } from '../engine/engine.js';
import type { SearchRequest } from './types.js';

export const DEFAULT_NUMDOC = 10;
export const MAX_NUMDOC = 100;
const DEFAULT_PASSAGES = 2;
const DEFAULT_FACET_VALUES = 20;
export const MAX_PASSAGES = 5;
export const MAX_HITS_PER_GROUP = 10;
const MAX_FILTERS = 32;
export const MAX_RESULT_DEPTH = 10_000;
const ORDERS = ['relevance', 'newest', 'oldest'];

export type CheckedRequest = Required<Omit<SearchRequest, 'grouping'>> & Pick<SearchRequest, 'grouping'>;

function invalid(message: string): YserverError {
  return new YserverError('usage', 'invalid-parameter', message);
}

function checkRange(name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw invalid(`${name} must be a whole number from ${min} to ${max}, but is ${value}.`);
}

/** Fills in the defaults, and refuses what is out of range. `hasModel` is whether the config has `Semantic`. */
export function checkRequest(request: SearchRequest, hasModel = false): CheckedRequest {
  const { text, page = 0, numdoc = DEFAULT_NUMDOC, passages = DEFAULT_PASSAGES } = request;
  const { order = 'relevance', filters = [], grouping, explain = false, correct = true } = request;
  const { copies = 'fold', language = '', facetValues = DEFAULT_FACET_VALUES } = request;
  if (typeof text !== 'string') throw invalid('The request needs a text, as in { text: "annual leave" }.');
  if (!ORDERS.includes(order)) throw invalid(`order must be one of ${ORDERS.join(', ')}, but is ${order}.`);
  if (typeof correct !== 'boolean') throw invalid(`correct must be true or false, but is ${correct}.`);
  if (copies !== 'fold' && copies !== 'all') throw invalid(`copies must be fold or all, but is ${copies}.`);
  if (!/^([a-z]{2,3})?$/.test(language))
    throw invalid(`language must be a code such as ru, but is ${language}.`);
  checkRange('numdoc', numdoc, 1, MAX_NUMDOC);
  checkRange('page', page, 0, Number.MAX_SAFE_INTEGER);
  checkRange('passages', passages, 0, MAX_PASSAGES);
  checkRange('facetValues', facetValues, 1, MAX_FACET_VALUES);
  checkRange('The number of filters', filters.length, 0, MAX_FILTERS);
  if (grouping) checkRange('hitsPerGroup', grouping.hitsPerGroup, 1, MAX_HITS_PER_GROUP);
  if (page * numdoc >= MAX_RESULT_DEPTH) {
    const message = `Page ${page} lies beyond the first ${MAX_RESULT_DEPTH} results. Narrow the query instead.`;
    throw new YserverError('usage', 'page-too-deep', message);
  }
  const semantic = hasModel && request.semantic !== false;
  return {
    text,
    page,
    numdoc,
    passages,
    order,
    filters,
    grouping,
    explain,
    semantic,
    correct,
    copies,
    language,
    facetValues,
  };
}
