/** The numbers that a commit's documents go by in a search, and the way from a document's id to its number. */
import type { LiveSegment } from '../segment/live-segment.js';
import type { Segment } from '../segment/segment.js';
import { Dictionary } from './dictionary.js';
import { WINDOW_BITS, WINDOW_SIZE } from './matches.js';

export const NOWHERE = -1;

/** A segment in a corpus. Its documents have the numbers from `base` on there. */
export interface Leaf {
  readonly live: LiveSegment;
  readonly segment: Segment;
  readonly index: number;
  readonly base: number;
}

/** Numbers the documents of several segments in one run. Each segment starts a new window, which leaves gaps. */
export class Corpus {
  readonly leaves: Leaf[] = [];
  readonly dictionary: Dictionary;
  /** Deleted documents count too. */
  readonly documentCount: number = 0;
  private readonly leavesByWindow: Leaf[] = [];

  constructor(segments: readonly LiveSegment[]) {
    for (const [index, live] of segments.entries()) {
      const leaf = { live, segment: live.segment, index, base: this.size };
      this.leaves.push(leaf);
      this.documentCount += live.segment.documentCount;
      while (this.size < leaf.base + live.segment.documentCount) this.leavesByWindow.push(leaf);
    }
    this.dictionary = new Dictionary(segments.map((live) => live.segment));
  }

  /** Greater than every number. */
  get size(): number {
    return this.leavesByWindow.length * WINDOW_SIZE;
  }

  leafOf(document: number): Leaf {
    return this.leavesByWindow[document >>> WINDOW_BITS];
  }
}

/** How many ids share a page of an `IdTable`. */
const IDS_IN_PAGE = 512;

/**
 * Finds a live document by its id. The catalog gives ids in turn, so neighbouring documents have near ones,
 * and plain arrays take a fifth of a hash table's memory and time.
 */
export class IdTable {
  private readonly pages = new Map<number, Int32Array>();
  private lastNumber = NOWHERE;
  private lastPage: Int32Array | undefined;

  constructor({ leaves }: Corpus) {
    for (const leaf of leaves) this.addAll(leaf);
  }

  /** `NOWHERE` if there is none. */
  find(id: number): number {
    const number = Math.floor(id / IDS_IN_PAGE);
    return this.pageAt(number)?.[id - number * IDS_IN_PAGE] ?? NOWHERE;
  }

  private addAll({ live, segment, base }: Leaf): void {
    const ids = segment.columnOnce('ids');
    for (let document = 0; document < ids.length; document++) {
      if (live.isDeleted(document)) continue;
      const number = Math.floor(ids[document] / IDS_IN_PAGE);
      const page = this.pageAt(number) ?? this.addPage(number);
      page[ids[document] - number * IDS_IN_PAGE] = base + document;
    }
  }

  private pageAt(number: number): Int32Array | undefined {
    if (number !== this.lastNumber) {
      this.lastNumber = number;
      this.lastPage = this.pages.get(number);
    }
    return this.lastPage;
  }

  private addPage(number: number): Int32Array {
    this.lastPage = new Int32Array(IDS_IN_PAGE).fill(NOWHERE);
    this.pages.set(number, this.lastPage);
    return this.lastPage;
  }
}
