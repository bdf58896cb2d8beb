import type { Catalog } from '../../catalog/catalog.js';
import type {
  AclUpdate,
  Changes,
  EngineWriter,
  ExpectedDocuments,
  IncomingLinks,
  KnownDocuments,
} from '../writing.js';
import { sendAll } from './client/bulk.js';
import { term } from './client/clauses.js';
import { Cluster } from './client/cluster.js';
import { count, fetchByIds, inPages, PAGE_SIZE, refresh, scan } from './client/requests.js';
import { countCommit, establishIdentity, identityOf, isBehind, publish } from './layout/commits.js';
import { ensureIndex } from './layout/index-definition.js';
import { idOf, loadEntries, REFERENCES_ONLY, referenceOf, type Writer } from './layout/stored.js';
import { migrateIfOlder } from './rebuild.js';
import { EntrySender, originOf, type WriterSettings } from './write/entry-sender.js';
import { replaceLinks, updateLinks } from './write/incoming-links.js';
import { moveEmbeddedIndex } from './write/move.js';

/** Of a document that is fetched by its URL alone. It sets how many go into one request. */
const ASSUMED_TEXT_LENGTH = 50_000;

class OpenSearchWriter implements EngineWriter {
  constructor(
    private readonly cluster: Cluster,
    private readonly catalog: Catalog,
    private readonly settings: WriterSettings,
  ) {}

  /** The batches are acknowledged already. */
  async commit({ removedUrls, aclUpdates = [] }: Changes, updateCatalog: () => void): Promise<void> {
    for (const urls of inPages(removedUrls)) await this.#remove(urls);
    await this.#updateAcls(aclUpdates);
    const { id, commits } = identityOf(this.catalog);
    await publish(this.cluster, { id, commits: commits + 1 });
    this.catalog.transaction(() => {
      countCommit(this.catalog);
      updateCatalog();
    });
  }

  async replaceIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void> {
    await replaceLinks(this.cluster, areaPrefix, links);
    await publish(this.cluster, identityOf(this.catalog));
  }

  async updateIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void> {
    await updateLinks(this.cluster, areaPrefix, links);
    await publish(this.cluster, identityOf(this.catalog));
  }

  /** OpenSearch verifies its own checksums, so there is nothing to repair. */
  async findMissing(expected: ExpectedDocuments): Promise<string[]> {
    await moveEmbeddedIndex(this.cluster, this.catalog, this.settings);
    const identity = identityOf(this.catalog);
    if (await isBehind(this.cluster, identity)) return [...expected.indexedUrls()];
    await refresh(this.cluster);
    if ((await count(this.cluster, term('catalog', identity.id))) === expected.count) return [];

    const missing: string[] = [];
    for (const urls of inPages(expected.indexedUrls())) {
      const found = await fetchByIds(this.cluster, urls.map(idOf), { fields: [], realtime: false });
      missing.push(...urls.filter((_, at) => !found[at]));
    }
    return missing;
  }

  async dropStrays(areaPrefix: string, known: KnownDocuments): Promise<void> {
    const query = term('area', areaPrefix);
    if ((await count(this.cluster, query)) === known.count) return;
    for await (const hits of scan(this.cluster, { query, size: PAGE_SIZE, ...REFERENCES_ONLY })) {
      const strays = hits.map(referenceOf).filter(({ url }) => !known.isIndexed(url));
      await this.#remove(strays.map(({ url }) => url));
    }
    await publish(this.cluster, identityOf(this.catalog));
  }

  /** Merges are the cluster's business. */
  async finish(): Promise<void> {}

  close(): Promise<void> {
    return this.cluster.close();
  }

  /** OpenSearch changes a field only by indexing the whole document again, which the stored text allows. */
  async #updateAcls(updates: readonly AclUpdate[]): Promise<void> {
    const latest = new Map(
      updates.map((update) => [update.url, { ...update, textLength: ASSUMED_TEXT_LENGTH }]),
    );
    const sender = new EntrySender(this.cluster);
    for await (const entry of loadEntries(this.cluster, [...latest.values()], { realtime: true })) {
      const { acl } = entry.reference;
      if (acl !== entry.document.acl) await sender.add({ ...entry, document: { ...entry.document, acl } });
    }
    // A document that cannot be given its new rights must not keep its old ones.
    const rejected = await sender.flush();
    await sendAll(
      this.cluster,
      rejected.map(({ url }) => ({ id: idOf(url) })),
    );
  }

  /** Spares what another indexer wrote for an area that this one's config does not have. */
  async #remove(urls: readonly string[]): Promise<void> {
    const ids = urls.map(idOf);
    const found = await fetchByIds<Writer>(this.cluster, ids, {
      fields: ['catalog', 'area'],
      realtime: true,
    });
    const catalogId = identityOf(this.catalog).id;
    const deletions = urls.flatMap((url, at) => {
      const writer = found[at]?._source;
      const own = originOf(url, catalogId, this.settings);
      return writer?.catalog === own.catalog || writer?.area === own.area ? [{ id: ids[at] }] : [];
    });
    await sendAll(this.cluster, deletions);
  }
}

/** Creates the index if there is none. A cluster that is down is reported at once, and later waited for. */
export async function openOpenSearchWriter(
  settings: WriterSettings,
  catalog: Catalog,
): Promise<EngineWriter> {
  const cluster = new Cluster(settings.openSearch);
  try {
    await migrateIfOlder(settings.openSearch);
    await ensureIndex(cluster);
    establishIdentity(catalog);
  } catch (error) {
    await cluster.close();
    throw error;
  }
  return new OpenSearchWriter(cluster.bePatient(), catalog, settings);
}
