import type { CandidateGroup, Grouping } from '../../engine/engine.js';
import { type Hit, hitOf } from './rescoring.js';

export interface GroupedHit extends Hit {
  /** `total` counts the group's matching documents. */
  readonly group?: { readonly name: string; readonly total: number };
}

/**
 * The groups in the order of their best hits. The hits are the first matches, reordered, so within a
 * group they come before whatever else the engine gave for it.
 */
export function regroup(
  hits: readonly Hit[],
  groups: readonly CandidateGroup[],
  { hitsPerGroup }: Grouping,
): GroupedHit[][] {
  const totals = new Map(groups.map(({ name, total }) => [name, total]));
  const known = new Set(hits.map((hit) => hit.candidate.key));
  const others = groups.flatMap((group) => group.candidates).filter(({ key }) => !known.has(key));
  const members = new Map<string, GroupedHit[]>();
  for (const hit of [...hits, ...others.map(hitOf)]) {
    const name = hit.candidate.group ?? '';
    const group = members.get(name) ?? [];
    if (group.length < hitsPerGroup) group.push({ ...hit, group: { name, total: totals.get(name) ?? 1 } });
    members.set(name, group);
  }
  return [...members.values()];
}
