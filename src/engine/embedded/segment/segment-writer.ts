/**
 * Writes a segment from start to end: first every document, then every term in order, then every key in
 * order. A new segment and a merged one are both written through this.
 */
import { formOf } from '../../../analysis/terms.js';
import { ANALYSIS_VERSION } from '../../../analysis/tokenizer.js';
import { addressOf, compareStrings } from '../../fields.js';
import { BloomFilterWriter } from '../storage/bloom-filter.js';
import { ByteWriter } from '../storage/bytes.js';
import { FileWriter } from '../storage/file-writer.js';
import { SortedTableWriter, type TableLocation } from '../storage/sorted-table.js';
import { type ColumnName, type ColumnWriter, codecOf, type Row } from './columns.js';
import { PostingsWriter, type TermInfo } from './postings.js';
import type { Extent, SegmentDescription } from './segment.js';

/**
 * Summaries are gathered into runs of this size among the texts, and so are the document streams among
 * the positions. What a search reads most then fills few pages of the file.
 */
const RUN_BYTES = 256 * 1024;

export class SegmentWriter {
  documentCount = 0;
  termCount = 0;
  /** Append a document's stored text here before `endDocument`, and its positions before `postings.add`. */
  readonly output: ByteWriter;
  /** Append a document's summary here before `endDocument`. */
  readonly run = new ByteWriter();
  readonly postings = new PostingsWriter();

  private readonly file: FileWriter;
  private readonly terms = new SortedTableWriter();
  private readonly keys = new SortedTableWriter();
  private readonly termFilter = new BloomFilterWriter();
  private readonly keyFilter = new BloomFilterWriter();
  private readonly columns = new Map<ColumnName, ColumnWriter<unknown>>();
  private readonly urls: string[] = [];
  /** What lies in the current run, with offsets into it. Each is recorded once the run has its place. */
  private readonly runSummaries: number[] = [];
  private readonly runTerms: (TermInfo & { readonly term: string })[] = [];
  /** Where the current document or term starts, in the file and in the run. */
  private fileStart = 0;
  private runStart = 0;

  constructor(path: string) {
    this.file = new FileWriter(path);
    this.output = this.file.output;
  }

  get size(): number {
    return this.file.offset;
  }

  /** A row of link text has no URL and no summary. */
  endDocument(row: Row, url?: string): void {
    for (const name in row) this.addValue(name as ColumnName, row[name as ColumnName]);
    this.addValue('storedOffsets', this.fileStart);
    this.addValue('storedLengths', this.file.offset - this.fileStart);
    if (url !== undefined) {
      this.urls.push(url);
      this.runSummaries.push(this.runStart);
      this.addValue('summaryLengths', this.run.length - this.runStart);
    }
    this.documentCount++;
    this.startNext();
  }

  /** Ends the term whose documents were given to `postings`, and gives its entry in the dictionary. */
  endTerm(term: string): number {
    const { runStart: offset, fileStart: positionsOffset } = this;
    const { documentFrequency } = this.postings;
    this.postings.endTerm(this.run);
    this.runTerms.push({
      term,
      offset,
      length: this.run.length - offset,
      positionsOffset,
      documentFrequency,
    });
    this.termFilter.add(formOf(term));
    this.startNext();
    return this.termCount++;
  }

  addKey(key: string, termEntry: number): void {
    this.keys.add(key, termEntry);
    this.keyFilter.add(key);
  }

  finish(): void {
    this.writeRun();
    const { file, urls } = this;
    const description: SegmentDescription = {
      analysisVersion: ANALYSIS_VERSION,
      documentCount: this.documentCount,
      terms: this.terms.writeTo(file),
      keys: this.keys.writeTo(file),
      urls: this.writeLookup(urls, 'urlRanks'),
      addresses: this.writeLookup(urls.map(addressOf), 'addressRanks'),
      termFilter: this.termFilter.writeTo(file),
      keyFilter: this.keyFilter.writeTo(file),
      columns: Object.fromEntries(
        [...this.columns].map(([name, column]) => [name, this.write(column.toBytes())]),
      ),
    };
    file.finish(description);
  }

  discard(): void {
    this.file.discard();
  }

  private addValue(name: ColumnName, value: unknown): void {
    let column = this.columns.get(name);
    if (!column) {
      column = codecOf(name).newWriter();
      this.columns.set(name, column);
    }
    column.add(value);
  }

  private startNext(): void {
    if (this.run.length >= RUN_BYTES) this.writeRun();
    this.file.spill();
    this.fileStart = this.file.offset;
    this.runStart = this.run.length;
  }

  private writeRun(): void {
    const runOffset = this.file.offset;
    for (const offset of this.runSummaries.splice(0)) this.addValue('summaryOffsets', runOffset + offset);
    for (const { term, offset, length, positionsOffset, documentFrequency } of this.runTerms.splice(0)) {
      this.terms.add(term, runOffset + offset, length, positionsOffset, documentFrequency);
    }
    this.run.drainInto(this.output);
  }

  /** Writes a table from each document's key to the document, and a column of each document's entry in it. */
  private writeLookup(keys: readonly string[], rankColumn: ColumnName): TableLocation {
    const documents = [...keys.keys()].sort((first, second) => compareStrings(keys[first], keys[second]));
    const table = new SortedTableWriter();
    const ranks = new Int32Array(keys.length);
    for (const document of documents) {
      ranks[document] = table.count;
      table.add(keys[document], document);
    }
    for (const rank of ranks) this.addValue(rankColumn, rank);
    return table.writeTo(this.file);
  }

  private write(bytes: Uint8Array): Extent {
    const { offset } = this.file;
    this.output.copy(bytes);
    this.file.spill();
    return { offset, length: bytes.length };
  }
}
