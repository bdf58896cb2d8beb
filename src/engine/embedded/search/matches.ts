/**
 * The lists that scorers and collectors pass on. A segment is searched one window of documents at a time,
 * so every list has a fixed size whatever the size of the index, and is used again by the next search.
 */

export const WINDOW_BITS = 13;
export const WINDOW_SIZE = 1 << WINDOW_BITS;
/** Windows start at multiples of their size, so this gives a document's slot in its window. */
export const SLOT_MASK = WINDOW_SIZE - 1;

/** Shifts a slot to the 32-bit word that holds its bit. */
const WORD_SHIFT = 5;
const LAST_BIT = 31;
const MAX_SPARES = 16;

/** Where each document of one list lies in it. It is valid only within a call. */
const indexBySlot = new Uint16Array(WINDOW_SIZE);

/** The documents of one segment from `start` up to, but without, `end`. */
export interface Window {
  readonly start: number;
  readonly end: number;
}

/**
 * Documents of one window in ascending order, with their scores. Valid up to `count`. The parts of a score
 * are rounded to single precision, so their sum does not depend on their order.
 */
export class Matches {
  private static readonly spares: Matches[] = [];
  readonly documents = new Int32Array(WINDOW_SIZE);
  readonly scores = new Float64Array(WINDOW_SIZE);
  count = 0;

  /** An empty list. Its last user releases it; one that an error leaves behind is simply collected. */
  static take(): Matches {
    return Matches.spares.pop() ?? new Matches();
  }

  release(): void {
    this.count = 0;
    if (Matches.spares.length < MAX_SPARES) Matches.spares.push(this);
  }

  append(document: number, score: number): void {
    this.documents[this.count] = document;
    this.scores[this.count++] = score;
  }

  /** Adds the scores that its documents have in a list that holds them all, and releases that. */
  inheritScores(superset: Matches): void {
    const { documents, scores, count } = this;
    const inherited = superset.scores;
    superset.noteIndexes();
    for (let index = 0; index < count; index++)
      scores[index] += inherited[indexBySlot[documents[index] & SLOT_MASK]];
    superset.release();
  }

  /** Adds the scores of a list of some of its documents, and releases that. */
  addScores(subset: Matches): void {
    const { documents, scores, count } = subset;
    if (count > 0) this.noteIndexes();
    for (let index = 0; index < count; index++)
      this.scores[indexBySlot[documents[index] & SLOT_MASK]] += scores[index];
    subset.release();
  }

  private noteIndexes(): void {
    const { documents, count } = this;
    for (let index = 0; index < count; index++) indexBySlot[documents[index] & SLOT_MASK] = index;
  }

  /** Keeps only the documents with at least this score. */
  keepScoring(least: number): void {
    const { documents, scores, count } = this;
    this.count = 0;
    for (let index = 0; index < count; index++) {
      if (scores[index] >= least) this.append(documents[index], scores[index]);
    }
  }

  /** Keeps only the documents that the other list has too. */
  keep(other: Matches): void {
    const { documents, scores, count } = this;
    let next = 0;
    this.count = 0;
    for (let index = 0; index < count; index++) {
      while (next < other.count && other.documents[next] < documents[index]) next++;
      if (next < other.count && other.documents[next] === documents[index])
        this.append(documents[index], scores[index]);
    }
  }

  /** Drops the documents of the other list, which must be among its own, and releases that. */
  drop(subset: Matches): void {
    const { documents, scores, count } = this;
    // Those before the first that goes stay where they are.
    this.count = subset.count === 0 ? count : documents.indexOf(subset.documents[0]);
    for (let index = this.count, next = 0; index < count; index++) {
      if (next < subset.count && subset.documents[next] === documents[index]) next++;
      else this.append(documents[index], scores[index]);
    }
    subset.release();
  }
}

/** Sums numbers for documents of one window that come in any order. It is taken empty and left empty. */
export class Accumulator {
  private static readonly spares: Accumulator[] = [];
  private readonly sums = new Float64Array(WINDOW_SIZE);
  private readonly presentBits = new Int32Array(WINDOW_SIZE >>> WORD_SHIFT);

  static take(): Accumulator {
    return Accumulator.spares.pop() ?? new Accumulator();
  }

  /** Adds the document with a sum of 0, unless it is there. */
  mark(document: number): void {
    this.presentBits[(document & SLOT_MASK) >>> WORD_SHIFT] |= 1 << document;
  }

  has(document: number): boolean {
    return (this.presentBits[(document & SLOT_MASK) >>> WORD_SHIFT] & (1 << document)) !== 0;
  }

  add(document: number, value: number): void {
    this.sums[document & SLOT_MASK] += value;
    this.mark(document);
  }

  /** Adds each of the first `count` values, times the factor. */
  addEach(documents: Int32Array, values: Int32Array, count: number, factor: number): void {
    const { sums, presentBits } = this;
    for (let index = 0; index < count; index++) {
      const slot = documents[index] & SLOT_MASK;
      sums[slot] += factor * values[index];
      presentBits[slot >>> WORD_SHIFT] |= 1 << slot;
    }
  }

  /** Releases the matches. */
  addAll(matches: Matches): void {
    const { documents, scores, count } = matches;
    for (let index = 0; index < count; index++) this.add(documents[index], scores[index]);
    matches.release();
  }

  /** Keeps each document's greatest score in place of the sum, and releases the matches. */
  raiseAll(matches: Matches): void {
    const { documents, scores, count } = matches;
    for (let index = 0; index < count; index++) {
      const slot = documents[index] & SLOT_MASK;
      this.sums[slot] = Math.max(this.sums[slot], scores[index]);
      this.mark(slot);
    }
    matches.release();
  }

  /** Gives what it holds, all of which lies in this window, and releases itself. */
  drain({ start, end }: Window): Matches {
    const matches = Matches.take();
    const { sums, presentBits } = this;
    const { documents, scores } = matches;
    const firstDocument = start & ~SLOT_MASK;
    const lastWord = ((end - 1) & SLOT_MASK) >>> WORD_SHIFT;
    let count = 0;
    for (let word = (start & SLOT_MASK) >>> WORD_SHIFT; word <= lastWord; word++) {
      for (let bits = presentBits[word]; bits !== 0; bits &= bits - 1) {
        const slot = (word << WORD_SHIFT) + LAST_BIT - Math.clz32(bits & -bits);
        documents[count] = firstDocument + slot;
        scores[count++] = sums[slot];
        sums[slot] = 0;
      }
      presentBits[word] = 0;
    }
    matches.count = count;
    if (Accumulator.spares.length < MAX_SPARES) Accumulator.spares.push(this);
    return matches;
  }
}

/** Scores for documents of a whole corpus that come in any order, kept until their windows are searched. */
export class SparseScores {
  static readonly BYTES_EACH = 2 * Float64Array.BYTES_PER_ELEMENT;
  count = 0;
  /** For each window of the corpus, a document and its score in turn. */
  private readonly windows: (number[] | undefined)[] = [];

  /** `document` is a number in the corpus. The scores of a repeated one add up. */
  add(document: number, score: number): void {
    this.windows[document >>> WINDOW_BITS] ??= [];
    this.windows[document >>> WINDOW_BITS]?.push(document, score);
    this.count++;
  }

  /** The start of the first window that has scores, from this document's on. */
  nextWindowFrom(document: number): number {
    let window = document >>> WINDOW_BITS;
    while (window < this.windows.length && !this.windows[window]) window++;
    return window < this.windows.length ? window << WINDOW_BITS : Number.POSITIVE_INFINITY;
  }

  /** Gives those that lie in a window of the segment with this base, by their numbers in the segment. */
  forEachIn(base: number, { start, end }: Window, visit: (document: number, score: number) => void): void {
    const pairs = this.windows[(base + start) >>> WINDOW_BITS] ?? [];
    for (let index = 0; index < pairs.length; index += 2) {
      const document = (pairs[index] | 0) - base;
      if (document >= start && document < end) visit(document, pairs[index + 1]);
    }
  }
}
