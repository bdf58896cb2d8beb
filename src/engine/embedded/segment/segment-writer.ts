import { crc32 } from 'node:zlib';
import { formOf } from '../../../analysis/terms.js';
import { ANALYSIS_VERSION } from '../../../analysis/tokenizer.js';
import { addressOf, compareStrings, type Label } from '../../fields.js';
import { ByteWriter } from '../storage/bytes.js';
import { FileWriter } from '../storage/file-writer.js';
import { KeyFilterWriter } from '../storage/key-filter.js';
import { SortedTableWriter } from '../storage/sorted-table.js';
import type { Columns, DocumentRow, Extent, Labels, SegmentDescription } from './layout.js';
import { PostingsWriter } from './postings-writer.js';

/** Cards are written in runs of this size, so that a page of results touches few pages of the file. */
const CARD_RUN_BYTES = 256 * 1024;

/** Writes the two pieces of a document. */
export interface DocumentBytes {
  card(output: ByteWriter): void;
  stored(output: ByteWriter): void;
}

/** Gives each distinct item a number. */
class Numbering<Item> {
  readonly items: Item[] = [];
  private readonly numbers = new Map<string, number>();

  numberOf(item: Item, key: string): number {
    let number = this.numbers.get(key);
    if (number === undefined) {
      number = this.items.push(item) - 1;
      // A copy, since a slice of a document's text would keep all of that text in memory.
      this.numbers.set(structuredClone(key), number);
      this.items[number] = structuredClone(item);
    }
    return number;
  }
}

/** Writes a segment: first every document, then every term in order, then every lemma key in order. */
export class SegmentWriter {
  readonly postings: PostingsWriter;
  private readonly file: FileWriter;
  private readonly terms = new SortedTableWriter();
  private readonly lemmas = new SortedTableWriter();
  private readonly termFilter = new KeyFilterWriter();
  private readonly lemmaFilter = new KeyFilterWriter();
  private readonly labels = new Numbering<Label>();
  private readonly labelSets = new Numbering<number[]>();
  private readonly acls = new Numbering<string>();
  private readonly cards = new ByteWriter();
  private readonly urls: string[] = [];
  private readonly numbers: Record<Exclude<keyof Columns, 'urlRanks'>, number[]> = {
    ids: [],
    modified: [],
    storedOffsets: [],
    storedLengths: [],
    cardOffsets: [],
    cardLengths: [],
    urlHashes: [],
    labelSets: [],
    aclIds: [],
    depths: [],
    linkCounts: [],
    zoneLengths: [],
  };

  constructor(path: string) {
    this.file = new FileWriter(path);
    this.postings = new PostingsWriter(this.file);
  }

  get documentCount(): number {
    return this.urls.length;
  }

  get size(): number {
    return this.file.offset;
  }

  addDocument(row: DocumentRow, write: DocumentBytes): void {
    const { numbers, file, cards } = this;
    const storedOffset = file.offset;
    write.stored(file.output);
    numbers.storedOffsets.push(storedOffset);
    numbers.storedLengths.push(file.offset - storedOffset);
    const cardStart = cards.length;
    write.card(cards);
    numbers.cardLengths.push(cards.length - cardStart);
    if (cards.length >= CARD_RUN_BYTES) this.writeCards();
    file.spill();

    const labels = row.labels.map((label) => this.labels.numberOf(label, label.join('\u0000')));
    this.urls.push(row.url);
    numbers.ids.push(row.id);
    numbers.modified.push(row.modified);
    numbers.urlHashes.push(crc32(row.url));
    numbers.labelSets.push(this.labelSets.numberOf(labels, labels.join()));
    numbers.aclIds.push(this.acls.numberOf(row.acl, row.acl));
    numbers.depths.push(row.depth);
    numbers.linkCounts.push(row.linkCount);
    numbers.zoneLengths.push(...row.zoneLengths);
  }

  /** Ends the term whose documents were given to `postings`, and gives its entry in the table of terms. */
  endTerm(term: string): number {
    const { offset, documentCount, positionsLength, entriesLength } = this.postings.endTerm();
    this.terms.add(term, offset, documentCount, positionsLength, entriesLength);
    this.termFilter.add(formOf(term));
    return this.terms.count - 1;
  }

  addLemma(key: string, termEntry: number): void {
    this.lemmas.add(key, termEntry);
    this.lemmaFilter.add(key);
  }

  finish(): void {
    this.writeCards();
    const urls = sortedTableOf(this.urls);
    const holdsLinkText = this.numbers.linkCounts.some((count) => count > 0);
    const labels: Labels = { all: this.labels.items, sets: this.labelSets.items };
    const description: SegmentDescription = {
      analysisVersion: ANALYSIS_VERSION,
      documentCount: this.documentCount,
      terms: this.terms.writeTo(this.file),
      lemmas: this.lemmas.writeTo(this.file),
      urls: urls.table.writeTo(this.file),
      addresses: sortedTableOf(holdsLinkText ? [] : this.urls.map(addressOf)).table.writeTo(this.file),
      termFilter: this.termFilter.writeTo(this.file),
      lemmaFilter: this.lemmaFilter.writeTo(this.file),
      columns: this.writeColumns(urls.ranks),
      labels: this.write(Buffer.from(JSON.stringify(labels))),
      acls: this.acls.items,
    };
    this.file.finish(description);
  }

  discard(): void {
    this.file.discard();
  }

  private writeCards(): void {
    const { cardOffsets, cardLengths } = this.numbers;
    let { offset } = this.file;
    for (const length of cardLengths.slice(cardOffsets.length)) {
      cardOffsets.push(offset);
      offset += length;
    }
    this.cards.drainInto(this.file.output);
  }

  private writeColumns(urlRanks: Int32Array): SegmentDescription['columns'] {
    const { numbers } = this;
    return {
      ids: this.write(Float64Array.from(numbers.ids)),
      modified: this.write(Float64Array.from(numbers.modified)),
      storedOffsets: this.write(Int32Array.from(numbers.storedOffsets)),
      storedLengths: this.write(Int32Array.from(numbers.storedLengths)),
      cardOffsets: this.write(Int32Array.from(numbers.cardOffsets)),
      cardLengths: this.write(Int32Array.from(numbers.cardLengths)),
      urlRanks: this.write(urlRanks),
      urlHashes: this.write(Int32Array.from(numbers.urlHashes)),
      labelSets: this.write(Int32Array.from(numbers.labelSets)),
      aclIds: this.write(Int32Array.from(numbers.aclIds)),
      depths: this.write(Int32Array.from(numbers.depths)),
      linkCounts: this.write(Int32Array.from(numbers.linkCounts)),
      zoneLengths: this.write(Int32Array.from(numbers.zoneLengths)),
    };
  }

  private write({ buffer, byteOffset, byteLength }: ArrayBufferView): Extent {
    const { offset } = this.file;
    this.file.output.copy(new Uint8Array(buffer, byteOffset, byteLength));
    this.file.spill();
    return { offset, length: byteLength };
  }
}

/** A table from each document's key to the document, and each document's entry in it. */
function sortedTableOf(keys: readonly string[]): { table: SortedTableWriter; ranks: Int32Array } {
  const documents = [...keys.keys()].sort((first, second) => compareStrings(keys[first], keys[second]));
  const table = new SortedTableWriter();
  const ranks = new Int32Array(keys.length);
  for (const document of documents) {
    ranks[document] = table.count;
    table.add(keys[document], document);
  }
  return { table, ranks };
}
