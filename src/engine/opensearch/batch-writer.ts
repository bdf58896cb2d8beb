import { openCatalog } from '../../catalog/catalog.js';
import type { BatchWriter } from '../writing.js';
import { Cluster } from './client/cluster.js';
import { identityOf } from './layout/commits.js';
import { EntrySender, originOf, type WriterSettings } from './write/entry-sender.js';

function readCatalogId(indexDir: string): string {
  const catalog = openCatalog(indexDir);
  try {
    return identityOf(catalog).id;
  } finally {
    catalog.close();
  }
}

/** Documents go straight into the index, so the `EngineWriter` must have been opened first. */
export function openOpenSearchBatchWriter(settings: WriterSettings): BatchWriter {
  const catalogId = readCatalogId(settings.indexDir);
  const cluster = new Cluster(settings.openSearch).bePatient();
  const sender = new EntrySender(cluster);
  return {
    isFull: false,
    add(document) {
      return sender.add({ document, origin: originOf(document.url, catalogId, settings), keepsLinks: true });
    },
    async flush() {
      return { rejected: await sender.flush() };
    },
    async close() {
      await sender.settle();
      await cluster.close();
    },
  };
}
