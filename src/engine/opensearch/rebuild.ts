/**
 * Analyses every stored document again into a new index, which replaces the old one in one step. That
 * is both `yserver rebuild` and the migration of an older layout. Searches go on meanwhile, and writing
 * is blocked, so that no indexer's work is lost in the swap.
 */
import type { OpenSearchOptions } from '../../../config/config.js';
import { messageOf, YserverError } from '../../core/errors.js';
import { exists } from './client/clauses.js';
import { Cluster } from './client/cluster.js';
import { noIndex } from './client/failures.js';
import { count, fetchByIds, PAGE_SIZE, refresh, scan } from './client/requests.js';
import { copyCommitMarks } from './layout/commits.js';
import { createIndex } from './layout/index-definition.js';
import {
  checkReadable,
  generationOf,
  indexName,
  isGenerationOf,
  liveIndexName,
  resolveNames,
} from './layout/index-names.js';
import { idOf, loadEntries, REFERENCES_ONLY, referenceOf } from './layout/stored.js';
import { EntrySender } from './write/entry-sender.js';

export interface RebuildReport {
  readonly index: string;
  readonly documents: number;
}

export interface RebuildOptions {
  /** Stops the copy, and leaves the old index as it was. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (documents: number) => void;
}

async function copyIndex(
  from: Cluster,
  to: Cluster,
  { signal, onProgress }: RebuildOptions,
): Promise<number> {
  const sender = new EntrySender(to);
  let copied = 0;
  await refresh(from);
  for await (const hits of scan(from, { query: exists('url'), size: PAGE_SIZE, ...REFERENCES_ONLY })) {
    const references = hits.map(referenceOf);
    const ids = references.map(({ url }) => idOf(url));
    const present = await fetchByIds(to, ids, { fields: [], realtime: true });
    const missing = references.filter((_, at) => !present[at]);
    copied += references.length - missing.length;
    const entries = loadEntries(from, missing, { realtime: true });
    for await (const { document, links, origin } of entries) {
      signal?.throwIfAborted();
      await sender.add({ document, links, origin });
      copied++;
    }
    onProgress?.(copied);
  }
  const [rejected] = await sender.flush();
  if (rejected) {
    throw new YserverError('failure', 'rebuild-failed', `Cannot copy ${rejected.url}. ${rejected.cause}.`);
  }
  await copyCommitMarks(from, to);
  await refresh(to);
  return copied;
}

/** Deletes what an interrupted rebuild left. One that still runs then fails, and harms nothing. */
async function deleteUnfinished(live: Cluster): Promise<void> {
  for (const name of await resolveNames(live, `${live.index}-v*-filling`)) {
    if (isGenerationOf(live.index, name)) await live.send({ method: 'DELETE', path: `/${name}` });
  }
}

async function replaceIndex(
  live: Cluster,
  oldName: string,
  index: string,
  options: RebuildOptions,
): Promise<RebuildReport> {
  const next = new Cluster(live.options, `${index}-filling`).bePatient();
  try {
    await createIndex(next, index).catch((error) => {
      if (!messageOf(error).includes('resource_already_exists_exception')) throw error;
    });
    const documents = await copyIndex(live, next, options);
    const actions = [
      { remove: { index, alias: next.index } },
      { add: { index, alias: live.index } },
      { remove_index: { index: oldName } },
    ];
    await live.send({ method: 'POST', path: '/_aliases', body: { actions } });
    return { index, documents };
  } finally {
    await next.close();
  }
}

/**
 * The new index is named after the old one, which stays blocked. So a migration goes on where a killed
 * one stopped, and machines that start it together fill one index.
 */
async function migrate(live: Cluster, oldName: string, options: RebuildOptions): Promise<RebuildReport> {
  const index = indexName(live.index, generationOf(oldName));
  try {
    await blockWriting(live, oldName);
    return await replaceIndex(live, oldName, index, options);
  } catch (error) {
    const hasAnotherFinished = (await liveIndexName(live).catch(() => undefined)) === index;
    if (!hasAnotherFinished) throw error;
    return { index, documents: await count(live, exists('url')) };
  }
}

function blockWriting(live: Cluster, name: string): Promise<unknown> {
  return live.send({ method: 'PUT', path: `/${name}/_block/write` });
}

async function rebuild(live: Cluster, oldName: string, options: RebuildOptions): Promise<RebuildReport> {
  await deleteUnfinished(live);
  await blockWriting(live, oldName);
  try {
    return await replaceIndex(live, oldName, indexName(live.index, Date.now()), options);
  } catch (error) {
    const unblock = { method: 'PUT', path: `/${oldName}/_settings`, body: { 'blocks.write': null } } as const;
    await Promise.allSettled([live.sendOnce(unblock)]);
    throw error;
  }
}

export async function rebuildIndex(
  settings: OpenSearchOptions,
  options: RebuildOptions = {},
): Promise<RebuildReport> {
  const live = new Cluster(settings);
  try {
    const oldName = await liveIndexName(live);
    if (!oldName) throw noIndex(live.index);
    const replace = checkReadable(oldName).isOlder ? migrate : rebuild;
    return await replace(live.bePatient(), oldName, options);
  } finally {
    await live.close();
  }
}

const PROGRESS_MILLISECONDS = 10_000;

/** Whoever first meets an older index migrates it, and says so on standard error. */
export async function migrateIfOlder(settings: OpenSearchOptions, signal?: AbortSignal): Promise<void> {
  const live = new Cluster(settings);
  try {
    const oldName = await liveIndexName(live);
    if (!oldName || !checkReadable(oldName).isOlder) return;
    const total = await count(live, exists('url'));
    let reportedAt = Number.NEGATIVE_INFINITY;
    const onProgress = (copied: number) => {
      if (performance.now() - reportedAt < PROGRESS_MILLISECONDS) return;
      reportedAt = performance.now();
      process.stderr.write(
        `Upgrading the OpenSearch index "${live.index}": ${copied} of ${total} documents.\n`,
      );
    };
    onProgress(0);
    await migrate(live.bePatient(), oldName, { signal, onProgress });
  } finally {
    await live.close();
  }
}
