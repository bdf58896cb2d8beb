import { corrupt } from '../../failures.js';

const HEADER_BYTES = 4;
const CONTINUE = 0x3c;
const STRING_FLAG = { wide: 0x1, phonetic: 0x4, rich: 0x8 };
const FORMATTING_RUN_BYTES = 4;

/**
 * A cursor over the records of a workbook stream (BIFF). A long record goes on in `Continue`
 * records, and reading flows into them.
 */
export class RecordReader {
  type = 0;
  /** Where the record's header is in the stream. */
  position = 0;
  private at = 0;
  private end = 0;

  constructor(private readonly stream: Buffer) {}

  /** The bytes left before the next record or continuation. */
  get left(): number {
    return this.end - this.at;
  }

  get hasMore(): boolean {
    return this.left > 0 || this.isContinued();
  }

  /** Moves to the next record. False at the end of the stream. */
  next(): boolean {
    if (this.end + HEADER_BYTES > this.stream.length) return false;
    this.position = this.end;
    this.type = this.stream.readUInt16LE(this.end);
    this.enter();
    return true;
  }

  integer(bytes: 1 | 2 | 4): number {
    if (this.left <= 0) this.continue();
    this.at += bytes;
    return this.stream.readUIntLE(this.at - bytes, bytes);
  }

  bytes(count: number): Buffer {
    const start = this.at;
    this.at = Math.min(start + count, this.end);
    return this.stream.subarray(start, this.at);
  }

  skip(count: number): void {
    let remaining = count;
    while (remaining > this.left && this.isContinued()) {
      remaining -= this.left;
      this.continue();
    }
    this.at = Math.min(this.at + remaining, this.end);
  }

  /** A string of Excel 97: flags, sizes of its extras, characters, and then the extras. */
  unicodeString(length: number): string {
    const flags = this.hasMore ? this.integer(1) : 0;
    const runs = flags & STRING_FLAG.rich ? this.integer(2) : 0;
    const phoneticBytes = flags & STRING_FLAG.phonetic ? this.integer(4) : 0;
    let text = this.characters(length, flags);
    // Each continuation says anew how wide its characters are.
    while (text.length < length && this.isContinued()) {
      this.continue();
      text += this.characters(length - text.length, this.integer(1));
    }
    this.skip(runs * FORMATTING_RUN_BYTES + phoneticBytes);
    return text;
  }

  private characters(count: number, flags: number): string {
    const isWide = flags & STRING_FLAG.wide;
    return this.bytes(isWide ? count * 2 : count).toString(isWide ? 'utf16le' : 'latin1');
  }

  private isContinued(): boolean {
    return this.end + HEADER_BYTES <= this.stream.length && this.stream.readUInt16LE(this.end) === CONTINUE;
  }

  private continue(): void {
    if (!this.isContinued()) throw corrupt(`its record at byte ${this.position} is cut short`);
    this.enter();
  }

  private enter(): void {
    this.at = this.end + HEADER_BYTES;
    this.end = this.at + this.stream.readUInt16LE(this.end + 2);
  }
}
