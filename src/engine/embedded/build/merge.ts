/** Merges segments into one, with no new analysis. Deleted documents are left out, and ACL updates written in. */
import { Heap } from '../heap.js';
import { rowAt } from '../segment/columns.js';
import type { LiveSegment } from '../segment/live-segment.js';
import { END, PostingsCursor } from '../segment/postings.js';
import type { Segment } from '../segment/segment.js';
import type { SegmentWriter } from '../segment/segment-writer.js';
import { ByteReader } from '../storage/bytes.js';
import type { SortedTable } from '../storage/sorted-table.js';

export const DROPPED = -1;

/** For each source, the number that each of its documents has in the merged segment, or `DROPPED`. */
export function renumberDocuments(sources: readonly LiveSegment[]): Int32Array[] {
  let next = 0;
  return sources.map((live) => {
    return new Int32Array(live.segment.documentCount).map((_, document) =>
      live.isDeleted(document) ? DROPPED : next++,
    );
  });
}

/** Writes the live documents of the sources, in their order, as one segment. */
export function mergeSegments(sources: readonly LiveSegment[], writer: SegmentWriter): void {
  for (const live of sources) {
    const copy = live.holdsLinkText ? copyLinkText : copyDocument;
    for (const document of live.liveDocuments()) copy(live, document, writer);
  }
  const segments = sources.map(({ segment }) => segment);
  const newTermEntries = mergeTerms(segments, renumberDocuments(sources), writer);
  mergeKeys(segments, newTermEntries, writer);
  writer.finish();
}

function copyDocument(live: LiveSegment, document: number, writer: SegmentWriter): void {
  const { segment } = live;
  const { text, summary } = segment.storedBytesOf(document);
  writer.output.copy(text);
  writer.run.copy(summary);
  const row = rowAt(document, (name) => segment.column(name));
  row.acls = live.aclOf(document);
  writer.endDocument(row, segment.urlOf(document));
}

function copyLinkText({ segment }: LiveSegment, row: number, writer: SegmentWriter): void {
  writer.output.copy(segment.storedBytesOf(row).text);
  writer.endDocument({
    ids: segment.column('ids')[row],
    linkCounts: segment.column('linkCounts')[row],
    textLengths: segment.column('textLengths')[row],
  });
}

/** Gives, for each source, the new entry of each of its terms, or `DROPPED`. */
function mergeTerms(
  segments: readonly Segment[],
  newNumbers: Int32Array[],
  writer: SegmentWriter,
): Int32Array[] {
  const newEntries = segments.map((segment) => new Int32Array(segment.terms.count));
  for (const { key, entries } of inKeyOrder(segments.map((segment) => segment.terms))) {
    for (const { source, entry } of entries) {
      copyPostings(segments[source], entry, newNumbers[source], writer);
    }
    const newEntry = writer.postings.documentFrequency > 0 ? writer.endTerm(key) : DROPPED;
    for (const { source, entry } of entries) newEntries[source][entry] = newEntry;
  }
  return newEntries;
}

const positions = new ByteReader();

function copyPostings(
  segment: Segment,
  termEntry: number,
  newNumbers: Int32Array,
  { output, postings }: SegmentWriter,
): void {
  const cursor = new PostingsCursor(segment.file, segment.termInfoAt(termEntry));
  for (let document = cursor.seek(0); document !== END; document = cursor.advance()) {
    if (newNumbers[document] === DROPPED) continue;
    const length = cursor.placeOnPositions(positions);
    output.copy(positions.bytes, positions.offset, positions.offset + length);
    postings.add(newNumbers[document], cursor.textCount(), cursor.otherCounts(), length);
  }
}

function mergeKeys(segments: readonly Segment[], newTermEntries: Int32Array[], writer: SegmentWriter): void {
  for (const { key, entries } of inKeyOrder(segments.map((segment) => segment.keys))) {
    const terms = entries.map(
      ({ source, entry }) => newTermEntries[source][segments[source].keys.valueAt(entry)],
    );
    for (const term of new Set(terms)) {
      if (term !== DROPPED) writer.addKey(key, term);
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
