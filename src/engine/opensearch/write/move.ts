import type { Catalog } from '../../../catalog/catalog.js';
import { readSegmentList, writeSegmentList } from '../../../catalog/segment-list.js';
import { removeUnlistedSegments } from '../../embedded/segment-files.js';
import type { Cluster } from '../client/cluster.js';
import { identityOf, publish } from '../layout/commits.js';
import type { StoredLinks } from '../layout/stored.js';
import { EntrySender, originOf, type WriterSettings } from './entry-sender.js';

/**
 * Sends the embedded index of this catalog, if it has one, to OpenSearch. The segments are then
 * deleted: the catalog goes on without them, so a return to them would show outdated documents.
 */
export async function moveEmbeddedIndex(cluster: Cluster, catalog: Catalog, settings: WriterSettings) {
  if (readSegmentList(catalog).entries.length === 0) return;
  const { readEmbeddedIndex } = await import('../../embedded/export.js');
  const identity = identityOf(catalog);
  const embedded = readEmbeddedIndex(catalog.indexDir);
  try {
    const linksByUrl = new Map<string, StoredLinks>();
    for (const { url, areaPrefix, count, texts } of embedded.incomingLinks()) {
      linksByUrl.set(url, { areaPrefix, count, texts });
    }
    const sender = new EntrySender(cluster);
    for (const document of embedded.documents()) {
      const origin = originOf(document.url, identity.id, settings);
      await sender.add({ document, origin, links: linksByUrl.get(document.url) });
    }
    // What is refused is then missing, so the run reads it again and records why.
    await sender.flush();
  } finally {
    embedded.close();
  }
  await publish(cluster, identity);
  writeSegmentList(catalog, []);
  removeUnlistedSegments(catalog.indexDir, new Set());
}
