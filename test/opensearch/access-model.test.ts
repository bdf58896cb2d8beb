import { vi } from 'vitest';
import { testSequences } from '../access/model/suite.js';
import { newEngine } from './support/engine-settings.js';

vi.mock('node:worker_threads', async (original) =>
  (await import('../access/model/in-process-worker.js')).withInProcessWorker(original),
);

// A server reads the cluster's list of hidden documents once a second.
testSequences(1, 10, () => ({ settings: { Engine: newEngine() }, hideDelayMs: 1100 }));
