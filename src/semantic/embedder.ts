/**
 * The writing side: turns documents into stored vectors. A passage goes to the model only if it is new: not if
 * the document had it before, another document has the same text, or it was embedded a moment ago.
 */
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { DocumentContent, Span } from '../core/document.js';
import { calibrate, calibrated, isCalibrationOf } from './calibration.js';
import { type EmbeddingModel, modelFailure } from './model/model.js';
import { isProse, passagesOf } from './passages.js';
import {
  encodePassages,
  hashOfText,
  PassageVectors,
  type QuantizedVector,
  quantize,
  TITLE_SPAN,
} from './vectors/passage-vectors.js';
import { REMOVED, type VectorHeader, type VectorRecord, type VectorStore } from './vectors/store.js';

/** Texts in one call of the model. Embeddings servers commonly take no more. */
const TEXTS_AT_ONCE = 32;
/** Remembers the notices and footers that many documents share. */
const RECENT_VECTORS = 20_000;
/** No document has this stamp, so one that is stored with it is tried again by the next run. */
const INCOMPLETE_STAMP = 1;

export interface DocumentToEmbed extends Pick<DocumentContent, 'title' | 'text' | 'headings'> {
  readonly id: number;
  readonly stamp: number;
}

interface EmbedderOptions {
  readonly recipe: string;
  readonly startOver: boolean;
  /** It is sure to be the one that filled the store, and so need not be loaded to find that out. */
  readonly isKnownModel: boolean;
  readonly signal?: AbortSignal;
}

interface Passage {
  readonly span: Span;
  readonly text: string;
  readonly hash: number;
}

function cut(document: DocumentToEmbed): Passage[] {
  const { title, text } = document;
  const passages = passagesOf(document).map((span) => ({ span, text: text.slice(...span) }));
  if (isProse(title)) passages.unshift({ span: TITLE_SPAN, text: title });
  return passages.map((passage) => ({ ...passage, hash: hashOfText(passage.text) }));
}

export class Embedder {
  /** How many passages the model has been given. */
  embeddedPassages = 0;
  readonly #recent = new LRUCache<number, QuantizedVector>({ max: RECENT_VECTORS });
  #sequence = 0;

  private constructor(
    private readonly model: EmbeddingModel,
    private readonly store: VectorStore,
    private readonly header: VectorHeader,
    private readonly signal?: AbortSignal,
  ) {}

  /** Empties the store if another model has filled it, or if asked to `startOver`. */
  static async open(model: EmbeddingModel, store: VectorStore, options: EmbedderOptions): Promise<Embedder> {
    const { recipe, startOver, isKnownModel, signal } = options;
    const stored = startOver ? undefined : await store.header();
    if (
      stored?.recipe === recipe &&
      (isKnownModel || (await isCalibrationOf(model, stored.calibration, signal)))
    ) {
      return new Embedder(model, store, stored, signal);
    }
    const header = { generation: randomUUID(), recipe, calibration: await calibrate(model, signal) };
    await store.reset(header);
    return new Embedder(model, store, header, signal);
  }

  /** How far the store has been read or written. */
  get position(): { generation: string; sequence: number } {
    return { generation: this.header.generation, sequence: this.#sequence };
  }

  /** The stamp of each document that has a record, by its id. Call it before any write. */
  async readStamps(): Promise<Map<number, number>> {
    const stamps = new Map<number, number>();
    while (true) {
      const heads = await this.store.headsAfter(this.#sequence);
      if (heads.length === 0) return stamps;
      for (const { id, stamp } of heads) if (stamp !== REMOVED.stamp) stamps.set(id, stamp);
      this.#sequence = heads[heads.length - 1].sequence;
    }
  }

  /** Commits the documents' vectors. Gives those of which the model refused a passage. */
  async put<Document extends DocumentToEmbed>(documents: readonly Document[]): Promise<Document[]> {
    const items = documents.map((document) => ({
      document,
      passages: cut(document),
      textHash: hashOfText(document.text),
    }));
    const related = await this.store.find(
      documents.map(({ id }) => id),
      items.map(({ textHash }) => textHash),
    );
    const vectors = this.#vectorsIn(related);
    await this.#addMissing(
      items.flatMap(({ passages }) => passages),
      vectors,
    );

    const records = items.map(({ document: { id, stamp }, passages, textHash }): VectorRecord => {
      const embedded = passages.flatMap((passage) => {
        const vector = vectors.get(passage.hash);
        return vector ? { ...passage, vector } : [];
      });
      return {
        id,
        sequence: ++this.#sequence,
        stamp: embedded.length === passages.length ? stamp : INCOMPLETE_STAMP,
        textHash,
        passages: encodePassages(embedded),
      };
    });
    await this.store.put(records);
    return documents.filter((_, index) => records[index].stamp === INCOMPLETE_STAMP);
  }

  remove(ids: readonly number[]): Promise<void> {
    return this.store.put(ids.map((id) => ({ id, sequence: ++this.#sequence, ...REMOVED })));
  }

  /** By the hashes of their passages. */
  #vectorsIn(records: readonly VectorRecord[]): Map<number, QuantizedVector> {
    const vectors = new Map<number, QuantizedVector>();
    for (const record of records) {
      const stored = new PassageVectors(record.passages, this.header.calibration.centre.length);
      for (let passage = 0; passage < stored.count; passage++) {
        vectors.set(stored.hashOf(passage), stored.vectorOf(passage));
      }
    }
    return vectors;
  }

  async #addMissing(passages: readonly Passage[], vectors: Map<number, QuantizedVector>): Promise<void> {
    const missing = new Map<number, Passage>();
    for (const passage of passages) {
      const known = vectors.get(passage.hash) ?? this.#recent.get(passage.hash);
      if (known) vectors.set(passage.hash, known);
      else missing.set(passage.hash, passage);
    }
    const queue = [...missing.values()];
    while (queue.length > 0) await this.#embed(queue.splice(0, TEXTS_AT_ONCE), vectors);
  }

  /** A text that a working model refuses gets no vector. If the model itself is down, this throws. */
  async #embed(passages: readonly Passage[], vectors: Map<number, QuantizedVector>): Promise<void> {
    const { model, signal } = this;
    const { calibration } = this.header;
    signal?.throwIfAborted();
    const texts = passages.map(({ text }) => text.replace(/\s+/g, ' ').trim());
    const raws = await model.embed(texts, 'passage', signal).catch(() => undefined);
    if (!raws?.every((raw) => raw.length === calibration.centre.length)) {
      if (!(await isCalibrationOf(model, calibration, signal)))
        throw modelFailure('The model changed during the run.');
      if (passages.length > 1) for (const passage of passages) await this.#embed([passage], vectors);
      return;
    }
    for (const [index, { hash }] of passages.entries()) {
      const vector = quantize(calibrated(raws[index], calibration));
      vectors.set(hash, vector);
      this.#recent.set(hash, vector);
    }
    this.embeddedPassages += passages.length;
  }
}
