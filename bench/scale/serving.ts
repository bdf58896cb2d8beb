/** What a server does with one generated collection: searches, the worst of them, load, and changed pages. */
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { recordPrefix, recordUrl } from '../../src/core/url.js';
import type { SearchResponse, Suggestion } from '../../src/search/types.js';
import { misspell } from '../search/over-http.js';
import { requestsPerSecond } from '../search/throughput.js';
import { measureYserver, processorSecondsOf, watchMemory } from '../support/process.js';
import { percentile } from '../support/report.js';
import { latencyOf, type RunningServer, searchPath, startYserver, timeRequests } from '../support/server.js';
import { ENGLISH, PageGenerator, wordOfRank } from './generator.js';

export const AREA = 'pages';
const EDITED_PLACES = [0.1, 0.3, 0.5, 0.7, 0.9];
const QUERIES = { timed: 300, underLoad: 5000 };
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

export type Figures = Record<string, number>;

export interface Collection {
  readonly size: number;
  readonly config: string;
  /** The file from which its source learns which pages are edited. */
  readonly edits: string;
}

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

/** The first round lets the server add its threads. */
async function measureLoad({ url, pid }: RunningServer, paths: string[], folder: string): Promise<Figures> {
  await requestsPerSecond(url, paths.slice(paths.length / 2), folder);
  const [start, processorBefore] = [performance.now(), processorSecondsOf(pid)];
  const rate = await requestsPerSecond(url, paths, folder);
  const cores = (processorSecondsOf(pid) - processorBefore) / ((performance.now() - start) / 1000);
  return { '`/search` a second under load': rate, 'Cores in use then': cores };
}

/** Edits one page, with its links, indexes that page alone, and searches. It gives the medians of a few. */
async function timeOneChange(origin: string, { size, config, edits }: Collection): Promise<Figures> {
  const versions: Record<number, number> = {};
  const [indexing, searching]: number[][] = [[], []];
  for (const share of EDITED_PLACES) {
    const id = Math.floor(size * share);
    // A kept index has the edits of the last run.
    versions[id] = Date.now();
    writeFileSync(edits, JSON.stringify(versions));
    const url = recordUrl(recordPrefix(AREA), `${id}`);
    const { seconds, stdout } = await measureYserver(['index', url, '--config', config, '--json']);
    if (JSON.parse(stdout).updated !== 1) throw new Error(`${url} was not updated: ${stdout}`);
    indexing.push(seconds);
    searching.push(...(await timeRequests(origin, [searchPath(KNOWN_WORD)])));
  }
  return {
    'One changed page, s': percentile(indexing, 0.5),
    'The first search after it, ms': percentile(searching, 0.5),
  };
}

export async function measureServing(collection: Collection): Promise<Figures> {
  const generator = new PageGenerator();
  const queries = (count: number) =>
    Array.from({ length: count }, () => searchPath(generator.words(2).join(' ')));
  const start = performance.now();
  const server = await startYserver(collection.config);
  const stopWatching = watchMemory(server.pid);
  try {
    await timeRequests(server.url, [searchPath(KNOWN_WORD)]);
    const startSeconds = (performance.now() - start) / 1000;
    await checkHelpWithTyping(server.url);
    await timeRequests(server.url, queries(QUERIES.timed));
    const { mean, p99 } = latencyOf(await timeRequests(server.url, queries(QUERIES.timed)));
    return {
      '`serve`, to its first answer, s': startSeconds,
      '`/search` mean, ms': mean,
      '`/search` p99, ms': p99,
      ...(await timeWorstRequests(server.url)),
      ...(await timeOneChange(server.url, collection)),
      ...(await measureLoad(server, queries(QUERIES.underLoad), dirname(collection.config))),
      'Server, peak MB': stopWatching(),
    };
  } finally {
    await server.stop();
  }
}
