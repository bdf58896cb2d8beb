/**
 * A segment is an immutable checked file that holds some documents, numbered from 0:
 *
 *     store | postings | sorted tables | Bloom filters | columns | description
 *
 * The description names each section and says where it lies. An absent section reads as empty.
 *
 * Link text changes when other pages do, so it is a field with segments of its own. Their rows have only
 * the id of the linked document, the number of links, and the text with its postings.
 */
import { ANALYSIS_VERSION } from '../../../analysis/tokenizer.js';
import type { DocumentSummary } from '../../engine.js';
import { BloomFilter, type FilterLocation } from '../storage/bloom-filter.js';
import { ByteReader, UINT32_BYTES } from '../storage/bytes.js';
import { OLDEST_SEARCHABLE_VERSION } from '../storage/file-format.js';
import { FileReader, newerFile, type PageCache } from '../storage/file-reader.js';
import { SortedTable, type TableLocation } from '../storage/sorted-table.js';
import { type Column, type ColumnName, codecOf, type NumberColumnName } from './columns.js';
import type { TermInfo } from './postings.js';
import { leadingHeadingsIn, StoredText, summaryIn } from './store.js';

export interface Extent {
  readonly offset: number;
  readonly length: number;
}

export interface SegmentDescription {
  readonly analysisVersion: number;
  readonly documentCount: number;
  /** The term dictionary: from a term to the four numbers of its `TermInfo`. */
  readonly terms: TableLocation;
  /** From a lemma or variant key to the entry of each of its terms, but the one that is spelt as the key. */
  readonly keys?: TableLocation;
  /** From a URL to its document. */
  readonly urls?: TableLocation;
  /** The same for what the `url` filter compares. */
  readonly addresses?: TableLocation;
  /** Of the forms of the terms, and of the keys. */
  readonly termFilter: FilterLocation;
  readonly keyFilter: FilterLocation;
  readonly columns: Partial<Record<string, Extent>>;
}

/** The order of the numbers in the term dictionary. */
const TERM_INFO = { offset: 0, length: 1, positionsOffset: 2, documentFrequency: 3 };

/** What format 2 called some columns. Only its stored documents are read, to migrate them. */
const FORMER_NAMES: Partial<Record<ColumnName, string>> = {
  summaryOffsets: 'cardOffsets',
  summaryLengths: 'cardLengths',
};

const placed = new ByteReader();

/** An open segment file. It knows nothing of deletions. */
export class Segment {
  readonly file: FileReader<SegmentDescription>;
  readonly documentCount: number;
  readonly terms: SortedTable;
  readonly keys: SortedTable;
  readonly urls: SortedTable;
  readonly addresses: SortedTable;
  readonly termFilter: BloomFilter;
  readonly keyFilter: BloomFilter;
  private readonly columns = new Map<ColumnName, unknown>();

  constructor(path: string, cache: PageCache) {
    const file = new FileReader<SegmentDescription>(path, cache);
    const { description } = file;
    if (description.analysisVersion > ANALYSIS_VERSION) {
      file.close();
      throw newerFile(path, 'text analysis', description.analysisVersion, ANALYSIS_VERSION);
    }
    this.file = file;
    this.documentCount = description.documentCount;
    this.terms = new SortedTable(file, description.terms);
    this.keys = new SortedTable(file, description.keys);
    this.urls = new SortedTable(file, description.urls);
    this.addresses = new SortedTable(file, description.addresses);
    this.termFilter = new BloomFilter(file, description.termFilter);
    this.keyFilter = new BloomFilter(file, description.keyFilter);
  }

  /** If so, only its stored documents can be read, and it has to be migrated before it is searched. */
  get isOutdated(): boolean {
    const { formatVersion, description } = this.file;
    return formatVersion < OLDEST_SEARCHABLE_VERSION || description.analysisVersion < ANALYSIS_VERSION;
  }

  /** It is read whole on first use, and kept. */
  column<Name extends ColumnName>(name: Name): Column<Name> {
    let column = this.columns.get(name) as Column<Name> | undefined;
    if (!column) {
      column = this.columnOnce(name);
      this.columns.set(name, column);
    }
    return column;
  }

  /** For a column that is needed once in a commit, and not worth its memory in between. */
  columnOnce<Name extends ColumnName>(name: Name): Column<Name> {
    const extent = this.extentOf(name);
    const bytes = extent && new Uint8Array(this.file.bytesOnce(extent.offset, extent.length));
    return codecOf(name).read(bytes, this.documentCount) as Column<Name>;
  }

  /** For a column that is needed only for the few documents that are shown. It goes through the page cache. */
  numberAt(name: NumberColumnName, document: number): number {
    const extent = this.extentOf(name);
    if (!extent) return 0;
    const width = extent.length / this.documentCount;
    const offset = extent.offset + document * width;
    if (width === UINT32_BYTES) return this.file.int32(offset);
    this.file.place(placed, offset, width);
    return placed.view.getFloat64(placed.offset, true);
  }

  /** For each of `ZONES`, each document's number of words there. Norms are made from these. */
  zoneLengths(): Int32Array[] {
    const names = [
      'textLengths',
      'headingLengths',
      'titleLengths',
      'descriptionLengths',
      'pathLengths',
    ] as const;
    return names.map((name) => this.column(name));
  }

  termInfoAt(entry: number): TermInfo {
    const { terms } = this;
    return {
      offset: terms.valueAt(entry, TERM_INFO.offset),
      length: terms.valueAt(entry, TERM_INFO.length),
      positionsOffset: terms.valueAt(entry, TERM_INFO.positionsOffset),
      documentFrequency: terms.valueAt(entry, TERM_INFO.documentFrequency),
    };
  }

  urlOf(document: number): string {
    return this.urls.keyAt(this.column('urlRanks')[document]);
  }

  storedText(document: number): StoredText {
    return new StoredText(this.file, this.numberAt('storedOffsets', document));
  }

  summaryOf(document: number): DocumentSummary {
    return summaryIn(this.summaryReader(document), this.urlOf(document), this.numberAt('modified', document));
  }

  leadingHeadingsOf(document: number): string[] {
    return leadingHeadingsIn(this.summaryReader(document));
  }

  /** For copying a document into another segment as it is. Valid until the next read. */
  storedBytesOf(document: number): { text: Buffer; summary: Buffer } {
    const { bytes, offset } = this.summaryReader(document);
    return {
      text: this.file.bytesOnce(
        this.numberAt('storedOffsets', document),
        this.numberAt('storedLengths', document),
      ),
      summary: bytes.subarray(offset, offset + this.numberAt('summaryLengths', document)),
    };
  }

  close(): void {
    this.file.close();
  }

  private extentOf(name: ColumnName): Extent | undefined {
    const { columns } = this.file.description;
    return columns[name] ?? columns[FORMER_NAMES[name] ?? name];
  }

  private summaryReader(document: number): ByteReader {
    const reader = new ByteReader();
    this.file.place(
      reader,
      this.numberAt('summaryOffsets', document),
      this.numberAt('summaryLengths', document),
    );
    return reader;
  }
}
