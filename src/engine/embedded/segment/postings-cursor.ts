import { TEXT_ZONE } from '../../../analysis/zones.js';
import { lowestBit } from '../storage/bits.js';
import { ByteReader, type ByteWriter, CONTINUES } from '../storage/bytes.js';
import type { FileReader } from '../storage/file-reader.js';
import {
  BLOCK_SIZE,
  EXCESS_SHIFT,
  FULL_EXCESS,
  HAS_OTHER_ZONES,
  SKIP,
  TEXT_COUNT_SHIFT,
  type TermPostings,
} from './postings-format.js';

/** Greater than every document. */
export const END = 2 ** 30 - 1;

export interface Sums {
  addPositive(document: number, value: number): void;
}

function excessIn(counts: number): number {
  return (counts >>> EXCESS_SHIFT) & FULL_EXCESS;
}

/** No cursor keeps it between calls. */
const positions = new ByteReader();

/** Walks forward through the documents that hold a term. It starts on the first that is at least `from`. */
export class PostingsCursor {
  /** `END` once the cursor is exhausted. */
  document = 0;
  /** In bytes, which is at least the number of positions. */
  positionsLength = 0;
  private positionsOffset = 0;
  /** The count in the text zone. */
  private textCount = 0;
  /** A bit for each other zone that holds the term. */
  private otherZones = 0;
  private otherCountsOffset = 0;

  /** Over the current block. */
  private readonly entries = new ByteReader();
  private readonly lastBlock: number;
  private block = 0;
  private blockEnd = END;
  private entriesLeft = 0;

  constructor(
    private readonly file: FileReader<unknown>,
    private readonly term: TermPostings,
    from: number,
  ) {
    this.lastBlock = Math.ceil(term.documentCount / BLOCK_SIZE) - 1;
    this.openBlock(this.blockThatMayHold(from, 0));
    this.next();
    this.seek(from);
  }

  next(): void {
    if (this.entriesLeft === 0) {
      if (this.block === this.lastBlock) {
        this.document = END;
        return;
      }
      this.openBlock(this.block + 1);
    }
    const { entries } = this;
    this.entriesLeft--;
    this.document += entries.varint();
    const counts = entries.varint();
    const excess = excessIn(counts);
    this.textCount = counts >>> TEXT_COUNT_SHIFT;
    this.positionsOffset += this.positionsLength;
    this.positionsLength = this.textCount + excess + (excess === FULL_EXCESS ? entries.varint() : 0);
    this.otherZones = counts & HAS_OTHER_ZONES ? this.passOtherZones() : 0;
  }

  /** Moves to the first document that is at least `target`. It never moves back. */
  seek(target: number): void {
    if (this.document >= target) return;
    if (this.blockEnd < target) this.openBlock(this.blockThatMayHold(target, this.block + 1));
    while (this.document < target) this.next();
  }

  /** Adds the current document's count in each zone. */
  addZoneCounts(counts: Int32Array): void {
    counts[TEXT_ZONE] += this.textCount;
    if (this.otherZones === 0) return;
    const { entries } = this;
    const resumeAt = entries.offset;
    entries.offset = this.otherCountsOffset;
    for (let zones = this.otherZones; zones !== 0; zones &= zones - 1) {
      counts[lowestBit(zones)] += entries.varint();
    }
    entries.offset = resumeAt;
  }

  /** The current document's count in each zone times its factor there. `factors` are by zone, then by `base` plus document. */
  private weightedCount(factors: readonly Float32Array[], base: number): number {
    const document = base + this.document;
    let sum = this.textCount * factors[TEXT_ZONE][document];
    if (this.otherZones === 0) return sum;
    const { entries } = this;
    const resumeAt = entries.offset;
    entries.offset = this.otherCountsOffset;
    for (let zones = this.otherZones; zones !== 0; zones &= zones - 1) {
      sum += entries.varint() * factors[lowestBit(zones)][document];
    }
    entries.offset = resumeAt;
    return sum;
  }

  /**
   * Adds `weightedCount` times `weight` for this document and all later ones, which exhausts the cursor.
   * It is the hottest loop of a search, so the usual entry, two single bytes, is read in place.
   */
  addWeightedCounts(factors: readonly Float32Array[], base: number, weight: number, sums: Sums): void {
    const { entries } = this;
    const textFactors = factors[TEXT_ZONE];
    while (this.document !== END) {
      sums.addPositive(base + this.document, this.weightedCount(factors, base) * weight);
      let { bytes, offset } = entries;
      let { entriesLeft } = this;
      let document = base + this.document;
      for (; entriesLeft > 0; entriesLeft--, offset += 2) {
        const step = bytes[offset];
        const counts = bytes[offset + 1];
        if ((step | counts) >= CONTINUES || counts & HAS_OTHER_ZONES || excessIn(counts) === FULL_EXCESS)
          break;
        document += step;
        sums.addPositive(document, (counts >>> TEXT_COUNT_SHIFT) * textFactors[document] * weight);
      }
      entries.offset = offset;
      this.entriesLeft = entriesLeft;
      this.document = document - base;
      this.next();
    }
  }

  /** The same for these documents alone, whose numbers include `base`. */
  addWeightedCountsIn(
    wanted: Int32Array,
    factors: readonly Float32Array[],
    base: number,
    weight: number,
    sums: Sums,
  ): void {
    for (let index = 0; index < wanted.length; index++) {
      const document = wanted[index];
      this.seek(document - base);
      if (this.document === document - base)
        sums.addPositive(document, this.weightedCount(factors, base) * weight);
    }
  }

  /** Writes the current document's positions from `start` on, and gives their end. */
  readPositions(target: Int32Array, start: number): number {
    this.file.place(positions, this.positionsOffset, this.positionsLength);
    return positions.runningSums(positions.offset + this.positionsLength, target, start);
  }

  copyPositions(target: ByteWriter): void {
    this.file.place(positions, this.positionsOffset, this.positionsLength);
    target.copy(positions.bytes, positions.offset, positions.offset + this.positionsLength);
  }

  private passOtherZones(): number {
    const zones = this.entries.varint();
    this.otherCountsOffset = this.entries.offset;
    for (let rest = zones; rest !== 0; rest &= rest - 1) this.entries.varint();
    return zones;
  }

  private skipField(block: number, field: number): number {
    return this.file.uint32(this.term.offset + this.term.positionsLength + block * SKIP.size + field);
  }

  /** The first block from `earliest` on that does not end before the target. */
  private blockThatMayHold(target: number, earliest: number): number {
    let low = earliest;
    let high = this.lastBlock;
    // The earliest is the likeliest.
    for (let middle = low; low < high; middle = (low + high) >>> 1) {
      if (this.skipField(middle, SKIP.lastDocument) < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Stands before the block's first entry. */
  private openBlock(block: number): void {
    const { term, lastBlock } = this;
    const isLast = block === lastBlock;
    const start = block === 0 ? 0 : this.skipField(block - 1, SKIP.entriesOffset);
    const end = isLast ? term.entriesLength : this.skipField(block, SKIP.entriesOffset);
    const entriesOffset = term.offset + term.positionsLength + lastBlock * SKIP.size;
    this.file.place(this.entries, entriesOffset + start, end - start);
    this.block = block;
    this.blockEnd = isLast ? END : this.skipField(block, SKIP.lastDocument);
    this.entriesLeft = isLast ? term.documentCount - block * BLOCK_SIZE : BLOCK_SIZE;
    this.document = block === 0 ? 0 : this.skipField(block - 1, SKIP.lastDocument);
    this.positionsOffset = term.offset + (block === 0 ? 0 : this.skipField(block - 1, SKIP.positionsOffset));
    this.positionsLength = 0;
  }
}
