/** Search by meaning in a large index: what it recalls of an exact scan, and its cost in time and memory. */
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../config/config.js';
import { loadConfig } from '../../config/load.js';
import { Pacer } from '../../src/core/pacer.js';
import { HYBRID } from '../../src/search/ranking/hybrid.js';
import { openSearcher } from '../../src/search/searcher.js';
import { openModel } from '../../src/semantic/open-model.js';
import { type EmbeddedQuery, SemanticIndex } from '../../src/semantic/semantic-index.js';
import { FileVectorStore } from '../../src/semantic/vectors/file-store.js';
import { PassageVectors } from '../../src/semantic/vectors/passage-vectors.js';
import { readRecords } from '../../src/semantic/vectors/store.js';
import { residentMegabytes } from '../support/process.js';
import { mean, printTable, rounded } from '../support/report.js';
import { searchPath, startYserver, timeRequests } from '../support/server.js';
import type { LargeIndex } from './large-index.js';
import { CALLERS } from './source.js';

const DEPTH = 10;
/** Each query is timed so often, and its best time counts, which other work has disturbed the least. */
const ROUNDS = 5;
const POLL_MILLISECONDS = 1000;
const NANOSECONDS_IN_MILLISECOND = 1e6;
const MAX_POLLS = 120;

interface Scored {
  readonly id: number;
  readonly similarity: number;
}

/** Loading a million vectors may take longer than a query waits. */
async function untilLoaded(problemOf: () => Promise<string | undefined>): Promise<void> {
  for (let polls = 0; ; polls++) {
    const problem = await problemOf();
    if (!problem) return;
    if (polls === MAX_POLLS) throw new Error(problem);
    await sleep(POLL_MILLISECONDS);
  }
}

/** For each query, the documents that are near enough, the nearest first. */
async function scanExactly({ indexDir }: Config, queries: readonly EmbeddedQuery[]): Promise<Scored[][]> {
  const store = new FileVectorStore(indexDir);
  const found = queries.map((): Scored[] => []);
  for await (const records of readRecords(store)) {
    for (const { id, passages } of records) {
      const vectors = new PassageVectors(passages, queries[0].vector.length);
      for (const [query, { vector }] of queries.entries()) {
        let similarity = -1;
        for (let passage = 0; passage < vectors.count; passage++) {
          similarity = Math.max(similarity, vectors.similarity(passage, vector));
        }
        if (similarity >= HYBRID.leastSimilarity) found[query].push({ id, similarity });
      }
    }
  }
  await store.close();
  return found.map((scored) => scored.sort((first, second) => second.similarity - first.similarity));
}

/** For each of the callers. */
export async function measureRecall(config: Config, texts: readonly string[]): Promise<number[]> {
  const semantic = new SemanticIndex(config, config.semantic ?? {});
  await untilLoaded(() => semantic.check());
  const queries: EmbeddedQuery[] = [];
  for (const text of texts)
    queries.push((await semantic.embedQuery(text)) ?? assert.fail(semantic.lastFailure));
  await semantic.close();
  const exact = await scanExactly(config, queries);

  async function recallOf(oneIn: number): Promise<number> {
    const isAllowed = (id: number) => id % oneIn === 0;
    const recalled: number[] = [];
    for (const [query, { index, vector }] of queries.entries()) {
      const found = await (await index.compare(vector, new Pacer())).nearest({
        count: HYBRID.passages,
        minSimilarity: HYBRID.leastSimilarity,
        allowedAmong: async (ids) => ids.filter(isAllowed),
        // Each of these callers sees too many.
        listAllowed: async () => undefined,
      });
      const foundIds = new Set(found.slice(0, DEPTH).map(({ id }) => id));
      const wanted = exact[query].filter(({ id }) => isAllowed(id)).slice(0, DEPTH);
      recalled.push(...wanted.map(({ id }) => Number(foundIds.has(id))));
    }
    return mean(recalled);
  }
  return Promise.all(Object.values(CALLERS).map(recallOf));
}

function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** What the processes of the models have used. Linux only. */
function childrensCpuMilliseconds(): number {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ').filter(Boolean);
  const nanoseconds = children.map((pid) =>
    Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8'), 10),
  );
  return nanoseconds.reduce((sum, each) => sum + each, 0) / NANOSECONDS_IN_MILLISECOND;
}

/** The mean processor time of each task. They take turns, so a busy machine slows them alike. */
async function timeInTurns(
  texts: readonly string[],
  tasks: readonly ((text: string) => Promise<unknown>)[],
): Promise<number[]> {
  const times = tasks.map(() => texts.map(() => Number.POSITIVE_INFINITY));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [query, text] of texts.entries()) {
      for (const [task, run] of tasks.entries()) {
        const childrenBefore = childrensCpuMilliseconds();
        const start = cpuMilliseconds();
        await run(text);
        const milliseconds = cpuMilliseconds() - start + childrensCpuMilliseconds() - childrenBefore;
        times[task][query] = Math.min(times[task][query], milliseconds);
      }
    }
  }
  return times.map(mean);
}

/** For each of the callers: the milliseconds of a query's embedding, a search by words, and a hybrid one. */
export async function measureTimes(config: Config, texts: readonly string[]): Promise<number[][]> {
  const searcher = await openSearcher(config);
  const model = await openModel(config.semantic ?? {}, { indexDir: config.indexDir, threads: 1 });
  await untilLoaded(() => searcher.semanticProblem());
  const times: number[][] = [];
  for (const group of Object.keys(CALLERS)) {
    const search = (semantic: boolean) => (text: string) => searcher.search({ text, semantic }, [group]);
    times.push(
      await timeInTurns(texts, [(text) => model.embed([text], 'query'), search(false), search(true)]),
    );
  }
  await Promise.all([searcher.close(), model.close()]);
  return times;
}

/** Of a server and the process of its model, after the queries. */
export async function measureMegabytes(configFile: string, texts: readonly string[]): Promise<number> {
  const server = await startYserver(configFile);
  try {
    await untilLoaded(async () => {
      const health = await (await fetch(`${server.url}/healthz`)).text();
      return health.includes('"ok"') ? undefined : health;
    });
    await timeRequests(
      server.url,
      texts.map((text) => searchPath(text)),
    );
    return residentMegabytes(server.pid);
  } finally {
    await server.stop();
  }
}

export async function measureScale({ byWords, hybrid }: LargeIndex, texts: readonly string[]): Promise<void> {
  const config = await loadConfig(hybrid);
  const recalls = await measureRecall(config, texts);
  const times = await measureTimes(config, texts);
  printTable(
    ['Caller sees', 'Recall@10', 'Embedding, ms', 'By words, ms', 'Hybrid, ms', 'Times the greater'],
    Object.values(CALLERS).map((oneIn, caller) => {
      const [embedding, words, both] = times[caller];
      const figures = [recalls[caller], embedding, words, both, both / Math.max(embedding, words)];
      return [`1 in ${oneIn}`, ...figures.map(rounded)];
    }),
  );
  const megabytes = [await measureMegabytes(byWords, texts), await measureMegabytes(hybrid, texts)];
  printTable(['Server by words, MB', 'Hybrid, MB'], [megabytes.map(rounded)]);
}
