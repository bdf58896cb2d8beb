// Measures ranking beside OpenSearch, and correction, through the public search with default settings.
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { type Harm, halve, measureHarm } from './relevance/absent-words.js';
import { readBeirSets } from './relevance/beir.js';
import { type Collection, mrr, ndcg, successRate } from './relevance/collection.js';
import { readCorpusSites } from './relevance/corpus-sites.js';
import { type KnownItemOptions, readKnownItems } from './relevance/known-items.js';
import { type CorrectionFigures, measureCorrection } from './relevance/misspellings.js';
import { rankByUs, withSearcher } from './relevance/ours.js';
import { rankByPeer } from './relevance/peer.js';
import { scratchFolder } from './support/files.js';
import { mean, printTable } from './support/report.js';

/** As many as the rescorers reorder for a few keywords. */
const REORDERED = 20;

interface Options extends KnownItemOptions {
  readonly corpus?: readonly string[];
  readonly site?: readonly string[];
  readonly opensearch: string;
  readonly engine: 'embedded' | 'opensearch';
  /** The URL of an embeddings server, or true for the default model. */
  readonly semantic?: string | true;
  readonly peer: boolean;
  readonly correction: boolean;
}

interface Row {
  readonly collection: Omit<Collection, 'documents'>;
  readonly ours: number;
  /** For a site, what a perfect order of our first results would give. */
  readonly ceiling?: number;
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
  return withSearcher(collection, { folder: scratchFolder(), openSearchUrl, settings }, async (searcher) => {
    const rankings = await rankByUs(searcher, collection, { depth: REORDERED });
    const { documents: _documents, ...description } = collection;
    return {
      collection: description,
      peer,
      harm,
      ours: metric(collection, rankings),
      ceiling: collection.site && successRate(collection, rankings),
      correction: options.correction ? await measureCorrection(searcher, collection) : undefined,
    };
  });
}

function* readCollections(dir: string, options: Options): Iterable<Collection> {
  yield* readBeirSets(dir);
  if (options.corpus) yield* readCorpusSites(options.corpus, options);
  for (const site of options.site ?? []) {
    const [name, folder = name] = site.split('=');
    yield readKnownItems(name, resolve(folder), scratchFolder(), options);
  }
}

function percent(share: number, signDisplay: 'auto' | 'always' = 'auto'): string {
  return share.toLocaleString('en', { style: 'percent', minimumFractionDigits: 1, signDisplay });
}

function printMeans(rows: readonly Row[]): void {
  const lines = [];
  for (const areSites of [false, true]) {
    const ofKind = rows.filter(({ collection }) => Boolean(collection.site) === areSites);
    const heldOut = ofKind.filter(({ collection }) => !collection.hasChosenWeights);
    const means = [ofKind, heldOut].map((some) => {
      const leads = some.flatMap(({ ours, peer }) => (peer ? ours / peer - 1 : []));
      return leads.length > 0 ? percent(mean(leads), 'always') : '';
    });
    if (means[0]) lines.push([areSites ? 'Sites' : 'Sets', ...means]);
  }
  if (lines.length > 0) printTable(['Mean lead', 'All', 'Those that chose no weight'], lines);
}

function printRanking(rows: readonly Row[]): void {
  const lines = rows.map(({ collection: { name, site, queries, hasChosenWeights }, ours, peer, ceiling }) => [
    name,
    site ? 'MRR@10' : 'nDCG@10',
    queries.length,
    ours.toFixed(4),
    peer?.toFixed(4) ?? '',
    peer ? percent(ours / peer - 1, 'always') : '',
    ceiling?.toFixed(4) ?? '',
    hasChosenWeights ? 'Yes' : 'No',
  ]);
  printTable(
    ['Collection', 'Measure', 'Queries', 'yserver', 'OpenSearch', 'Lead', 'Ceiling', 'Chose weights'],
    lines,
  );
  printMeans(rows);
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
  .option('--corpus <dir...>', 'also known-item search on the sites of the folders that scripts/corpus fills')
  .option('--site <name=dir...>', 'also known-item search on these folders of HTML pages')
  .option('--keep-names', 'leave the titles and link texts that are queries in the sites')
  .option('--opensearch <url>', 'a running node', process.env.OPENSEARCH_URL ?? 'http://127.0.0.1:19200')
  .addOption(
    new Option('--engine <name>', 'our engine').choices(['embedded', 'opensearch']).default('embedded'),
  )
  .option('--semantic [url]', 'search by meaning too, with the default model or this embeddings server')
  .option('--no-peer', 'measure only yserver')
  .option('--no-correction', 'measure only ranking')
  .action(async (dir: string, options: Options) => {
    const rows: Row[] = [];
    for (const collection of readCollections(dir, options)) rows.push(await measure(collection, options));
    printRanking(rows);
    printCorrection(rows);
    printHarm(rows);
  })
  .parseAsync();
