/**
 * A scorer finds and scores the matches of one query node in one segment. Lucene and tantivy step a tree of
 * scorers one document at a time. Here each call handles a whole window, since in JavaScript a tight loop
 * over a list is much quicker than a virtual call for each document, and between calls a search can pause.
 *
 * This file has the contract and the scorers that combine others.
 */
import type { Deadline } from '../../../core/deadline.js';
import { END } from '../segment/postings.js';
import type { Leaf } from './corpus.js';
import { Accumulator, Matches, type SparseScores, type Window } from './matches.js';
import type { Norms } from './norms.js';

/** What the scorers of one segment need. */
export interface LeafContext {
  readonly leaf: Leaf;
  readonly norms: Norms;
  readonly deadline: Deadline;
  keepVisible(matches: Matches): void;
  /** Counts memory against the run's limit, and throws past it. */
  spend(bytes: number): void;
}

export interface Scorer {
  /** About how many postings it has to read. The cheapest of an intersection leads, and the others can skip. */
  readonly cost: number;
  /** No later match lies before this document, so the windows up to it need no call. */
  earliest(): number;
  /**
   * The matches in the window, or only those among `within`, as a new list that the caller releases.
   * Windows come in ascending order, and any may be left out. Hidden documents match like any other.
   */
  match(window: Window, within?: Matches): Matches | Promise<Matches>;
}

export const MATCHES_NOTHING: Scorer = { cost: 0, earliest: () => END, match: () => Matches.take() };

/** Matches the documents that pass a test, with a score of 0. It comes last, once words have narrowed them. */
export class FilterScorer implements Scorer {
  readonly cost = Number.POSITIVE_INFINITY;

  constructor(private readonly passes: (document: number) => boolean) {}

  earliest(): number {
    return 0;
  }

  match({ start, end }: Window, within?: Matches): Matches {
    const matches = Matches.take();
    const count = within ? within.count : end - start;
    for (let index = 0; index < count; index++) {
      const document = within ? within.documents[index] : start + index;
      if (this.passes(document)) matches.append(document, 0);
    }
    return matches;
  }
}

/** Matches documents that were listed beforehand, with their scores. */
export class ListScorer implements Scorer {
  readonly cost = 1;
  private searched = 0;

  constructor(
    private readonly scores: SparseScores,
    private readonly leaf: Leaf,
  ) {}

  earliest(): number {
    return Math.min(this.scores.nextWindowFrom(this.leaf.base + this.searched) - this.leaf.base, END);
  }

  match(window: Window, within?: Matches): Matches {
    this.searched = window.end;
    const sums = Accumulator.take();
    this.scores.forEachIn(this.leaf.base, window, (document, score) => sums.add(document, score));
    const matches = sums.drain(window);
    if (within) matches.keep(within);
    return matches;
  }
}

export function boosted(child: Scorer, weight: number): Scorer {
  return {
    cost: child.cost,
    earliest: () => child.earliest(),
    async match(window, within) {
      const matches = await child.match(window, within);
      const { scores, count } = matches;
      for (let index = 0; index < count; index++) scores[index] = Math.fround(scores[index] * weight);
      return matches;
    },
  };
}

/** Matches what all the children match, with the sum of their scores. With no child, every document. */
export function intersection(children: readonly Scorer[], deadline: Deadline): Scorer {
  if (children.includes(MATCHES_NOTHING)) return MATCHES_NOTHING;
  if (children.length <= 1) return children[0] ?? new FilterScorer(() => true);
  const [lead, ...others] = children.toSorted((first, second) => first.cost - second.cost || 0);
  return {
    cost: lead.cost,
    earliest: () => children.reduce((latest, child) => Math.max(latest, child.earliest()), 0),
    async match(window, within) {
      let matches = await lead.match(window, within);
      for (let index = 0; index < others.length && matches.count > 0; index++) {
        if (deadline.isDue()) await deadline.pause();
        const narrowed = await others[index].match(window, matches);
        narrowed.inheritScores(matches);
        matches = narrowed;
      }
      return matches;
    },
  };
}

/** Matches what any child matches, with the sum of their scores or the best of them. */
export function union(all: readonly Scorer[], scoring: 'sum' | 'best', deadline: Deadline): Scorer {
  const children = all.filter((child) => child !== MATCHES_NOTHING);
  if (children.length <= 1) return children[0] ?? MATCHES_NOTHING;
  return {
    cost: children.reduce((sum, child) => sum + child.cost, 0),
    earliest: () => children.reduce((first, child) => Math.min(first, child.earliest()), END),
    async match(window, within) {
      const sums = Accumulator.take();
      for (const child of children) {
        if (child.earliest() >= window.end) continue;
        if (deadline.isDue()) await deadline.pause();
        const matches = await child.match(window, within);
        if (scoring === 'sum') sums.addAll(matches);
        else sums.raiseAll(matches);
      }
      return sums.drain(window);
    },
  };
}

/** Matches what `required` does and `excluded` does not. Where `optional` matches too, its score is added. */
export function requiring(required: Scorer, optional: Scorer, excluded: Scorer): Scorer {
  if (required === MATCHES_NOTHING || (optional === MATCHES_NOTHING && excluded === MATCHES_NOTHING))
    return required;
  return {
    cost: required.cost,
    earliest: () => required.earliest(),
    async match(window, within) {
      const matches = await required.match(window, within);
      if (matches.count > 0) matches.drop(await excluded.match(window, matches));
      if (matches.count > 0) matches.addScores(await optional.match(window, matches));
      return matches;
    },
  };
}
