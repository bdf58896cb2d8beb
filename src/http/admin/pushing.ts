/** The server's side of pushes: a thread that writes them to the inbox, and a process that indexes them. */
import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import type { Backlog, Push } from '../../../indexers/push/inbox.js';
import { pushAreasOf } from '../../../indexers/push/push-source.js';
import { MEGABYTE } from '../../core/limits.js';
import { HttpError } from '../errors.js';
import { Background } from './background.js';
import type { IndexerRequest, News } from './indexer-process.js';
import { forkIndexer, isIndexer, stopIndexer } from './indexing.js';

/** About what the indexer gets through in the two seconds that a push may take to become searchable. */
const MAX_BACKLOG: Backlog = { count: 2000, bytes: 256 * MEGABYTE };
const RESTART_MS = 1000;
const FIRST_RUN_MS = 20_000;

interface Waiting {
  readonly push: Push;
  resolve(): void;
  reject(error: unknown): void;
}

export function tooManyPushes(): HttpError {
  const message = 'Documents are pushed faster than they are indexed. Send this one again in a moment.';
  return new HttpError(429, 'too-many-pushes', message, { 'retry-after': '1' });
}

export class Pushing {
  /** Its own thread, so that no report of the admin holds up a push. */
  private readonly background = new Background();
  private readonly waiting: Waiting[] = [];
  private writing?: Promise<void>;
  private indexer?: { readonly child: ChildProcess; readonly ended: Promise<void> };
  private restartTimer?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    private readonly config: () => Config,
    private readonly log: Logger,
  ) {}

  /** Resolves once the push is on disk. Those that come while one is written share the next wait for the disk. */
  write(push: Push): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ push, resolve, reject });
      this.writing ??= this.writeWaiting();
    });
  }

  /** Starts indexing by the present config, if it has pushed areas. Resolves when the first run has ended, or is slow to. */
  async follow(): Promise<void> {
    await this.stopIndexer();
    const config = this.config();
    if (this.isClosed || this.indexer || pushAreasOf(config).length === 0 || !isIndexer(config)) return;
    const child = forkIndexer();
    const ended = new Promise<void>((resolve) =>
      child.on('close', () => resolve()).on('error', () => resolve()),
    );
    this.indexer = { child, ended };
    child.on('message', (news: News) => {
      if ('outcome' in news && news.outcome.error)
        this.log.error({ detail: news.outcome.error }, 'Indexing pushes failed');
    });
    void ended.then(() => {
      if (this.indexer?.child !== child) return;
      this.log.warn('The indexer of pushed documents ended, and starts again');
      this.restartTimer = setTimeout(() => this.follow(), RESTART_MS);
    });
    if (child.pid !== undefined)
      child.send({ config, followsInbox: true } satisfies IndexerRequest, () => {});
    const reported = new Promise((resolve) => child.once('message', resolve));
    await Promise.race([ended, reported, sleep(FIRST_RUN_MS, undefined, { ref: false })]);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.stopIndexer(), this.writing]);
    await this.background.close();
  }

  private async stopIndexer(): Promise<void> {
    const { indexer } = this;
    clearTimeout(this.restartTimer);
    this.indexer = undefined;
    if (indexer) await stopIndexer(indexer.child, indexer.ended);
  }

  private async writeWaiting(): Promise<void> {
    while (this.waiting.length > 0) {
      const batch = this.waiting.splice(0);
      try {
        const pushes = batch.map(({ push }) => push);
        const isFull = await this.background.run('savePushes', this.config().indexDir, pushes, MAX_BACKLOG);
        for (const { push, resolve, reject } of batch) {
          if (isFull && push.fields) reject(tooManyPushes());
          else resolve();
        }
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.writing = undefined;
  }
}
