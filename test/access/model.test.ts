import { expect, test, vi } from 'vitest';
import { startSite } from '../support/site.js';
import { playSequence } from './model/sequence.js';

vi.mock('node:worker_threads', async (original) =>
  (await import('./model/in-process-worker.js')).withInProcessWorker(original),
);

const SEEDS = Array.from({ length: 20 }, (_, seed) => seed + 1);

test.each(SEEDS)(
  'no one is given a text that was read under rights that exclude them, seed %i',
  async (seed) => {
    expect(await playSequence(seed, { site: await startSite() })).toBeGreaterThan(0);
  },
);
