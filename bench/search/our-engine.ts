// Prints the milliseconds of each query as JSON. Like the peer, it runs in a process of its own.
// Usage: our-engine.js CONFIG QUERIES.json
import { readFileSync } from 'node:fs';
import { loadConfig } from '../../config/load.js';
import { openEngine } from '../../src/engine/open.js';
import type { Query, Word } from '../../src/query/tree.js';
import { Access } from '../../src/search/access.js';
import type { QuerySet, Words } from './queries.js';

const TOP = 10;

function treeOf(kind: QuerySet['kind'], forms: Words): Query {
  const words = forms.map(
    (form): Word => ({ kind: 'word', form, match: kind === 'phrase' ? 'exact' : 'lemma' }),
  );
  if (kind === 'phrase') return { kind: 'phrase', words };
  return {
    kind: 'group',
    required: kind === 'all' ? words : [],
    optional: kind === 'any' ? words : [],
    excluded: [],
  };
}

const [configFile, queriesFile] = process.argv.slice(2);
const config = await loadConfig(configFile);
const sets: QuerySet[] = JSON.parse(readFileSync(queriesFile, 'utf8'));
const engine = await openEngine(config);
const principal = new Access(config).principalOf('all');
const times = sets.map((): number[] => []);
for (const [index, { kind, queries }] of sets.entries()) {
  for (const words of queries) {
    const start = performance.now();
    const query = treeOf(kind, words);
    // The peer does not count its matches either.
    const searcher = await engine.acquire(principal);
    await searcher.retrieve({ query, order: 'relevance', limit: TOP, onlyCandidates: true });
    searcher.release();
    times[index].push(performance.now() - start);
  }
}
await engine.close();
console.log(JSON.stringify(times));
