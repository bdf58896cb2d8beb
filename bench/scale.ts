// Indexes and searches generated collections of growing size.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { packageFile } from '../src/core/package.js';
import { recordPrefix, recordUrl } from '../src/core/url.js';
import type { SearchResponse, Suggestion } from '../src/search/types.js';
import { ENGLISH, PageGenerator, wordOfRank } from './scale/generator.js';
import { plot } from './scale/plot.js';
import { misspell } from './search/over-http.js';
import { folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { measureYserver, watchMemory } from './support/process.js';
import { describeMachine, percentile, printTable, rounded } from './support/report.js';
import { latencyOf, searchPath, startYserver, timeRequests } from './support/server.js';

const AREA = 'pages';
const EDITED_PLACES = [0.25, 0.5, 0.75];
const QUERIES = 300;
/** A word of three syllables that even the smallest collection holds. */
const KNOWN_WORD = wordOfRank(ENGLISH, 5000);
/** A shorter prefix stands for too many words of a large collection, and is refused. */
const PREFIX_LETTERS = 4;
const COMMONEST = [0, 1, 2].map((rank) => wordOfRank(ENGLISH, rank));
const WORST_REQUESTS = [
  searchPath(`"${COMMONEST.join(' ')}"`),
  searchPath(`${KNOWN_WORD.slice(0, PREFIX_LETTERS)}*`),
  `${searchPath(COMMONEST[0])}&numdoc=100&p=99`,
];

type Figures = Record<string, number>;

async function checkHelpWithTyping(origin: string): Promise<void> {
  const suggested = await fetch(origin + searchPath(KNOWN_WORD.slice(0, -2), '/suggest'));
  const { suggestions } = (await suggested.json()) as { suggestions: Suggestion[] };
  const corrected = await fetch(origin + searchPath(misspell([KNOWN_WORD])[0]));
  const { correction } = (await corrected.json()) as SearchResponse;
  if (suggestions.length === 0 || !correction) throw new Error('Suggestions or correction gave nothing');
}

/** The time of the worst requests, and the longest that another caller waits meanwhile. */
async function timeWorstRequests(origin: string): Promise<Figures> {
  let worst: number[] | undefined;
  const running = timeRequests(origin, WORST_REQUESTS).then((times) => {
    worst = times;
  });
  const waits: number[] = [];
  while (!worst) {
    const waited = await Promise.race([timeRequests(origin, [searchPath(KNOWN_WORD)]), running]);
    waits.push(...(waited ?? []));
  }
  return { 'Worst query, ms': Math.max(...worst), 'Longest wait beside it, ms': Math.max(0, ...waits) };
}

async function measureServing(config: string, generator: PageGenerator): Promise<Figures> {
  const server = await startYserver(config);
  const stopWatching = watchMemory(server.pid);
  const queries = () => Array.from({ length: QUERIES }, () => searchPath(generator.words(2).join(' ')));
  try {
    await checkHelpWithTyping(server.url);
    await timeRequests(server.url, queries());
    const { mean, p99 } = latencyOf(await timeRequests(server.url, queries()));
    const worst = await timeWorstRequests(server.url);
    return {
      '`/search` mean, ms': mean,
      '`/search` p99, ms': p99,
      ...worst,
      'Server, peak MB': stopWatching(),
    };
  } finally {
    await server.stop();
  }
}

/** Edits one page, with its links, and indexes that page alone. It gives the median of a few. */
async function timeOneChange(config: string, editsFile: string, size: number): Promise<number> {
  const edits: Record<number, number> = {};
  const times: number[] = [];
  for (const share of EDITED_PLACES) {
    const id = Math.floor(size * share);
    edits[id] = 1;
    writeFileSync(editsFile, JSON.stringify(edits));
    const url = recordUrl(recordPrefix(AREA), `${id}`);
    const { seconds, stdout } = await measureYserver(['index', url, '--config', config, '--json']);
    if (JSON.parse(stdout).updated !== 1) throw new Error(`${url} was not updated: ${stdout}`);
    times.push(seconds);
  }
  return percentile(times, 0.5);
}

async function main(options: { sizes: string[]; plot?: string; keep?: string }): Promise<void> {
  const sizes = options.sizes.map(Number);
  const base = options.keep ? resolve(options.keep) : scratchFolder();
  const generator = new PageGenerator();
  const columns: Figures[] = [];
  for (const size of sizes) {
    console.error(`Measuring ${size} documents...`);
    const folder = join(base, `${size}`);
    const [indexDir, edits] = [join(folder, 'index'), join(folder, 'edits.json')];
    for (const old of [indexDir, edits]) rmSync(old, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const Source = { Module: packageFile('dist/bench/scale/source.js'), Config: { pages: size, edits } };
    const config = writeConfig(folder, { IndexDir: indexDir, IndexedArea: [{ Name: AREA, Source }] });
    const { seconds, processorSeconds, peakMegabytes } = await measureYserver(['index', '--config', config]);
    const times = `${rounded(seconds)} s (${rounded(processorSeconds)} s of CPU)`;
    console.error(`Indexed in ${times}, with ${rounded(peakMegabytes)} MB.`);
    columns.push({
      'Indexing, s': seconds,
      'Indexing, ms a document': (seconds * 1000) / size,
      'Indexing, ms of CPU a document': (processorSeconds * 1000) / size,
      'Indexer, peak MB': peakMegabytes,
      'Index, MB': folderMegabytes(indexDir),
      'One changed page, s': await timeOneChange(config, edits, size),
      ...(await measureServing(config, generator)),
    });
  }

  const rowOf = (title: string) => columns.map((figures) => figures[title]);
  console.log(`${describeMachine()}\n`);
  const rows = Object.keys(columns[0]).map((title) => [title, ...rowOf(title).map(rounded)]);
  printTable(['Documents', ...sizes.map(rounded)], rows);
  const plotted = ['Indexing, ms a document', 'Indexer, peak MB', 'Server, peak MB'];
  const series = plotted.map((title) => ({ title, values: rowOf(title) }));
  if (options.plot) writeFileSync(options.plot, plot(sizes, series));
}

await new Command('npm run bench:scale --')
  .option('--sizes <counts...>', 'in ascending order', ['10000', '100000', '1000000'])
  .option('--plot <file>', 'also draw time and memory against size, as SVG')
  .option('--keep <dir>', 'leave each config and index in this folder')
  .action(main)
  .parseAsync();
