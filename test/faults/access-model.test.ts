import { vi } from 'vitest';
import { testSequences } from '../access/model/suite.js';

vi.mock('node:worker_threads', async (original) =>
  (await import('../access/model/in-process-worker.js')).withInProcessWorker(original),
);

const SEQUENCES = 2000;

testSequences(1 + SEQUENCES * (Number(process.env.FAULT_SEED ?? 1) - 1), SEQUENCES);
