import { vi } from 'vitest';
import { testSequences } from './model/suite.js';

vi.mock('node:worker_threads', async (original) =>
  (await import('./model/in-process-worker.js')).withInProcessWorker(original),
);

testSequences(1, 40);
