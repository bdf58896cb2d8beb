/**
 * Finds the documents whose passages lie nearest to a query, among those that a caller may see.
 *
 * The first pass compares the signs of all vectors with the query's, which orders them roughly. The second takes
 * passages in that order, drops those that are not allowed, and computes the true similarity of the rest until
 * no nearer one is likely to follow. So a caller who sees one document in a hundred gets the nearest of their own
 * documents, however many others lie nearer.
 */
import type { Span } from '../../core/document.js';
import type { Pacer } from '../../core/pacer.js';
import { isTitleSpan, PassageVectors } from './passage-vectors.js';
import { type Agreements, Signs } from './signs.js';
import type { VectorRecord } from './store.js';

/** At most so many allowed passages get their true similarity. */
const MAX_RESCORED = 2000;
/** How many passages the first round asks about. When most are not allowed, each round asks about more. */
const ROUNDS = { first: 1500, growth: 3, largest: 50_000 };
/** Of one document, so many passages get their true similarity, and so many of those count together. */
const IN_DOCUMENT = { rescored: 24, joined: 3 };
/** An index is not made anew to be rid of fewer. */
const MIN_WASTED_SLOTS = 4096;
/** No document has it. */
const DEAD_ID = 0;

/** A document with its passage that is nearest to the query. */
export interface Neighbour {
  readonly id: number;
  readonly similarity: number;
  readonly span: Span;
  /** Of the passage's text, as it was when it was embedded. */
  readonly hash: number;
}

export interface NearestRequest {
  /** How many different passages are wanted. */
  readonly count: number;
  readonly minSimilarity: number;
  /** Gives those of the documents that may be found. */
  allowedAmong(ids: Uint32Array): Promise<Iterable<number>>;
}

interface IndexedDocument {
  readonly vectors: PassageVectors;
  /** Those of its passages are consecutive. */
  readonly firstSlot: number;
}

interface ScoredPassage {
  readonly passage: number;
  readonly similarity: number;
}

function neighbourAt(
  id: number,
  { vectors }: IndexedDocument,
  { passage, similarity }: ScoredPassage,
): Neighbour {
  return { id, similarity, span: vectors.spanOf(passage), hash: vectors.hashOf(passage) };
}

/** The documents of the nearest passages so far. Copies share their passages, and so crowd no other out. */
class NearestSoFar {
  /** A passage below this can no longer be among them. */
  floor: number;
  readonly #neighbours = new Map<number, Neighbour>();

  constructor(private readonly request: NearestRequest) {
    this.floor = request.minSimilarity;
  }

  offer(id: number, document: IndexedDocument, scored: ScoredPassage): void {
    if (scored.similarity < (this.#neighbours.get(id)?.similarity ?? this.floor)) return;
    this.#neighbours.set(id, neighbourAt(id, document, scored));
  }

  /** Drops those that are too far, and gives the rest, the nearest first. */
  prune(): Neighbour[] {
    const { count } = this.request;
    const sorted = [...this.#neighbours.values()].sort(
      (first, second) => second.similarity - first.similarity || first.id - second.id,
    );
    const passages = new Set<number>();
    const kept = sorted.filter(({ hash }) => passages.add(hash).size <= count);
    for (const { id } of sorted.slice(kept.length)) this.#neighbours.delete(id);
    if (passages.size >= count) this.floor = kept[kept.length - 1].similarity;
    return kept;
  }
}

/** One query against the documents that the index had when it was compared. */
export class Comparison {
  constructor(
    private readonly query: Float32Array,
    private readonly agreements: Agreements,
    private readonly idsBySlot: readonly number[],
    private readonly documents: ReadonlyMap<number, IndexedDocument>,
  ) {}

  /** The nearest first. Nearly always they are those that an exact scan would give. Call it once. */
  async nearest(request: NearestRequest): Promise<Neighbour[]> {
    const { query, agreements, idsBySlot } = this;
    const nearest = new NearestSoFar(request);
    let rescored = 0;
    for (let size = ROUNDS.first; ; size = Math.min(size * ROUNDS.growth, ROUNDS.largest)) {
      const runs = agreements.take(size, agreements.leastFor(nearest.floor));
      if (runs.length === 0) return nearest.prune();
      const ids = new Set<number>();
      for (const { slots } of runs) for (const slot of slots) ids.add(idsBySlot[slot]);
      const allowed = new Set(ids.size > 0 ? await request.allowedAmong(Uint32Array.from(ids)) : []);
      for (const { agreement, slots } of runs) {
        if (agreement < agreements.leastFor(nearest.floor)) return nearest.prune();
        for (const slot of slots) {
          const id = idsBySlot[slot];
          const document = allowed.has(id) && this.documents.get(id);
          if (!document) continue;
          const passage = slot - document.firstSlot;
          nearest.offer(id, document, { passage, similarity: document.vectors.similarity(passage, query) });
          if (++rescored === MAX_RESCORED) return nearest.prune();
        }
        nearest.prune();
      }
    }
  }

  /** A document's nearest passage other than its title. */
  nearestInText(id: number): Neighbour | undefined {
    const document = this.documents.get(id);
    if (!document) return undefined;
    const best = this.#bestPassages(document).find(
      ({ passage }) => !isTitleSpan(document.vectors.spanOf(passage)),
    );
    return best && neighbourAt(id, document, best);
  }

  /**
   * Of a whole document: the mean of that of its nearest passage and that of its nearest few as one vector. The
   * second is higher where they answer different parts of the query, and lower where only one is on the subject.
   */
  similarityOf(id: number): number | undefined {
    const document = this.documents.get(id);
    const best = document && this.#bestPassages(document).slice(0, IN_DOCUMENT.joined);
    if (!best) return undefined;
    let sum = 0;
    let squaredLength = best.length;
    for (const [index, { passage, similarity }] of best.entries()) {
      sum += similarity;
      for (const other of best.slice(0, index)) {
        squaredLength += 2 * document.vectors.similarityBetween(passage, other.passage);
      }
    }
    return (best[0].similarity + sum / Math.sqrt(Math.max(squaredLength, 1))) / 2;
  }

  /** The nearest first. */
  #bestPassages({ vectors, firstSlot }: IndexedDocument): ScoredPassage[] {
    let passages = Array.from({ length: vectors.count }, (_, passage) => passage);
    if (passages.length > IN_DOCUMENT.rescored) {
      const agreements = passages.map((passage) => this.agreements.at(firstSlot + passage));
      passages = passages
        .sort((first, second) => agreements[second] - agreements[first])
        .slice(0, IN_DOCUMENT.rescored);
    }
    return passages
      .map((passage) => ({ passage, similarity: vectors.similarity(passage, this.query) }))
      .sort((first, second) => second.similarity - first.similarity);
  }
}

export class VectorIndex {
  /** Of the last record that was applied. */
  sequence = 0;
  readonly #signs = new Signs();
  readonly #idsBySlot: number[] = [];
  readonly #documents = new Map<number, IndexedDocument>();
  #deadSlots = 0;

  constructor(readonly dimensions: number) {}

  /** Most of its slots are those of replaced documents, so that a new index would be smaller and quicker. */
  get isWasteful(): boolean {
    return this.#deadSlots > MIN_WASTED_SLOTS && this.#deadSlots > this.#signs.count / 2;
  }

  apply({ id, sequence, passages }: VectorRecord): void {
    this.sequence = sequence;
    this.#remove(id);
    const vectors = new PassageVectors(passages, this.dimensions);
    if (vectors.count === 0) return;
    this.#documents.set(id, { vectors, firstSlot: this.#signs.count });
    for (let passage = 0; passage < vectors.count; passage++) {
      this.#signs.add(vectors.vectorOf(passage).values);
      this.#idsBySlot.push(id);
    }
  }

  passageCountOf(id: number): number {
    return this.#documents.get(id)?.vectors.count ?? 0;
  }

  async compare(query: Float32Array, pacer: Pacer): Promise<Comparison> {
    return new Comparison(query, await this.#signs.compare(query, pacer), this.#idsBySlot, this.#documents);
  }

  #remove(id: number): void {
    const document = this.#documents.get(id);
    if (!document) return;
    const { firstSlot, vectors } = document;
    this.#idsBySlot.fill(DEAD_ID, firstSlot, firstSlot + vectors.count);
    this.#deadSlots += vectors.count;
    this.#documents.delete(id);
  }
}
