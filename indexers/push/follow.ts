/**
 * Keeps pushed documents searchable while no other run is going. A run begins with the first new entry and
 * stays open for a while, so that the next ones find a worker ready. It gives way to any other run, which
 * then reads the inbox itself.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../config/config.js';
import { isLockWanted } from '../../src/catalog/lock.js';
import { codeOf } from '../../src/core/errors.js';
import { BackgroundEmbedding } from '../background-embedding.js';
import type { IndexReport } from '../report.js';
import { indexAreas } from '../run/run-index.js';
import { Inbox } from './inbox.js';
import { pushAreasOf } from './push-source.js';

const POLL_MILLISECONDS = 50;
const RETRY_MILLISECONDS = 5000;
/** Link text, merges and vectors are brought up to date when a run ends. */
const OPEN_SECONDS = { idle: 30, most: 600 };

export interface FollowListener {
  ended(report: IndexReport): void;
  failed(error: unknown): void;
}

/** The first run holds the whole inbox against the index, and ends at once. Later ones read only what is new. */
export async function followInbox(
  config: Config,
  signal: AbortSignal,
  listener: FollowListener,
): Promise<void> {
  const pause = (milliseconds: number) => sleep(milliseconds, undefined, { signal }).catch(() => {});
  const inbox = new Inbox(config.indexDir);
  let isFirst = true;
  const embedding = new BackgroundEmbedding();

  async function runOnce(): Promise<void> {
    const endTick = performance.now() + (isFirst ? 0 : OPEN_SECONDS.most * 1000);
    const staysOpen = (idleSeconds: number) =>
      idleSeconds < OPEN_SECONDS.idle && performance.now() < endTick && !isLockWanted(config.indexDir);
    const report = await indexAreas(config, isFirst ? pushAreasOf(config) : [], {
      signal,
      staysOpen,
      area: [],
    });
    isFirst = false;
    listener.ended(embedding.follow(config, report, { signal }));
  }

  try {
    while (!signal.aborted) {
      const { indexed, last } = inbox.progress();
      if ((isFirst || last > indexed) && !isLockWanted(config.indexDir)) {
        await runOnce().catch((error) => {
          if (codeOf(error) === 'index-locked') return;
          listener.failed(error);
          return pause(RETRY_MILLISECONDS);
        });
      }
      await pause(POLL_MILLISECONDS);
    }
  } finally {
    await embedding.stop();
    inbox.close();
  }
}
