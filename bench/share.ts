// Times each route and command on a generated file share, with the owners, authors, dates and copies of a real one.
import { chmodSync, chownSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import { ENGLISH, PageGenerator, wordOfRank } from './scale/generator.js';
import { misspell } from './search/over-http.js';
import { scratchFolder, writeConfig } from './support/files.js';
import { measureYserver, residentMegabytes } from './support/process.js';
import { seededRandom } from './support/random.js';
import { describeMachine, printTable, rounded } from './support/report.js';
import { latencyOf, searchPath, startYserver, timeRequests } from './support/server.js';

const FILES_IN_FOLDER = 10;
const WORDS = { title: 3, text: 40 };
const PEOPLE = { first: 20_000, count: 5000 };
const GROUPS = { first: 30_000, count: 200, ofCaller: 5 };
/** Of the folders, and of the files. */
const SHARES = { closed: 0.6, copies: 0.3 };
const FOLDER_MODE = { open: 0o755, closed: 0o750 };
const DATES = { from: Date.UTC(2014, 0), to: Date.UTC(2027, 0) };
const REQUESTS = { warmUp: 200, timed: 200 };
const TYPED_LETTERS = 3;

const random = seededRandom(1);
const below = (count: number) => Math.floor(random() * count);
const generator = new PageGenerator();
const words = (count: number) => generator.words(count).join(' ');
const author = () => `Person${below(PEOPLE.count)}`;

function newText(): string {
  const head = `<html lang="en"><meta charset="utf-8"><meta name="author" content="${author()}"><title>${words(WORDS.title)}</title>`;
  return `${head}<p>${words(WORDS.text)}`;
}

/** Gives a file that everyone may read. */
function writeShare(share: string, files: number): string {
  const texts = [newText()];
  for (let number = 0; number < files / FILES_IN_FOLDER; number++) {
    const [owner, group] = [below(PEOPLE.count), number % GROUPS.count];
    const folder = join(share, `department${group}`, `project${number}`);
    mkdirSync(folder, { recursive: true });
    chownSync(folder, PEOPLE.first + owner, GROUPS.first + group);
    chmodSync(folder, number > 0 && random() < SHARES.closed ? FOLDER_MODE.closed : FOLDER_MODE.open);
    for (let file = 0; file < FILES_IN_FOLDER; file++) {
      const path = join(folder, `file${file}.html`);
      writeFileSync(path, texts[random() < SHARES.copies ? below(texts.length) : texts.push(newText()) - 1]);
      const date = new Date(DATES.from + below(DATES.to - DATES.from));
      utimesSync(path, date, date);
    }
  }
  return join(share, 'department0', 'project0', 'file0.html');
}

/** As a proxy that has signed someone in would send them. */
function headersOfSomeone(): Record<string, string> {
  const groups = Array.from({ length: GROUPS.ofCaller }, () => GROUPS.first + below(GROUPS.count));
  return { 'x-remote-user': `${PEOPLE.first + below(PEOPLE.count)}`, 'x-remote-groups': groups.join() };
}

function routesOf(share: string, openFile: string): Record<string, () => string> {
  const openUrl = encodeURIComponent(pathToFileURL(openFile).href);
  const department = () => pathToFileURL(join(share, `department${below(GROUPS.count)}/`)).href;
  return {
    '`/search`, two words': () => searchPath(words(2)),
    'The commonest word': () => searchPath(wordOfRank(ENGLISH, 0)),
    'The search page': () => searchPath(words(2), '/'),
    '`/xmlsearch`': () => `/xmlsearch?query=${encodeURIComponent(words(2))}`,
    'A corrected query': () => searchPath(misspell(generator.words(2)).join(' ')),
    'By date': () => `${searchPath(words(2))}&how=tm`,
    'With `filetype:`': () => searchPath(`${words(2)} filetype:html`),
    'With `folder:`': () => searchPath(`${words(2)} folder:${department()}`),
    '`author:` alone': () => searchPath(`author:${author()}`),
    '`/suggest`': () => searchPath(words(1).slice(0, TYPED_LETTERS), '/suggest'),
    '`/document`': () => `/document?url=${openUrl}`,
    '`/file`': () => `/file?url=${openUrl}`,
  };
}

async function timeRoutes(config: string, routes: Record<string, () => string>): Promise<void> {
  const server = await startYserver(config);
  try {
    const headers = headersOfSomeone();
    const timesByRoute = new Map<string, number[]>();
    for (const count of [REQUESTS.warmUp, REQUESTS.timed]) {
      for (const [title, pathOf] of Object.entries(routes))
        timesByRoute.set(
          title,
          await timeRequests(server.url, Array.from({ length: count }, pathOf), headers),
        );
    }
    const firstSearches: number[] = [];
    while (firstSearches.length < REQUESTS.timed)
      firstSearches.push(...(await timeRequests(server.url, [searchPath(words(2))], headersOfSomeone())));
    timesByRoute.set("A caller's first search", firstSearches);
    const rows = Array.from(timesByRoute, ([title, times]) => {
      const { mean, p99 } = latencyOf(times);
      return [title, rounded(mean), rounded(p99)];
    });
    printTable(['Request', 'Mean, ms', 'p99, ms'], rows);
    console.log(`The server then takes ${rounded(residentMegabytes(server.pid))} MB.\n`);
  } finally {
    await server.stop();
  }
}

async function timeCommands(config: string, commands: Record<string, readonly string[]>): Promise<void> {
  const rows: string[][] = [];
  for (const [title, args] of Object.entries(commands)) {
    const { seconds, peakMegabytes } = await measureYserver([...args, '--config', config]);
    rows.push([title, rounded(seconds), rounded(peakMegabytes)]);
  }
  printTable(['Command', 'Seconds', 'Peak memory, MB'], rows);
}

async function main({ files }: { files: string }): Promise<void> {
  const folder = scratchFolder();
  const share = join(folder, 'share');
  const openFile = writeShare(share, Number(files));
  const config = writeConfig(folder, {
    IndexedArea: { FilePrefix: share, Access: 'Everyone' },
    Limits: { RequestsPerSecond: 0 },
    Server: { TrustedProxy: { Addresses: ['127.0.0.1'] } },
  });
  console.log(`${files} files; ${describeMachine()}\n`);
  await timeCommands(config, {
    'The first `index`': ['index'],
    '`index` with no change': ['index'],
    '`index` of one file': ['index', openFile],
    '`search`': ['search', words(2)],
    '`explain`': ['explain', openFile],
    '`urls`': ['urls'],
    '`check`': ['check'],
    '`backup`': ['backup', join(folder, 'backup')],
  });
  await timeRoutes(config, routesOf(share, openFile));
}

await new Command('npm run bench:share --')
  .description('It needs root, to give the files their owners.')
  .option('--files <count>', 'on the share', '100000')
  .action(main)
  .parseAsync();
