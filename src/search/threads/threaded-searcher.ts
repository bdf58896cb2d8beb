import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { YserverError } from '../../core/errors.js';
import type { Caller, ReadOptions, Searcher, SearchRequest, SearchResponse } from '../types.js';
import { type SearchThread, ThreadPool } from './pool.js';
import { Turns } from './turns.js';

/** A shorter rush is over before a new thread could help. */
const SUSTAINED_MILLISECONDS = 400;

/** Tells a lasting queue from a burst. It rises for as long as searches wait, and falls while none does. */
export class Pressure {
  private milliseconds = 0;
  private notedAt = 0;
  private isQueueing = false;

  get isSustained(): boolean {
    return this.milliseconds >= SUSTAINED_MILLISECONDS;
  }

  /** Call it whenever a search comes or goes. */
  note(isQueueing: boolean, now = performance.now()): void {
    const elapsed = now - this.notedAt;
    this.milliseconds = Math.max(0, this.milliseconds + (this.isQueueing ? elapsed : -elapsed));
    this.notedAt = now;
    this.isQueueing = isQueueing;
  }

  reset(): void {
    this.milliseconds = 0;
  }
}

/** Shares searches with more threads while they queue up. All else stays with the searcher that it wraps. */
export class ThreadedSearcher implements Searcher {
  /** How many searches the added threads have answered. */
  answeredByThreads = 0;
  private readonly pool: ThreadPool;
  private readonly turns = new Turns();
  private readonly pressure = new Pressure();
  private underWay = 0;

  constructor(
    private readonly main: Searcher,
    config: Config,
    private readonly log: Logger,
  ) {
    this.pool = new ThreadPool(config, main, log);
  }

  /** The threads that take searches, the main one among them. */
  get threadCount(): number {
    return 1 + this.pool.open.length;
  }

  async search(
    request: SearchRequest,
    caller: Caller = [],
    options: ReadOptions = {},
  ): Promise<SearchResponse> {
    const thread = this.leastBusy();
    this.noteLoad(+1);
    try {
      return await (thread
        ? this.searchIn(thread, request, caller, options)
        : this.searchHere(request, caller, options));
    } finally {
      this.noteLoad(-1);
    }
  }

  suggest(text: string, caller?: Caller) {
    return this.main.suggest(text, caller);
  }

  markedDocument(url: string, text: string, caller?: Caller, options?: ReadOptions) {
    return this.main.markedDocument(url, text, caller, options);
  }

  findIndexed(url: string, caller?: Caller) {
    return this.main.findIndexed(url, caller);
  }

  status() {
    return this.main.status();
  }

  semanticProblem(options?: { readonly probe?: boolean }) {
    return this.main.semanticProblem(options);
  }

  warmUp() {
    return this.main.warmUp();
  }

  useConfig(config: Config): void {
    this.main.useConfig(config);
    this.pool.useConfig(config);
  }

  async close(): Promise<void> {
    await this.pool.close();
    // Searches whose callers have left may still wait, and would open the index again.
    await this.turns.take(() => this.main.close());
  }

  /** Undefined for the main thread, which wins a tie: it answers with no message to pass. */
  private leastBusy(): SearchThread | undefined {
    let best: SearchThread | undefined;
    for (const thread of this.pool.open) if (thread.load < (best ?? this.turns).load) best = thread;
    return best;
  }

  private noteLoad(change: number): void {
    this.underWay += change;
    this.pressure.note(this.underWay > this.threadCount);
    if (!this.pressure.isSustained) return;
    this.pressure.reset();
    void this.pool.grow();
  }

  private searchHere(request: SearchRequest, caller: Caller, options: ReadOptions): Promise<SearchResponse> {
    return this.turns.take(() => this.main.search(request, caller, options));
  }

  private async searchIn(thread: SearchThread, request: SearchRequest, caller: Caller, options: ReadOptions) {
    options.signal?.throwIfAborted();
    const outcome = await thread.search(request, caller, options.signal);
    if (outcome.kind === 'returned') {
      const response = await this.searchHere(request, caller, options);
      // A fault that the main thread shares has been thrown by now, and is logged with its request.
      if (outcome.fault) this.log.warn({ detail: outcome.fault }, 'A search failed only in its thread');
      return response;
    }
    this.answeredByThreads++;
    if (outcome.kind === 'refused') throw new YserverError('usage', outcome.code, outcome.message);
    return outcome.response;
  }
}
