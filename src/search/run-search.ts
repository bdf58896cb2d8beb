/** One search from its text to its answer: decide how to read it, retrieve, rescore, and present a page. */
import type { Retrieved } from '../engine/engine.js';
import { allOf, anyOf, group, weighted } from '../query/build.js';
import { compile } from '../query/compile.js';
import type { Query } from '../query/tree.js';
import type { Access } from './access.js';
import { nameFacets } from './facets.js';
import {
  type Decision,
  decide,
  readQuery,
  relaxedQuery,
  type SearchContext,
  type Wanted,
} from './planning/decide.js';
import { planMeaning } from './planning/meaning.js';
import type { Plan } from './planning/plan.js';
import { type GroupedHit, regroup } from './ranking/grouping.js';
import { findMeaning, HYBRID, type Meaning } from './ranking/hybrid.js';
import { rescorersFor } from './ranking/rescorers.js';
import { type Hit, type Rescorer, rescore } from './ranking/rescoring.js';
import type { CheckedRequest } from './request.js';
import { Highlighter } from './results/highlighter.js';
import { presentHits } from './results/present.js';
import type { SearchResponse } from './types.js';
import type { View } from './view.js';

const ONLY_COUNT: Wanted = { order: 'relevance', limit: 0 };
const NOTHING: Retrieved = { total: 0, candidates: [], facets: {} };

/** The matches of the query that was chosen in the end. */
interface Matches extends Retrieved {
  readonly query?: Query;
  /** Some of them lack a word. */
  readonly isRelaxed: boolean;
  /** Those that are near in meaning and lack some of the words, or all. */
  readonly byMeaning?: Meaning['matches'];
}

async function readFilters(texts: readonly string[], view: View): Promise<Query | undefined> {
  const roots = await Promise.all(texts.map((text) => readQuery(text, view)));
  const filters = roots.flatMap((root) => (root ? compile(root) : []));
  return filters.length > 0 ? allOf(filters) : undefined;
}

function narrowed(query: Query, filter: Query | undefined): Query {
  return filter ? group({ required: [query, weighted(0, filter)] }) : query;
}

function highlighterOf(decision: Decision | undefined): Highlighter {
  return Highlighter.of([...(decision?.plan.patterns ?? []), ...(decision?.relaxation?.looseWords ?? [])]);
}

/** Marks what a search for the text would mark. */
export async function highlighterFor(text: string, context: SearchContext): Promise<Highlighter> {
  return highlighterOf(await decide(text, context, () => ONLY_COUNT));
}

function rescorersOf({ order }: CheckedRequest, plan: Plan | undefined, hasFullMatch: boolean): Rescorer[] {
  return plan && order === 'relevance' ? rescorersFor(plan, { hasFullMatch }) : [];
}

function wantedFor(
  { order, page, numdoc, grouping, semantic }: CheckedRequest,
  rescorers: readonly Rescorer[],
): Wanted {
  const windows = [...rescorers.map((rescorer) => rescorer.window), semantic ? HYBRID.window : 0];
  const limit = Math.max((page + 1) * numdoc, ...windows);
  return { order, limit, grouping, withFacets: true };
}

/** With no filter and no need to relax, the decision has retrieved them already. */
async function findMatches(
  decision: Decision | undefined,
  filter: Query | undefined,
  wanted: Wanted,
  { searcher }: View,
): Promise<Matches> {
  const retrieve = (query: Query) => searcher.retrieve({ ...wanted, query });
  if (!decision) return { ...(filter ? await retrieve(filter) : NOTHING), query: filter, isRelaxed: false };
  const { relaxation, found } = decision;
  const strict = narrowed(decision.query, filter);
  const full = filter && found.total > 0 ? await retrieve(strict) : found;
  if (!relaxation) return { ...full, query: strict, isRelaxed: false };

  const query = narrowed(relaxedQuery(decision, relaxation), filter);
  const all = await retrieve(query);
  const candidates = wanted.order === 'relevance' ? all.candidates : fullMatchesFirst(full, all);
  return { ...all, candidates, query, isRelaxed: all.total > full.total };
}

/** Adds the documents that are near in meaning, and orders all by words and meaning together. */
async function withMeaning(
  byWords: Matches,
  decision: Decision,
  filter: Query | undefined,
  wanted: Wanted,
  { semantic, view }: SearchContext,
): Promise<Matches> {
  const plan = planMeaning(decision.plan, decision.relaxation);
  const embedded = plan && (await view.deadline.uncounted(() => semantic?.embedQuery(plan.text)));
  if (!embedded || !byWords.query) return byWords;
  const demands = [filter, plan.demands].filter((demand) => demand !== undefined);
  const isByScore = wanted.order === 'relevance';
  const words = { ...decision.plan, query: byWords.query, best: isByScore ? byWords.candidates : [] };
  const meaning = await findMeaning(embedded, demands.length > 0 ? allOf(demands) : undefined, words, view);
  if (!meaning) return byWords;

  const query = anyOf([byWords.query, meaning.branch]);
  const all = await view.searcher.retrieve({ ...wanted, query });
  const candidates = isByScore ? all.candidates : fullMatchesFirst(byWords, all);
  return { ...all, candidates, query, isRelaxed: byWords.isRelaxed, byMeaning: meaning.matches };
}

/** In an order by date no score lifts them. */
function fullMatchesFirst(full: Retrieved, all: Retrieved): Retrieved['candidates'] {
  const fullKeys = new Set(full.candidates.map(({ key }) => key));
  const partial = all.candidates.filter(({ key, copies = [] }) => {
    return !fullKeys.has(key) && !copies.some((copy) => fullKeys.has(copy.key));
  });
  return [...full.candidates, ...partial];
}

function pageOf(hits: readonly Hit[], { groups = [] }: Retrieved, request: CheckedRequest): GroupedHit[] {
  const { page, numdoc, grouping } = request;
  const [start, end] = [page * numdoc, (page + 1) * numdoc];
  return grouping ? regroup(hits, groups, grouping).slice(start, end).flat() : hits.slice(start, end);
}

/**
 * The request's filters play no part in correcting and relaxing, so choosing a facet's value gives the
 * very documents that were counted under it.
 */
export async function runSearch(
  request: CheckedRequest,
  context: SearchContext,
  access: Access,
): Promise<SearchResponse> {
  const { view } = context;
  const filter = await readFilters(request.filters, view);
  const wanted = (plan: Plan) => (filter ? ONLY_COUNT : wantedFor(request, rescorersOf(request, plan, true)));
  const decision = await decide(request.text, context, wanted, request);
  const rescorers = rescorersOf(request, decision?.plan, decision?.found.total !== 0);
  const retrieval = wantedFor(request, rescorers);
  let matches = await findMatches(decision, filter, retrieval, view);
  if (decision && request.semantic)
    matches = await withMeaning(matches, decision, filter, retrieval, context);
  const hits = await rescore(matches.candidates, rescorers, view);
  const presentation = {
    highlighter: highlighterOf(decision),
    passages: request.passages,
    spared: decision?.relaxation?.spared ?? [],
    byMeaning: matches.byMeaning,
    explained: request.explain ? matches.query : undefined,
  };
  return {
    total: matches.total,
    ...(request.grouping && { totalGroups: matches.totalGroups ?? 0 }),
    relaxed: matches.isRelaxed,
    correction: decision?.correction ?? null,
    results: await presentHits(pageOf(hits, matches, request), presentation, view, access),
    facets: nameFacets(matches.facets),
  };
}
