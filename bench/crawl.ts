// Crawl and index over loopback, beside Scrapy's crawl alone: `npm run bench:crawl -- DIR`.
// DIR is a site with an `index.html`, or holds the PostgreSQL manual somewhere below it.

import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../src/core/errors.js';
import { packageFile } from '../src/core/package.js';
import { type Pages, readPages, serve } from './crawl/static-site.js';
import { filesUnder, scratchFolder, writeConfig } from './support/files.js';
import { firstArgument } from './support/input.js';
import { measure, measureYserver } from './support/process.js';
import { describeMachine, percentile, printTable, rounded } from './support/report.js';

const CONNECTIONS = 4;
const SCENARIOS = [
  { name: 'One host', hosts: 1, latency: 0, rounds: 3 },
  { name: 'One host, 20 ms of latency', hosts: 1, latency: 20, rounds: 1 },
  { name: '8 hosts, 20 ms of latency', hosts: 8, latency: 20, rounds: 1 },
];
/** Debian's python3-scrapy is installed for this interpreter. */
const PYTHON = '/usr/bin/python3';

function findSite(folder: string): string {
  if (existsSync(join(folder, 'index.html'))) return folder;
  const start = filesUnder(folder).find((file) => /postgresql-doc[^/]*\/html\/index\.html$/.test(file));
  if (start === undefined) throw new Error(`${folder} has neither an index.html nor the PostgreSQL manual.`);
  return dirname(start);
}

async function runRound(pages: Pages, hosts: number, latency: number) {
  const site = await serve(pages, hosts, latency);
  const folder = scratchFolder();
  const config = writeConfig(folder, {
    DefaultAreaOptions: { HttpOptions: { Connections: CONNECTIONS } },
    StartUrls: site.urls,
  });
  const counted = async (work: Promise<{ seconds: number }>) => ({
    ...(await work),
    paths: site.takeSentPaths(),
  });
  const first = await counted(measureYserver(['index', '-c', config]));
  const rerun = await counted(measureYserver(['index', '-c', config]));
  const fileOfPaths = join(folder, 'paths');
  writeFileSync(fileOfPaths, [...new Set(first.paths)].join('\n'));
  const client = [
    packageFile('dist/bench/crawl/bare-client.js'),
    fileOfPaths,
    String(CONNECTIONS),
    ...site.urls,
  ];
  const bare = await counted(measure(process.execPath, client));
  const spider = [packageFile('bench/crawl/spider.py'), String(CONNECTIONS), ...site.urls];
  const scrapy = await counted(measure(PYTHON, spider)).catch((error) => {
    console.error(`Scrapy is left out: ${messageOf(error)}`);
    return { seconds: Number.NaN, paths: [] };
  });
  site.close();
  return { first, rerun, bare, scrapy };
}

const pages = readPages(findSite(firstArgument('bench:crawl -- DIR')));

const rows = [];
for (const { name, hosts, latency, rounds } of SCENARIOS) {
  const results: Awaited<ReturnType<typeof runRound>>[] = [];
  while (results.length < rounds) results.push(await runRound(pages, hosts, latency));
  const [first, rerun, bare, scrapy] = (['first', 'rerun', 'bare', 'scrapy'] as const).map((run) => ({
    seconds: percentile(
      results.map((result) => result[run].seconds),
      0.5,
    ),
    bodies: Math.max(...results.map((result) => result[run].paths.length)),
  }));
  const describe = ({ seconds, bodies }: typeof first) => `${rounded(seconds)} s, ${bodies} pages`;
  const fastestPossible = ((first.bodies / hosts / CONNECTIONS) * latency) / 1000;
  rows.push([
    name,
    describe(first),
    describe(scrapy),
    `${rounded(scrapy.seconds / first.seconds)}x`,
    latency === 0 ? '' : `${rounded(fastestPossible)} s`,
    describe(bare),
    describe(rerun),
  ]);
}
console.log(`${CONNECTIONS} connections a host; ${describeMachine()}.\n`);
printTable(
  [
    'Site',
    'yserver: crawl and index',
    'Scrapy: crawl',
    'Ratio',
    'What the connections allow',
    'A bare client',
    'Rerun, no change',
  ],
  rows,
);
