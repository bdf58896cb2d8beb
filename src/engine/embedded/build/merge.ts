import { Heap } from '../heap.js';
import type { LiveSegment } from '../live-segment.js';
import { END } from '../segment/postings-cursor.js';
import type { PostingsWriter } from '../segment/postings-writer.js';
import type { Segment } from '../segment/segment.js';
import type { SegmentWriter } from '../segment/segment-writer.js';
import type { SortedTable } from '../storage/sorted-table.js';

export const DROPPED = -1;

/** For each source, the number that each of its documents has in the merged segment, or `DROPPED`. */
export function renumberDocuments(sources: readonly LiveSegment[]): Int32Array[] {
  let next = 0;
  return sources.map(({ segment, deletions }) => {
    return new Int32Array(segment.documentCount).map((_, document) =>
      deletions.has(document) ? DROPPED : next++,
    );
  });
}

/** Writes the live documents of the sources, in their order, as one segment. Nothing is analysed again. */
export function mergeSegments(sources: readonly LiveSegment[], writer: SegmentWriter): void {
  for (const live of sources) {
    for (const document of live.liveDocuments()) {
      writer.addDocument(live.segment.rowOf(document, live.aclOf(document)), live.segment.bytesOf(document));
    }
  }
  const segments = sources.map(({ segment }) => segment);
  const newTermEntries = mergeTerms(segments, renumberDocuments(sources), writer);
  mergeLemmas(segments, newTermEntries, writer);
  writer.finish();
}

/** Gives, for each source, the new entry of each of its terms, or `DROPPED`. */
function mergeTerms(
  segments: readonly Segment[],
  newNumbers: Int32Array[],
  writer: SegmentWriter,
): Int32Array[] {
  const newEntries = segments.map((segment) => new Int32Array(segment.terms.count));
  for (const { key, entries } of inKeyOrder(segments.map((segment) => segment.terms))) {
    writer.postings.startTerm();
    for (const { source, entry } of entries) {
      copyPostings(segments[source], entry, newNumbers[source], writer.postings);
    }
    const newEntry = writer.postings.documentCount > 0 ? writer.endTerm(key) : DROPPED;
    for (const { source, entry } of entries) newEntries[source][entry] = newEntry;
  }
  return newEntries;
}

function copyPostings(
  segment: Segment,
  termEntry: number,
  newNumbers: Int32Array,
  target: PostingsWriter,
): void {
  const cursor = segment.cursor(segment.postingsOf(termEntry));
  for (; cursor.document !== END; cursor.next()) {
    if (newNumbers[cursor.document] === DROPPED) continue;
    cursor.addZoneCounts(target.zoneCounts);
    cursor.copyPositions(target.positions);
    target.addDocument(newNumbers[cursor.document]);
  }
}

function mergeLemmas(
  segments: readonly Segment[],
  newTermEntries: Int32Array[],
  writer: SegmentWriter,
): void {
  for (const { key, entries } of inKeyOrder(segments.map((segment) => segment.lemmas))) {
    const terms = entries.map(
      ({ source, entry }) => newTermEntries[source][segments[source].lemmas.valueAt(entry)],
    );
    for (const term of new Set(terms)) {
      if (term !== DROPPED) writer.addLemma(key, term);
    }
  }
}

interface SourceEntry {
  readonly source: number;
  readonly entry: number;
}

/** Each distinct key of the tables, with its entries in the order of the tables. */
function* inKeyOrder(tables: readonly SortedTable[]): Generator<{ key: string; entries: SourceEntry[] }> {
  const heads = new Heap<SourceEntry & { key: string }>(
    (first, second) => first.key < second.key || (first.key === second.key && first.source < second.source),
  );
  for (const [source, table] of tables.entries()) {
    if (table.count > 0) heads.push({ source, entry: 0, key: table.keyAt(0) });
  }
  while (heads.size > 0) {
    const { key } = heads.top;
    const entries: SourceEntry[] = [];
    while (heads.size > 0 && heads.top.key === key) {
      const { source, entry } = heads.top;
      entries.push(heads.top);
      if (entry + 1 === tables[source].count) heads.removeTop();
      else heads.replaceTop({ source, entry: entry + 1, key: tables[source].keyAt(entry + 1) });
    }
    yield { key, entries };
  }
}
