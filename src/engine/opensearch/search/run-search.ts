import type { Word } from '../../../query/tree.js';
import type { EngineRequest, EngineResult } from '../../engine.js';
import { rerankWindow } from '../../matching/rerank-window.js';
import { allOf, type Clause } from '../client/clauses.js';
import { search } from '../client/requests.js';
import { scoredWords } from '../query/scorer.js';
import { bestCandidates, candidateOf } from './candidates.js';
import { type FacetAggregations, facetAggregations, readFacets } from './facets.js';
import { type GroupAggregation, groupAggregation, readGroups } from './groups.js';
import { toHits } from './hits.js';
import { rerank } from './rerank.js';
import { type SearchContext, translate } from './search-context.js';
import type { View } from './view.js';

type Aggregations = FacetAggregations & { readonly groups: GroupAggregation };

function weighedWords({ query, rerankBy, closeWords = [], excerptWords = [], limit }: EngineRequest): Word[] {
  if (limit === 0) return [];
  return [...scoredWords(query), ...(rerankBy ? scoredWords(rerankBy) : []), ...closeWords, ...excerptWords];
}

function mainQuery(context: SearchContext): Promise<Clause> {
  const { query, limit } = context.request;
  const { visible } = context.view;
  return translate(context, (matcher, scorer) => {
    if (limit === 0) return allOf([visible, matcher.matches(query)]);
    const staticBoost = { field: 'boost', missing: 1 };
    return { function_score: { query: scorer.scored(query, visible), field_value_factor: staticBoost } };
  });
}

/** One request finds, counts and ranks. Later ones look only at the best documents. */
async function findMatches(context: SearchContext) {
  const { request, view } = context;
  const { cluster, facts, areas } = view;
  const { order, offset, limit, grouping, withFacets } = request;
  const size = limit === 0 ? 0 : Math.max(rerankWindow(request), grouping ? 0 : offset + limit);
  const aggs = {
    ...(withFacets && facetAggregations(areas)),
    ...(grouping && { groups: groupAggregation(grouping, order, areas) }),
  };
  const body = {
    query: await mainQuery(context),
    ...bestCandidates(order, size),
    track_total_hits: true,
    aggs,
  };
  return await search<Aggregations>(cluster, body, facts.revision);
}

export async function runSearch(request: EngineRequest, view: View): Promise<EngineResult> {
  const { offset, limit, grouping, withFacets } = request;
  const { areas } = view;
  if (areas.size === 0) return { total: 0, totalGroups: grouping && 0, hits: [], facets: {} };

  const context = { view, request, rarityOf: await view.raritiesOf(weighedWords(request)) };
  const { hits, aggregations } = await findMatches(context);
  const ranked = await rerank(context, hits.hits.map(candidateOf));
  const groups = grouping && readGroups(aggregations.groups, ranked, { ...request, grouping }, areas);
  return {
    total: hits.total.value,
    totalGroups: groups?.length,
    hits: await toHits(context, (groups ?? ranked).slice(offset, offset + limit).flat()),
    facets: withFacets ? readFacets(aggregations, areas) : {},
  };
}
