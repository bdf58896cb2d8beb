import { bitCount, lowestBit, WORD_SHIFT } from '../storage/bits.js';
import { allocateMatches, type Matches } from './matches.js';

/** A word that is in at least one of so many documents gets a bit for each. */
const DENSE_FROM = 32;
/** A walk looks this far ahead before it steps, so a long list costs little beside a few candidates. */
const STRIDE = 8;

/** A word's postings, decoded and weighed: the visible documents that hold it, with its score in each. */
export abstract class WordList {
  readonly count: number;
  readonly bestScore: number;
  /** In the order of the documents. */
  protected readonly scores: Float32Array;
  /** Which documents those are, in a form that each kind of list chooses. */
  protected readonly index: Int32Array;

  static of(matches: Matches, corpusSize: number): WordList {
    return matches.count * DENSE_FROM >= corpusSize
      ? new DenseList(matches, corpusSize)
      : new SparseList(matches);
  }

  protected constructor({ scores, count }: Matches, indexLength: number) {
    this.count = count;
    this.index = new Int32Array(
      new ArrayBuffer((indexLength + count) * Int32Array.BYTES_PER_ELEMENT),
      0,
      indexLength,
    );
    this.scores = new Float32Array(this.index.buffer, this.index.byteLength, count);
    let bestScore = 0;
    for (let rank = 0; rank < count; rank++) {
      this.scores[rank] = scores[rank];
      if (scores[rank] > bestScore) bestScore = scores[rank];
    }
    this.bestScore = bestScore;
  }

  get byteLength(): number {
    return this.index.buffer.byteLength;
  }

  all(): Matches {
    const matches = allocateMatches(this.count);
    this.listDocuments(matches.documents);
    matches.scores.set(this.scores);
    matches.count = this.count;
    return matches;
  }

  abstract among(candidates: Matches): Matches;

  protected abstract listDocuments(target: Int32Array): void;
}

/** Its index is the documents themselves. */
class SparseList extends WordList {
  constructor(matches: Matches) {
    super(matches, matches.count);
    for (let rank = 0; rank < matches.count; rank++) this.index[rank] = matches.documents[rank];
  }

  among({ documents: wanted, count: wantedCount }: Matches): Matches {
    const { index: documents, scores } = this;
    const matches = allocateMatches(Math.min(wantedCount, this.count));
    const last = this.count - 1;
    let count = 0;
    let rank = 0;
    for (let candidate = 0; candidate < wantedCount; candidate++) {
      const document = wanted[candidate];
      while (rank + STRIDE < last && documents[rank + STRIDE] < document) rank += STRIDE;
      while (rank <= last && documents[rank] < document) rank++;
      if (rank > last) break;
      if (documents[rank] !== document) continue;
      matches.documents[count] = document;
      matches.scores[count++] = scores[rank];
    }
    matches.count = count;
    return matches;
  }

  protected listDocuments(target: Int32Array): void {
    target.set(this.index);
  }
}

/** Its index has two numbers for each 32 documents: a bit for each, and the rank of the first that it holds. */
class DenseList extends WordList {
  constructor(matches: Matches, corpusSize: number) {
    super(matches, pairOf(corpusSize) + 2);
    const { index } = this;
    for (let rank = matches.count - 1; rank >= 0; rank--) {
      const document = matches.documents[rank];
      index[pairOf(document)] |= 1 << document;
      index[pairOf(document) + 1] = rank;
    }
  }

  among({ documents: wanted, count: wantedCount }: Matches): Matches {
    const { index, scores } = this;
    const matches = allocateMatches(Math.min(wantedCount, this.count));
    const { documents: found, scores: foundScores } = matches;
    let count = 0;
    for (let candidate = 0; candidate < wantedCount; candidate++) {
      const document = wanted[candidate];
      const bits = index[pairOf(document)];
      const bit = 1 << document;
      if ((bits & bit) === 0) continue;
      const earlierBits = bits & ~(-1 << document);
      found[count] = document;
      foundScores[count++] = scores[index[pairOf(document) + 1] + bitCount(earlierBits)];
    }
    matches.count = count;
    return matches;
  }

  protected listDocuments(target: Int32Array): void {
    const { index } = this;
    let count = 0;
    for (let pair = 0; pair < index.length; pair += 2) {
      const first = pair << (WORD_SHIFT - 1);
      for (let bits = index[pair]; bits !== 0; bits &= bits - 1) target[count++] = first + lowestBit(bits);
    }
  }
}

function pairOf(document: number): number {
  return (document >>> WORD_SHIFT) << 1;
}
