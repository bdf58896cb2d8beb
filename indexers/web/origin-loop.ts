import { MEGABYTE } from '../../src/core/limits.js';
import type { CrawlQueue, QueuedUrl } from './crawl.js';

const BATCH = 64;
/** Pages of one origin that may wait for their parser while the connections go on. */
const MAX_WAITING_PAGES = 512;
const MAX_WAITING_BYTES = 32 * MEGABYTE;

/** Calls `onFetched` once it needs its connection no more, with the number of bytes that it holds. */
export type Visit = (queued: QueuedUrl, onFetched: (bytes: number) => void) => Promise<void>;

/** Keeps the connections to one origin busy, with no more than a batch of its queue in memory. */
export class OriginLoop {
  private batch: QueuedUrl[] = [];
  private fetching = 0;
  private waitingPages = 0;
  private waitingBytes = 0;
  private state: 'new' | 'running' | 'stopped' = 'new';

  constructor(
    private readonly origin: string,
    private readonly connections: number,
    private readonly queue: CrawlQueue,
    private readonly visit: Visit,
    /** Takes each visit, so that the crawl knows when all have ended. */
    private readonly track: (task: Promise<void>) => void,
  ) {}

  start(): void {
    if (this.state === 'new') this.state = 'running';
    this.wake();
  }

  stop(): void {
    this.state = 'stopped';
  }

  /** Takes a URL back that has been visited with no request. */
  revisit(queued: QueuedUrl): void {
    this.batch.push(queued);
    this.wake();
  }

  /** Call it when the queue may have grown. */
  wake(): void {
    while (this.state === 'running' && this.hasRoom()) {
      if (this.batch.length === 0) this.batch = this.queue.take(this.origin, BATCH).reverse();
      const queued = this.batch.pop();
      if (queued === undefined) return;
      this.track(this.run(queued));
    }
  }

  private hasRoom(): boolean {
    const { fetching, connections, waitingPages, waitingBytes } = this;
    return fetching < connections && waitingPages < MAX_WAITING_PAGES && waitingBytes < MAX_WAITING_BYTES;
  }

  private async run(queued: QueuedUrl): Promise<void> {
    let heldBytes: number | undefined;
    this.fetching++;
    await this.visit(queued, (bytes) => {
      heldBytes = bytes;
      this.fetching--;
      this.waitingPages++;
      this.waitingBytes += bytes;
      this.wake();
    });
    if (heldBytes === undefined) this.fetching--;
    else {
      this.waitingPages--;
      this.waitingBytes -= heldBytes;
    }
    this.wake();
  }
}
