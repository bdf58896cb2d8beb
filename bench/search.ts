// Times searches in process beside Xapian and tantivy, over HTTP beside OpenSearch, on each route, and from a cold start.
import { mkdirSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command, Option } from 'commander';
import { loadConfig } from '../config/load.js';
import type { IndexDocument } from '../src/core/document.js';
import { packageFile } from '../src/core/package.js';
import { readEmbeddedIndex } from '../src/engine/embedded/export.js';
import { compareStrings } from '../src/engine/fields.js';
import { compareInProcess } from './search/in-process.js';
import { OpenSearchPeer } from './search/opensearch-peer.js';
import { compareOverHttp, compareRoutes } from './search/over-http.js';
import { QuerySampler } from './search/queries.js';
import { type Comparison, printAdvantages, printCosts } from './search/table.js';
import { scratchFolder, writeConfig } from './support/files.js';
import { measure, measureYserver } from './support/process.js';
import { describeMachine } from './support/report.js';
import { type RunningServer, startYserver } from './support/server.js';

/** Enough to hold several queries in each language. */
const COLD_QUERY_SAMPLE = 500;
const PARTS = ['engine', 'http', 'routes', 'cold'] as const;

interface Options {
  readonly opensearch: string;
  readonly seed: string;
  readonly work?: string;
  readonly only: readonly (typeof PARTS)[number][];
}

function documentsIn(indexDir: string): IndexDocument[] {
  const index = readEmbeddedIndex(indexDir);
  const documents = [...index.documents()].sort((first, second) => compareStrings(first.url, second.url));
  index.close();
  return documents;
}

function configure(folder: string, corpus: string, closedFolders: readonly string[] = []): string {
  const closed = closedFolders.map((path) => ({ FilePrefix: path, Access: ['managers'] }));
  return writeConfig(folder, {
    IndexedArea: [{ FilePrefix: resolve(corpus) }, ...closed],
    Limits: { RequestsPerSecond: 0 },
  });
}

async function withServer(config: string, use: (server: RunningServer) => Promise<Comparison[]>) {
  const server = await startYserver(config);
  return use(server).finally(() => server.stop());
}

async function main(corpus: string, { opensearch, seed, work, only }: Options): Promise<void> {
  const folder = resolve(work ?? scratchFolder());
  mkdirSync(folder, { recursive: true });
  const configFile = configure(folder, corpus);
  await measureYserver(['index', '--config', configFile]);
  const config = await loadConfig(configFile);
  const documents = documentsIn(config.indexDir);
  const sampler = new QuerySampler(documents, Number(seed));
  console.log(`${documents.length} documents; ${describeMachine()}\n`);

  if (only.includes('engine')) printAdvantages(await compareInProcess(config, documents, sampler, folder));
  if (only.includes('routes'))
    printCosts(await withServer(configFile, (server) => compareRoutes(server, sampler)));
  if (only.includes('cold')) {
    const queries = JSON.stringify(sampler.keywords(COLD_QUERY_SAMPLE));
    const script = packageFile('dist/bench/search/cold-start.js');
    process.stdout.write((await measure(process.execPath, [script, configFile, queries])).stdout);
  }
  if (only.includes('http')) await compareForGuest(corpus, documents, folder, { opensearch, seed });
}

/** The corpus's last folder is closed to the caller, so that both sides filter by rights. */
async function compareForGuest(
  corpus: string,
  documents: readonly IndexDocument[],
  folder: string,
  { opensearch, seed }: Pick<Options, 'opensearch' | 'seed'>,
): Promise<void> {
  const folders = readdirSync(corpus, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const closed = folders.slice(-1).map(({ name }) => resolve(corpus, name));
  const isOpen = ({ url }: IndexDocument) =>
    closed.every((path) => !url.startsWith(`${pathToFileURL(path)}/`));
  const configFile = configure(folder, corpus, closed);
  const sampler = new QuerySampler(documents.filter(isOpen), Number(seed));
  const peer = new OpenSearchPeer(opensearch);
  try {
    await peer.fill(documents, isOpen);
    printAdvantages(await withServer(configFile, (server) => compareOverHttp(server, peer, sampler, folder)));
  } finally {
    await peer.remove();
  }
}

await new Command('npm run bench:search --')
  .argument('<dir>', 'a folder of documents')
  .option(
    '--opensearch <url>',
    'a node on this machine',
    process.env.OPENSEARCH_URL ?? 'http://127.0.0.1:19200',
  )
  .option('--seed <number>', 'chooses the queries', '1')
  .option('--work <dir>', "keep our index and the peers' here, for later runs")
  .addOption(new Option('--only <parts...>', 'what to measure').choices(PARTS).default(PARTS))
  .action(main)
  .parseAsync();
