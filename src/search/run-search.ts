/** One search from its text to its answer: decide how to read it, retrieve, rescore, and present a page. */
import type { Retrieved } from '../engine/engine.js';
import { allOf, anyOf, group, weighted } from '../query/build.js';
import { compile } from '../query/compile.js';
import type { Query } from '../query/tree.js';
import { nameFacets, parentFoldersFor } from './facets.js';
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
import { findPins, type Pins, pinnedFirst } from './ranking/best-bets.js';
import { type GroupedHit, regroup } from './ranking/grouping.js';
import { findMeaning, HYBRID, type Meaning } from './ranking/hybrid.js';
import { type FirstPass, rescorersFor } from './ranking/rescorers.js';
import { type Hit, type Rescorer, rescore } from './ranking/rescoring.js';
import { afterTranslations, inReadersLanguage, translationWindow } from './ranking/versions.js';
import type { CheckedRequest } from './request.js';
import { Highlighter } from './results/highlighter.js';
import { presentHits } from './results/present.js';
import type { SearchResponse } from './types.js';
import type { View } from './view.js';

const ONLY_COUNT: Wanted = { order: 'relevance', limit: 0, foldsCopies: true };
const ENOUGH_FOUND: FirstPass = { hasFullMatch: true, isRelaxed: false };
const NOTHING: Retrieved = { total: 0, candidates: [], facets: {} };

/** The matches of the query that was chosen in the end. */
interface Found extends Retrieved {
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

/** In an order by date no score lifts them. */
function fullMatchesFirst(full: Retrieved, all: Retrieved): Retrieved['candidates'] {
  const fullKeys = new Set(full.candidates.map(({ key }) => key));
  const partial = all.candidates.filter(({ key, copies = [] }) => {
    return !fullKeys.has(key) && !copies.some((copy) => fullKeys.has(copy.key));
  });
  return [...full.candidates, ...partial];
}

/**
 * The request's filters play no part in correcting and relaxing, so choosing a facet's value gives the
 * very documents that were counted under it.
 */
class Search {
  private readonly view: View;

  constructor(
    private readonly request: CheckedRequest,
    private readonly context: SearchContext,
    private readonly filter: Query | undefined,
  ) {
    this.view = context.view;
  }

  async run(): Promise<SearchResponse> {
    const { request, context, filter } = this;
    const typedPins = await this.pinsFor(request.text);
    const counting = { ...ONLY_COUNT, foldsCopies: this.foldsCopies };
    const wanted = (plan: Plan) =>
      filter ? counting : this.ofWords(plan, this.wanted(plan, this.rescorersOf(plan, ENOUGH_FOUND)));
    // What the administrator has provided for is no slip.
    const decision = await decide(request.text, context, wanted, { correct: request.correct && !typedPins });
    const pins = decision?.correction?.applied ? await this.pinsFor(decision.correction.text) : typedPins;
    const rescorers = this.rescorersOf(decision?.plan, {
      hasFullMatch: decision?.found.total !== 0,
      isRelaxed: decision?.relaxation !== undefined,
    });
    const retrieval = this.wanted(decision?.plan, rescorers);
    const byWords = await this.findMatches(decision, pins, this.ofWords(decision?.plan, retrieval));
    const matches =
      decision && request.semantic ? await this.withMeaning(byWords, decision, retrieval) : byWords;
    const ranked = await this.rank(matches, rescorers);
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
      results: await presentHits(
        this.pageOf(pins ? pinnedFirst(ranked, pins) : ranked, matches),
        presentation,
        context,
      ),
      facets: nameFacets(matches.facets, request.facetValues, context.access),
    };
  }

  private get foldsCopies(): boolean {
    return this.request.copies === 'fold' && !this.request.grouping;
  }

  private pinsFor(text: string): Promise<Pins | undefined> {
    const { filter, request } = this;
    const urls = this.context.bestBets.urlsFor(text);
    return findPins(urls, filter && weighted(0, filter), request.grouping, this.context);
  }

  private rescorersOf(plan: Plan | undefined, outcome: FirstPass): Rescorer[] {
    return plan && this.request.order === 'relevance' ? rescorersFor(plan, outcome) : [];
  }

  private wanted(plan: Plan | undefined, rescorers: readonly Rescorer[]): Wanted {
    const { order, page, numdoc, grouping, semantic, facetValues } = this.request;
    const windows = [...rescorers.map((rescorer) => rescorer.window), semantic ? HYBRID.window : 0];
    const limit = Math.max((page + 1) * numdoc, ...windows);
    const parentFolders = parentFoldersFor([this.filter, plan?.strict], this.view.principal.areas);
    return {
      order,
      limit,
      grouping,
      foldsCopies: this.foldsCopies,
      withFacets: true,
      facetValues,
      parentFolders,
    };
  }

  /** Facets are counted once: for a query that meaning may add to, after it has. */
  private ofWords(plan: Plan | undefined, wanted: Wanted): Wanted {
    return plan && this.request.semantic && planMeaning(plan) ? { ...wanted, withFacets: false } : wanted;
  }

  /** With no filter, no best bet and no need to relax, the decision has retrieved them already. */
  private async findMatches(
    decision: Decision | undefined,
    pins: Pins | undefined,
    wanted: Wanted,
  ): Promise<Found> {
    const { filter } = this;
    const retrieve = (query: Query) => this.view.searcher.retrieve({ ...wanted, query });
    if (!decision) return { ...(filter ? await retrieve(filter) : NOTHING), query: filter, isRelaxed: false };
    const complete = (query: Query) => narrowed(pins ? anyOf([query, pins.query]) : query, filter);
    const { relaxation, found } = decision;
    const strict = complete(decision.query);
    const full = pins || (filter && found.total > 0) ? await retrieve(strict) : found;
    if (!relaxation) return { ...full, query: strict, isRelaxed: false };

    const query = complete(relaxedQuery(decision, relaxation));
    const all = await retrieve(query);
    const candidates = wanted.order === 'relevance' ? all.candidates : fullMatchesFirst(full, all);
    return { ...all, candidates, query, isRelaxed: all.total > full.total };
  }

  /** Adds the documents that are near in meaning, and orders all by words and meaning together. */
  private async withMeaning(byWords: Found, decision: Decision, wanted: Wanted): Promise<Found> {
    const { filter, view } = this;
    const plan = planMeaning(decision.plan, decision.relaxation);
    const embedded =
      plan && (await view.deadline.uncounted(() => this.context.semantic?.embedQuery(plan.text)));
    if (!byWords.query) return byWords;
    const demands = [filter, plan?.demands].filter((demand) => demand !== undefined);
    const isByScore = wanted.order === 'relevance';
    const words = { ...decision.plan, query: byWords.query, best: isByScore ? byWords.candidates : [] };
    const meaning =
      embedded && (await findMeaning(embedded, demands.length > 0 ? allOf(demands) : undefined, words, view));
    if (!meaning) {
      if (byWords.total === 0 || this.ofWords(decision.plan, wanted).withFacets) return byWords;
      const { facets } = await view.searcher.retrieve({ ...wanted, query: byWords.query, limit: 0 });
      return { ...byWords, facets };
    }

    const query = anyOf([byWords.query, meaning.branch]);
    const all = await view.searcher.retrieve({ ...wanted, query });
    const candidates = isByScore ? all.candidates : fullMatchesFirst(byWords, all);
    return { ...all, candidates, query, isRelaxed: byWords.isRelaxed, byMeaning: meaning.matches };
  }

  /** Where the best matches are translations of each other, more are retrieved, and those are spread first. */
  private async rank(matches: Found, rescorers: readonly Rescorer[]): Promise<Hit[]> {
    const { view, request, foldsCopies } = this;
    const { query, total } = matches;
    const reader = request.language || (/\p{sc=Cyrillic}/u.test(request.text) ? 'ru' : 'en');
    const window =
      rescorers.length > 0 && !request.grouping
        ? await translationWindow(matches.candidates, reader, view)
        : 0;
    let { candidates } = matches;
    if (query && candidates.length < Math.min(window, total)) {
      ({ candidates } = await view.searcher.retrieve({
        query,
        order: 'relevance',
        limit: window,
        foldsCopies,
      }));
    }
    const all = window > 0 ? afterTranslations(rescorers, window, reader) : rescorers;
    return rescore(await inReadersLanguage(candidates, reader, view), all, view);
  }

  private pageOf(hits: readonly Hit[], { groups = [] }: Retrieved): GroupedHit[] {
    const { page, numdoc, grouping } = this.request;
    const [start, end] = [page * numdoc, (page + 1) * numdoc];
    return grouping ? regroup(hits, groups, grouping).slice(start, end).flat() : hits.slice(start, end);
  }
}

export async function runSearch(request: CheckedRequest, context: SearchContext): Promise<SearchResponse> {
  return new Search(request, context, await readFilters(request.filters, context.view)).run();
}
