// Indexes and searches generated collections of growing size.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { packageFile } from '../src/core/package.js';
import { plot } from './scale/plot.js';
import { AREA, type Collection, type Figures, measureServing } from './scale/serving.js';
import { folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { measureYserver } from './support/process.js';
import { describeMachine, printTable, rounded } from './support/report.js';

/** In seconds. The worst queries are to be timed at every size, and not refused. */
const SEARCH_TIME = 60;

interface Options {
  readonly sizes: string[];
  readonly plot?: string;
  readonly keep?: string;
  readonly reuse?: boolean;
}

async function measureIndexing({ size, config, edits }: Collection, indexDir: string): Promise<Figures> {
  for (const old of [indexDir, edits]) rmSync(old, { recursive: true, force: true });
  const { seconds, processorSeconds, peakMegabytes } = await measureYserver(['index', '--config', config]);
  return {
    'Indexing, s': seconds,
    'Indexing, ms a document': (seconds * 1000) / size,
    'Indexing, ms of CPU a document': (processorSeconds * 1000) / size,
    'Indexer, peak MB': peakMegabytes,
    'Index, MB': folderMegabytes(indexDir),
  };
}

async function measureSize(size: number, folder: string, reuses: boolean): Promise<Figures> {
  const [indexDir, edits, indexing] = ['index', 'edits.json', 'indexing.json'].map((name) =>
    join(folder, name),
  );
  mkdirSync(folder, { recursive: true });
  const Source = { Module: packageFile('dist/bench/scale/source.js'), Config: { pages: size, edits } };
  const config = writeConfig(folder, {
    IndexDir: indexDir,
    IndexedArea: [{ Name: AREA, Source }],
    Limits: { SearchTime: SEARCH_TIME },
  });
  const collection = { size, config, edits };
  if (!reuses || !existsSync(indexing))
    writeFileSync(indexing, JSON.stringify(await measureIndexing(collection, indexDir)));
  return { ...JSON.parse(readFileSync(indexing, 'utf8')), ...(await measureServing(collection)) };
}

async function main(options: Options): Promise<void> {
  const sizes = options.sizes.map(Number);
  const base = options.keep ? resolve(options.keep) : scratchFolder();
  const columns: Figures[] = [];
  for (const size of sizes) {
    console.error(`Measuring ${size} documents...`);
    columns.push(await measureSize(size, join(base, `${size}`), options.reuse ?? false));
    console.error(columns.at(-1));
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
  .option('--reuse', 'index no size again that an earlier run has left there')
  .action(main)
  .parseAsync();
