import { describe } from 'vitest';
import { describeCopies } from './copies.js';
import type { CreateStore } from './harness.js';
import { describeLimits } from './limits.js';
import { describeMatching } from './matching.js';
import { describeRandomTrees } from './random-trees.js';
import { describeRanking } from './ranking.js';
import { describeReading } from './reading.js';
import { describeRights } from './rights.js';
import { describeWriting } from './writing.js';

/** What every engine must do. `CONTRACT_SEED` and `CONTRACT_HISTORIES` widen the random part. */
export function describeEngineContract(name: string, createStore: CreateStore): void {
  describe(name, () => {
    describeWriting(createStore);
    describeReading(createStore);
    describeMatching(createStore);
    describeRights(createStore);
    describeCopies(createStore);
    describeLimits(createStore);
    describeRanking(createStore);
    describeRandomTrees(createStore);
  });
}
