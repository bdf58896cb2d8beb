import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { Client } from '@opensearch-project/opensearch';
import type { Config } from '../../config/config.js';
import { loadConfig } from '../../config/load.js';
import type { IndexReport } from '../../indexers/report.js';
import { runIndex } from '../../indexers/run/run-index.js';
import { openSearcher } from '../../src/search/searcher.js';
import type { Searcher } from '../../src/search/types.js';
import { writeConfig } from '../support/files.js';
import { type Collection, DEPTH, type Rankings } from './collection.js';

function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

function writePages({ documents }: Collection, folder: string): string {
  mkdirSync(folder, { recursive: true });
  for (const { name, title, text } of documents) {
    const page = `<!doctype html><meta charset="utf-8"><title>${escapeHtml(title)}</title><p>${escapeHtml(text)}</p>`;
    writeFileSync(join(folder, name), page);
  }
  return folder;
}

async function deleteIndexes(url: string, name: string): Promise<void> {
  const client = new Client({ node: url });
  await client.indices.delete({ index: `${name}*` });
  await client.close();
}

interface Setup {
  readonly folder: string;
  /** For the OpenSearch engine. */
  readonly openSearchUrl?: string;
  /** Top-level keys of the config, where the defaults are not wanted. */
  readonly settings?: object;
}

/** Indexes a collection and lends its searcher. */
export async function withSearcher<T>(
  collection: Collection,
  { folder, openSearchUrl, settings }: Setup,
  use: (searcher: Searcher, config: Config, report: IndexReport) => Promise<T>,
): Promise<T> {
  const { site } = collection;
  const index = `relevance-ours-${process.pid}-`;
  const area = site
    ? { FilePrefix: site.folder, Include: '*.html', Exclude: site.exclude }
    : { FilePrefix: writePages(collection, join(folder, 'pages')) };
  const engine = openSearchUrl ? { OpenSearch: { Url: openSearchUrl, Index: `${index}a`, Replicas: 0 } } : {};
  mkdirSync(folder, { recursive: true });
  const config = await loadConfig(writeConfig(folder, { IndexedArea: area, Engine: engine, ...settings }));
  let searcher: Searcher | undefined;
  try {
    const report = await runIndex(config, {});
    searcher = await openSearcher(config);
    return await use(searcher, config, report);
  } finally {
    await searcher?.close();
    if (openSearchUrl) await deleteIndexes(openSearchUrl, index);
  }
}

export async function rankByUs(
  searcher: Searcher,
  { queries, site }: Collection,
  { semantic = true, depth = DEPTH } = {},
): Promise<Rankings> {
  const rankings: string[][] = [];
  for (const { text } of queries) {
    // Judgements name each copy by itself.
    const { results } = await searcher.search({ text, numdoc: depth, passages: 0, copies: 'all', semantic });
    const nameOf = (address: string) => (site ? relative(site.folder, address) : basename(address));
    rankings.push(results.map(({ address }) => nameOf(address)));
  }
  return rankings;
}
