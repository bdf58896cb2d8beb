import { Pacer } from '../../../core/pacer.js';
import type { EngineRequest, EngineResult, Hit } from '../../engine.js';
import { DEFAULT_EXCERPT_COUNT } from '../../matching/excerpts.js';
import { rerankWindow } from '../../matching/rerank-window.js';
import { bestMatches } from './best-matches.js';
import { Evaluator } from './evaluator.js';
import { excerptReader } from './excerpt-reader.js';
import { scorePartsOf, scoresOfNodes } from './explanation.js';
import { countFacets } from './facets.js';
import { type Matches, scoreIn, subsetAt } from './matches.js';
import { type NamedScores, rerank } from './reranking.js';
import { groupMatches, Ordering } from './selection.js';
import type { View } from './view.js';

/** A match on the requested page. */
interface Pick {
  readonly index: number;
  readonly group?: Hit['group'];
}

export async function runSearch(request: EngineRequest, view: View): Promise<EngineResult> {
  const evaluator = new Evaluator(view, new Pacer());
  const matches = await matchesFor(request, evaluator);
  const total = matches.count;
  const facets = request.withFacets ? countFacets(view, matches) : {};
  if (request.limit === 0 && !request.grouping) return { total, facets, hits: [] };

  const ordering = new Ordering(view.documents.corpus, matches, request.order);
  const bonuses = request.order === 'relevance' ? await rerank(request, evaluator, matches, ordering) : [];
  const { picks, totalGroups } = pickPage(request, view, matches, ordering);
  return { total, totalGroups, facets, hits: await hitsOf(picks, request, evaluator, matches, bonuses) };
}

function matchesFor(request: EngineRequest, evaluator: Evaluator): Promise<Matches> {
  const { query, onlyHits, order, grouping, offset, limit } = request;
  if (!onlyHits || order !== 'relevance' || grouping || limit === 0) return evaluator.evaluate(query);
  return bestMatches(query, Math.max(offset + limit, rerankWindow(request)), evaluator);
}

function pickPage(
  { offset, limit, grouping }: EngineRequest,
  view: View,
  matches: Matches,
  ordering: Ordering,
): { picks: Pick[]; totalGroups?: number } {
  if (!grouping) {
    const indexes = ordering.first(offset + limit).slice(offset);
    return { picks: indexes.map((index) => ({ index })) };
  }
  const groups = groupMatches(view, matches, ordering, grouping);
  const picks = groups
    .slice(offset, offset + limit)
    .flatMap(({ name, total, indexes }) => indexes.map((index) => ({ index, group: { name, total } })));
  return { picks, totalGroups: groups.length };
}

async function hitsOf(
  picks: readonly Pick[],
  { query, probes = [], excerptWords, excerptCount = DEFAULT_EXCERPT_COUNT, withScoreParts }: EngineRequest,
  evaluator: Evaluator,
  matches: Matches,
  bonuses: readonly NamedScores[],
): Promise<Hit[]> {
  if (picks.length === 0) return [];
  const { view, pacer } = evaluator;
  const indexes = picks.map((pick) => pick.index);
  const page = subsetAt(matches, indexes);
  const probeMatches: Matches[] = [];
  for (const probe of probes) probeMatches.push(await evaluator.evaluate(probe, page));
  const nodeScores = withScoreParts ? await scoresOfNodes(query, evaluator, page) : undefined;
  const excerptsOf = excerptWords && (await excerptReader(evaluator, excerptWords, excerptCount));

  const hits: Hit[] = new Array(picks.length);
  const inDocumentOrder = [...picks.keys()].sort((first, second) => indexes[first] - indexes[second]);
  for (const rank of inDocumentOrder) {
    const { index, group } = picks[rank];
    const document = matches.documents[index];
    const { segment, base } = view.documents.corpus.partOf(document);
    hits[rank] = {
      document: segment.summaryOf(document - base),
      score: matches.scores[index],
      matchedProbes: probeMatches.map((probe) => scoreIn(probe, document) !== undefined),
      excerpts: excerptsOf?.(document) ?? [],
      scoreParts: nodeScores && scorePartsOf(document, nodeScores, view.documents.boosts[document], bonuses),
      group,
    };
    if (pacer.isDue()) await pacer.pause();
  }
  return hits;
}
