import type { OpenSearchOptions } from '../../../config/config.js';
import { YserverError } from '../../core/errors.js';
import { exists } from './client/clauses.js';
import { Cluster } from './client/cluster.js';
import { noIndex } from './client/failures.js';
import { PAGE_SIZE, refresh, scan } from './client/requests.js';
import { copyCommitMarks } from './layout/commits.js';
import { createIndex } from './layout/index-definition.js';
import {
  checkReadable,
  indexName,
  isGenerationOf,
  liveIndexName,
  resolveNames,
} from './layout/index-names.js';
import { loadEntries, REFERENCES_ONLY, referenceOf } from './layout/stored.js';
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
    const entries = loadEntries(from, hits.map(referenceOf), { realtime: true });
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

async function replaceIndex(live: Cluster, oldName: string, options: RebuildOptions): Promise<RebuildReport> {
  const index = indexName(live.index, Date.now());
  const next = new Cluster(live.options, `${index}-filling`).bePatient();
  try {
    await createIndex(next, index);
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
 * Analyses every stored document again into a new index, which replaces the old one in one step.
 * Searches go on meanwhile. Writing is blocked, so that no indexer's work is lost in the swap.
 */
export async function rebuildIndex(settings: OpenSearchOptions, options: RebuildOptions = {}) {
  const live = new Cluster(settings);
  try {
    const oldName = await liveIndexName(live);
    if (!oldName) throw noIndex(live.index);
    checkReadable(oldName);
    await deleteUnfinished(live.bePatient());
    await live.send({ method: 'PUT', path: `/${oldName}/_block/write` });
    return await replaceIndex(live, oldName, options).catch(async (error) => {
      const unblock = {
        method: 'PUT',
        path: `/${oldName}/_settings`,
        body: { 'blocks.write': null },
      } as const;
      await Promise.allSettled([live.sendOnce(unblock)]);
      throw error;
    });
  } finally {
    await live.close();
  }
}
