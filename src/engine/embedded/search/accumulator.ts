import { lowestBit, WORD_SHIFT } from '../storage/bits.js';
import { allocateMatches, type Matches } from './matches.js';

/** Sums numbers for documents that come in any order, and gives them back in ascending order. */
export class Accumulator {
  private readonly sums: Float64Array;
  private readonly presentBits: Int32Array;
  private additions = 0;

  constructor(size: number) {
    this.sums = new Float64Array(size);
    this.presentBits = new Int32Array((size >>> WORD_SHIFT) + 1);
  }

  add(document: number, value: number): void {
    this.sums[document] += value;
    this.presentBits[document >>> WORD_SHIFT] |= 1 << document;
    this.additions++;
  }

  addPositive(document: number, value: number): void {
    if (value > 0) this.add(document, value);
  }

  /** Only for a document that has a sum above 0. */
  reinforce(document: number, value: number): void {
    if (this.sums[document] > 0) this.sums[document] += value;
  }

  addAll({ documents, scores, count }: Matches): void {
    for (let index = 0; index < count; index++) this.add(documents[index], scores[index]);
  }

  /** Keeps each document's greatest score in place of the sum. */
  raiseAll({ documents, scores, count }: Matches): void {
    for (let index = 0; index < count; index++) {
      this.add(documents[index], Math.max(0, scores[index] - this.sums[documents[index]]));
    }
  }

  /** Leaves the accumulator empty. */
  drain(): Matches {
    const { sums, presentBits } = this;
    const matches = allocateMatches(Math.min(this.additions, sums.length));
    if (this.additions === 0) return matches;
    const { documents, scores } = matches;
    let count = 0;
    for (let word = 0; word < presentBits.length; word++) {
      let bits = presentBits[word];
      if (bits === 0) continue;
      presentBits[word] = 0;
      for (; bits !== 0; bits &= bits - 1) {
        const document = (word << WORD_SHIFT) + lowestBit(bits);
        documents[count] = document;
        scores[count++] = sums[document];
        sums[document] = 0;
      }
    }
    matches.count = count;
    this.additions = 0;
    return matches;
  }
}
