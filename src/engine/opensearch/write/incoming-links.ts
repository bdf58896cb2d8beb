import type { IncomingLinks } from '../../writing.js';
import { type Clause, term, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { inPages, PAGE_SIZE, scan } from '../client/requests.js';
import {
  digestOf,
  loadEntries,
  REFERENCES_ONLY,
  type Reference,
  referenceOf,
  type StoredLinks,
} from '../layout/stored.js';
import { EntrySender } from './entry-sender.js';

interface Target extends Reference {
  readonly digest?: string | number;
  readonly newLinks?: StoredLinks;
}

async function* findTargets(cluster: Cluster, query: Clause): AsyncGenerator<Target[]> {
  const fields = [...REFERENCES_ONLY.docvalue_fields, 'linksDigest'];
  const body = { query, size: PAGE_SIZE, ...REFERENCES_ONLY, docvalue_fields: fields };
  for await (const hits of scan(cluster, body)) {
    yield hits.map((hit) => ({ ...referenceOf(hit), digest: hit.fields.linksDigest?.[0] }));
  }
}

async function* findChanged(cluster: Cluster, areaPrefix: string, links: Iterable<IncomingLinks>) {
  for (const page of inPages(links)) {
    const byUrl = new Map(
      page.map(({ url, count, texts }) => [url, count > 0 ? { areaPrefix, count, texts } : undefined]),
    );
    for await (const targets of findTargets(cluster, terms('url', [...byUrl.keys()]))) {
      const linked = targets.map((target) => ({ ...target, newLinks: byUrl.get(target.url) }));
      yield linked.filter(({ newLinks, digest }) => (newLinks && digestOf(newLinks)) !== digest);
    }
  }
}

async function* findChangedOrUnlinked(cluster: Cluster, areaPrefix: string, links: Iterable<IncomingLinks>) {
  const linkedUrls = new Set<string>();
  for (const page of inPages(links)) {
    for (const { url } of page) linkedUrls.add(url);
    yield* findChanged(cluster, areaPrefix, page);
  }
  for await (const targets of findTargets(cluster, term('linksArea', areaPrefix))) {
    yield targets.filter(({ url }) => !linkedUrls.has(url));
  }
}

export function replaceLinks(cluster: Cluster, areaPrefix: string, links: Iterable<IncomingLinks>) {
  return indexAgain(cluster, findChangedOrUnlinked(cluster, areaPrefix, links));
}

export function updateLinks(cluster: Cluster, areaPrefix: string, links: Iterable<IncomingLinks>) {
  return indexAgain(cluster, findChanged(cluster, areaPrefix, links));
}

/** Links are part of the document that they lead to, so each one whose links changed is indexed again. */
async function indexAgain(cluster: Cluster, targets: AsyncIterable<Target[]>): Promise<void> {
  const sender = new EntrySender(cluster);
  for await (const changed of targets) {
    for await (const entry of loadEntries<Target>(cluster, changed, { realtime: true })) {
      await sender.add({ ...entry, links: entry.reference.newLinks });
    }
  }
  // A document that is refused now stays as it was, with its old links.
  await sender.flush();
}
