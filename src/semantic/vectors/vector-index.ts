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
 * 0.5 / √dimensions. This many such deviations past the least similarity, no passage is worth a look.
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

/** Adds the slot of each passage that differs from the query in few enough signs to the list of that number. */
function sortByDistance(
  block: Block,
  firstSlot: number,
  query: Int32Array,
  slotsByDistance: number[][],
): void {
  const { signs, count } = block;
  const words = query.length;
  for (let passage = 0, offset = 0; passage < count; passage++, offset += words) {
    let distance = 0;
    for (let word = 0; word < words; word++) distance += countBits(signs[offset + word] ^ query[word]);
    if (distance < slotsByDistance.length) slotsByDistance[distance].push(firstSlot + passage);
  }
}

export class VectorIndex {
  /** Of the last record that was applied. */
  sequence = 0;
  readonly #words: number;
  readonly #blocks: Block[] = [];
  /** A passage's slot is its place among all blocks. Those of one document are consecutive. */
  readonly #documents = new Map<number, { readonly vectors: PassageVectors; readonly firstSlot: number }>();
  #slots = 0;
  #deadSlots = 0;

  constructor(readonly dimensions: number) {
    this.#words = Math.ceil(dimensions / BITS_PER_WORD);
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

  /** Exact. Undefined for a document with no vectors. With `inText`, its title does not count. */
  neighbourOf(id: number, query: Float32Array, { inText = false } = {}): Neighbour | undefined {
    const vectors = this.#documents.get(id)?.vectors;
    let best: Neighbour | undefined;
    for (let passage = 0; vectors && passage < vectors.count; passage++) {
      if (!inText || !isTitleSpan(vectors.spanOf(passage))) best = this.#nearer(best, id, passage, query);
    }
    return best;
  }

  /** The nearest first. The first few dozen are nearly always those that an exact scan would give. */
  async nearest(request: NearestRequest): Promise<Neighbour[]> {
    const { query, minSimilarity } = request;
    const slots = await this.#roughlyNearest(request);
    const neighbours = new Map<number, Neighbour | undefined>();
    let rescored = 0;
    let roundSize = RESCORED_PASSAGES;
    for (let next = 0; next < slots.length && rescored < RESCORED_PASSAGES; ) {
      const round = slots.slice(next, next + roundSize);
      const ids = new Set(round.map((slot) => this.#idAt(slot)));
      const allowed = new Set(await request.allowedAmong(Uint32Array.from(ids)));
      for (const slot of round) {
        const id = this.#idAt(slot);
        if (!allowed.has(id)) continue;
        const passage = this.#blockOf(slot).passages[slot % BLOCK_SIZE];
        neighbours.set(id, this.#nearer(neighbours.get(id), id, passage, query));
        if (++rescored === RESCORED_PASSAGES) break;
      }
      next += roundSize;
      roundSize = Math.min(roundSize * ROUND_GROWTH, MAX_ROUND_SIZE);
    }
    return [...neighbours.values()]
      .filter(
        (neighbour): neighbour is Neighbour =>
          neighbour !== undefined && neighbour.similarity >= minSimilarity,
      )
      .sort((first, second) => second.similarity - first.similarity || first.id - second.id);
  }

  /** The slots that may be similar enough, the likeliest first. */
  async #roughlyNearest({ query, minSimilarity, pacer }: NearestRequest): Promise<number[]> {
    const signs = new Int32Array(this.#words);
    writeSigns(query, signs, 0);
    const { dimensions } = this;
    const maxDistance =
      (dimensions * Math.acos(minSimilarity)) / Math.PI + (DEVIATIONS * Math.sqrt(dimensions)) / 2;
    const slotsByDistance = Array.from({ length: Math.ceil(maxDistance) }, (): number[] => []);
    for (const [index, block] of this.#blocks.entries()) {
      sortByDistance(block, index * BLOCK_SIZE, signs, slotsByDistance);
      if (pacer.isDue()) await pacer.pause();
    }
    return ([] as number[]).concat(...slotsByDistance);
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
