import type { Config } from '../../config/config.js';
import { type Tables, tablesOf } from '../../src/catalog/tables.js';
import type { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import type { EngineWriter } from '../../src/engine/writing.js';
import { IdSet } from '../id-set.js';
import type { IndexOptions } from '../report.js';
import { WorkerPool } from '../worker/pool.js';
import { PendingCommit } from './pending-commit.js';
import { Recorder } from './recorder.js';

/** The first commit comes soon, so that a search finds something. Later ones make larger segments. */
const COMMIT_SECONDS = { first: 3, later: 30 };
const MAX_NOTES = 50;

/** The parts of one run, joined: workers hand batches to the pending commit, which is made as the run goes. */
export class Run {
  readonly tables: Tables;
  readonly pending: PendingCommit;
  readonly recorder: Recorder;
  readonly pool: WorkerPool;
  /** For live sources, whose documents must not queue behind others. */
  readonly livePool: WorkerPool;
  /** Sources that are not live still have documents on their way. */
  isReadingOthers = false;
  readonly number: number;
  /** Lines for the summary. */
  readonly notes = new Set<string>();
  /** The URLs that a source has listed in this run. */
  readonly listed = new IdSet();
  /** How many URLs a crawl has found and has yet to ask for. */
  countUnvisited = () => 0;
  /** How many documents have gone because their area has left the config, or lost them to a more open one. */
  removedWithAreas = 0;
  readonly #stopper = new AbortController();
  #failure?: { cause: unknown };
  #commitTimer?: NodeJS.Timeout;

  constructor(
    readonly config: Config,
    readonly options: IndexOptions,
    readonly catalog: WritableCatalog,
    readonly engine: EngineWriter,
  ) {
    this.tables = tablesOf(catalog);
    this.number = Number(this.tables.notes.get('runs') ?? 0) + 1;
    catalog.quickTransaction(() => this.tables.notes.set('runs', `${this.number}`));
    this.pending = new PendingCommit(this.tables, engine);
    this.recorder = new Recorder(catalog, this.pending, this.number, (change) => options.onChange?.(change));
    this.pool = this.#openPool();
    this.livePool = this.#openPool();
    if (options.signal?.aborted) this.#stop();
    options.signal?.addEventListener('abort', this.#stop);
    this.#scheduleCommit(COMMIT_SECONDS.first);
  }

  /** Aborted when the run is interrupted or has failed. */
  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  note(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(text);
  }

  /** Stops the sources and the commits: a batch may lack some of its rows. `commitAll` throws the error. */
  fail(error: unknown): void {
    this.#failure ??= { cause: error };
    void this.pending.close();
    this.#stop();
  }

  /** Sources and loops await this between URLs, so that uncommitted rows stay few. */
  async keepUp(): Promise<void> {
    if (this.pending.isFull) await this.pending.commit();
    this.#throwFailure();
  }

  /** Waits for the workers, and commits all that is known. */
  async commitAll(pool = this.pool): Promise<void> {
    this.#throwFailure();
    await pool.drain();
    await this.pending.commit();
    this.#throwFailure();
  }

  async close(): Promise<void> {
    clearTimeout(this.#commitTimer);
    this.options.signal?.removeEventListener('abort', this.#stop);
    await Promise.all([this.pending.close(), this.pool.close(), this.livePool.close()]);
  }

  readonly #stop = (): void => {
    this.#stopper.abort();
    this.pool.stop();
    this.livePool.stop();
  };

  #openPool(): WorkerPool {
    const { config, options, engine } = this;
    return new WorkerPool(
      { config, dryRun: options.dryRun ?? false },
      {
        flushed: (batch) => {
          this.pending.addBatch(batch);
          this.#commitInBackground();
        },
        failed: (error) => this.fail(error),
      },
      engine.openBatchWriter?.bind(engine),
    );
  }

  #throwFailure(): void {
    if (this.#failure) throw this.#failure.cause;
  }

  #commitInBackground(): void {
    this.pending.commit().catch((error) => this.fail(error));
  }

  #scheduleCommit(seconds: number): void {
    this.#commitTimer = setTimeout(() => {
      this.pool.flush();
      this.#commitInBackground();
      this.#scheduleCommit(COMMIT_SECONDS.later);
    }, seconds * 1000);
  }
}
