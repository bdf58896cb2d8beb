/**
 * Postings: for one term, the documents that hold it in ascending order, with its count in each zone and
 * its positions. Documents and positions lie in separate streams, so matching words reads no positions.
 *
 *     documents:  skips | block | block | ...          (`BLOCK_SIZE` documents in each block but the last)
 *     positions:  for each document, their differences as varints
 *
 * - A skip, for each block but the last, is three 32-bit numbers: the block's last document, and where
 *   the next block starts among the blocks and among the positions.
 * - A block is four bit widths, and then four bit-packed arrays of those widths: the gaps between documents,
 *   the counts in the text zone, the bytes of each one's positions, and the ordinals of the counts in other
 *   zones. Those counts have few distinct values, which end the block as 32-bit numbers. Ordinal 0 means none.
 *
 * A cursor reads the packed numbers in place, so it needs no buffer and opening one is cheap.
 */
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import {
  BYTE_BITS,
  ByteReader,
  ByteWriter,
  bitsAt,
  bitsFrom,
  bitWidthOf,
  isPositive,
  maskOf,
  UINT32_BYTES,
} from '../storage/bytes.js';
import type { FileReader } from '../storage/file-reader.js';

const BLOCK_SIZE = 128;
const SKIP = { lastDocument: 0, blockOffset: 4, positionsOffset: 8, size: 12 };

/** The order of a block's arrays. */
const ARRAY = { gaps: 0, counts: 1, lengths: 2, ordinals: 3 };
const ARRAY_COUNT = Object.keys(ARRAY).length;
const WIDTH_BITS = 5;

/** The counts in the zones other than the text share one number. A higher count would add nothing to a score. */
const ZONE_COUNT_BITS = 7;
export const MAX_ZONE_COUNT = (1 << ZONE_COUNT_BITS) - 1;

/** Of one term in one document. It keeps every packed number within the width that `bitsAt` can read. */
export const MAX_OCCURRENCES = 2 ** 24;

/** Greater than every document and every position. */
export const END = 2 ** 30 - 1;

/** Where the postings of a term lie in a segment. */
export interface TermInfo {
  readonly offset: number;
  readonly length: number;
  readonly positionsOffset: number;
  readonly documentFrequency: number;
}

/** Takes one zone's count out of a cursor's `otherCounts`. */
export function countInZone(otherCounts: number, zone: number): number {
  return (otherCounts >>> ((zone - 1) * ZONE_COUNT_BITS)) & MAX_ZONE_COUNT;
}

/** The `otherCounts` of a count for each zone. */
export function packOtherCounts(zoneCounts: Int32Array): number {
  let packed = 0;
  for (let zone = TEXT_ZONE + 1; zone < ZONES.length; zone++) {
    packed |= Math.min(zoneCounts[zone], MAX_ZONE_COUNT) << ((zone - 1) * ZONE_COUNT_BITS);
  }
  return packed;
}

/** Encodes the document stream of one term after another. */
export class PostingsWriter {
  /** Of the current term. */
  documentFrequency = 0;
  private readonly skips = new ByteWriter();
  private readonly blocks = new ByteWriter();
  /** The arrays of the current block, and its distinct counts in other zones. */
  private readonly arrays = Array.from({ length: ARRAY_COUNT }, () => new Int32Array(BLOCK_SIZE));
  private readonly distinctCounts: number[] = [];
  private size = 0;
  private lastDocument = -1;
  private positionsLength = 0;

  add(document: number, textCount: number, otherCounts: number, positionsLength: number): void {
    if (this.size === BLOCK_SIZE) this.endFullBlock();
    const { arrays, size, distinctCounts } = this;
    arrays[ARRAY.gaps][size] = document - this.lastDocument - 1;
    arrays[ARRAY.counts][size] = textCount;
    arrays[ARRAY.lengths][size] = positionsLength;
    arrays[ARRAY.ordinals][size] =
      otherCounts && (distinctCounts.indexOf(otherCounts) + 1 || distinctCounts.push(otherCounts));
    this.size++;
    this.documentFrequency++;
    this.lastDocument = document;
    this.positionsLength += positionsLength;
  }

  /** The term must have a document. */
  endTerm(output: ByteWriter): void {
    this.writeBlock();
    this.skips.drainInto(output);
    this.blocks.drainInto(output);
    this.documentFrequency = 0;
    this.lastDocument = -1;
    this.positionsLength = 0;
  }

  private endFullBlock(): void {
    this.writeBlock();
    this.skips.uint32(this.lastDocument);
    this.skips.uint32(this.blocks.length);
    this.skips.uint32(this.positionsLength);
  }

  private writeBlock(): void {
    const { blocks, arrays, size, distinctCounts } = this;
    for (const numbers of arrays) blocks.bits(bitWidthOf(numbers, size), WIDTH_BITS);
    for (const numbers of arrays) {
      const width = bitWidthOf(numbers, size);
      for (let index = 0; index < size && width > 0; index++) blocks.bits(numbers[index], width);
    }
    blocks.endBits();
    for (const otherCounts of distinctCounts) blocks.uint32(otherCounts);
    if (distinctCounts.length > 0) distinctCounts.length = 0;
    this.size = 0;
  }
}

/** No cursor keeps it between calls. */
const placed = new ByteReader();

/** Some postings of one block. */
export class PostingsBatch {
  readonly documents = new Int32Array(BLOCK_SIZE);
  readonly textCounts = new Int32Array(BLOCK_SIZE);
  /** Where each lies in the block. */
  readonly indexes = new Int32Array(BLOCK_SIZE);
  count = 0;
  /** The few of them that have counts in other zones than the text, with those counts. */
  readonly zonedDocuments = new Int32Array(BLOCK_SIZE);
  readonly otherCounts = new Int32Array(BLOCK_SIZE);
  zonedCount = 0;
}

/** Walks forward through the documents that hold a term. It starts before the first, so call `seek`. */
export class PostingsCursor {
  /** `END` once the cursor is exhausted. */
  document = -1;

  /** Over the current block. */
  private view = placed.view;
  private readonly lastBlock: number;
  private block = -1;
  private blockLast = -1;
  private size = 0;
  private index = 0;
  // Where the arrays start, in bits, and their widths.
  private gaps = 0;
  private gapWidth = 0;
  private counts = 0;
  private countWidth = 0;
  private lengths = 0;
  private lengthWidth = 0;
  private ordinals = 0;
  private ordinalWidth = 0;
  /** In bytes. */
  private distinctCounts = 0;
  /** The positions of the document at `positionsIndex` start at `positionsOffset`. */
  private positionsIndex = 0;
  private positionsOffset = 0;

  constructor(
    private readonly file: FileReader<unknown>,
    readonly term: TermInfo,
  ) {
    this.lastBlock = Math.ceil(term.documentFrequency / BLOCK_SIZE) - 1;
  }

  /** Moves to the next document and gives it. */
  advance(): number {
    const index = this.index + 1;
    if (index >= this.size) return this.seek(Math.min(this.document + 1, END));
    this.index = index;
    this.document += bitsAt(this.view, this.gaps + index * this.gapWidth, this.gapWidth) + 1;
    return this.document;
  }

  /** Moves to the first document that is at least `target`, and gives it. It never moves back. */
  seek(target: number): number {
    if (this.document >= target) return this.document;
    if (this.blockLast < target) this.openBlock(this.blockThatMayHold(target));
    const { gaps, gapWidth, size } = this;
    const { view } = this;
    let { document, index } = this;
    while (document < target) {
      index++;
      document = index < size ? document + bitsAt(view, gaps + index * gapWidth, gapWidth) + 1 : END;
    }
    this.index = index;
    this.document = document;
    return document;
  }

  /** The term's count in the current document's text zone. */
  textCount(): number {
    return bitsAt(this.view, this.counts + this.index * this.countWidth, this.countWidth);
  }

  /** Its counts in the other zones, for `countInZone`. Mostly there are none, and this is 0. */
  otherCounts(): number {
    const ordinal = bitsAt(this.view, this.ordinals + this.index * this.ordinalWidth, this.ordinalWidth);
    return ordinal === 0 ? 0 : this.countsOf(ordinal);
  }

  /**
   * Reads the documents from the current one up to `end`, or to the end of the block, and stands on the
   * last of them. It keeps only those whose flag in `wanted` is 1; the flags repeat as often as needed.
   */
  readDocuments(batch: PostingsBatch, end: number, wanted: Uint8Array): void {
    const { view, gapWidth, size } = this;
    const { documents, indexes } = batch;
    const flagMask = wanted.length - 1;
    const gapMask = maskOf(gapWidth);
    let { document, index } = this;
    let bit = this.gaps + index * gapWidth;
    let count = 0;
    for (;;) {
      // Each is written, and only a wanted one is kept. That needs no branch to predict.
      documents[count] = document;
      indexes[count] = index;
      count += wanted[document & flagMask];
      bit += gapWidth;
      if (index + 1 === size) break;
      const next = document + (bitsFrom(view, bit) & gapMask) + 1;
      if (next >= end) break;
      document = next;
      index++;
    }
    this.document = document;
    this.index = index;
    batch.count = count;
  }

  /** Adds the counts to the batch that was just read. */
  readCounts(batch: PostingsBatch): void {
    const { view, counts, countWidth, ordinals, ordinalWidth } = this;
    const { documents, indexes, textCounts, zonedDocuments, otherCounts, count } = batch;
    const countMask = maskOf(countWidth);
    const ordinalMask = maskOf(ordinalWidth);
    let zonedCount = 0;
    for (let kept = 0; kept < count; kept++) {
      const index = indexes[kept];
      textCounts[kept] = bitsFrom(view, counts + index * countWidth) & countMask;
      const ordinal = bitsFrom(view, ordinals + index * ordinalWidth) & ordinalMask;
      zonedDocuments[zonedCount] = documents[kept];
      otherCounts[zonedCount] = ordinal;
      zonedCount += isPositive(ordinal);
    }
    for (let zoned = 0; zoned < zonedCount; zoned++) otherCounts[zoned] = this.countsOf(otherCounts[zoned]);
    batch.zonedCount = zonedCount;
  }

  /** Puts the reader on the current document's positions, and gives their length in bytes. */
  placeOnPositions(positions: ByteReader): number {
    const { lengths, lengthWidth, index } = this;
    const { view } = this;
    let offset = this.positionsOffset;
    for (let passed = this.positionsIndex; passed < index; passed++) {
      offset += bitsAt(view, lengths + passed * lengthWidth, lengthWidth);
    }
    this.positionsIndex = index;
    this.positionsOffset = offset;
    const length = bitsAt(view, lengths + index * lengthWidth, lengthWidth);
    this.file.place(positions, offset, length);
    return length;
  }

  private countsOf(ordinal: number): number {
    return this.view.getInt32(this.distinctCounts + (ordinal - 1) * UINT32_BYTES, true);
  }

  private skipField(block: number, field: number): number {
    return this.file.int32(this.term.offset + block * SKIP.size + field);
  }

  /** The first of the later blocks that does not end before the target. */
  private blockThatMayHold(target: number): number {
    let low = this.block + 1;
    let high = this.lastBlock;
    // The very next one is the likeliest.
    for (let middle = low; low < high; middle = (low + high) >>> 1) {
      if (this.skipField(middle, SKIP.lastDocument) < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Stands before the block's first document. */
  private openBlock(block: number): void {
    const { term, lastBlock } = this;
    const isFirst = block === 0;
    const isLast = block === lastBlock;
    const skipsLength = lastBlock * SKIP.size;
    const start = isFirst ? 0 : this.skipField(block - 1, SKIP.blockOffset);
    const end = isLast ? term.length - skipsLength : this.skipField(block, SKIP.blockOffset);
    this.file.place(placed, term.offset + skipsLength + start, end - start);
    this.block = block;
    this.blockLast = isLast ? END : this.skipField(block, SKIP.lastDocument);
    this.size = isLast ? term.documentFrequency - block * BLOCK_SIZE : BLOCK_SIZE;
    this.index = -1;
    this.document = isFirst ? -1 : this.skipField(block - 1, SKIP.lastDocument);
    this.positionsIndex = 0;
    this.positionsOffset =
      term.positionsOffset + (isFirst ? 0 : this.skipField(block - 1, SKIP.positionsOffset));

    this.readWidths(placed.view, placed.offset * BYTE_BITS);
  }

  private readWidths(view: DataView, start: number): void {
    const { size } = this;
    this.view = view;
    this.gapWidth = bitsAt(view, start + ARRAY.gaps * WIDTH_BITS, WIDTH_BITS);
    this.countWidth = bitsAt(view, start + ARRAY.counts * WIDTH_BITS, WIDTH_BITS);
    this.lengthWidth = bitsAt(view, start + ARRAY.lengths * WIDTH_BITS, WIDTH_BITS);
    this.ordinalWidth = bitsAt(view, start + ARRAY.ordinals * WIDTH_BITS, WIDTH_BITS);
    this.gaps = start + ARRAY_COUNT * WIDTH_BITS;
    this.counts = this.gaps + size * this.gapWidth;
    this.lengths = this.counts + size * this.countWidth;
    this.ordinals = this.lengths + size * this.lengthWidth;
    this.distinctCounts = Math.ceil((this.ordinals + size * this.ordinalWidth) / BYTE_BITS);
  }
}
