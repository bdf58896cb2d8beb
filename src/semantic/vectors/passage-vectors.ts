/**
 * The passages of one document with their vectors, as they are stored and as they are kept in memory.
 *
 * Each passage takes 18 bytes and one for each dimension, little-endian:
 *
 *     start u32 | end u32 | hash of its text u48 | scale f32 | the vector divided by the scale, i8 each
 *
 * The title is a passage too, whose span is empty.
 */
import { hash } from 'node:crypto';
import type { Span } from '../../core/document.js';

const OFFSET = { start: 0, end: 4, hash: 8, scale: 14, values: 18 };
const HASH_BYTES = OFFSET.scale - OFFSET.hash;
const MAX_INT8 = 127;

export const TITLE_SPAN: Span = [0, 0];

export function isTitleSpan([, end]: Span): boolean {
  return end === 0;
}

export function hashOfText(text: string): number {
  return hash('sha1', text, 'buffer').readUIntLE(0, HASH_BYTES);
}

export interface QuantizedVector {
  readonly scale: number;
  readonly values: Int8Array;
}

export function quantize(vector: Float32Array): QuantizedVector {
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  const scale = largest / MAX_INT8;
  const values = new Int8Array(vector.length);
  for (let index = 0; index < values.length; index++) values[index] = Math.round(vector[index] / scale);
  return { scale, values };
}

export interface EmbeddedPassage {
  readonly span: Span;
  readonly hash: number;
  readonly vector: QuantizedVector;
}

export function encodePassages(passages: readonly EmbeddedPassage[]): Buffer {
  const entries = passages.flatMap(({ span: [start, end], hash, vector: { scale, values } }) => {
    const head = Buffer.alloc(OFFSET.values);
    head.writeUInt32LE(start, OFFSET.start);
    head.writeUInt32LE(end, OFFSET.end);
    head.writeUIntLE(hash, OFFSET.hash, HASH_BYTES);
    head.writeFloatLE(scale, OFFSET.scale);
    return [head, new Uint8Array(values.buffer, values.byteOffset, values.length)];
  });
  return Buffer.concat(entries);
}

export class PassageVectors {
  readonly count: number;
  readonly #bytes: Buffer;
  readonly #stride: number;

  constructor(
    bytes: Uint8Array,
    private readonly dimensions: number,
  ) {
    this.#bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#stride = OFFSET.values + dimensions;
    this.count = Math.floor(bytes.length / this.#stride);
  }

  spanOf(passage: number): Span {
    const entry = passage * this.#stride;
    return [this.#bytes.readUInt32LE(entry + OFFSET.start), this.#bytes.readUInt32LE(entry + OFFSET.end)];
  }

  hashOf(passage: number): number {
    return this.#bytes.readUIntLE(passage * this.#stride + OFFSET.hash, HASH_BYTES);
  }

  vectorOf(passage: number): QuantizedVector {
    const entry = passage * this.#stride;
    const { buffer, byteOffset } = this.#bytes;
    return {
      scale: this.#bytes.readFloatLE(entry + OFFSET.scale),
      values: new Int8Array(buffer, byteOffset + entry + OFFSET.values, this.dimensions),
    };
  }

  similarity(passage: number, query: Float32Array): number {
    const { scale, values } = this.vectorOf(passage);
    let sum = 0;
    for (let index = 0; index < values.length; index++) sum += values[index] * query[index];
    return sum * scale;
  }

  similarityBetween(first: number, second: number): number {
    const [{ scale, values }, other] = [this.vectorOf(first), this.vectorOf(second)];
    let sum = 0;
    for (let index = 0; index < values.length; index++) sum += values[index] * other.values[index];
    return sum * scale * other.scale;
  }
}
