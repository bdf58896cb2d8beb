/**
 * The second pass of ranking, above both engines. Each rescorer in turn changes the scores of the best
 * documents so far. Its window does not depend on the page that is asked for, and no document leaves it,
 * so pages never overlap.
 *
 *     const hits = await rescore(candidates, [placesOfKeywords(words), freshness], view);
 */
import type { Candidate } from '../../engine/engine.js';
import type { ScorePart } from '../types.js';
import type { View } from '../view.js';

/** A candidate on its way to becoming a result. */
export interface Hit {
  readonly candidate: Candidate;
  readonly score: number;
  /** What each rescorer has added to the candidate's score. */
  readonly gains: readonly ScorePart[];
  readonly isPinned?: boolean;
}

/** What a rescorer adds to one hit's score, in the parts that an explanation names. */
export type Gains = readonly ScorePart[] | undefined;

export interface Rescorer {
  /** How many of the best documents it looks at. */
  readonly window: number;
  /** For each hit. None may fall below the last of a full window. The hits come best first. */
  gainsOf(hits: readonly Hit[], view: View): Promise<readonly Gains[]>;
}

/** For a rescorer whose gain is in one part. */
export function gainsNamed(name: string, values: readonly (number | undefined)[]): Gains[] {
  return values.map((value) => (value ? [{ name, value }] : undefined));
}

export function hitOf(candidate: Candidate): Hit {
  return { candidate, score: candidate.score, gains: [] };
}

export function candidatesOf(hits: readonly Hit[]): Candidate[] {
  return hits.map((hit) => hit.candidate);
}

/** Of the hit's area. A gain that is not a share of the hit's own score must be multiplied by it. */
export function weightOf({ candidate }: Hit, { principal }: View): number {
  return principal.areas[candidate.area].weight ?? 1;
}

export async function rescore(
  candidates: readonly Candidate[],
  rescorers: readonly Rescorer[],
  view: View,
): Promise<Hit[]> {
  const hits = candidates.map(hitOf);
  if (hits.length === 0) return hits;
  for (const rescorer of rescorers) {
    const window = hits.slice(0, rescorer.window);
    const gains = await rescorer.gainsOf(window, view);
    if (!gains.some(Boolean)) continue;
    const lifted = window.map((hit, index) => withGains(hit, gains[index]));
    lifted.sort((first, second) => second.score - first.score);
    for (let index = 0; index < lifted.length; index++) hits[index] = lifted[index];
  }
  return hits;
}

export function withGains(hit: Hit, added: Gains): Hit {
  if (!added) return hit;
  let { score } = hit;
  for (const { value } of added) score += value;
  return { candidate: hit.candidate, score, gains: hit.gains.length > 0 ? hit.gains.concat(added) : added };
}
