import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import { ByteWriter } from '../storage/bytes.js';
import type { FileWriter } from '../storage/file-writer.js';
import {
  BLOCK_SIZE,
  EXCESS_SHIFT,
  FULL_EXCESS,
  HAS_OTHER_ZONES,
  TEXT_COUNT_SHIFT,
  type TermPostings,
} from './postings-format.js';

/** Writes the postings of one term after another. */
export class PostingsWriter {
  /** Before each `addDocument`, append the document's positions here and set its `zoneCounts`. */
  readonly positions: ByteWriter;
  readonly zoneCounts = new Int32Array(ZONES.length);
  documentCount = 0;

  private readonly skips = new ByteWriter();
  private readonly entries = new ByteWriter();
  private lastDocument = 0;
  private termStart = 0;
  private positionsEnd = 0;

  constructor(private readonly file: FileWriter) {
    this.positions = file.output;
  }

  startTerm(): void {
    this.termStart = this.file.offset;
    this.positionsEnd = this.termStart;
    this.documentCount = 0;
    this.lastDocument = 0;
  }

  addDocument(document: number): void {
    if (this.documentCount > 0 && this.documentCount % BLOCK_SIZE === 0) this.endBlock();
    const positionsEnd = this.file.offset;
    this.entries.varint(document - this.lastDocument);
    this.writeCounts(positionsEnd - this.positionsEnd);
    this.lastDocument = document;
    this.positionsEnd = positionsEnd;
    this.documentCount++;
  }

  /** The term must have a document. */
  endTerm(): TermPostings {
    const { file, termStart, documentCount } = this;
    const entriesLength = this.entries.length;
    this.skips.drainInto(file.output);
    this.entries.drainInto(file.output);
    file.spill();
    return {
      offset: termStart,
      documentCount,
      positionsLength: this.positionsEnd - termStart,
      entriesLength,
    };
  }

  /** Leaves the counts at zero for the next document. */
  private writeCounts(positionsLength: number): void {
    const { zoneCounts, entries } = this;
    let otherZones = 0;
    for (let zone = TEXT_ZONE + 1; zone < ZONES.length; zone++) {
      if (zoneCounts[zone] > 0) otherZones |= 1 << zone;
    }
    const excess = positionsLength - zoneCounts[TEXT_ZONE];
    const counts =
      (zoneCounts[TEXT_ZONE] << TEXT_COUNT_SHIFT) | (Math.min(excess, FULL_EXCESS) << EXCESS_SHIFT);
    entries.varint(otherZones === 0 ? counts : counts | HAS_OTHER_ZONES);
    if (excess >= FULL_EXCESS) entries.varint(excess - FULL_EXCESS);
    zoneCounts[TEXT_ZONE] = 0;
    if (otherZones === 0) return;
    entries.varint(otherZones);
    for (let zone = TEXT_ZONE + 1; zone < ZONES.length; zone++) {
      if (zoneCounts[zone] > 0) entries.varint(zoneCounts[zone]);
      zoneCounts[zone] = 0;
    }
  }

  private endBlock(): void {
    this.skips.uint32(this.lastDocument);
    this.skips.uint32(this.entries.length);
    this.skips.uint32(this.positionsEnd - this.termStart);
    this.file.spill();
  }
}
