import { isStemmedLanguage } from '../../../analysis/lemmas.js';
import { ANALYSIS_VERSION } from '../../../analysis/tokenizer.js';
import { ZONES } from '../../../analysis/zones.js';
import type { IndexDocument } from '../../../core/document.js';
import type { DocumentSummary } from '../../engine.js';
import { ByteReader } from '../storage/bytes.js';
import { FileReader, newerFile } from '../storage/file-reader.js';
import { KeyFilter } from '../storage/key-filter.js';
import type { PageCache } from '../storage/page-cache.js';
import { SortedTable } from '../storage/sorted-table.js';
import { leadingHeadingsIn, summaryIn } from './card.js';
import {
  type Columns,
  type DocumentRow,
  type Labels,
  type SegmentDescription,
  TERM_COLUMNS,
} from './layout.js';
import { PostingsCursor } from './postings-cursor.js';
import type { TermPostings } from './postings-format.js';
import type { DocumentBytes } from './segment-writer.js';
import { StoredDocument } from './stored-document.js';

/** An open segment file. It knows nothing of deletions. */
export class Segment {
  readonly file: FileReader<SegmentDescription>;
  readonly documentCount: number;
  readonly terms: SortedTable;
  readonly lemmas: SortedTable;
  readonly urls: SortedTable;
  readonly addresses: SortedTable;
  readonly termFilter: KeyFilter;
  readonly lemmaFilter: KeyFilter;
  private loadedColumns: Columns | undefined;
  private loadedLabels: Labels | undefined;
  private loadedLanguages: string[] | undefined;

  constructor(path: string, cache: PageCache) {
    this.file = new FileReader(path, cache);
    const { analysisVersion, documentCount, terms, lemmas, urls, addresses, termFilter, lemmaFilter } =
      this.file.description;
    if (analysisVersion > ANALYSIS_VERSION) {
      this.file.close();
      throw newerFile(path, 'text analysis', analysisVersion, ANALYSIS_VERSION);
    }
    this.documentCount = documentCount;
    this.terms = new SortedTable(this.file, terms);
    this.lemmas = new SortedTable(this.file, lemmas);
    this.urls = new SortedTable(this.file, urls);
    this.addresses = new SortedTable(this.file, addresses);
    this.termFilter = new KeyFilter(this.file, termFilter);
    this.lemmaFilter = new KeyFilter(this.file, lemmaFilter);
  }

  get columns(): Columns {
    this.loadedColumns ??= this.readColumns();
    return this.loadedColumns;
  }

  get labels(): Labels {
    const { offset, length } = this.file.description.labels;
    this.loadedLabels ??= JSON.parse(this.file.bytesOnce(offset, length).toString()) as Labels;
    return this.loadedLabels;
  }

  /** The languages of its documents that have stems of their own. */
  get stemmedLanguages(): readonly string[] {
    this.loadedLanguages ??= this.labels.all
      .filter(([field, value]) => field === 'language' && isStemmedLanguage(value))
      .map(([, value]) => value);
    return this.loadedLanguages;
  }

  postingsOf(termEntry: number): TermPostings {
    const { terms } = this;
    return {
      offset: terms.valueAt(termEntry, TERM_COLUMNS.offset),
      documentCount: terms.valueAt(termEntry, TERM_COLUMNS.documentCount),
      positionsLength: terms.valueAt(termEntry, TERM_COLUMNS.positionsLength),
      entriesLength: terms.valueAt(termEntry, TERM_COLUMNS.entriesLength),
    };
  }

  cursor(postings: TermPostings, from = 0): PostingsCursor {
    return new PostingsCursor(this.file, postings, from);
  }

  urlOf(document: number): string {
    return this.urls.keyAt(this.columns.urlRanks[document]);
  }

  /** Ascending. There are several if the URL was added more than once before a flush. */
  documentsAt(url: string): number[] {
    const { start, end } = this.urls.equalTo(url);
    return Array.from({ length: end - start }, (_, index) => this.urls.valueAt(start + index));
  }

  stored(document: number): StoredDocument {
    return new StoredDocument(this.file, this.columns.storedOffsets[document]);
  }

  summaryOf(document: number): DocumentSummary {
    return summaryIn(this.cardOf(document), this.urlOf(document), this.columns.modified[document]);
  }

  leadingHeadingsOf(document: number): string[] {
    return leadingHeadingsIn(this.cardOf(document));
  }

  /** For copying a document into another segment as it is. */
  bytesOf(document: number): DocumentBytes {
    const { file, columns } = this;
    return {
      card: (output) =>
        output.copy(file.bytesOnce(columns.cardOffsets[document], columns.cardLengths[document])),
      stored: (output) =>
        output.copy(file.bytesOnce(columns.storedOffsets[document], columns.storedLengths[document])),
    };
  }

  wholeDocument(document: number, acl: string): IndexDocument {
    const stored = this.stored(document);
    const id = this.columns.ids[document];
    return { ...this.summaryOf(document), id, acl, text: stored.text(), headings: stored.headings() };
  }

  rowOf(document: number, acl: string): DocumentRow {
    const { columns, labels } = this;
    return {
      id: columns.ids[document],
      url: this.urlOf(document),
      acl,
      modified: columns.modified[document],
      depth: columns.depths[document],
      linkCount: columns.linkCounts[document],
      zoneLengths: columns.zoneLengths.subarray(document * ZONES.length, (document + 1) * ZONES.length),
      labels: labels.sets[columns.labelSets[document]].map((label) => labels.all[label]),
    };
  }

  close(): void {
    this.file.close();
  }

  private cardOf(document: number): ByteReader {
    const { cardOffsets, cardLengths } = this.columns;
    const card = new ByteReader();
    this.file.place(card, cardOffsets[document], cardLengths[document]);
    return card;
  }

  private readColumns(): Columns {
    const read = (name: keyof Columns): ArrayBuffer => {
      const { offset, length } = this.file.description.columns[name];
      return this.file.copyInto(new Uint8Array(length), offset).buffer;
    };
    return {
      ids: new Float64Array(read('ids')),
      modified: new Float64Array(read('modified')),
      storedOffsets: new Int32Array(read('storedOffsets')),
      storedLengths: new Int32Array(read('storedLengths')),
      cardOffsets: new Int32Array(read('cardOffsets')),
      cardLengths: new Int32Array(read('cardLengths')),
      urlRanks: new Int32Array(read('urlRanks')),
      urlHashes: new Int32Array(read('urlHashes')),
      labelSets: new Int32Array(read('labelSets')),
      aclIds: this.file.description.acls
        ? new Int32Array(read('aclIds'))
        : new Int32Array(this.documentCount),
      depths: new Int32Array(read('depths')),
      linkCounts: new Int32Array(read('linkCounts')),
      zoneLengths: new Int32Array(read('zoneLengths')),
    };
  }
}
