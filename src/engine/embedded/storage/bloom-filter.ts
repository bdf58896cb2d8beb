/**
 * A Bloom filter over strings, which tells with one read that most absent ones are absent. In a file it is
 * 32-bit words. A string's hash chooses one word and three bits of it.
 */
import { withCapacity } from '../../../analysis/growth.js';
import { EMPTY_HASH, extendHash } from '../../../core/hash.js';
import { UINT32_BYTES } from './bytes.js';
import type { FileReader } from './file-reader.js';
import type { FileWriter } from './file-writer.js';

/** About 4% of absent strings pass. */
const KEYS_PER_WORD = 3;
/** 2³² over the golden ratio. Multiplying by it stirs all the bits of a number into its highest. */
const STIR = 0x9e3779b1;
/** Where the five bits that choose each of the three lie in a stirred hash. */
const CHOICE_SHIFTS = { first: 27, second: 22, third: 17 };

export interface FilterLocation {
  readonly offset: number;
  readonly words: number;
}

export function hashOfKey(key: string): number {
  let hash = EMPTY_HASH;
  for (let index = 0; index < key.length; index++) hash = extendHash(hash, key.charCodeAt(index));
  return hash;
}

function wordOf(hash: number, words: number): number {
  return (hash >>> 1) % words;
}

function bitsOf(hash: number): number {
  const stirred = Math.imul(hash, STIR);
  const { first, second, third } = CHOICE_SHIFTS;
  return (1 << (stirred >>> first)) | (1 << (stirred >>> second)) | (1 << (stirred >>> third));
}

export class BloomFilterWriter {
  private hashes = new Int32Array();
  private count = 0;
  private lastKey: string | undefined;

  /** A key that repeats the last one takes no room. */
  add(key: string): void {
    if (key === this.lastKey) return;
    this.lastKey = key;
    this.hashes = withCapacity(this.hashes, this.count + 1);
    this.hashes[this.count++] = hashOfKey(key);
  }

  writeTo(file: FileWriter): FilterLocation {
    const words = new Int32Array(Math.floor(this.count / KEYS_PER_WORD) + 1);
    for (const hash of this.hashes.subarray(0, this.count)) words[wordOf(hash, words.length)] |= bitsOf(hash);
    const { offset } = file;
    file.output.copy(new Uint8Array(words.buffer));
    return { offset, words: words.length };
  }
}

export class BloomFilter {
  constructor(
    private readonly file: FileReader<unknown>,
    private readonly location: FilterLocation,
  ) {}

  /** Takes the `hashOfKey`, since one key is sought in many filters. */
  mayHold(hash: number): boolean {
    const { offset, words } = this.location;
    const bits = bitsOf(hash);
    return (this.file.int32(offset + wordOf(hash, words) * UINT32_BYTES) & bits) === bits;
  }
}
