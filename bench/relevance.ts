// Measures ranking beside OpenSearch, and correction, through the public search with default settings.
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { type Harm, halve, measureHarm } from './relevance/absent-words.js';
import { readBeirSets } from './relevance/beir.js';
import { type Collection, mrr, ndcg } from './relevance/collection.js';
import { readKnownItems } from './relevance/known-items.js';
import { readManual } from './relevance/manual.js';
import { type CorrectionFigures, measureCorrection } from './relevance/misspellings.js';
import { rankByUs, withSearcher } from './relevance/ours.js';
import { rankByPeer } from './relevance/peer.js';
import { scratchFolder } from './support/files.js';
import { mean, printTable } from './support/report.js';

interface Options {
  readonly manual?: string;
  readonly site?: readonly string[];
  readonly opensearch: string;
  readonly engine: 'embedded' | 'opensearch';
  /** The URL of an embeddings server, or true for the default model. */
  readonly semantic?: string | true;
  readonly peer: boolean;
  readonly correction: boolean;
}

interface Row {
  readonly collection: Collection;
  readonly ours: number;
  readonly peer?: number;
  readonly correction?: CorrectionFigures;
  readonly harm?: Harm;
}

async function measure(collection: Collection, options: Options): Promise<Row> {
  console.error(`Measuring ${collection.name}...`);
  const metric = collection.site ? mrr : ndcg;
  const peerRankings = options.peer ? await rankByPeer(options.opensearch, collection) : undefined;
  const peer = peerRankings && Math.max(...peerRankings.map((rankings) => metric(collection, rankings)));
  const openSearchUrl = options.engine === 'opensearch' ? options.opensearch : undefined;
  const halves = halve(collection);
  const harm = options.correction
    ? await withSearcher(halves.indexed, { folder: scratchFolder(), openSearchUrl }, (searcher) =>
        measureHarm(searcher, halves),
      )
    : undefined;
  const { semantic = false } = options;
  const settings = { Semantic: typeof semantic === 'string' ? { Url: semantic } : semantic };
  return withSearcher(collection, { folder: scratchFolder(), openSearchUrl, settings }, async (searcher) => ({
    collection,
    peer,
    harm,
    ours: metric(collection, await rankByUs(searcher, collection)),
    correction: options.correction ? await measureCorrection(searcher, collection) : undefined,
  }));
}

function percent(share: number, signDisplay: 'auto' | 'always' = 'auto'): string {
  return share.toLocaleString('en', { style: 'percent', minimumFractionDigits: 1, signDisplay });
}

function printRanking(rows: readonly Row[]): void {
  const lines = rows.map(({ collection: { name, site, queries }, ours, peer }) => {
    const comparison = peer === undefined ? ['', ''] : [peer.toFixed(4), percent(ours / peer - 1, 'always')];
    return [name, site ? 'MRR@10' : 'nDCG@10', queries.length, ours.toFixed(4), ...comparison];
  });
  for (const [title, measure, areSites] of [
    ['Mean of the sets', 'nDCG@10', false],
    ['Mean of the sites', 'MRR@10', true],
  ] as const) {
    const leads = rows.flatMap(({ collection, ours, peer }) =>
      peer && Boolean(collection.site) === areSites ? ours / peer - 1 : [],
    );
    if (leads.length > 0) lines.push([title, measure, '', '', '', percent(mean(leads), 'always')]);
  }
  printTable(['Collection', 'Measure', 'Queries', 'yserver', 'OpenSearch', 'Lead'], lines);
}

function printCorrection(rows: readonly Row[]): void {
  const lines = rows.flatMap(({ collection, correction: figures }) =>
    figures
      ? [[collection.name, figures.queries, percent(figures.restored), percent(figures.disturbed)]]
      : [],
  );
  if (lines.length > 0) {
    printTable(['Collection', 'Queries', 'Misspelt and restored', 'Right and changed'], lines);
  }
}

function printHarm(rows: readonly Row[]): void {
  const lines = rows.flatMap(({ collection, harm }) => {
    const cells = Object.values(harm ?? {}).map(({ replaced, words }) => `${replaced} of ${words}`);
    return harm ? [[collection.name, ...cells]] : [];
  });
  if (lines.length > 0) {
    printTable(['Absent and replaced', 'Names', 'Abbreviations', 'Words', 'Names in lower case'], lines);
  }
}

await new Command('npm run bench:relevance --')
  .argument('<dir>', 'a folder of sets in the BEIR format')
  .option('--manual <dir>', 'also the PostgreSQL manual in this folder, with its own index as queries')
  .option('--site <name=dir...>', 'also known-item search on these folders of HTML pages')
  .option('--opensearch <url>', 'a running node', process.env.OPENSEARCH_URL ?? 'http://127.0.0.1:19200')
  .addOption(
    new Option('--engine <name>', 'our engine').choices(['embedded', 'opensearch']).default('embedded'),
  )
  .option('--semantic [url]', 'search by meaning too, with the default model or this embeddings server')
  .option('--no-peer', 'measure only yserver')
  .option('--no-correction', 'measure only ranking')
  .action(async (dir: string, options: Options) => {
    const collections = [
      ...readBeirSets(dir),
      ...(options.manual ? [readManual(resolve(options.manual))] : []),
      ...(options.site ?? []).map((site) => {
        const [name, folder = name] = site.split('=');
        return readKnownItems(name, resolve(folder), scratchFolder());
      }),
    ];
    const rows: Row[] = [];
    for (const collection of collections) rows.push(await measure(collection, options));
    printRanking(rows);
    printCorrection(rows);
    printHarm(rows);
  })
  .parseAsync();
