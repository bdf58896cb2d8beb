/**
 * The signs of many vectors, by which a query finds the near ones roughly, in a few nanoseconds for each.
 *
 * A query is compared only in the dimensions where it is largest, since those decide most of a similarity. A
 * vector's agreement is the number of them in which it has the query's sign.
 *
 * All is bit-sliced (O'Neil and Quass, 1997): one word holds the same bit of 32 vectors, so one operation serves
 * them all. A block has a row of such words for each dimension. A vector's slot is its place among all blocks.
 */
import type { Pacer } from '../../core/pacer.js';

const BITS_PER_WORD = 32;
const WORDS_PER_ROW = 128;
const SLOTS_PER_BLOCK = WORDS_PER_ROW * BITS_PER_WORD;
/** The signs that one step of counting adds. */
const ROWS_AT_ONCE = 4;
/** More would cost more, and tell near from far little better. */
const MAX_COMPARED_DIMENSIONS = 96;
/** The binary digits of an agreement. */
const DIGITS = 7;
const ALL_BITS = -1;
/** So many slots tell how many have each agreement. */
const SAMPLE_SIZE = 4096;
/** With this factor, the logistic function is nearly the normal distribution's. */
const LOGISTIC_FACTOR = 1.702;
/** A vector whose agreement is this many standard deviations too low is not worth a look. */
const DEVIATIONS = 2.5;

/** The carry of adding three bits. Their sum is `first ^ second ^ third`. */
function carryOf(first: number, second: number, third: number): number {
  return (first & second) | (third & (first ^ second));
}

/** Slots with one agreement, in rising order. */
export interface AgreementRun {
  readonly agreement: number;
  readonly slots: number[];
}

/** One query's agreement with every vector. */
export class Agreements {
  /** For each word of slots, its `DIGITS` words, the lowest first. */
  readonly #digits: Int32Array;
  /** For each compared dimension: where its row begins, and the mask that turns an equal sign into a 1. */
  readonly #rows: Int32Array;
  readonly #flips: Int32Array;
  /** And the query's size in it, where that of an ordinary dimension is 1. */
  readonly #sizes: number[];
  /** Slots with this agreement or more have been taken. */
  #taken = MAX_COMPARED_DIMENSIONS + 1;
  #estimatedCounts?: Float64Array;

  constructor(
    query: Float32Array,
    private readonly slots: number,
  ) {
    const count = Math.min(MAX_COMPARED_DIMENSIONS, query.length - (query.length % ROWS_AT_ONCE));
    const largestFirst = [...query.keys()].sort(
      (first, second) => Math.abs(query[second]) - Math.abs(query[first]),
    );
    const compared = largestFirst.slice(0, count).sort((first, second) => first - second);
    const ordinarySize = Math.hypot(...query) / Math.sqrt(query.length) || 1;
    this.#rows = Int32Array.from(compared, (dimension) => dimension * WORDS_PER_ROW);
    this.#flips = Int32Array.from(compared, (dimension) => (query[dimension] > 0 ? 0 : ALL_BITS));
    this.#sizes = compared.map((dimension) => Math.abs(query[dimension]) / ordinarySize);
    this.#digits = new Int32Array(Math.ceil(slots / SLOTS_PER_BLOCK) * WORDS_PER_ROW * DIGITS);
  }

  /** Counts with carry-save adders. The digits are variables, so that they stay in registers. */
  measure(signs: Int32Array, block: number): void {
    const [rows, flips, digits] = [this.#rows, this.#flips, this.#digits];
    for (let word = 0; word < WORDS_PER_ROW; word++) {
      let ones = 0;
      let twos = 0;
      let fours = 0;
      let eights = 0;
      let sixteens = 0;
      let thirtyTwos = 0;
      let sixtyFours = 0;
      for (let row = 0; row < rows.length; row += ROWS_AT_ONCE) {
        const first = signs[rows[row] + word] ^ flips[row];
        const second = signs[rows[row + 1] + word] ^ flips[row + 1];
        const third = signs[rows[row + 2] + word] ^ flips[row + 2];
        const fourth = signs[rows[row + 3] + word] ^ flips[row + 3];
        const firstTwo = carryOf(ones, first, second);
        ones ^= first ^ second;
        const secondTwo = carryOf(ones, third, fourth);
        ones ^= third ^ fourth;
        const four = carryOf(twos, firstTwo, secondTwo);
        twos ^= firstTwo ^ secondTwo;
        const eight = fours & four;
        fours ^= four;
        const sixteen = eights & eight;
        eights ^= eight;
        const thirtyTwo = sixteens & sixteen;
        sixteens ^= sixteen;
        sixtyFours |= thirtyTwos & thirtyTwo;
        thirtyTwos ^= thirtyTwo;
      }
      let place = (block * WORDS_PER_ROW + word) * DIGITS;
      digits[place++] = ones;
      digits[place++] = twos;
      digits[place++] = fours;
      digits[place++] = eights;
      digits[place++] = sixteens;
      digits[place++] = thirtyTwos;
      digits[place] = sixtyFours;
    }
  }

  at(slot: number): number {
    const place = Math.floor(slot / BITS_PER_WORD) * DIGITS;
    const bit = slot % BITS_PER_WORD;
    let agreement = 0;
    for (let digit = 0; digit < DIGITS; digit++)
      agreement |= ((this.#digits[place + digit] >>> bit) & 1) << digit;
    return agreement;
  }

  /** The least agreement that a vector of this similarity is likely to have, if the rest of it is random. */
  leastFor(similarity: number): number {
    const signalToNoise = similarity / Math.sqrt(Math.max(1 - similarity ** 2, Number.EPSILON));
    let expected = 0;
    for (const size of this.#sizes) expected += 1 / (1 + Math.exp(-LOGISTIC_FACTOR * size * signalToNoise));
    const deviation = Math.sqrt(this.#sizes.length) / 2;
    return Math.max(0, Math.floor(expected - DEVIATIONS * deviation));
  }

  /** The next slots, about `wanted` of them, the highest agreement first. None is below `least`. */
  take(wanted: number, least: number): AgreementRun[] {
    const below = this.#taken;
    if (below <= least) return [];
    this.#estimatedCounts ??= this.#estimateCounts();
    for (let count = 0; count < wanted && this.#taken > least; )
      count += this.#estimatedCounts[--this.#taken];
    const from = this.#taken;
    const runs = Array.from(
      { length: below - from },
      (_, run): AgreementRun => ({
        agreement: from + run,
        slots: [],
      }),
    );
    for (let word = 0; word * BITS_PER_WORD < this.slots; word++) {
      let chosen = this.#atLeast(word, from);
      if (chosen !== 0) chosen &= ~this.#atLeast(word, below);
      for (; chosen !== 0; chosen &= chosen - 1) {
        const slot = (word + 1) * BITS_PER_WORD - 1 - Math.clz32(chosen & -chosen);
        if (slot < this.slots) runs[this.at(slot) - from].slots.push(slot);
      }
    }
    return runs.reverse();
  }

  /** A bit for each slot of the word whose agreement is `bound` or more. */
  #atLeast(word: number, bound: number): number {
    let isAtLeast = ALL_BITS;
    for (let digit = 0; digit < DIGITS; digit++) {
      const value = this.#digits[word * DIGITS + digit];
      isAtLeast = (bound >>> digit) & 1 ? isAtLeast & value : isAtLeast | value;
    }
    return isAtLeast;
  }

  #estimateCounts(): Float64Array {
    const counts = new Float64Array(MAX_COMPARED_DIMENSIONS + 1);
    const step = Math.ceil(this.slots / SAMPLE_SIZE);
    for (let slot = 0; slot < this.slots; slot += step) counts[this.at(slot)] += step;
    return counts;
  }
}

export class Signs {
  /** The slots in use. */
  count = 0;
  readonly #blocks: Int32Array[] = [];

  /** It takes the next slot. */
  add(vector: ArrayLike<number>): void {
    const slot = this.count++ % SLOTS_PER_BLOCK;
    if (slot === 0) this.#blocks.push(new Int32Array(vector.length * WORDS_PER_ROW));
    const signs = this.#blocks[this.#blocks.length - 1];
    const [word, bit] = [Math.floor(slot / BITS_PER_WORD), slot % BITS_PER_WORD];
    for (let dimension = 0; dimension < vector.length; dimension++) {
      signs[dimension * WORDS_PER_ROW + word] |= Number(vector[dimension] > 0) << bit;
    }
  }

  /** With the vectors that are here when it is called. */
  async compare(query: Float32Array, pacer: Pacer): Promise<Agreements> {
    const agreements = new Agreements(query, this.count);
    for (const [block, signs] of [...this.#blocks].entries()) {
      agreements.measure(signs, block);
      if (pacer.isDue()) await pacer.pause();
    }
    return agreements;
  }
}
