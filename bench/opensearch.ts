// Measures both engines on one folder: indexing, size and searching, and for OpenSearch a rebuild.

import { join, resolve } from 'node:path';
import { Client } from '@opensearch-project/opensearch';
import { Command } from 'commander';
import type { Config } from '../config/config.js';
import { loadConfig } from '../config/load.js';
import { runIndex } from '../indexers/run/run-index.js';
import { tokenize } from '../src/analysis/tokens.js';
import { MEGABYTE } from '../src/core/limits.js';
import { openEngine } from '../src/engine/open.js';
import { rebuildIndex } from '../src/engine/opensearch/rebuild.js';
import { Access } from '../src/search/access.js';
import { openSearcher } from '../src/search/searcher.js';
import { folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { describeMachine, printTable, rounded } from './support/report.js';

const QUERIES = 300;
const INDEX = `bench-${process.pid}-`;

/** In milliseconds. */
interface Cost {
  readonly wall: number;
  readonly ownCpu: number;
  readonly clusterCpu: number;
}

async function readClocks(cluster: Client): Promise<Cost> {
  const { nodes } = (await cluster.nodes.stats({ metric: ['process'] })).body;
  const nodeTimes = Object.values(nodes).map((node) => node.process?.cpu?.total_in_millis ?? 0);
  const { user, system } = process.cpuUsage();
  const clusterCpu = nodeTimes.reduce((sum, time) => sum + time, 0);
  return { wall: performance.now(), ownCpu: (user + system) / 1000, clusterCpu };
}

/** The cells of a table's row: each cost of `work`, divided by `units`. */
async function costOf(cluster: Client, units: number, work: () => Promise<unknown>): Promise<string[]> {
  const before = await readClocks(cluster);
  await work();
  const after = await readClocks(cluster);
  return (['wall', 'ownCpu', 'clusterCpu'] as const).map((clock) =>
    rounded((after[clock] - before[clock]) / units),
  );
}

/** Pairs of words from titles all over the index. */
async function sampleQueries(config: Config): Promise<string[]> {
  const engine = await openEngine(config);
  const pairs = new Set<string>();
  const searcher = await engine.acquire(new Access(config).principalOf('all'));
  for await (const batch of searcher.listTitles(Number.MAX_SAFE_INTEGER)) {
    for (const { title } of batch) {
      const forms = tokenize(title).map((token) => token.form);
      const words = forms.filter((form) => /^\p{L}{4,}$/u.test(form));
      if (words.length >= 2) pairs.add(words.slice(0, 2).join(' '));
    }
  }
  searcher.release();
  await engine.close();
  const step = Math.ceil(pairs.size / (2 * QUERIES));
  return [...pairs].sort().filter((_, at) => at % step === 0);
}

/** One half of the queries warms up, and the other is measured. */
async function searchCost(cluster: Client, config: Config, queries: readonly string[]): Promise<string[]> {
  const searcher = await openSearcher(config);
  const [warming, measured] = [0, 1].map((half) => queries.filter((_, at) => at % 2 === half));
  const searchAll = async (texts: readonly string[]) => {
    for (const text of texts) await searcher.search({ text });
  };
  try {
    await searcher.warmUp();
    await searchAll(warming);
    return await costOf(cluster, measured.length, () => searchAll(measured));
  } finally {
    await searcher.close();
  }
}

async function clusterMegabytes(cluster: Client): Promise<number> {
  const { _all } = (await cluster.indices.stats({ index: `${INDEX}*` })).body;
  return (_all.primaries.store?.size_in_bytes ?? 0) / MEGABYTE;
}

async function compare(folder: string, url: string, cluster: Client): Promise<void> {
  const IndexedArea = { FilePrefix: resolve(folder), Include: '*.html' };
  const Engine = { OpenSearch: { Url: url, Index: `${INDEX}a`, Replicas: 0 } };
  const embedded = await loadConfig(writeConfig(scratchFolder(), { IndexedArea }));
  const remote = await loadConfig(writeConfig(scratchFolder(), { IndexedArea, Engine }));
  const inSeconds = (work: () => Promise<unknown>) => costOf(cluster, 1000, work);

  const rows = [
    ['Indexing, embedded, s', ...(await inSeconds(() => runIndex(embedded, {})))],
    ['Indexing, OpenSearch, s', ...(await inSeconds(() => runIndex(remote, {})))],
    [
      'Rebuild, OpenSearch, s',
      ...(await inSeconds(async () => remote.openSearch && rebuildIndex(remote.openSearch))),
    ],
  ];
  const queries = await sampleQueries(embedded);
  rows.push(['A search, embedded, ms', ...(await searchCost(cluster, embedded, queries))]);
  rows.push(['A search, OpenSearch, ms', ...(await searchCost(cluster, remote, queries))]);

  console.log(`${describeMachine()}\n`);
  printTable(['Work', 'Time', 'CPU of yserver', 'CPU of OpenSearch'], rows);
  printTable(
    ['Stored', 'MB'],
    [
      ['Embedded index', rounded(folderMegabytes(join(embedded.indexDir, 'segments')))],
      ['OpenSearch index, one copy', rounded(await clusterMegabytes(cluster))],
      ["The indexer's catalog", rounded(folderMegabytes(remote.indexDir))],
    ],
  );
}

await new Command('npm run bench:opensearch --')
  .argument('<dir>', 'a folder of HTML pages')
  .option('--opensearch <url>', 'a running node', process.env.OPENSEARCH_URL ?? 'http://127.0.0.1:19200')
  .action(async (folder: string, { opensearch: url }: { opensearch: string }) => {
    const cluster = new Client({ node: url });
    try {
      await compare(folder, url, cluster);
    } finally {
      await cluster.indices.delete({ index: `${INDEX}*` });
      await cluster.close();
    }
  })
  .parseAsync();
