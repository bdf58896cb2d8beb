/** The encodings of numbers that files use: varints, bit-packed arrays and 32-bit integers, all little-endian. */

// A varint holds seven bits in each byte, lowest first. The high bit says that another byte follows.
const VALUE_BITS = 7;
const VALUE_MASK = 0x7f;
const CONTINUES = 0x80;
const MAX_VARINT_BYTES = 5;

export const UINT32_BYTES = 4;

const INITIAL_CAPACITY = 1024;
/** Up to this length a loop beats a native call. */
const SHORT_COPY = 48;

export const BYTE_BITS = 8;
/** Shifts the number of a bit to that of its byte. */
const BYTE_SHIFT = 3;
const BIT_IN_BYTE = 7;
const INTEGER_BITS = 32;
const SIGN_BIT = 31;
const LAST_ASCII = 0x7f;

const NO_BYTES: Buffer = Buffer.alloc(0);
const NO_VIEW: DataView = new DataView(new ArrayBuffer(0));

/** 0 or 1. */
export function bitAt(bits: Uint8Array, bit: number): number {
  return (bits[bit >>> BYTE_SHIFT] >>> (bit & BIT_IN_BYTE)) & 1;
}

export function setBit(bits: Uint8Array, bit: number): void {
  bits[bit >>> BYTE_SHIFT] |= 1 << (bit & BIT_IN_BYTE);
}

/** At least 25 bits from this one on. It reads the four bytes from there, which must exist. */
export function bitsFrom(view: DataView, bit: number): number {
  return view.getInt32(bit >>> BYTE_SHIFT, true) >> (bit & BIT_IN_BYTE);
}

export function maskOf(width: number): number {
  return (1 << width) - 1;
}

/** The number of up to 25 bits that starts at this bit. */
export function bitsAt(view: DataView, bit: number, width: number): number {
  return (view.getInt32(bit >>> BYTE_SHIFT, true) >> (bit & BIT_IN_BYTE)) & ((1 << width) - 1);
}

/** 1 or 0, with no branch to predict. */
export function isPositive(value: number): number {
  return (0 - value) >>> SIGN_BIT;
}

/** The bits that the greatest of the first `count` numbers needs. */
export function bitWidthOf(numbers: Int32Array, count: number): number {
  let all = 0;
  for (let index = 0; index < count; index++) all |= numbers[index];
  return INTEGER_BITS - Math.clz32(all);
}

export class ByteWriter {
  length = 0;
  /** Valid up to `length`, and until the next write. */
  bytes = Buffer.allocUnsafeSlow(INITIAL_CAPACITY);
  /** Bits that do not fill a byte yet. */
  private pendingBits = 0;
  private pendingWidth = 0;

  /** For values from 0 to 2³² − 1. A reader gives them as signed 32-bit integers. */
  varint(value: number): void {
    this.reserve(MAX_VARINT_BYTES);
    const { bytes } = this;
    let { length } = this;
    let rest = value;
    while (rest > VALUE_MASK) {
      bytes[length++] = (rest & VALUE_MASK) | CONTINUES;
      rest >>>= VALUE_BITS;
    }
    bytes[length++] = rest;
    this.length = length;
  }

  /** For values whose magnitude is below 2³¹. The sign goes into the lowest bit. */
  signedVarint(value: number): void {
    this.varint(((value << 1) ^ (value >> SIGN_BIT)) >>> 0);
  }

  /** Packs a number of up to 25 bits right after the last. Call `endBits` before any other write. */
  bits(value: number, width: number): void {
    this.reserve(UINT32_BYTES);
    let pending = this.pendingBits | (value << this.pendingWidth);
    let pendingWidth = this.pendingWidth + width;
    for (; pendingWidth >= BYTE_BITS; pendingWidth -= BYTE_BITS) {
      this.bytes[this.length++] = pending;
      pending >>>= BYTE_BITS;
    }
    this.pendingBits = pending;
    this.pendingWidth = pendingWidth;
  }

  endBits(): void {
    if (this.pendingWidth > 0) this.bits(0, BYTE_BITS - this.pendingWidth);
  }

  uint32(value: number): void {
    this.reserve(UINT32_BYTES);
    for (let byte = 0; byte < UINT32_BYTES; byte++) this.bytes[this.length++] = value >>> (byte * BYTE_BITS);
  }

  text(value: string): void {
    if (value.length <= SHORT_COPY && this.asciiText(value)) return;
    this.reserve(Buffer.byteLength(value));
    this.length += this.bytes.write(value, this.length);
  }

  /** The text after its length in bytes. */
  measuredText(value: string): void {
    this.varint(Buffer.byteLength(value));
    this.text(value);
  }

  copy(source: Uint8Array, start = 0, end = source.length): void {
    this.reserve(end - start);
    if (end - start > SHORT_COPY) {
      this.bytes.set(source.subarray(start, end), this.length);
      this.length += end - start;
      return;
    }
    const { bytes } = this;
    let { length } = this;
    for (let index = start; index < end; index++) bytes[length++] = source[index];
    this.length = length;
  }

  /** Moves what was written to the end of another writer. */
  drainInto(target: ByteWriter): void {
    target.copy(this.bytes, 0, this.length);
    this.length = 0;
  }

  /** Valid until the next write. */
  view(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Writes nothing, and gives false, unless all of the text is ASCII. */
  private asciiText(value: string): boolean {
    this.reserve(value.length);
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      if (code > LAST_ASCII) return false;
      this.bytes[this.length + index] = code;
    }
    this.length += value.length;
    return true;
  }

  private reserve(extra: number): void {
    if (this.length + extra <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + extra, this.bytes.length * 2));
    larger.set(this.view());
    this.bytes = larger;
  }
}

export class ByteReader {
  /** Over the same bytes, once a file has placed the reader. */
  view = NO_VIEW;

  constructor(
    public bytes = NO_BYTES,
    public offset = 0,
  ) {}

  /** Reads varints up to `end`, writes their running sums from `start` on, and gives where those end. */
  runningSums(end: number, target: Int32Array, start: number): number {
    const { bytes } = this;
    let index = start;
    let sum = 0;
    let shift = 0;
    // Each byte updates the current sum, and a last byte moves on. That needs no branch to predict.
    for (let { offset } = this; offset < end; offset++) {
      const byte = bytes[offset];
      const continues = byte >>> VALUE_BITS;
      sum = (sum + ((byte & VALUE_MASK) << shift)) | 0;
      target[index] = sum;
      index += 1 - continues;
      shift = (shift + VALUE_BITS) & -continues;
    }
    this.offset = end;
    return index;
  }

  get isAtEnd(): boolean {
    return this.offset >= this.bytes.length;
  }

  varint(): number {
    const { bytes } = this;
    let byte = bytes[this.offset++];
    if (byte < CONTINUES) return byte;
    let value = byte & VALUE_MASK;
    let shift = VALUE_BITS;
    do {
      byte = bytes[this.offset++];
      value |= (byte & VALUE_MASK) << shift;
      shift += VALUE_BITS;
    } while (byte >= CONTINUES);
    return value;
  }

  measuredText(): string {
    const length = this.varint();
    this.offset += length;
    return this.bytes.toString('utf8', this.offset - length, this.offset);
  }

  signedVarint(): number {
    const value = this.varint();
    return (value >>> 1) ^ -(value & 1);
  }
}
