/**
 * A segment is an immutable checked file that holds some documents, numbered from 0:
 *
 *     stored documents, and runs of their cards | postings of each term | four sorted tables | two filters | columns | labels (JSON)
 *
 * The file's description says where each part starts.
 */
import type { Label } from '../../fields.js';
import type { FilterLocation } from '../storage/key-filter.js';
import type { TableLocation } from '../storage/sorted-table.js';

/** One number for each document. */
export interface Columns {
  /** The catalog's number for the document. */
  readonly ids: Float64Array;
  /** NaN when unknown. */
  readonly modified: Float64Array;
  readonly storedOffsets: Int32Array;
  readonly storedLengths: Int32Array;
  readonly cardOffsets: Int32Array;
  readonly cardLengths: Int32Array;
  /** The document's entry in the table of URLs. */
  readonly urlRanks: Int32Array;
  readonly urlHashes: Int32Array;
  /** An index into `Labels.sets`. */
  readonly labelSets: Int32Array;
  /** An index into the segment's distinct ACLs. */
  readonly aclIds: Int32Array;
  readonly depths: Int32Array;
  /** Only in a segment of link text. */
  readonly linkCounts: Int32Array;
  /** Words in each zone: one item for each of `ZONES`, document after document. */
  readonly zoneLengths: Int32Array;
}

/** What the columns say of one document. */
export interface DocumentRow {
  readonly id: number;
  readonly url: string;
  readonly acl: string;
  readonly modified: number;
  readonly depth: number;
  readonly linkCount: number;
  readonly zoneLengths: Iterable<number>;
  readonly labels: readonly Label[];
}

/** Many documents have the same labels, so facets count sets first and filters test each set once. */
export interface Labels {
  readonly all: readonly Label[];
  /** Indexes into `all`. */
  readonly sets: readonly (readonly number[])[];
}

export interface Extent {
  readonly offset: number;
  readonly length: number;
}

export interface SegmentDescription {
  readonly analysisVersion: number;
  readonly documentCount: number;
  /** Term to the numbers of `TERM_COLUMNS`. */
  readonly terms: TableLocation;
  /** Lemma key to the entry of a term, once for each of its terms but the one that is spelt as the key. */
  readonly lemmas: TableLocation;
  /** Of the forms of the terms. */
  readonly termFilter: FilterLocation;
  readonly lemmaFilter: FilterLocation;
  /** URL to document. */
  readonly urls: TableLocation;
  /** What the `url` filter compares, to document. Empty in a segment of link text. */
  readonly addresses: TableLocation;
  readonly columns: Readonly<Record<keyof Columns, Extent>>;
  readonly labels: Extent;
  readonly acls?: readonly string[];
}

/** The numbers of an entry in the table of terms. */
export const TERM_COLUMNS = { offset: 0, documentCount: 1, positionsLength: 2, entriesLength: 3 };
