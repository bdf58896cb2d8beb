/**
 * Finds the documents whose passages lie nearest to a query, among those that a caller may see.
 *
 * The first pass compares the signs of all vectors with the query's, 32 dimensions at a time, which orders
 * them roughly. The second takes passages in that order, drops those that are not allowed, and computes the
 * true similarity of the rest until it has seen enough of them. So a caller who sees one document in a hundred
 * gets the nearest of their own documents, however many others lie nearer.
 */
import type { Span } from '../../core/document.js';
import type { Pacer } from '../../core/pacer.js';
import { isTitleSpan, PassageVectors } from './passage-vectors.js';
import type { VectorRecord } from './store.js';

const BITS_PER_WORD = 32;
/** Passages whose signs are kept in one array. A search may pause between two of them. */
const BLOCK_SIZE = 4096;
/** How many allowed passages get their true similarity. */
const RESCORED_PASSAGES = 1500;
/** When most of the nearest are not allowed, each round asks about this many times more. */
const ROUND_GROWTH = 4;
const MAX_ROUND_SIZE = 50_000;
/**
 * The share of differing signs is the angle between two vectors, as a share of a half turn, give or take
 * 0.5 / √dimensions. A passage that is this many such deviations too far is not worth a look.
 */
const DEVIATIONS = 3;

/** A document with its passage that is nearest to the query. */
export interface Neighbour {
  readonly id: number;
  readonly similarity: number;
  readonly span: Span;
  /** Of the passage's text, as it was when it was embedded. */
  readonly hash: number;
}

export interface NearestRequest {
  readonly query: Float32Array;
  readonly minSimilarity: number;
  /** Gives those of the documents that may be found. */
  allowedAmong(ids: Uint32Array): Promise<Iterable<number>>;
  readonly pacer: Pacer;
}

/** For each of its passages: the signs of its vector, its document's id, and its number in that document. */
class Block {
  count = 0;
  readonly signs: Int32Array;
  /** 0 once the document has been replaced or removed. */
  readonly ids = new Uint32Array(BLOCK_SIZE);
  readonly passages = new Uint16Array(BLOCK_SIZE);

  constructor(words: number) {
    this.signs = new Int32Array(BLOCK_SIZE * words);
  }
}

function writeSigns(vector: ArrayLike<number>, target: Int32Array, offset: number): void {
  for (let index = 0; index < vector.length; index++) {
    target[offset + Math.floor(index / BITS_PER_WORD)] |=
      Number(vector[index] > 0) << (index % BITS_PER_WORD);
  }
}

// The masks of a parallel bit count, which sums neighbouring bits, then pairs, then nibbles, then bytes.
const ODD_BITS = 0x55555555;
const ODD_PAIRS = 0x33333333;
const ODD_NIBBLES = 0x0f0f0f0f;
const EACH_BYTE = 0x01010101;
const TOP_BYTE_SHIFT = 24;

function countBits(word: number): number {
  const pairs = (word - ((word >>> 1) & ODD_BITS)) | 0;
  const nibbles = ((pairs & ODD_PAIRS) + ((pairs >>> 2) & ODD_PAIRS)) | 0;
  const bytes = (nibbles + (nibbles >>> 4)) & ODD_NIBBLES;
  return Math.imul(bytes, EACH_BYTE) >>> TOP_BYTE_SHIFT;
}

/** The number of signs in which one passage of a block differs from the query. */
function distanceOf(signs: Int32Array, passage: number, query: Int32Array): number {
  const offset = passage * query.length;
  let distance = 0;
  for (let word = 0; word < query.length; word++) distance += countBits(signs[offset + word] ^ query[word]);
  return distance;
}

/** The first pass: each slot's distance, and how many slots have each distance. */
class Distances {
  readonly #bySlot: Uint16Array;
  readonly #counts: Uint32Array;
  #next = 0;

  constructor(
    slots: number,
    private readonly query: Int32Array,
  ) {
    this.#bySlot = new Uint16Array(slots);
    this.#counts = new Uint32Array(query.length * BITS_PER_WORD + 1);
  }

  measure({ signs }: Block, firstSlot: number): void {
    const { query } = this;
    const bySlot = this.#bySlot.subarray(firstSlot, firstSlot + BLOCK_SIZE);
    const counts = this.#counts;
    for (let passage = 0; passage < bySlot.length; passage++) {
      const distance = distanceOf(signs, passage, query);
      bySlot[passage] = distance;
      counts[distance]++;
    }
  }

  /** The next `wanted` slots or a few more, the nearest first. None is farther than `maxDistance`. */
  take(wanted: number, maxDistance: number): Uint32Array {
    const from = this.#next;
    /** For each distance from `from` on, where its next slot goes. */
    const places: number[] = [];
    let count = 0;
    while (count < wanted && this.#next <= maxDistance && this.#next < this.#counts.length) {
      places.push(count);
      count += this.#counts[this.#next++];
    }
    const slots = new Uint32Array(count);
    const bySlot = this.#bySlot;
    const to = this.#next;
    for (let slot = 0; count > 0 && slot < bySlot.length; slot++) {
      const distance = bySlot[slot];
      if (distance < to && distance >= from) slots[places[distance - from]++] = slot;
    }
    return slots;
  }
}

export class VectorIndex {
  /** Of the last record that was applied. */
  sequence = 0;
  readonly #words: number;
  /** How far a distance may be from what the true similarity would give. */
  readonly #margin: number;
  readonly #blocks: Block[] = [];
  /** A passage's slot is its place among all blocks. Those of one document are consecutive. */
  readonly #documents = new Map<number, { readonly vectors: PassageVectors; readonly firstSlot: number }>();
  #slots = 0;
  #deadSlots = 0;

  constructor(readonly dimensions: number) {
    this.#words = Math.ceil(dimensions / BITS_PER_WORD);
    this.#margin = (DEVIATIONS * Math.sqrt(dimensions)) / 2;
  }

  /** Most of its slots are those of replaced documents, so that a new index would be smaller and quicker. */
  get isWasteful(): boolean {
    return this.#deadSlots > BLOCK_SIZE && this.#deadSlots > this.#slots / 2;
  }

  apply({ id, sequence, passages }: VectorRecord): void {
    this.sequence = sequence;
    this.#remove(id);
    const vectors = new PassageVectors(passages, this.dimensions);
    if (vectors.count === 0) return;
    this.#documents.set(id, { vectors, firstSlot: this.#slots });
    for (let passage = 0; passage < vectors.count; passage++) {
      if (this.#slots % BLOCK_SIZE === 0) this.#blocks.push(new Block(this.#words));
      const block = this.#blockOf(this.#slots++);
      writeSigns(vectors.vectorOf(passage).values, block.signs, block.count * this.#words);
      block.ids[block.count] = id;
      block.passages[block.count++] = passage;
    }
  }

  /** Undefined for a document with no vectors. With `inText`, its title does not count. */
  neighbourOf(id: number, query: Float32Array, { inText = false } = {}): Neighbour | undefined {
    const document = this.#documents.get(id);
    if (!document) return undefined;
    const { vectors, firstSlot } = document;
    const first = inText && isTitleSpan(vectors.spanOf(0)) ? 1 : 0;
    const signs = this.#signsOf(query);
    const distances: number[] = [];
    for (let slot = firstSlot + first; slot < firstSlot + vectors.count; slot++) {
      distances.push(distanceOf(this.#blockOf(slot).signs, slot % BLOCK_SIZE, signs));
    }
    const maxDistance = Math.min(...distances) + this.#margin;
    let best: Neighbour | undefined;
    for (const [index, distance] of distances.entries()) {
      if (distance <= maxDistance) best = this.#nearer(best, id, first + index, query);
    }
    return best;
  }

  /** The nearest first. The first few dozen are nearly always those that an exact scan would give. */
  async nearest({ query, minSimilarity, allowedAmong, pacer }: NearestRequest): Promise<Neighbour[]> {
    const distances = new Distances(this.#slots, this.#signsOf(query));
    for (const [index, block] of this.#blocks.entries()) {
      distances.measure(block, index * BLOCK_SIZE);
      if (pacer.isDue()) await pacer.pause();
    }

    const maxDistance = (this.dimensions * Math.acos(minSimilarity)) / Math.PI + this.#margin;
    const neighbours = new Map<number, Neighbour>();
    let rescored = 0;
    for (let roundSize = RESCORED_PASSAGES; rescored < RESCORED_PASSAGES; roundSize *= ROUND_GROWTH) {
      const slots = distances.take(Math.min(roundSize, MAX_ROUND_SIZE), maxDistance);
      if (slots.length === 0) break;
      const ids = new Set(slots.map((slot) => this.#idAt(slot)));
      const allowed = new Set(await allowedAmong(Uint32Array.from(ids)));
      for (const slot of slots) {
        const id = this.#idAt(slot);
        if (!allowed.has(id)) continue;
        const passage = this.#blockOf(slot).passages[slot % BLOCK_SIZE];
        const neighbour = this.#nearer(neighbours.get(id), id, passage, query);
        if (neighbour && neighbour.similarity >= minSimilarity) neighbours.set(id, neighbour);
        if (++rescored === RESCORED_PASSAGES) break;
      }
    }
    return [...neighbours.values()].sort(
      (first, second) => second.similarity - first.similarity || first.id - second.id,
    );
  }

  #signsOf(query: Float32Array): Int32Array {
    const signs = new Int32Array(this.#words);
    writeSigns(query, signs, 0);
    return signs;
  }

  #nearer(
    best: Neighbour | undefined,
    id: number,
    passage: number,
    query: Float32Array,
  ): Neighbour | undefined {
    const vectors = this.#documents.get(id)?.vectors;
    if (!vectors) return best;
    const similarity = vectors.similarity(passage, query);
    if (best && best.similarity >= similarity) return best;
    return { id, similarity, span: vectors.spanOf(passage), hash: vectors.hashOf(passage) };
  }

  #remove(id: number): void {
    const document = this.#documents.get(id);
    if (!document) return;
    const { firstSlot, vectors } = document;
    for (let slot = firstSlot; slot < firstSlot + vectors.count; slot++) {
      this.#blockOf(slot).ids[slot % BLOCK_SIZE] = 0;
    }
    this.#deadSlots += vectors.count;
    this.#documents.delete(id);
  }

  #blockOf(slot: number): Block {
    return this.#blocks[Math.floor(slot / BLOCK_SIZE)];
  }

  #idAt(slot: number): number {
    return this.#blockOf(slot).ids[slot % BLOCK_SIZE];
  }
}
