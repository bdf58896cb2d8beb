/**
 * Finds the documents whose passages lie nearest to a query, among those that a caller may see.
 *
 * The first pass compares the signs of all vectors with the query's, which orders them roughly. The second takes
 * passages in that order, drops those that are not allowed, and computes the true similarity of the rest until
 * it has seen enough, or no nearer one is likely to follow. So a caller who sees one document in a hundred gets the nearest of their own
 * documents, however many others lie nearer.
 */
import type { Span } from '../../core/document.js';
import type { Pacer } from '../../core/pacer.js';
import { isTitleSpan, PassageVectors } from './passage-vectors.js';
import { type AgreementRun, type Agreements, Signs } from './signs.js';
import type { VectorRecord } from './store.js';

/**
 * How many allowed passages get their true similarity: more where there are more, by the square root. Among many
 * that are much alike the signs tell little, so it goes on to `patience` times the place of the last leading one.
 */
const RESCORED = { least: 120, perRoot: 0.5, patience: 3, most: 2000 };
/** So many of the nearest are leading. */
const LEADING = 10;
/** So many passages tell what share of them is allowed. */
const SAMPLE_SIZE = 1000;
/** Its multiples spread evenly, and fall into step with no pattern. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
/** Where so small a share is allowed, it is quicker to list the allowed documents, if there are at most so many. */
const LISTED = { share: 0.005, documents: 1000 };
/** The first round asks about the passages that should do. Each later one adds a greater margin. */
const ROUNDS = { growth: 1.5, largest: 50_000 };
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
  /** Gives all of them, unless there are more than `limit`. */
  listAllowed(limit: number): Promise<number[] | undefined>;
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
  /** The similarity of the last leading one. */
  lastLeading: number;
  readonly #neighbours = new Map<number, Neighbour>();

  constructor(private readonly request: NearestRequest) {
    this.floor = request.minSimilarity;
    this.lastLeading = request.minSimilarity;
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
    this.lastLeading = kept[LEADING - 1]?.similarity ?? this.floor;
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
    const leastAgreement = () => agreements.leastFor(nearest.floor);
    const share = await this.#allowedShare(request);
    let rescored = 0;
    let depth = Math.max(RESCORED.least, Math.ceil(RESCORED.perRoot * Math.sqrt(share * idsBySlot.length)));
    const listed = share <= LISTED.share ? await request.listAllowed(LISTED.documents) : undefined;
    const runs = listed
      ? this.#runsOf(listed)
      : this.#allowedRuns(request, () => (depth - rescored) / share, leastAgreement);
    for await (const { agreement, slots } of runs) {
      if (agreement < leastAgreement()) break;
      for (const slot of slots) {
        const id = idsBySlot[slot];
        const document = this.documents.get(id);
        if (!document) continue;
        const passage = slot - document.firstSlot;
        const similarity = document.vectors.similarity(passage, query);
        nearest.offer(id, document, { passage, similarity });
        rescored++;
        if (similarity > nearest.lastLeading) depth = Math.max(depth, RESCORED.patience * rescored);
        if (rescored === depth || rescored === RESCORED.most) return nearest.prune();
      }
      nearest.prune();
    }
    return nearest.prune();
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

  /** It asks about the passages in rounds. `expected` is how many more it takes to find enough allowed ones. */
  async *#allowedRuns(
    { allowedAmong }: NearestRequest,
    expected: () => number,
    leastAgreement: () => number,
  ): AsyncIterable<AgreementRun> {
    const { agreements, idsBySlot } = this;
    for (let margin = 1; ; margin *= ROUNDS.growth) {
      const runs = agreements.take(Math.min(margin * expected(), ROUNDS.largest), leastAgreement());
      if (runs.length === 0) return;
      const ids = new Set<number>();
      for (const { slots } of runs) for (const slot of slots) ids.add(idsBySlot[slot]);
      if (ids.size === 0) continue;
      const allowed = new Set(await allowedAmong(Uint32Array.from(ids)));
      for (const { agreement, slots } of runs) {
        if (slots.length > 0)
          yield { agreement, slots: slots.filter((slot) => allowed.has(idsBySlot[slot])) };
      }
    }
  }

  /** The passages of these documents, in the order that `Agreements.take` would give. */
  #runsOf(ids: readonly number[]): AgreementRun[] {
    const runs = new Map<number, AgreementRun>();
    const documents = ids.flatMap((id) => this.documents.get(id) ?? []);
    for (const { firstSlot, vectors } of documents.sort(
      (first, second) => first.firstSlot - second.firstSlot,
    )) {
      for (let slot = firstSlot; slot < firstSlot + vectors.count; slot++) {
        const agreement = this.agreements.at(slot);
        const run = runs.get(agreement) ?? { agreement, slots: [] };
        run.slots.push(slot);
        runs.set(agreement, run);
      }
    }
    return [...runs.values()].sort((first, second) => second.agreement - first.agreement);
  }

  /** Of passages that are chosen with no regard to the query, so that what hidden ones say decides nothing. */
  async #allowedShare({ allowedAmong }: NearestRequest): Promise<number> {
    const { idsBySlot } = this;
    const isSmall = RESCORED.perRoot * Math.sqrt(idsBySlot.length) <= RESCORED.least;
    if (isSmall) return 1;
    const sample = Uint32Array.from({ length: SAMPLE_SIZE }, (_, index) => {
      return idsBySlot[Math.floor(((index * GOLDEN_RATIO) % 1) * idsBySlot.length)];
    });
    const allowed = new Set(await allowedAmong(Uint32Array.from(new Set(sample))));
    return Math.max(1, sample.filter((id) => allowed.has(id)).length) / SAMPLE_SIZE;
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
