/**
 * The second pass of ranking, above both engines. Each rescorer in turn changes the scores of the best
 * documents so far. Its window does not depend on the page that is asked for, and no document leaves it,
 * so pages never overlap.
 *
 *     const hits = await rescore(candidates, [proximity(words), opening(words)], view);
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

export interface Rescorer {
  /** Names its part of a score in an explanation. */
  readonly name: string;
  /** How many of the best documents it looks at. */
  readonly window: number;
  /** What each hit gains. None may fall below the last of a full window. The hits come best first. */
  gainsOf(hits: readonly Hit[], view: View): Promise<readonly (number | undefined)[]>;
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
    const lifted = window.map((hit, index) => withGain(hit, rescorer.name, gains[index]));
    hits.splice(0, lifted.length, ...lifted.sort((first, second) => second.score - first.score));
  }
  return hits;
}

export function withGain(hit: Hit, name: string, value: number | undefined): Hit {
  if (!value) return hit;
  return { candidate: hit.candidate, score: hit.score + value, gains: [...hit.gains, { name, value }] };
}
