import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { IndexDocument } from '../../src/core/document.js';
import { packageFile } from '../../src/core/package.js';
import { copyKeyOf, isFacetField, labelsOf } from '../../src/engine/fields.js';
import { measure } from '../support/process.js';
import { latencyOf } from '../support/server.js';
import type { QuerySampler, QuerySet } from './queries.js';
import { type Comparison, compareLatency } from './table.js';

const QUERIES = 1000;
const WARM_UP_QUERIES = 2000;
/** It needs the packages xapian and tantivy. Debian's python3-xapian is for the system's Python. */
const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';

const PEERS = ['Xapian', 'tantivy'];
const MODES = ['faceting', 'counting', 'estimating'];
const KINDS = { all: 'all words', any: 'any word', phrase: 'phrases' };

async function timesFrom(program: string, script: string, ...args: string[]): Promise<number[][]> {
  return JSON.parse((await measure(program, [packageFile(script), ...args])).stdout);
}

/** As in our segments, one value holds all of a document's facets, and only a document with copies is folded. */
function writeTexts(file: string, documents: readonly IndexDocument[]): void {
  const keys = documents.map(copyKeyOf);
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  writeFileSync(file, '');
  for (const [index, document] of documents.entries()) {
    const { url, title, text, language } = document;
    const facets = labelsOf(document).filter(([field]) => isFacetField(field));
    const labels = facets.map(([, value]) => value).join();
    const copyKey = counts.get(keys[index]) === 1 ? '' : keys[index];
    appendFileSync(file, `${JSON.stringify({ url, title, text, language, labels, copyKey })}\n`);
  }
}

/**
 * The top ten with their URLs and titles, in CPU time. We always count the matches and their facets and fold
 * copies, so each peer is timed doing that too, only counting, and only estimating. All sides warm up on other
 * queries than those that are timed.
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
  const [texts, queries] = ['texts.jsonl', 'queries.json'].map((name) => join(folder, name));
  if (!existsSync(texts)) writeTexts(texts, documents);
  writeFileSync(queries, JSON.stringify(sets));
  const ours = await timesFrom(process.execPath, 'dist/bench/search/our-engine.js', config.file, queries);
  const comparisons: Comparison[] = [];
  for (const [name, mode] of PEERS.flatMap((peer) => MODES.map((each) => [peer, each]))) {
    const program = name.toLowerCase();
    const script = `bench/search/${program}_peer.py`;
    const peer = await timesFrom(PYTHON, script, join(folder, program), texts, queries, mode);
    for (const [index, { kind, isWarmUp }] of sets.entries()) {
      if (isWarmUp) continue;
      const work = `Top 10 in process, ${KINDS[kind]}`;
      comparisons.push(
        ...compareLatency(work, `${name}, ${mode}`, latencyOf(ours[index]), latencyOf(peer[index])),
      );
    }
  }
  return comparisons;
}
