/** Splits scores into named parts: the query's words, phrases and distances, the boosts, and each rescorer's gain. */
import type { Documents, Positional, Query } from '../../query/tree.js';
import type { ScorePart } from '../types.js';
import type { View } from '../view.js';
import { candidatesOf, type Hit, weightOf } from './rescoring.js';

/** A smaller remainder is an error of rounding. */
const LEAST_PART = 1e-6;

/** A node counts only where all the groups around it match. */
interface ScoredNode {
  readonly node: Positional | Documents;
  readonly weight: number;
  readonly groups: readonly Query[];
}

function scoredNodes(query: Query, weight: number, groups: readonly Query[]): ScoredNode[] {
  if (query.kind === 'filter' || query.kind === 'date' || weight === 0) return [];
  if (query.kind === 'weighted') return scoredNodes(query.child, weight * query.weight, groups);
  if (query.kind !== 'group') return [{ node: query, weight, groups }];
  return [...query.required, ...query.optional].flatMap((child) =>
    scoredNodes(child, weight, [...groups, query]),
  );
}

/** For each hit, parts that add up to its score. */
export async function explain(query: Query, hits: readonly Hit[], view: View): Promise<ScorePart[][]> {
  const nodes = scoredNodes(query, 1, []);
  const queries = [...new Set(nodes.flatMap(({ node, groups }) => [node, ...groups]))];
  const scores = await view.searcher.score(queries, candidatesOf(hits));
  const scoresByQuery = new Map(queries.map((each, index) => [each, scores[index]]));
  return hits.map((hit, index) => {
    const scoreOf = (each: Query) => scoresByQuery.get(each)?.[index];
    const parts = nodes
      .filter(({ groups }) => groups.every((group) => scoreOf(group) !== undefined))
      .map(({ node, weight }) => ({ name: describeNode(node), value: weight * (scoreOf(node) ?? 0) }));
    const unweighted = hit.candidate.score / weightOf(hit, view);
    const boosts = [
      { name: 'links and depth', value: unweighted - parts.reduce((sum, part) => sum + part.value, 0) },
      { name: 'weight of the area', value: hit.candidate.score - unweighted },
    ];
    return [...parts, ...boosts, ...hit.gains].filter((part) => Math.abs(part.value) > LEAST_PART);
  });
}

/** Names a score part after its node, about as it would be typed. */
function describeNode(node: Positional | Documents): string {
  switch (node.kind) {
    case 'word': {
      const { form } = node;
      const typed = {
        lemma: form,
        exact: `!${form}`,
        prefix: `${form}*`,
        suffix: `*${form}`,
        key: `variant ${form}`,
      }[node.match];
      return node.zone ? `${node.zone}:${typed}` : typed;
    }
    case 'phrase': {
      const typed = `"${node.words.map((word) => word?.form ?? '*').join(' ')}"`;
      return node.zone ? `${node.zone}:${typed}` : typed;
    }
    case 'documents':
      return 'meaning';
    case 'either':
      return `(${node.alternatives.map(describeNode).join(' | ')})`;
    case 'near': {
      const operator = `${node.negated ? '~' : ''}${node.unit === 'sentence' ? '&&' : ''}/(${node.min} ${node.max})`;
      return `(${describeNode(node.left)} ${operator} ${describeNode(node.right)})`;
    }
  }
}
