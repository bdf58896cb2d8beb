/**
 * The signs of many vectors, by which a query finds the near ones roughly, in a nanosecond or two for each.
 *
 * A query is compared only in the dimensions where it is largest, since those decide most of a similarity. A
 * vector's agreement is the number of them in which it has the query's sign.
 *
 * All is bit-sliced (O'Neil and Quass, 1997): one word holds the same bit of 32 vectors, so one operation serves
 * them all. A block has a row of such words for each dimension. A vector's slot is its place among all blocks.
 */
import type { Pacer } from '../../core/pacer.js';
import { createAgreementCounter, PAGE_BYTES } from './agreement.js';

const BITS_PER_WORD = 32;
const WORDS_PER_ROW = 128;
const SLOTS_PER_BLOCK = WORDS_PER_ROW * BITS_PER_WORD;
const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;
const ROW_BYTES = WORDS_PER_ROW * WORD_BYTES;
/** The words in one operation of the counter. */
const LANES = 4;
/** More would cost more, and tell near from far little better. */
const MAX_COMPARED_DIMENSIONS = 96;
/** The binary digits of an agreement. */
const DIGITS = 7;
/** Of one block's agreements. */
const DIGIT_WORDS = WORDS_PER_ROW * DIGITS;
const ALL_BITS = -1;
/** So many slots tell how many have each agreement. */
const SAMPLE_SIZE = 4096;
/** With this factor, the logistic function is nearly the normal distribution's. */
const LOGISTIC_FACTOR = 1.702;
/** A vector whose agreement is this many standard deviations too low is not worth a look. */
const DEVIATIONS = 2.5;

/** Where the lowest digit of a word of slots lies. The counter writes each digit for several words together. */
function placeOf(word: number): number {
  const lane = word % LANES;
  return (word - lane) * DIGITS + lane;
}

/** Those where the query is largest, in rising order. The counter takes them in pairs. */
function comparedDimensionsOf(query: Float32Array): number[] {
  const count = Math.min(MAX_COMPARED_DIMENSIONS, query.length - (query.length % 2));
  const largestFirst = [...query.keys()].sort(
    (first, second) => Math.abs(query[second]) - Math.abs(query[first]),
  );
  return largestFirst.slice(0, count).sort((first, second) => first - second);
}

/** Slots with one agreement, in rising order. */
export interface Run {
  readonly agreement: number;
  readonly slots: number[];
}

/** One query's agreement with every vector. */
export class Agreements {
  /** Slots with this agreement or more have been taken. */
  #taken = MAX_COMPARED_DIMENSIONS + 1;
  #estimatedCounts?: Float64Array;

  /** `sizes` are the query's in the compared dimensions, where that of an ordinary dimension is 1. */
  constructor(
    private readonly digits: Int32Array,
    private readonly slots: number,
    private readonly sizes: readonly number[],
  ) {}

  at(slot: number): number {
    const place = placeOf(Math.floor(slot / BITS_PER_WORD));
    const bit = slot % BITS_PER_WORD;
    let agreement = 0;
    for (let digit = 0; digit < DIGITS; digit++)
      agreement |= ((this.digits[place + digit * LANES] >>> bit) & 1) << digit;
    return agreement;
  }

  /** The least agreement that a vector of this similarity is likely to have, if the rest of it is random. */
  leastFor(similarity: number): number {
    const signalToNoise = similarity / Math.sqrt(Math.max(1 - similarity ** 2, Number.EPSILON));
    let expected = 0;
    for (const size of this.sizes) expected += 1 / (1 + Math.exp(-LOGISTIC_FACTOR * size * signalToNoise));
    const deviation = Math.sqrt(this.sizes.length) / 2;
    return Math.max(0, Math.floor(expected - DEVIATIONS * deviation));
  }

  /** The next slots, about `wanted` of them, the highest agreement first. None is below `least`. */
  take(wanted: number, least: number): Run[] {
    const below = this.#taken;
    if (below <= least) return [];
    this.#estimatedCounts ??= this.#estimateCounts();
    for (let count = 0; count < wanted && this.#taken > least; )
      count += this.#estimatedCounts[--this.#taken];
    const from = this.#taken;
    const runs = Array.from(
      { length: below - from },
      (_, run): Run => ({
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
    const place = placeOf(word);
    let isAtLeast = ALL_BITS;
    for (let digit = 0; digit < DIGITS; digit++) {
      const value = this.digits[place + digit * LANES];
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
  readonly #counter = createAgreementCounter();
  /** The counter's memory. */
  #words = new Int32Array(this.#counter.memory.buffer);
  /** Where each begins, in words. */
  readonly #blocks: number[] = [];

  /** It takes the next slot. */
  add(vector: ArrayLike<number>): void {
    const slot = this.count % SLOTS_PER_BLOCK;
    if (slot === 0) this.#addBlock(vector.length * WORDS_PER_ROW);
    const words = this.#words;
    const word = this.#blocks[this.#blocks.length - 1] + Math.floor(slot / BITS_PER_WORD);
    const bit = slot % BITS_PER_WORD;
    for (let dimension = 0; dimension < vector.length; dimension++) {
      words[word + dimension * WORDS_PER_ROW] |= Number(vector[dimension] > 0) << bit;
    }
    this.count++;
  }

  /** With the vectors that are here when it is called. */
  async compare(query: Float32Array, pacer: Pacer): Promise<Agreements> {
    const compared = comparedDimensionsOf(query);
    const probe = Int32Array.from(
      compared.flatMap((dimension) => [dimension * ROW_BYTES, query[dimension] > 0 ? 0 : ALL_BITS]),
    );
    const [slots, blocks] = [this.count, [...this.#blocks]];
    const digits = new Int32Array(blocks.length * DIGIT_WORDS);
    for (const [index, block] of blocks.entries()) {
      digits.set(this.#countBlock(probe, block), index * DIGIT_WORDS);
      if (pacer.isDue()) await pacer.pause();
    }
    const ordinarySize = Math.hypot(...query) / Math.sqrt(query.length) || 1;
    const sizes = compared.map((dimension) => Math.abs(query[dimension]) / ordinarySize);
    return new Agreements(digits, slots, sizes);
  }

  /** The first page of the memory is for the digits and, after them, the probe. Queries take turns in it. */
  #countBlock(probe: Int32Array, block: number): Int32Array {
    this.#words.set(probe, DIGIT_WORDS);
    const probeStart = DIGIT_WORDS * WORD_BYTES;
    this.#counter.count(probeStart, probeStart + probe.byteLength, block * WORD_BYTES, ROW_BYTES, 0);
    return this.#words.subarray(0, DIGIT_WORDS);
  }

  #addBlock(words: number): void {
    const { memory } = this.#counter;
    const start = this.#words.length;
    memory.grow(Math.ceil((words * WORD_BYTES) / PAGE_BYTES));
    this.#words = new Int32Array(memory.buffer);
    this.#blocks.push(start);
  }
}
