import { residentMegabytes } from '../support/process.js';
import { mean } from '../support/report.js';
import { latencyOf, type RunningServer, searchPath, timeRequests } from '../support/server.js';
import type { OpenSearchPeer } from './opensearch-peer.js';
import type { QuerySampler, Words } from './queries.js';
import { type Comparison, compareLatency } from './table.js';
import { requestsPerSecond } from './throughput.js';

const QUERIES = 1000;
const LOAD_QUERIES = 10_000;
const WARM_UP_ROUNDS = 5;
const ROUTE_QUERIES = 100;
const ROUTE_ROUNDS = { warmUp: 10, timed: 5 };
const SUGGESTED_LETTERS = 4;

const ourPath = (words: Words) => searchPath(words.join(' '));

/** Each server first runs under load on other queries, which is ample warm-up for either runtime. */
export async function compareOverHttp(
  server: RunningServer,
  peer: OpenSearchPeer,
  sampler: QuerySampler,
  folder: string,
): Promise<Comparison[]> {
  const [warmUp, timed, load] = [LOAD_QUERIES, QUERIES, LOAD_QUERIES].map((count) => sampler.keywords(count));
  const measureSide = async (origin: string, pid: number, pathOf: (words: Words) => string) => {
    for (let round = 0; round < WARM_UP_ROUNDS; round++) {
      const paths = warmUp.slice((round * LOAD_QUERIES) / WARM_UP_ROUNDS).map(pathOf);
      await requestsPerSecond(origin, paths, folder);
    }
    const latency = latencyOf(await timeRequests(origin, timed.map(pathOf)));
    const rate = await requestsPerSecond(origin, load.map(pathOf), folder);
    return { latency, rate, memory: residentMegabytes(pid) };
  };
  const ours = await measureSide(server.url, server.pid, ourPath);
  const theirs = await measureSide(peer.url, await peer.pid(), (words) => peer.pathOf(words));
  const peerName = 'OpenSearch';
  return [
    ...compareLatency('`/search`', peerName, ours.latency, theirs.latency),
    {
      work: '`/search` a second, 32 connections',
      peerName,
      ours: ours.rate,
      peer: theirs.rate,
      moreIsBetter: true,
    },
    { work: 'Memory after that load, MB', peerName, ours: ours.memory, peer: theirs.memory },
  ];
}

/** Swaps two letters of the first word. */
export function misspell([first, ...rest]: Words): Words {
  return [first[0] + first[2] + first[1] + first.slice(3), ...rest];
}

const ROUTES: Record<string, (words: Words) => string> = {
  '`/suggest`': ([first]) => searchPath(first.slice(0, SUGGESTED_LETTERS), '/suggest'),
  'The search page': (words) => searchPath(words.join(' '), '/'),
  '`/xmlsearch`': (words) => `/xmlsearch?query=${encodeURIComponent(words.join(' '))}`,
  'A corrected query': (words) => ourPath(misspell(words)),
  'A filter with facets': (words) => ourPath([...words, 'mime:html']),
};

/** The routes take turns, so that none is timed on a warmer server than another. */
export async function compareRoutes(server: RunningServer, sampler: QuerySampler): Promise<Comparison[]> {
  const paths = [ourPath, ...Object.values(ROUTES)];
  const times = paths.map((): number[] => []);
  for (let round = 0; round < ROUTE_ROUNDS.warmUp + ROUTE_ROUNDS.timed; round++) {
    for (const [route, pathOf] of paths.entries()) {
      const taken = await timeRequests(server.url, sampler.keywords(ROUTE_QUERIES).map(pathOf));
      if (round >= ROUTE_ROUNDS.warmUp) times[route].push(...taken);
    }
  }
  const [peer, ...ours] = times.map(mean);
  return Object.keys(ROUTES).map((work, route) => ({ work, peerName: '`/search`', ours: ours[route], peer }));
}
