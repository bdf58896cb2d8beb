import { Worker } from 'node:worker_threads';
import { YserverError } from '../../../core/errors.js';
import { packageFile } from '../../../core/package.js';

export interface MergeOrder {
  readonly sources: readonly {
    readonly path: string;
    readonly overlay: Uint8Array;
    readonly linkArea?: string;
  }[];
  readonly target: string;
}

/** A `YserverError` as plain data, since its class does not cross threads. */
export type MergeFailure = Pick<YserverError, 'kind' | 'code' | 'message'>;

/** Settles when the thread has ended, and with it closed its files. Rejects if it was aborted. */
export function mergeInThread(order: MergeOrder, signal: AbortSignal): Promise<void> {
  const script = packageFile('dist/src/engine/embedded/build/merge-worker.js');
  const worker = new Worker(script, { workerData: order, execArgv: [] });
  const stop = () => void worker.terminate();
  signal.addEventListener('abort', stop);

  let failure: unknown;
  worker.on('message', ({ kind, code, message }: MergeFailure) => {
    failure = new YserverError(kind, code, message);
  });
  worker.on('error', (error) => {
    failure = error;
  });
  return new Promise((resolve, reject) => {
    worker.on('exit', () => {
      signal.removeEventListener('abort', stop);
      if (failure || signal.aborted) reject(failure ?? signal.reason);
      else resolve();
    });
  });
}
