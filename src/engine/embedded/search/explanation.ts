import type { Query } from '../../../query/tree.js';
import type { ScorePart } from '../../engine.js';
import { describeNode, STATIC_PART } from '../../matching/score-parts.js';
import type { Evaluator } from './evaluator.js';
import { type Matches, multiplyScores, scoreIn } from './matches.js';
import type { NamedScores } from './reranking.js';

/** What each word, phrase or distance of the query gives to the documents. */
export async function scoresOfNodes(
  query: Query,
  evaluator: Evaluator,
  within: Matches,
  weight = 1,
): Promise<NamedScores[]> {
  if (query.kind === 'filter' || query.kind === 'date' || weight === 0) return [];
  if (query.kind === 'weighted') return scoresOfNodes(query.child, evaluator, within, weight * query.weight);
  const scores = await evaluator.evaluate(query, within);
  if (query.kind !== 'group') {
    multiplyScores(scores, weight);
    return [{ name: describeNode(query), scores }];
  }
  const parts: NamedScores[] = [];
  for (const child of [...query.required, ...query.optional]) {
    parts.push(...(await scoresOfNodes(child, evaluator, scores, weight)));
  }
  return parts;
}

export function scorePartsOf(
  document: number,
  nodes: readonly NamedScores[],
  boost: number,
  bonuses: readonly NamedScores[],
): ScorePart[] {
  const partOf = ({ name, scores }: NamedScores) => ({ name, value: scoreIn(scores, document) ?? 0 });
  const nodeParts = nodes.map(partOf).map(({ name, value }) => ({ name, value: value / boost }));
  const scoreOfNodes = nodeParts.reduce((sum, part) => sum + part.value, 0);
  const staticPart = { name: STATIC_PART, value: scoreOfNodes * (boost - 1) };
  return [...nodeParts, staticPart, ...bonuses.map(partOf)].filter((part) => part.value !== 0);
}
