import { afterAll } from 'vitest';
import { describeHybridSearch } from '../semantic/hybrid-suite.js';
import { deleteIndex, newIndexName, URLS } from './support/engine-settings.js';

const indexes: string[] = [];

afterAll(() => Promise.all(indexes.map(deleteIndex)));

describeHybridSearch(() => {
  indexes.push(newIndexName());
  return { Engine: { OpenSearch: { Url: URLS, Index: indexes.at(-1), Replicas: 0 } } };
});
