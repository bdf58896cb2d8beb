/**
 * Strings in ascending order, each with the same count of numbers. A key may repeat. In a file:
 *
 *     blocks of `BLOCK_SIZE` entries | where each block starts, and where the last ends (32 bits each)
 *
 * An entry is varints and bytes: how many bytes its key shares with the key before, how many follow, those
 * bytes (UTF-8), and the difference of each of its numbers from the entry before (signed). The first entry
 * of a block follows an empty key with numbers of 0.
 */
import { ByteReader, ByteWriter, UINT32_BYTES } from './bytes.js';
import type { FileReader } from './file-reader.js';
import type { FileWriter } from './file-writer.js';

const BLOCK_SIZE = 16;
const BYTE_VALUES = 256;

export interface TableLocation {
  readonly blocks: number;
  readonly blockStarts: number;
  readonly count: number;
  /** How many numbers an entry has. */
  readonly width: number;
}

const EMPTY_TABLE: TableLocation = { blocks: 0, blockStarts: 0, count: 0, width: 0 };

/** The entries from `start` up to, but without, `end`. */
export interface EntryRange {
  readonly start: number;
  readonly end: number;
}

export class SortedTableWriter {
  count = 0;
  private readonly blocks = new ByteWriter();
  private readonly blockStarts = new ByteWriter();
  private key = new ByteWriter();
  private lastKey = new ByteWriter();
  private lastNumbers: readonly number[] = [];

  /** Keys come in the order of JavaScript's `<`. */
  add(text: string, ...numbers: number[]): void {
    const { blocks, key, lastKey } = this;
    if (this.count++ % BLOCK_SIZE === 0) {
      this.blockStarts.uint32(blocks.length);
      lastKey.length = 0;
      this.lastNumbers = [];
    }
    key.length = 0;
    key.text(text);
    const shared = sharedLength(key, lastKey);
    blocks.varint(shared);
    blocks.varint(key.length - shared);
    blocks.copy(key.bytes, shared, key.length);
    for (let column = 0; column < numbers.length; column++) {
      blocks.signedVarint(numbers[column] - (this.lastNumbers[column] ?? 0));
    }

    this.key = lastKey;
    this.lastKey = key;
    this.lastNumbers = numbers;
  }

  writeTo(file: FileWriter): TableLocation {
    this.blockStarts.uint32(this.blocks.length);
    const blocks = file.offset;
    this.blocks.drainInto(file.output);
    const blockStarts = file.offset;
    this.blockStarts.drainInto(file.output);
    file.spill();
    return { blocks, blockStarts, count: this.count, width: this.lastNumbers.length };
  }
}

/** It stays on the entry that it read last, so the next ones cost little. */
export class SortedTable {
  readonly count: number;
  /** Of each block, read as searches meet them. */
  private readonly firstKeys: string[];
  private readonly reader = new ByteReader();
  private readonly key = new ByteWriter();
  private readonly numbers: Int32Array;
  private index = -1;

  constructor(
    private readonly file: FileReader<unknown>,
    private readonly location = EMPTY_TABLE,
  ) {
    this.count = location.count;
    this.firstKeys = new Array(Math.ceil(this.count / BLOCK_SIZE));
    this.numbers = new Int32Array(location.width);
  }

  keyAt(index: number): string {
    this.moveTo(index);
    return this.key.bytes.toString('utf8', 0, this.key.length);
  }

  valueAt(index: number, column = 0): number {
    this.moveTo(index);
    return this.numbers[column];
  }

  equalTo(key: string): EntryRange {
    return this.between(key, `${key}\u0000`);
  }

  /** The first entry whose key is at least this one. */
  rankOf(key: string): number {
    return this.firstAtLeast(key, this.lastBlockBefore(key, 0) * BLOCK_SIZE);
  }

  startingWith(prefix: string): EntryRange {
    return this.between(prefix, `${prefix}\uffff`);
  }

  /** The keys that are at least `least` and less than `beyond`. */
  between(least: string, beyond: string): EntryRange {
    const block = this.lastBlockBefore(least, 0);
    const start = this.firstAtLeast(least, block * BLOCK_SIZE);
    // Most ranges end in the block where they start.
    const goesOn = block + 1 < this.firstKeys.length && this.firstKeyOf(block + 1) < beyond;
    const from = goesOn ? this.lastBlockBefore(beyond, block + 1) * BLOCK_SIZE : start;
    return { start, end: this.firstAtLeast(beyond, from) };
  }

  /** The last block whose first key is less than this one, or else the earliest. */
  private lastBlockBefore(key: string, earliest: number): number {
    let low = earliest;
    let high = this.firstKeys.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.firstKeyOf(middle) < key) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private firstKeyOf(block: number): string {
    this.firstKeys[block] ??= this.keyAt(block * BLOCK_SIZE);
    return this.firstKeys[block];
  }

  private firstAtLeast(key: string, from: number): number {
    const bytes = encoded(key);
    let index = from;
    while (index < this.count && this.isBefore(index, bytes)) index++;
    return index;
  }

  /** Compares bytes, since making a string for each step would cost most of a look-up. */
  private isBefore(index: number, other: ByteWriter): boolean {
    this.moveTo(index);
    const { key } = this;
    const shared = sharedLength(key, other);
    if (shared === key.length || shared === other.length) return key.length < other.length;
    return rankOfByte(key.bytes[shared]) < rankOfByte(other.bytes[shared]);
  }

  private moveTo(index: number): void {
    const firstOfBlock = index - (index % BLOCK_SIZE);
    if (this.index > index || this.index < firstOfBlock) this.openBlock(firstOfBlock / BLOCK_SIZE);
    while (this.index < index) this.readEntry();
  }

  private openBlock(block: number): void {
    const { file, location } = this;
    const start = file.int32(location.blockStarts + block * UINT32_BYTES);
    const end = file.int32(location.blockStarts + (block + 1) * UINT32_BYTES);
    file.place(this.reader, location.blocks + start, end - start);
    this.index = block * BLOCK_SIZE - 1;
    for (let column = 0; column < this.numbers.length; column++) this.numbers[column] = 0;
  }

  private readEntry(): void {
    const { reader, key, numbers } = this;
    key.length = reader.varint();
    const added = reader.varint();
    key.copy(reader.bytes, reader.offset, reader.offset + added);
    reader.offset += added;
    for (let column = 0; column < numbers.length; column++) numbers[column] += reader.signedVarint();
    this.index++;
  }
}

const sought = new ByteWriter();

/** Valid until the next call. */
function encoded(key: string): ByteWriter {
  sought.length = 0;
  sought.text(key);
  return sought;
}

function sharedLength(first: ByteWriter, second: ByteWriter): number {
  const most = Math.min(first.length, second.length);
  let shared = 0;
  while (shared < most && first.bytes[shared] === second.bytes[shared]) shared++;
  return shared;
}

/** JavaScript puts U+E000 to U+FFFF, which start with these bytes, after the characters above them. */
function rankOfByte(byte: number): number {
  return byte === 0xee || byte === 0xef ? byte + BYTE_VALUES : byte;
}
