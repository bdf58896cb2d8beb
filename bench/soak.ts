/**
 * Queries a server without pause while its index is updated again and again, and shows whether its memory,
 * open files and disk stay flat. Linux only. Usage: npm run bench:soak -- [MINUTES] [QUERIES_PER_SECOND]
 */

import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MEGABYTE } from '../src/core/limits.js';
import { folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { measureYserver, residentMegabytes } from './support/process.js';
import { describeMachine, percentile, printTable, rounded } from './support/report.js';
import { startYserver } from './support/server.js';

const [minutes = 20, queriesPerSecond = 50] = process.argv.slice(2).map(Number);

const DOCUMENTS = 1500;
const WORDS_PER_DOCUMENT = 150;
const CHANGED_PER_RUN = 120;
/** Five seconds in a soak of 20 minutes. A shorter soak goes through its runs faster. */
const PAUSE_BETWEEN_RUNS_MILLISECONDS = 250 * minutes;
const RUNS_PER_FULL_RUN = 25;
const PERIODS = 10;
/** Segments swell with deletions and shrink with merges, so several periods are held against several. */
const COMPARED_PERIODS = 3;
const TOLERATED_GROWTH = 1.25;

const SYLLABLES = [
  ['ka', 'lo', 'mi', 'ne', 'ru', 'sa', 'te', 'vo', 'di', 'pa', 'go', 'zu'],
  ['ка', 'ло', 'ми', 'не', 'ру', 'са', 'те', 'во', 'ди', 'па', 'го', 'зу'],
];

const below = (limit: number) => Math.floor(Math.random() * limit);

/** Some words are common and most are rare, as in a real text. */
function randomWord(language: number): string {
  const syllables = SYLLABLES[language];
  const skewed = () => syllables[below(below(syllables.length) + 1)];
  return Array.from({ length: 2 + below(3) }, skewed).join('');
}

function writeDocument(share: string, number: number): void {
  const words = (count: number) => Array.from({ length: count }, () => randomWord(number % 2)).join(' ');
  const link = `<a href="${below(DOCUMENTS)}.html">${words(2)}</a>`;
  const html = `<meta charset="utf-8"><title>${words(3)}</title><p>${words(WORDS_PER_DOCUMENT)} ${link}`;
  writeFileSync(join(share, `${number}.html`), html);
}

function randomRequest(): string {
  const language = below(SYLLABLES.length);
  const [first, second] = [randomWord(language), randomWord(language)];
  const queries = [first, `${first} ${second}`, `"${first} ${second}"`, `${first}*`, `${first}x`];
  const routes = ['/search', '/search', '/', '/suggest'];
  return `${routes[below(routes.length)]}?text=${encodeURIComponent(queries[below(queries.length)])}`;
}

const folder = scratchFolder();
const share = join(folder, 'share');
mkdirSync(share);
for (let number = 0; number < DOCUMENTS; number++) writeDocument(share, number);
const config = writeConfig(folder, { IndexedArea: { FilePrefix: share }, Limits: { RequestsPerSecond: 0 } });
await measureYserver(['index', '--config', config]);
const server = await startYserver(config);
process.once('exit', () => void server.stop());

const totals = { requests: 0, failures: 0, runs: 0 };

async function queryUntil(deadline: number): Promise<void> {
  while (performance.now() < deadline) {
    const turn = sleep(1000 / queriesPerSecond);
    const response = await fetch(server.url + randomRequest());
    await response.arrayBuffer();
    totals.requests++;
    if (!response.ok) totals.failures++;
    await turn;
  }
}

const indexDir = join(folder, 'workindex');

function megabytesOf(name: RegExp): number {
  const files = readdirSync(indexDir).filter((file) => name.test(file));
  return files.reduce((sum, file) => sum + statSync(join(indexDir, file)).size, 0) / MEGABYTE;
}

const MEASURES = [
  { name: 'Memory of serve, MB', isFlat: true, read: () => residentMegabytes(server.pid) },
  { name: 'Open files', isFlat: true, read: () => readdirSync(`/proc/${server.pid}/fd`).length },
  { name: 'Segments, MB', isFlat: true, read: () => folderMegabytes(join(indexDir, 'segments')) },
  { name: 'Catalog, MB', isFlat: true, read: () => megabytesOf(/^catalog\.sqlite/) },
  // It gains a row for each new query of a day, until days begin to expire.
  { name: 'Query log, MB', isFlat: false, read: () => megabytesOf(/^queries\.sqlite$/) },
  { name: 'Its journal, MB', isFlat: true, read: () => megabytesOf(/^queries\.sqlite-/) },
];

/** Gives all the measures from after each run. */
async function reindexUntil(deadline: number): Promise<number[][]> {
  const samples: number[][] = [];
  do {
    for (let count = 0; count < CHANGED_PER_RUN; count++) writeDocument(share, below(DOCUMENTS));
    const isFull = ++totals.runs % RUNS_PER_FULL_RUN === 0;
    await measureYserver(['index', '--config', config, ...(isFull ? ['--full'] : [])]);
    await sleep(PAUSE_BETWEEN_RUNS_MILLISECONDS);
    samples.push(MEASURES.map(({ read }) => read()));
  } while (performance.now() < deadline);
  return samples;
}

const start = performance.now();
const medians: number[][] = [];
const rows: (string | number)[][] = [];
for (let period = 1; period <= PERIODS; period++) {
  const minute = (minutes * period) / PERIODS;
  const deadline = start + minute * 60_000;
  const [samples] = await Promise.all([reindexUntil(deadline), queryUntil(deadline)]);
  medians.push(
    MEASURES.map((_, column) =>
      percentile(
        samples.map((sample) => sample[column]),
        0.5,
      ),
    ),
  );
  rows.push([rounded(minute), totals.requests, totals.runs, ...medians[period - 1].map(rounded)]);
  console.error(rows[period - 1].join('\t'));
}

/** The first period, in which caches fill, is left out. */
function hasGrown(column: number): boolean {
  const series = medians.map((median) => median[column]);
  const [early, late] = [series.slice(1, 1 + COMPARED_PERIODS), series.slice(-COMPARED_PERIODS)];
  return Math.max(...late) > TOLERATED_GROWTH * Math.max(...early);
}

console.log(`${describeMachine()}. Medians of each period.\n`);
printTable(['Minute', 'Requests', 'Index runs', ...MEASURES.map(({ name }) => name)], rows);
const grown = MEASURES.filter(({ isFlat }, column) => isFlat && hasGrown(column)).map(({ name }) => name);
console.log(`Failed requests: ${totals.failures}. Grown since warming up: ${grown.join('; ') || 'nothing'}.`);
process.exit(totals.failures > 0 || grown.length > 0 ? 1 : 0);
