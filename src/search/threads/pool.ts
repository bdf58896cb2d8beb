import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { messageOf } from '../../core/errors.js';
import type { Searcher } from '../types.js';
import { defaultThreadLimit } from './limit.js';
import { SearchThread } from './thread.js';

export const REVIEW_MILLISECONDS = 2 * 60_000;
/** A thread that works less than this between two reviews is not worth its memory. */
const MIN_WORK_MILLISECONDS = REVIEW_MILLISECONDS / 20;

/** Starts and ends the threads that search beside the main one. */
export class ThreadPool {
  /** Also those that are starting or closing. */
  private readonly threads = new Set<SearchThread>();
  private readonly reviews = setInterval(() => this.review(), REVIEW_MILLISECONDS).unref();
  /** After a fault, no thread is started until the next review. */
  private isResting = false;
  private isClosed = false;

  constructor(
    private config: Config,
    private readonly index: Pick<Searcher, 'status'>,
    private readonly log: Logger,
  ) {}

  get open(): SearchThread[] {
    return [...this.threads].filter((thread) => thread.isOpen);
  }

  /** Starts one more thread if the limit allows it. It never rejects. */
  async grow(): Promise<void> {
    const room = await this.room();
    const isSettled = this.open.length === this.threads.size;
    if (this.threads.size >= room || !isSettled || this.isResting || this.isClosed) return;
    try {
      await this.run(new SearchThread(this.config));
    } catch (error) {
      this.noteFault(messageOf(error));
    }
  }

  useConfig(config: Config): void {
    this.config = config;
    for (const thread of this.threads) thread.useConfig(config);
    void this.closeSurplus();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.reviews);
    for (const thread of this.threads) thread.close();
    await Promise.all([...this.threads].map((thread) => thread.ended));
  }

  private async run(thread: SearchThread): Promise<void> {
    this.threads.add(thread);
    this.log.info('Searches are queueing; starting a search thread');
    const fault = await thread.ended;
    this.threads.delete(thread);
    if (fault === undefined) this.log.info('A search thread has ended');
    else this.noteFault(fault);
  }

  private noteFault(detail: string): void {
    this.isResting = true;
    this.log.error({ detail }, 'A search thread failed; the main thread takes its searches');
  }

  /** How many threads there may be beside the main one. */
  private async room(): Promise<number> {
    // With OpenSearch, the cluster does the work.
    if (this.config.openSearch) return 0;
    // The model and the vectors are on the main thread.
    if (this.config.semantic) return 0;
    const status = await this.index.status().catch(() => undefined);
    if (!status) return 0;
    return (this.config.server.searchThreads ?? defaultThreadLimit(status.documents)) - 1;
  }

  private review(): void {
    this.isResting = false;
    for (const thread of this.open) if (thread.takeWorkTime() < MIN_WORK_MILLISECONDS) thread.close();
    void this.closeSurplus();
  }

  /** The limit falls with a new config, or as the index grows. */
  private async closeSurplus(): Promise<void> {
    if (this.threads.size === 0) return;
    const room = await this.room();
    for (const thread of [...this.threads].slice(room)) thread.close();
  }
}
