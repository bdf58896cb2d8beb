import type { Query } from '../../../query/tree.js';
import type { Evaluator } from './evaluator.js';
import { addScores, allocateMatches, type Matches, scoringBetween } from './matches.js';
import { nthGreatest } from './selection.js';

/** Optional clauses are taken in rounds, this share of those that are left in each. */
const ROUND_SHARE = 1 / 3;
/** Candidates are verified in rounds: first those within this share of the best, then ever more. */
const FIRST_SLACK = 1 / 48;
const SLACK_GROWTH = 4;

/**
 * Some of a query's matches with their whole scores, among them the best `count` and all that tie with
 * those. It leaves out work on documents that cannot be among them.
 */
export function bestMatches(query: Query, count: number, evaluator: Evaluator): Promise<Matches> {
  if (
    query.kind === 'group' &&
    query.required.length + query.excluded.length === 0 &&
    query.optional.length > 0
  ) {
    return bestOfAny(query.optional, count, evaluator);
  }
  return needsPositions(query) ? bestVerified(query, count, evaluator) : evaluator.evaluate(query);
}

interface Clause {
  readonly query: Query;
  /** No document scores more by it. */
  readonly ceiling: number;
}

/** MaxScore: once the weakest clauses together cannot lift a new document, they only add to those in hand. */
async function bestOfAny(queries: readonly Query[], count: number, evaluator: Evaluator): Promise<Matches> {
  const pending: Clause[] = [];
  for (const query of queries) pending.push({ query, ceiling: await ceilingOf(query, evaluator) });
  pending.sort((first, second) => second.ceiling - first.ceiling);

  let matches = allocateMatches(0);
  let least = Number.NEGATIVE_INFINITY;
  while (pending.length > 0 && least <= ceilingOfAll(pending)) {
    const round = pending.splice(0, Math.ceil(pending.length * ROUND_SHARE));
    matches = await evaluator.widen(
      matches,
      round.map(({ query }) => query),
    );
    least = nthGreatest(matches.scores, matches.count, count);
  }
  for (const [index, { query }] of pending.entries()) {
    matches = scoringBetween(matches, least - ceilingOfAll(pending.slice(index)));
    addScores(matches, await evaluator.evaluate(query, matches));
  }
  return matches;
}

function ceilingOfAll(clauses: readonly Clause[]): number {
  return clauses.reduce((sum, clause) => sum + clause.ceiling, 0);
}

async function ceilingOf(query: Query, evaluator: Evaluator): Promise<number> {
  if (query.kind === 'word' && query.zone !== 'anchor')
    return (await evaluator.words.measuresOf(query)).bestScore;
  if (query.kind !== 'weighted' || query.weight === 0) return Number.POSITIVE_INFINITY;
  return Math.fround(query.weight * (await ceilingOf(query.child, evaluator)));
}

function needsPositions(query: Query): boolean {
  switch (query.kind) {
    case 'group':
      return [...query.required, ...query.optional].some(needsPositions);
    case 'weighted':
      return needsPositions(query.child);
    case 'either':
      return query.alternatives.some(needsPositions);
    default:
      return query.kind === 'phrase' || query.kind === 'near';
  }
}

/** Reads positions only in the documents whose words alone score enough. */
async function bestVerified(query: Query, count: number, evaluator: Evaluator): Promise<Matches> {
  const candidates = await evaluator.optimistic().evaluate(query);
  const best = nthGreatest(candidates.scores, candidates.count, 1);
  let matches = allocateMatches(0);
  let least = Number.NEGATIVE_INFINITY;
  let verifiedFrom = Number.POSITIVE_INFINITY;
  for (let slack = FIRST_SLACK; verifiedFrom > Math.max(least, 0); slack *= SLACK_GROWTH) {
    const from = Math.max(least, 0, best * (1 - slack));
    const round = scoringBetween(candidates, from, verifiedFrom);
    verifiedFrom = from;
    if (round.count === 0) continue;
    matches = await evaluator.widen(matches, [query], round);
    least = nthGreatest(matches.scores, matches.count, count);
  }
  return matches;
}
