import type { LiveSegment } from '../live-segment.js';
import type { Deletions } from '../segment/deletions.js';
import type { Segment } from '../segment/segment.js';
import { Accumulator } from './accumulator.js';
import { indexAtLeast, type Matches } from './matches.js';

const MAX_SPARE_ACCUMULATORS = 4;

/** A segment whose documents have the numbers from `base` up to `end` in its corpus. */
export interface CorpusPart {
  readonly live: LiveSegment;
  readonly segment: Segment;
  readonly deletions: Deletions;
  readonly base: number;
  readonly end: number;
}

/** Numbers the documents of several segments in one run. */
export class Corpus {
  readonly parts: CorpusPart[] = [];
  /** Deleted documents count too. */
  readonly size: number = 0;
  private readonly spareAccumulators: Accumulator[] = [];

  constructor(segments: readonly LiveSegment[]) {
    for (const live of segments) {
      const { segment, deletions } = live;
      this.parts.push({ live, segment, deletions, base: this.size, end: this.size + segment.documentCount });
      this.size += segment.documentCount;
    }
  }

  partOf(document: number): CorpusPart {
    let part = 0;
    while (this.parts[part].end <= document) part++;
    return this.parts[part];
  }

  /** Calls `visit` with the range of indexes that each part has in the matches. */
  forEachPart(matches: Matches, visit: (part: CorpusPart, from: number, to: number) => void): void {
    let from = 0;
    for (const part of this.parts) {
      const to = indexAtLeast(matches, part.end);
      if (to > from) visit(part, from, to);
      from = to;
    }
  }

  /** Searches interleave, so each takes its own. One that is never drained is simply dropped. */
  takeAccumulator(): Accumulator {
    return this.spareAccumulators.pop() ?? new Accumulator(this.size);
  }

  drain(accumulator: Accumulator): Matches {
    const matches = accumulator.drain();
    if (this.spareAccumulators.length < MAX_SPARE_ACCUMULATORS) this.spareAccumulators.push(accumulator);
    return matches;
  }
}
