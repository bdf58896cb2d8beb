import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { IndexDocument } from '../../src/core/document.js';
import { packageFile } from '../../src/core/package.js';
import { measure } from '../support/process.js';
import { latencyOf } from '../support/server.js';
import type { QuerySampler, QuerySet } from './queries.js';
import { type Comparison, compareLatency } from './table.js';

const QUERIES = 1000;
const WARM_UP_QUERIES = 2000;
/** Debian's python3-xapian is for the system's Python. */
const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';

const KINDS = { all: 'all words', any: 'any word', phrase: 'phrases' };

async function timesFrom(program: string, script: string, ...args: string[]): Promise<number[][]> {
  return JSON.parse((await measure(program, [packageFile(script), ...args])).stdout);
}

function writeTexts(file: string, documents: readonly IndexDocument[]): void {
  writeFileSync(file, '');
  for (const { url, title, text, language } of documents) {
    appendFileSync(file, `${JSON.stringify({ url, title, text, language })}\n`);
  }
}

/**
 * The top ten with their URLs and titles. We always count the matches, so Xapian is timed both counting them
 * and only estimating. Both sides warm up on other queries than those that are timed.
 */
export async function compareInProcess(
  config: Config,
  documents: readonly IndexDocument[],
  sampler: QuerySampler,
  folder: string,
): Promise<Comparison[]> {
  const sets = [true, false].flatMap((isWarmUp): QuerySet[] => {
    const count = isWarmUp ? WARM_UP_QUERIES : QUERIES;
    return [
      { kind: 'all', isWarmUp, queries: sampler.keywords(count) },
      { kind: 'any', isWarmUp, queries: sampler.keywords(count) },
      { kind: 'phrase', isWarmUp, queries: sampler.phrases(count) },
    ];
  });
  const [database, texts, queries] = ['xapian', 'texts.jsonl', 'queries.json'].map((name) =>
    join(folder, name),
  );
  if (!existsSync(database)) writeTexts(texts, documents);
  writeFileSync(queries, JSON.stringify(sets));
  const ours = await timesFrom(process.execPath, 'dist/bench/search/our-engine.js', config.file, queries);
  const comparisons: Comparison[] = [];
  for (const mode of ['counting', 'estimating']) {
    const peer = await timesFrom(PYTHON, 'bench/search/xapian_peer.py', database, texts, queries, mode);
    for (const [index, { kind, isWarmUp }] of sets.entries()) {
      if (isWarmUp) continue;
      const work = `Top 10 in process, ${KINDS[kind]}`;
      comparisons.push(
        ...compareLatency(work, `Xapian, ${mode}`, latencyOf(ours[index]), latencyOf(peer[index])),
      );
    }
  }
  return comparisons;
}
