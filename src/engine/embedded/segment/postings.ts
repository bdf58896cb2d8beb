/**
 * Postings: for one term, the documents that hold it in ascending order, with its count in each zone and
 * its positions. Documents and positions lie in separate streams, so matching words reads no positions.
 *
 *     documents:  skips | block | block | ...          (`BLOCK_SIZE` documents in each block but the last)
 *     positions:  for each document, their differences as varints
 *
 * - A skip, for each block but the last, is three 32-bit numbers: the block's last document, and where
 *   the next block starts among the blocks and among the positions.
 * - A block starts with three bit widths and a flag, in 16 bits. Three bit-packed arrays of those widths
 *   follow: the gaps between documents, the counts in the text zone, and the bytes of each one's positions.
 *   If the flag is set, varints follow for the documents that hold the term in other zones: the index in
 *   the block, and those zones' counts. `BLOCK_SIZE` as an index ends them.
 *
 * A cursor reads the packed numbers in place, so it needs no buffer and opening one is cheap.
 */
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import { BYTE_BITS, ByteReader, ByteWriter, bitsAt, bitWidthOf } from '../storage/bytes.js';
import type { FileReader } from '../storage/file-reader.js';

const BLOCK_SIZE = 128;
const SKIP = { lastDocument: 0, blockOffset: 4, positionsOffset: 8, size: 12 };

const HEADER_BITS = 16;
const WIDTH_BITS = 5;
const WIDTH_MASK = (1 << WIDTH_BITS) - 1;
const HAS_OTHER_ZONES = 1 << (3 * WIDTH_BITS);

/** The counts in the zones other than the text share one number. A higher count would add nothing to a score. */
const ZONE_COUNT_BITS = 7;
const MAX_ZONE_COUNT = (1 << ZONE_COUNT_BITS) - 1;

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
  private readonly otherZones = new ByteWriter();
  /** The three arrays of the current block, in a row. */
  private readonly numbers = new Int32Array(3 * BLOCK_SIZE);
  private size = 0;
  private lastDocument = -1;
  private positionsLength = 0;

  add(document: number, textCount: number, otherCounts: number, positionsLength: number): void {
    if (this.size === BLOCK_SIZE) this.endFullBlock();
    const { numbers, size } = this;
    numbers[size] = document - this.lastDocument - 1;
    numbers[BLOCK_SIZE + size] = textCount;
    numbers[2 * BLOCK_SIZE + size] = positionsLength;
    if (otherCounts !== 0) {
      this.otherZones.varint(size);
      this.otherZones.varint(otherCounts);
    }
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
    const { blocks, numbers, size, otherZones } = this;
    const gapWidth = bitWidthOf(numbers, 0, size);
    const countWidth = bitWidthOf(numbers, BLOCK_SIZE, size);
    const lengthWidth = bitWidthOf(numbers, 2 * BLOCK_SIZE, size);
    const widths = gapWidth | (countWidth << WIDTH_BITS) | (lengthWidth << (2 * WIDTH_BITS));
    blocks.bits(otherZones.length > 0 ? widths | HAS_OTHER_ZONES : widths, HEADER_BITS);
    for (let index = 0; index < size; index++) blocks.bits(numbers[index], gapWidth);
    for (let index = 0; index < size; index++) blocks.bits(numbers[BLOCK_SIZE + index], countWidth);
    for (let index = 0; index < size; index++) blocks.bits(numbers[2 * BLOCK_SIZE + index], lengthWidth);
    blocks.endBits();
    if (otherZones.length > 0) otherZones.varint(BLOCK_SIZE);
    otherZones.drainInto(blocks);
    this.size = 0;
  }
}

/** Walks forward through the documents that hold a term. It starts before the first, so call `seek`. */
export class PostingsCursor {
  /** `END` once the cursor is exhausted. */
  document = -1;

  /** Over the current block. Its own offset is in the list of other zones. */
  private readonly reader = new ByteReader();
  private readonly lastBlock: number;
  private block = -1;
  private blockLast = -1;
  private size = 0;
  private index = 0;
  // Where the three arrays start, in bits, and their widths.
  private gaps = 0;
  private gapWidth = 0;
  private counts = 0;
  private countWidth = 0;
  private lengths = 0;
  private lengthWidth = 0;
  /** The next index that has counts in other zones, and those counts. */
  private zonedIndex = 0;
  private zonedCounts = 0;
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
    this.document += bitsAt(this.reader.view, this.gaps + index * this.gapWidth, this.gapWidth) + 1;
    return this.document;
  }

  /** Moves to the first document that is at least `target`, and gives it. It never moves back. */
  seek(target: number): number {
    if (this.document >= target) return this.document;
    if (this.blockLast < target) this.openBlock(this.blockThatMayHold(target));
    const { gaps, gapWidth, size } = this;
    const { view } = this.reader;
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
    return bitsAt(this.reader.view, this.counts + this.index * this.countWidth, this.countWidth);
  }

  /** Its counts in the other zones, for `countInZone`. Mostly there are none, and this is 0. */
  otherCounts(): number {
    while (this.zonedIndex < this.index) {
      this.zonedIndex = this.reader.varint();
      if (this.zonedIndex < BLOCK_SIZE) this.zonedCounts = this.reader.varint();
    }
    return this.zonedIndex === this.index ? this.zonedCounts : 0;
  }

  /** Puts the reader on the current document's positions, and gives their length in bytes. */
  placeOnPositions(positions: ByteReader): number {
    const { lengths, lengthWidth, index } = this;
    const { view } = this.reader;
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
    const { term, lastBlock, reader } = this;
    const isFirst = block === 0;
    const isLast = block === lastBlock;
    const skipsLength = lastBlock * SKIP.size;
    const start = isFirst ? 0 : this.skipField(block - 1, SKIP.blockOffset);
    const end = isLast ? term.length - skipsLength : this.skipField(block, SKIP.blockOffset);
    this.file.place(reader, term.offset + skipsLength + start, end - start);
    this.block = block;
    this.blockLast = isLast ? END : this.skipField(block, SKIP.lastDocument);
    this.size = isLast ? term.documentFrequency - block * BLOCK_SIZE : BLOCK_SIZE;
    this.index = -1;
    this.document = isFirst ? -1 : this.skipField(block - 1, SKIP.lastDocument);
    this.positionsIndex = 0;
    this.positionsOffset =
      term.positionsOffset + (isFirst ? 0 : this.skipField(block - 1, SKIP.positionsOffset));

    const header = bitsAt(reader.view, reader.offset * BYTE_BITS, HEADER_BITS);
    this.gapWidth = header & WIDTH_MASK;
    this.countWidth = (header >>> WIDTH_BITS) & WIDTH_MASK;
    this.lengthWidth = (header >>> (2 * WIDTH_BITS)) & WIDTH_MASK;
    this.gaps = reader.offset * BYTE_BITS + HEADER_BITS;
    this.counts = this.gaps + this.size * this.gapWidth;
    this.lengths = this.counts + this.size * this.countWidth;
    reader.offset = Math.ceil((this.lengths + this.size * this.lengthWidth) / BYTE_BITS);
    this.zonedIndex = header & HAS_OTHER_ZONES ? -1 : BLOCK_SIZE;
  }
}
