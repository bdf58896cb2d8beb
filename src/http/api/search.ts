import type { FastifyInstance } from 'fastify';
import type { SearchRequest, SearchResponse } from '../../search/types.js';
import type { Visitor } from '../access/visitor.js';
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
  };
}

/** Every route searches through here, so none can forget the visitor's groups or the query log. */
export async function searchFor(
  visitor: Visitor,
  request: SearchRequest,
  { searcher, queryLog }: Services,
): Promise<SearchResponse> {
  const response = await searcher.search(request, visitor);
  // Turning a page is not a new query.
  if (!request.page) queryLog.record(request.text, response.total);
  return response;
}

export function addSearchRoutes(app: FastifyInstance, services: Services): void {
  app.get('/search', FOR_PROGRAMS, (request) =>
    searchFor(request.visitor, toSearchRequest(readSearchState(request.query)), services),
  );

  app.get('/suggest', FOR_PROGRAMS, async (request, reply) => {
    const { q = '', text = q, format } = readParameters(suggestParameters, request.query);
    const suggestions = await services.searcher.suggest(text, request.visitor);
    if (format === 'json') return { suggestions };
    reply.type('application/x-suggestions+json');
    return [text, suggestions.map((suggestion) => suggestion.text)];
  });
}
