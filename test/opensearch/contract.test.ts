import { describeEngineContract } from '../engine/contract/index.js';
import { createEmbeddedStore } from '../engine/embedded-store.js';
import { createOpenSearchStore } from './support/store.js';

// Both meet the same seeded documents and query trees, so they return the same sets and totals.
describeEngineContract('the embedded engine', createEmbeddedStore);
describeEngineContract('the OpenSearch engine', createOpenSearchStore);
