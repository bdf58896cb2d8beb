/**
 * The searching side: a model for queries, and the stored vectors, kept up to date in memory.
 *
 * It never fails a search. When the model, its server or the store cannot be used, `embedQuery` gives
 * nothing, the search goes by words alone, and `check` says why.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../config/config.js';
import type { SemanticOptions } from '../../config/schema/semantic.js';
import { messageOf } from '../core/errors.js';
import { Pacer } from '../core/pacer.js';
import { calibrated, isCalibrationOf } from './calibration.js';
import type { EmbeddingModel } from './model/model.js';
import { openModel, recipeOf } from './open-model.js';
import { openVectorStore } from './vectors/open-store.js';
import { readRecords, type VectorHeader, type VectorStore } from './vectors/store.js';
import { VectorIndex } from './vectors/vector-index.js';

/** How long a query waits for its vector, the first one for all to load, and a health check for either. */
const PATIENCE_MILLISECONDS = { query: 1500, loading: 20_000, check: 2000 };
/** After a failure, searches go by words at once for this long, so that a dead server slows none of them. */
const REST_MILLISECONDS = 5000;
/** A query is short, so more threads would only wait for each other. */
const QUERY_THREADS = 1;
const MAX_QUERY_LENGTH = 500;

export interface EmbeddedQuery {
  readonly vector: Float32Array;
  readonly index: VectorIndex;
}

interface Loaded {
  readonly header: VectorHeader;
  readonly model: EmbeddingModel;
  readonly index: VectorIndex;
}

export class SemanticIndex {
  readonly #closing = new AbortController();
  readonly #store: Promise<VectorStore>;
  #model?: EmbeddingModel;
  #loaded?: Loaded;
  #loading?: Promise<Loaded>;
  #failure?: { readonly message: string; readonly until: number };
  #lastSuccess = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly config: Pick<Config, 'indexDir' | 'openSearch'>,
    private readonly options: SemanticOptions,
  ) {
    this.#store = openVectorStore(config);
  }

  /** Why the last query went by words alone, if it did. */
  get lastFailure(): string | undefined {
    return this.#failure?.message;
  }

  /** Why queries go by words alone, if they do. It tries one, unless one has just been tried. */
  async check(): Promise<string | undefined> {
    if (performance.now() > this.#lastSuccess + REST_MILLISECONDS) {
      await within('check', 'The check', () => this.embedQuery('health')).catch(() => {});
    }
    return this.#failure?.message ?? (this.#loaded ? undefined : 'The model and the vectors are loading.');
  }

  async embedQuery(text: string): Promise<EmbeddedQuery | undefined> {
    if (this.#failure && performance.now() < this.#failure.until) return undefined;
    try {
      const loadingTime = this.#loaded || this.#failure ? 'query' : 'loading';
      const { header, model, index } = await within(loadingTime, 'Loading the model and the vectors', () =>
        this.#load(),
      );
      const [raw] = await within('query', 'Embedding the query', (signal) =>
        model.embed([text.slice(0, MAX_QUERY_LENGTH).toWellFormed()], 'query', signal),
      );
      if (raw.length !== index.dimensions) throw anotherModel();
      this.#failure = undefined;
      this.#lastSuccess = performance.now();
      return { vector: calibrated(raw, header.calibration), index };
    } catch (error) {
      this.#failure = { message: messageOf(error), until: performance.now() + REST_MILLISECONDS };
      return undefined;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#model?.close(), this.#loading]);
    await Promise.allSettled([this.#model?.close(), this.#store.then((store) => store.close())]);
  }

  /** Queries that come together share one look at the store. It goes on when they give up waiting. */
  #load(): Promise<Loaded> {
    this.#loading ??= this.#catchUp().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  async #catchUp(): Promise<Loaded> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    const store = await this.#store;
    const header = await store.header();
    if (!header) throw new Error('No document is embedded yet. Run "yserver index".');
    if (header.recipe !== recipeOf(this.options)) throw anotherModel();

    const { indexDir } = this.config;
    this.#model ??= await openModel(this.options, { indexDir, threads: QUERY_THREADS, signal });
    const model = this.#model;
    const known = this.#loaded?.header.generation === header.generation ? this.#loaded : undefined;
    // A server that comes back after a failure may have another model behind the same name.
    if ((!known || this.#failure) && !(await isCalibrationOf(model, header.calibration, signal)))
      throw anotherModel();

    const index =
      known && !known.index.isWasteful ? known.index : new VectorIndex(header.calibration.centre.length);
    const pacer = new Pacer();
    for await (const records of readRecords(store, index.sequence)) {
      signal.throwIfAborted();
      for (const record of records) index.apply(record);
      if (pacer.isDue()) await pacer.pause();
    }
    this.#loaded = { header, model, index };
    return this.#loaded;
  }
}

function anotherModel(): Error {
  return new Error('The documents were embedded by another model. Run "yserver index".');
}

async function within<Result>(
  patience: keyof typeof PATIENCE_MILLISECONDS,
  task: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const milliseconds = PATIENCE_MILLISECONDS[patience];
  const ended = new AbortController();
  const timeout = sleep(milliseconds, undefined, { signal: ended.signal }).then(() => {
    throw new Error(`${task} takes more than ${milliseconds / 1000} s.`);
  });
  try {
    return await Promise.race([work(ended.signal), timeout]);
  } finally {
    ended.abort();
  }
}
