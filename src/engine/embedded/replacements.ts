/** Applies a commit's changes, which name documents by URL, to the segments, which number them. */
import type { Changes } from '../writing.js';
import { urlHashOf } from './segment/columns.js';
import type { LiveSegment } from './segment/live-segment.js';
import { BYTE_BITS, bitAt, setBit } from './storage/bytes.js';

/**
 * Leaves one live document for each URL, the last one added, and none for the removed URLs. Link text
 * outlives a replacement and goes with a removal. Segments that are left empty are dropped.
 */
export function applyChanges(
  current: readonly LiveSegment[],
  added: readonly LiveSegment[],
  { removedUrls, aclUpdates = [] }: Omit<Changes, 'batches'>,
): LiveSegment[] {
  const superseded = new UrlMap<true>();
  const newest = added.toReversed().map((live) => withoutRepeats(live, superseded));
  const kept = current.filter((live) => !live.holdsLinkText);
  const replaced = [...kept.map((live) => live.without([...superseded.findIn(live).keys()])), ...newest];

  const removed = UrlMap.of(removedUrls.map((url) => [url, true]));
  const newAcls = UrlMap.of(aclUpdates.map(({ url, acl }) => [url, acl]));
  const removedIds = new Set<number>();
  const documents = replaced.map((live) => {
    const gone = [...removed.findIn(live).keys()];
    for (const document of gone) removedIds.add(live.segment.column('ids')[document]);
    return live.without(gone).withAcls(newAcls.findIn(live));
  });
  const links = current.filter((live) => live.holdsLinkText).map((live) => withoutIds(live, removedIds));
  return [...documents, ...links].filter((live) => live.liveCount > 0);
}

/** Deletes the documents whose URLs were seen in a later place, and adds the others to `seen`. */
function withoutRepeats(live: LiveSegment, seen: UrlMap<true>): LiveSegment {
  const { segment } = live;
  const urlHashes = segment.column('urlHashes');
  const repeats: number[] = [];
  for (let document = segment.documentCount - 1; document >= 0; document--) {
    const url = () => segment.urlOf(document);
    if (seen.get(urlHashes[document], url)) repeats.push(document);
    else seen.set(urlHashes[document], url, true);
  }
  return live.without(repeats);
}

export function withoutIds(live: LiveSegment, ids: ReadonlySet<number>): LiveSegment {
  return ids.size === 0 ? live : live.without(liveWithValueIn(live, live.segment.column('ids'), ids));
}

/** Each commit goes through a column of every segment, and a bit for each sought value spares it most look-ups. */
const SIEVE_BITS = 1 << 20;
const sieve = new Uint8Array(SIEVE_BITS / BYTE_BITS);

/** The live documents that have one of these integers in the column. */
function liveWithValueIn(
  live: LiveSegment,
  column: Int32Array | Float64Array,
  values: ReadonlySet<number> | ReadonlyMap<number, unknown>,
): number[] {
  sieve.fill(0);
  for (const value of values.keys()) setBit(sieve, value & (SIEVE_BITS - 1));
  const found: number[] = [];
  for (let document = 0; document < column.length; document++) {
    if (bitAt(sieve, column[document] & (SIEVE_BITS - 1)) === 0) continue;
    if (values.has(column[document]) && !live.isDeleted(document)) found.push(document);
  }
  return found;
}

type LazyUrl = () => string;

/** Reads a URL from its file only when two hashes are equal. The last value that was set wins. */
class UrlMap<Value> {
  private readonly byHash = new Map<number, { url: LazyUrl; value: Value }[]>();

  static of<Value>(entries: readonly (readonly [string, Value])[]): UrlMap<Value> {
    const map = new UrlMap<Value>();
    for (const [url, value] of entries) map.set(urlHashOf(url), () => url, value);
    return map;
  }

  set(hash: number, url: LazyUrl, value: Value): void {
    this.byHash.set(hash, [{ url, value }, ...(this.byHash.get(hash) ?? [])]);
  }

  get(hash: number, url: LazyUrl): Value | undefined {
    return this.byHash.get(hash)?.find((known) => known.url() === url())?.value;
  }

  /** The live documents whose URLs are here, with their values. */
  findIn(live: LiveSegment): Map<number, Value> {
    const found = new Map<number, Value>();
    if (this.byHash.size === 0) return found;
    const urlHashes = live.segment.column('urlHashes');
    for (const document of liveWithValueIn(live, urlHashes, this.byHash)) {
      const value = this.get(urlHashes[document], () => live.segment.urlOf(document));
      if (value !== undefined) found.set(document, value);
    }
    return found;
  }
}
