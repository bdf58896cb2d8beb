// Times HTML pages from disk to a searchable index, beside Pagefind and Omega's omindex.
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { filesUnder, folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { type Measurement, measure, measureYserver } from './support/process.js';
import { describeMachine, percentile, printTable, rounded } from './support/report.js';

const PAGEFIND = 'pagefind@1';
const PAGEFIND_FOLDER = join(tmpdir(), 'yserver-bench-pagefind');
const ONE_PERCENT = 100;

const MIX_PAGES = { least: 5000, most: 10_000 };

interface Options {
  readonly peers: boolean;
  readonly eachSite?: boolean;
  readonly whole: boolean;
  readonly runs: string;
}

/** Some of the corpus's folders. */
interface PageSet {
  readonly name: string;
  readonly sites: readonly string[];
}

interface Run extends Measurement {
  readonly name: string;
  readonly indexMegabytes: number;
}

const WHOLE: PageSet = { name: 'All', sites: ['.'] };

type Program = (site: string, output: string) => Promise<Measurement>;

async function runPagefind(site: string, output: string): Promise<Measurement> {
  const program = join(PAGEFIND_FOLDER, 'node_modules/.bin/pagefind');
  if (!existsSync(program)) await measure('npm', ['install', '--prefix', PAGEFIND_FOLDER, PAGEFIND]);
  return measure(program, ['--site', site, '--output-path', output, '--quiet']);
}

function runOmindex(site: string, output: string): Promise<Measurement> {
  return measure('omindex', ['--db', output, '--url', '/', site]);
}

/** Changes the text of every hundredth page. */
function editPages(files: readonly string[]): void {
  for (let index = 0; index < files.length; index += ONE_PERCENT)
    appendFileSync(files[index], '<p>Revised.</p>');
}

/** Each site by itself, and then neighbours by name that make up a middling collection. */
function sitesAndMixesOf(corpus: string): PageSet[] {
  const folders = readdirSync(corpus, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const sites = folders.map(({ name }) => name).sort();
  const sets: PageSet[] = sites.map((name) => ({ name, sites: [name] }));
  let mix = { sites: [] as string[], pages: 0 };
  for (const site of sites) {
    mix = { sites: [...mix.sites, site], pages: mix.pages + filesUnder(join(corpus, site)).length };
    if (mix.pages < MIX_PAGES.least) continue;
    if (mix.sites.length > 1 && mix.pages <= MIX_PAGES.most)
      sets.push({ name: mix.sites.join(' + '), sites: mix.sites });
    mix = { sites: [], pages: 0 };
  }
  return sets;
}

/** The programs take turns. It gives the run of median time of each. */
async function race(
  programs: Record<string, Program>,
  site: string,
  folder: string,
  rounds: number,
): Promise<Run[]> {
  const runs: Run[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const [name, index] of Object.entries(programs)) {
      const output = join(folder, name);
      rmSync(output, { recursive: true, force: true });
      // Every program starts with the pages in the system's cache.
      for (const file of filesUnder(site)) readFileSync(file);
      runs.push({ name, ...(await index(site, output)), indexMegabytes: folderMegabytes(output) });
    }
  }
  return Object.keys(programs).map((program) => {
    const own = runs.filter(({ name }) => name === program);
    const median = percentile(
      own.map(({ seconds }) => seconds),
      0.5,
    );
    return own.find(({ seconds }) => seconds === median) as Run;
  });
}

function printWhole(runs: readonly Run[], reruns: Record<string, Measurement>): void {
  const [ours] = runs;
  printTable(
    ['Program', 'Seconds', 'Peak memory, MB', 'Index, MB', 'Times slower'],
    runs.map(({ name, seconds, peakMegabytes, indexMegabytes }) => [
      name,
      ...[seconds, peakMegabytes, indexMegabytes, seconds / ours.seconds].map(rounded),
    ]),
  );
  printTable(
    ['Second run', 'Seconds', 'Of the first'],
    Object.entries(reruns).map(([name, { seconds }]) => [
      name,
      rounded(seconds),
      `${rounded((100 * seconds) / ours.seconds)}%`,
    ]),
  );
}

async function main(corpus: string, { peers, eachSite, whole, runs: rounds }: Options): Promise<void> {
  const folder = scratchFolder();
  const site = join(folder, 'site');
  const config = writeConfig(folder, { IndexDir: 'yserver', IndexedArea: [{ FilePrefix: site }] });
  const yserver = () => measureYserver(['index', '--config', config]);
  const programs = { yserver, ...(peers && { Pagefind: runPagefind, omindex: runOmindex }) };
  const sets = [...(eachSite ? sitesAndMixesOf(corpus) : []), ...(whole ? [WHOLE] : [])];

  console.log(`${describeMachine()}\n`);
  const rows: string[][] = [];
  for (const set of sets) {
    const { name, sites } = set;
    rmSync(site, { recursive: true, force: true });
    for (const part of sites) cpSync(join(corpus, part), join(site, part), { recursive: true });
    const files = filesUnder(site);
    const runs = await race(programs, site, folder, sites.length === 1 && set !== WHOLE ? Number(rounds) : 1);
    const times = runs.map(({ seconds }) => seconds);
    const [ours, ...others] = times;
    const advantage = peers ? [`${rounded(Math.min(...others) / ours)}x`] : [];
    rows.push([
      name,
      files.length.toLocaleString('en'),
      ...[folderMegabytes(site), ...times].map(rounded),
      ...advantage,
    ]);
    console.error(rows.at(-1)?.join(', '));
    if (set !== WHOLE) continue;
    const unchanged = await yserver();
    editPages(files);
    printWhole(runs, { 'No change': unchanged, '1% changed': await yserver() });
  }
  const timeTitles = Object.keys(programs).map((name) => `${name}, s`);
  printTable(['Pages of', 'Pages', 'MB', ...timeTitles, ...(peers ? ['Against the faster'] : [])], rows);
}

await new Command('npm run bench:index --')
  .argument('<dir>', 'a folder of HTML pages')
  .option('--each-site', 'also each folder in it by itself, and mixes of 5,000 to 10,000 pages')
  .option('--no-whole', 'leave out the folder as a whole')
  .option('--runs <count>', 'give the median of so many runs for a single site', '1')
  .option('--no-peers', 'measure only yserver')
  .action(main)
  .parseAsync();
