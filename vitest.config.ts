import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

// These need more than Node (a browser, Debian's servers, OpenSearch, a registry) or take long.
const SEPARATE_SUITES = ['browser', 'servers', 'opensearch', 'package', 'faults'];

const defaultSuite = {
  name: 'default',
  include: ['test/**/*.test.ts'],
  exclude: SEPARATE_SUITES.map((name) => `test/${name}/**`),
  testTimeout: 2 * MINUTE,
  hookTimeout: 2 * MINUTE,
};

const OPENSEARCH_SUITE = {
  // What a run removes and what it keeps must not depend on the engine, so those tests are repeated.
  include: [
    'test/opensearch/**/*.test.ts',
    'test/indexers/{crawl/evidence,files/unreadable,run/confirmation,worker/retries}.test.ts',
  ],
  globalSetup: ['test/opensearch/support/cluster-setup.ts'],
  setupFiles: ['test/opensearch/support/repeated-tests.ts'],
};

const separateSuites = SEPARATE_SUITES.map((name) => ({
  name,
  include: [`test/${name}/**/*.test.ts`],
  testTimeout: 10 * MINUTE,
  hookTimeout: 10 * MINUTE,
  fileParallelism: name === 'faults',
  ...(name === 'opensearch' && OPENSEARCH_SUITE),
}));

export default defineConfig({
  test: {
    // Tests mostly wait for the processes that they start, so even two cores run two files at once.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [defaultSuite, ...separateSuites].map((test) => ({ test })),
  },
});
