/**
 * The numbers that a commit's documents go by in a search. A segment keeps its numbers from one commit to the
 * next, and no other ever gets them, so tables of all documents need only follow what has changed.
 */
import type { LiveSegment } from '../segment/live-segment.js';
import type { Segment } from '../segment/segment.js';
import { Dictionary } from './dictionary.js';
import { WINDOW_BITS, WINDOW_SIZE } from './matches.js';

export const NOWHERE = -1;

/** When segments that are gone have left more unused numbers than this, all are numbered anew. */
export const MAX_UNUSED_NUMBERS = 2048 * WINDOW_SIZE;

/** A segment in a corpus. Its documents have the numbers from `base` on there. */
export interface Leaf {
  readonly live: LiveSegment;
  readonly segment: Segment;
  readonly index: number;
  readonly base: number;
}

/** Each segment starts a new window, which leaves gaps. */
function numbersFor({ segment }: LiveSegment): number {
  return Math.max(1, Math.ceil(segment.documentCount / WINDOW_SIZE)) * WINDOW_SIZE;
}

/** Numbers the documents of several segments in one run. */
export class Corpus {
  /** In the order of their numbers, so the newest come last. */
  readonly leaves: Leaf[] = [];
  readonly dictionary: Dictionary;
  /** Deleted documents count too. */
  readonly documentCount: number = 0;
  /** Greater than every number. */
  readonly size: number;
  /** Corpora that share it give a document the same number. */
  private readonly numbering: symbol;
  private readonly leavesByWindow: (Leaf | undefined)[];

  constructor(segments: readonly LiveSegment[], previous?: Corpus) {
    const needed = segments.reduce((sum, live) => sum + numbersFor(live), 0);
    const continued = previous && previous.size - needed <= MAX_UNUSED_NUMBERS ? previous : undefined;
    this.numbering = continued?.numbering ?? Symbol();
    this.size = continued?.size ?? 0;
    const bases = new Map(continued?.basesKeptBy(segments));
    for (const live of segments.filter((each) => !bases.has(each))) {
      bases.set(live, this.size);
      this.size += numbersFor(live);
    }
    this.leavesByWindow = new Array(this.size >>> WINDOW_BITS).fill(undefined);
    for (const [live, base] of bases) {
      const leaf = { live, segment: live.segment, index: this.leaves.length, base };
      this.leaves.push(leaf);
      this.documentCount += live.segment.documentCount;
      this.leavesByWindow.fill(leaf, base >>> WINDOW_BITS, (base + numbersFor(live)) >>> WINDOW_BITS);
    }
    this.dictionary = new Dictionary(this.leaves.map(({ segment }) => segment));
  }

  /** For a document of this corpus. */
  leafOf(document: number): Leaf {
    return this.leavesByWindow[document >>> WINDOW_BITS] as Leaf;
  }

  /** For `NOWHERE` too, and for a number of an earlier commit. */
  isLive(document: number): boolean {
    const leaf = document === NOWHERE ? undefined : this.leavesByWindow[document >>> WINDOW_BITS];
    return leaf !== undefined && !leaf.live.isDeleted(document - leaf.base);
  }

  isNumberedAs(other: Corpus): boolean {
    return this.numbering === other.numbering;
  }

  /** Its own leaf for the segment of a corpus that it `isNumberedAs`, if it has that segment. */
  counterpartOf({ base }: Leaf): Leaf | undefined {
    return this.leavesByWindow[base >>> WINDOW_BITS];
  }

  /** The leaves that another, which it `isNumberedAs`, lacks. With no other, all. */
  leavesNotIn(other: Corpus | undefined): Leaf[] {
    return this.leaves.filter((leaf) => !other?.counterpartOf(leaf));
  }

  /** A restored backup can bring deleted documents back. Their segment then counts as new. */
  private *basesKeptBy(segments: readonly LiveSegment[]): Iterable<[LiveSegment, number]> {
    const byName = new Map(segments.map((live) => [live.name, live]));
    for (const { live: before, base } of this.leaves) {
      const live = byName.get(before.name);
      if (!live) continue;
      const isRevived = (document: number) => before.isDeleted(document) && !live.isDeleted(document);
      if (!live.differencesFrom(before).some(isRevived)) yield [live, base];
    }
  }
}
