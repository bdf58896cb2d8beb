import { expect, test } from 'vitest';
import { startSite } from '../../support/site.js';
import { playSequence, type SequenceOptions } from './sequence.js';

const SEQUENCES_PER_TEST = 20;

/** Plays the sequences with the seeds from `first` on. A failure names its seed and lists its steps. */
export function testSequences(
  first: number,
  count: number,
  newOptions = (): Partial<SequenceOptions> => ({}),
): void {
  for (let start = first; start < first + count; start += SEQUENCES_PER_TEST) {
    const end = Math.min(start + SEQUENCES_PER_TEST, first + count);
    test(`no one is given a text that was read under rights that exclude them, seeds ${start} to ${end - 1}`, async () => {
      const site = await startSite();
      let given = 0;
      for (let seed = start; seed < end; seed++) given += await playSequence(seed, { site, ...newOptions() });
      expect(given).toBeGreaterThan(end - start);
    });
  }
}
