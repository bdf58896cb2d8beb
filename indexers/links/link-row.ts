// A page's outgoing links as one row of bytes: the number of targets, the key of each, and then a line of
// text for each. A key is shorter and quicker than a URL.
import { EMPTY_HASH, extendHash } from '../../src/core/hash.js';

const COUNT_BYTES = 4;
const KEY_BYTES = 6;
export const KEY_BITS = KEY_BYTES * 8;
const MAX_TEXT_LENGTH = 80;
/** Further links to one target mostly name places inside it, which its own text has anyway. */
const MAX_TEXTS_PER_TARGET = 2;
const LINE_END = '\n';
const LINE_END_BYTE = 0x0a;
const TEXT_END = '\t';
const SEPARATORS = /[\t\n]/g;

const MURMUR_PRIME = 0x5bd1e995;

/** A 48-bit hash of a URL. */
export function linkKey(url: string): number {
  let low = EMPTY_HASH;
  let high = url.length;
  for (let position = 0; position < url.length; position++) {
    const code = url.charCodeAt(position);
    low = extendHash(low, code);
    high = Math.imul(high ^ code, MURMUR_PRIME);
    high ^= high >>> 15;
  }
  return (high >>> 16) * 2 ** 32 + (low >>> 0);
}

/** Packs the links of one page. */
export class LinkRowWriter {
  readonly #textsByKey = new Map<number, string[]>();

  has(key: number): boolean {
    return this.#textsByKey.has(key);
  }

  add(key: number, text: string): void {
    const texts = this.#textsByKey.get(key);
    if (!texts) this.#textsByKey.set(key, text === '' ? [] : [text]);
    else if (texts.length < MAX_TEXTS_PER_TARGET && text !== '' && !texts.includes(text)) texts.push(text);
  }

  /** Undefined if there were no links. */
  finish(): Uint8Array | undefined {
    const count = this.#textsByKey.size;
    if (count === 0) return undefined;
    const lines: string[] = [];
    for (const texts of this.#textsByKey.values()) {
      lines.push(texts.length === 1 ? tidy(texts[0]) : texts.map(tidy).join(TEXT_END));
    }
    const texts = lines.join(LINE_END);

    // A buffer of its own, because a message to another thread copies all of a shared one.
    const row = Buffer.allocUnsafeSlow(textsOffset(count) + Buffer.byteLength(texts));
    let offset = row.writeUInt32LE(count);
    for (const key of this.#textsByKey.keys()) offset = row.writeUIntLE(key, offset, KEY_BYTES);
    row.write(texts, offset);
    return row;
  }
}

function textsOffset(count: number): number {
  return COUNT_BYTES + count * KEY_BYTES;
}

function tidy(text: string): string {
  const lastSpace = text.length > MAX_TEXT_LENGTH ? text.lastIndexOf(' ', MAX_TEXT_LENGTH) : -1;
  return text.slice(0, lastSpace > 0 ? lastSpace : MAX_TEXT_LENGTH).replace(SEPARATORS, ' ');
}

/** A row's distinct targets, by position. A text is decoded only when it is asked for. */
export class LinkRow {
  readonly count: number;
  readonly #row: Buffer;
  #lines?: Lines;

  constructor(row: Uint8Array) {
    this.#row = Buffer.from(row.buffer, row.byteOffset, row.byteLength);
    this.count = row.length === 0 ? 0 : this.#row.readUInt32LE();
  }

  keyAt(position: number): number {
    return this.#row.readUIntLE(COUNT_BYTES + position * KEY_BYTES, KEY_BYTES);
  }

  positionsByKey(): Map<number, number> {
    return new Map(Array.from({ length: this.count }, (_, position) => [this.keyAt(position), position]));
  }

  /** Stands for the texts, and is quicker to get and to compare. */
  textsHashAt(position: number): number {
    this.#lines ??= findLines(this.#row, this.count);
    return this.#lines.hashes[position];
  }

  textsAt(position: number): string[] {
    this.#lines ??= findLines(this.#row, this.count);
    const { starts } = this.#lines;
    const line = this.#row.toString('utf8', starts[position], starts[position + 1] - LINE_END.length);
    if (line.includes(TEXT_END)) return line.split(TEXT_END);
    return line === '' ? [] : [line];
  }
}

interface Lines {
  /** With one more, where a line after the last would start. */
  readonly starts: number[];
  readonly hashes: number[];
}

function findLines(row: Buffer, count: number): Lines {
  let offset = textsOffset(count);
  const lines: Lines = { starts: [offset], hashes: [] };
  while (lines.hashes.length < count) {
    let hash = EMPTY_HASH;
    for (; offset < row.length && row[offset] !== LINE_END_BYTE; offset++) {
      hash = extendHash(hash, row[offset]);
    }
    lines.hashes.push(hash);
    lines.starts.push(++offset);
  }
  return lines;
}
