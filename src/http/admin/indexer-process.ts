import type { Config } from '../../../config/config.js';
import type { IndexOptions, IndexReport, Progress } from '../../../indexers/report.js';
import { runIndex } from '../../../indexers/run/run-index.js';
import { codeOf, messageOf } from '../../core/errors.js';

// The entry point of the process that indexes for a server.

export interface IndexerRequest extends Pick<IndexOptions, 'area' | 'full' | 'confirmRemoval' | 'wait'> {
  readonly config: Config;
  /** In place of one run: index what is pushed, with an outcome for each run, until told to stop. */
  readonly followsInbox?: boolean;
}

export type IndexerOutcome =
  { report: IndexReport; error?: undefined } | { report?: undefined; error: string; code?: string };

export type News = { progress: Progress } | { outcome: IndexerOutcome };

function tell(news: News): Promise<unknown> {
  return new Promise((resolve) => process.send?.(news, resolve));
}

async function work({ config, ...options }: IndexerRequest, signal: AbortSignal): Promise<IndexerOutcome> {
  try {
    return {
      report: await runIndex(config, {
        ...options,
        signal,
        onProgress: (progress) => void tell({ progress }),
      }),
    };
  } catch (error) {
    return { error: messageOf(error), code: codeOf(error) };
  }
}

async function follow({ config }: IndexerRequest, signal: AbortSignal): Promise<void> {
  const { followInbox } = await import('../../../indexers/push/follow.js');
  const failed = (error: unknown) => tell({ outcome: { error: messageOf(error) } });
  await followInbox(config, signal, { ended: (report) => tell({ outcome: { report } }), failed }).catch(
    failed,
  );
}

const stopping = new AbortController();
process.on('SIGTERM', () => stopping.abort());
process.on('SIGINT', () => stopping.abort());
// The server is gone. What was committed stays, and the next run goes on from there.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

process.once('message', async (job: IndexerRequest) => {
  if (job.followsInbox) await follow(job, stopping.signal);
  else await tell({ outcome: await work(job, stopping.signal) });
  process.exit();
});
