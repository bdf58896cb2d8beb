import { crc32 } from 'node:zlib';
import type { AclUpdate } from '../writing.js';
import type { LiveSegment } from './live-segment.js';

/**
 * Leaves one live document for each URL, the last one added, and none for the removed URLs. Link text
 * outlives a replacement and goes with a removal. Segments that are left empty are dropped.
 */
export function applyChanges(
  current: readonly LiveSegment[],
  added: readonly LiveSegment[],
  removedUrls: readonly string[],
): LiveSegment[] {
  const removed = new UrlSet();
  const superseded = new UrlSet();
  for (const url of removedUrls) {
    removed.add(crc32(url) | 0, () => url);
    superseded.add(crc32(url) | 0, () => url);
  }

  const addedNewestFirst = added.toReversed().map((live) => {
    const { segment } = live;
    const { urlHashes } = segment.columns;
    const stale: number[] = [];
    for (let document = segment.documentCount - 1; document >= 0; document--) {
      const url = () => segment.urlOf(document);
      if (superseded.has(urlHashes[document], url)) stale.push(document);
      else superseded.add(urlHashes[document], url);
    }
    return live.without(stale);
  });
  const kept = current.map((live) =>
    live.without(documentsIn(live.holdsLinkText ? removed : superseded, live)),
  );
  return [...kept, ...addedNewestFirst].filter((live) => live.liveCount > 0);
}

export function withAcls(live: LiveSegment, updates: readonly AclUpdate[]): LiveSegment {
  if (live.holdsLinkText) return live;
  const acls = new Map<number, string>();
  for (const { url, acl } of updates) {
    const document = live.documentAt(url);
    if (document !== undefined) acls.set(document, acl);
  }
  return live.withAcls([...acls]);
}

function documentsIn(urls: UrlSet, { segment, deletions }: LiveSegment): number[] {
  if (urls.isEmpty) return [];
  const { urlHashes } = segment.columns;
  const found: number[] = [];
  for (let document = 0; document < segment.documentCount; document++) {
    if (!urls.mayHave(urlHashes[document]) || deletions.has(document)) continue;
    if (urls.has(urlHashes[document], () => segment.urlOf(document))) found.push(document);
  }
  return found;
}

type LazyUrl = () => string;

/** Reads a URL from its file only when two hashes are equal. */
class UrlSet {
  private readonly byHash = new Map<number, LazyUrl[]>();

  get isEmpty(): boolean {
    return this.byHash.size === 0;
  }

  add(hash: number, url: LazyUrl): void {
    this.byHash.set(hash, [...(this.byHash.get(hash) ?? []), url]);
  }

  mayHave(hash: number): boolean {
    return this.byHash.has(hash);
  }

  has(hash: number, url: LazyUrl): boolean {
    return this.byHash.get(hash)?.some((known) => known() === url()) ?? false;
  }
}
