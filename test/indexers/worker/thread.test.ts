import { expect, test } from 'vitest';
import { WorkerThread } from '../../../indexers/worker/thread.js';
import { makeShare } from '../../support/indexing.js';

test('a worker settles even if it stops handing back while a flush is under way', async () => {
  const { index } = await makeShare({});
  const writer = {
    isFull: false,
    add: async () => {},
    flush: async () => ({ rejected: [] }),
    close: async () => {},
  };
  let flushes = 0;
  const thread = await new Promise<WorkerThread>((resolve, reject) => {
    const listener = {
      // As a pool does while it drains.
      answered: () => (started.isSettled || flushes > 10 ? resolve(started) : started.flush()),
      flushed: () => flushes++,
      ranOutOfMemory: reject,
      failed: reject,
    };
    const started = new WorkerThread({ config: index.config, dryRun: true }, listener, async () => writer);
    started.send([], true);
    started.stopHandingBack();
  });
  await thread.close();
  expect(flushes).toBe(2);
});
