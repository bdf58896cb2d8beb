// Prints the CPU milliseconds of each query, in all threads, as JSON. Like the peer, it has a process of its own.
// Usage: our-engine.js CONFIG QUERIES.json
import { readFileSync } from 'node:fs';
import { loadConfig } from '../../config/load.js';
import { openEngine } from '../../src/engine/open.js';
import { Access } from '../../src/search/access.js';
import { type QuerySet, treeOf } from './queries.js';
import { topTen } from './top-ten.js';

const [configFile, queriesFile] = process.argv.slice(2);
const config = await loadConfig(configFile);
const sets: QuerySet[] = JSON.parse(readFileSync(queriesFile, 'utf8'));
const engine = await openEngine(config);
const principal = new Access(config).principalOf('all');
const times = sets.map((): number[] => []);
for (const [index, { kind, queries }] of sets.entries()) {
  for (const words of queries) {
    const start = process.cpuUsage();
    await topTen(engine, principal, treeOf(kind, words));
    const { user, system } = process.cpuUsage(start);
    times[index].push((user + system) / 1000);
  }
}
await engine.close();
console.log(JSON.stringify(times));
