import type { FastifyInstance, FastifyReply } from 'fastify';
import { YserverError } from '../../core/errors.js';
import type { ReadOptions, SearchRequest, SearchResponse } from '../../search/types.js';
import { type LogOptions, logParameters, openedParameters } from '../admin/parameters.js';
import { readerLanguageOf } from '../pages/frame.js';
import { readParameters } from '../parameters.js';
import { FOR_PROGRAMS } from '../route-options.js';
import type { Services } from '../services.js';
import { searchParameters, suggestParameters } from './schemas.js';

/** The parameters that `/search` and the search page share. */
export function readSearchState(query: unknown) {
  const parameters = readParameters(searchParameters, query);
  return { ...parameters, text: parameters.text ?? parameters.q ?? '' };
}

export type SearchState = ReturnType<typeof readSearchState>;

export function toSearchRequest(state: SearchState): SearchRequest {
  return {
    text: state.text,
    page: state.p,
    numdoc: state.numdoc,
    order: state.how === 'tm' ? 'newest' : 'relevance',
    filters: state.filter,
    grouping: state.group && { by: state.group, hitsPerGroup: state.ingroup },
    explain: state.explain,
    correct: state.correct,
    semantic: state.semantic,
    copies: state.copies,
  };
}

/** Stops a read whose caller has hung up. */
export function untilHangUp({ raw: response }: FastifyReply): ReadOptions {
  const controller = new AbortController();
  const abort = () => {
    if (!response.writableEnded)
      controller.abort(new YserverError('usage', 'abandoned', 'The caller has hung up.'));
  };
  if (response.destroyed) abort();
  else response.once('close', abort);
  return { signal: controller.signal };
}

/** Every route searches through here, so none can forget the visitor's groups or the query log. */
export async function searchFor(
  reply: FastifyReply,
  request: SearchRequest,
  { searcher, queryLog, setup }: Services,
  usual: LogOptions = {},
): Promise<SearchResponse> {
  const { log = true, opens = false } = { ...usual, ...readParameters(logParameters, reply.request.query) };
  const language = readerLanguageOf(reply.request, setup);
  const response = await searcher.search({ ...request, language }, reply.request.visitor, untilHangUp(reply));
  if (log) queryLog.record(reply.request, request, response, opens);
  return response;
}

export function addSearchRoutes(app: FastifyInstance, services: Services): void {
  app.get('/search', FOR_PROGRAMS, (request, reply) =>
    searchFor(reply, toSearchRequest(readSearchState(request.query)), services),
  );

  app.post('/opened', FOR_PROGRAMS, (request, reply) => {
    services.queryLog.recordOpening(request, readParameters(openedParameters, request.query).text);
    return reply.code(204).send();
  });

  app.get('/suggest', FOR_PROGRAMS, async (request, reply) => {
    const { q = '', text = q, format } = readParameters(suggestParameters, request.query);
    const suggestions = await services.searcher.suggest(text, request.visitor);
    if (format === 'json') return { suggestions };
    reply.type('application/x-suggestions+json');
    return [text, suggestions.map((suggestion) => suggestion.text)];
  });
}
