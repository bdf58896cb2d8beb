/**
 * Reads weights from a safetensors file: eight bytes with the length of a JSON header, the header, and the
 * tensors' bytes. Nothing is held in memory, so the table of token vectors, which is most of a multilingual
 * model, costs only the rows that are asked for.
 */
import { closeSync, openSync, readSync } from 'node:fs';
import { modelFailure } from './model.js';

const LENGTH_BYTES = 8;
const MAX_HEADER_BYTES = 10_000_000;
/** A BF16 is the upper half of a 32-bit float. */
const BF16_SHIFT = 16;

interface TensorEntry {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [start: number, end: number];
}

export interface Tensor {
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

export class Safetensors {
  readonly #descriptor: number;
  readonly #entries: Readonly<Record<string, TensorEntry | undefined>>;
  readonly #dataStart: number;

  constructor(private readonly file: string) {
    this.#descriptor = openSync(file, 'r');
    try {
      const headerLength = Number(this.#fill(Buffer.alloc(LENGTH_BYTES), 0).readBigUInt64LE());
      if (headerLength > MAX_HEADER_BYTES) throw modelFailure(`${file} is not a safetensors file.`);
      this.#entries = JSON.parse(this.#fill(Buffer.alloc(headerLength), LENGTH_BYTES).toString());
      this.#dataStart = LENGTH_BYTES + headerLength;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  read(name: string): Tensor {
    const entry = this.#entryOf(name);
    const { shape } = entry;
    const count = shape.reduce((product, size) => product * size, 1);
    return { shape, values: this.#readValues(entry, 0, count) };
  }

  /** These rows of a matrix, one after another. */
  readRows(name: string, rows: readonly number[]): Float32Array {
    const entry = this.#entryOf(name);
    const [, width] = entry.shape;
    const values = new Float32Array(rows.length * width);
    for (const [index, row] of rows.entries()) {
      values.set(this.#readValues(entry, row * width, width), index * width);
    }
    return values;
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #entryOf(name: string): TensorEntry {
    // A model that was saved with a task's head has its encoder under this prefix.
    const entry = this.#entries[name] ?? this.#entries[`bert.${name}`];
    if (entry?.dtype === 'F32' || entry?.dtype === 'BF16') return entry;
    throw modelFailure(`${this.file} has no tensor ${name} of the type F32 or BF16.`);
  }

  #readValues({ dtype, data_offsets: [start] }: TensorEntry, first: number, count: number): Float32Array {
    const stored = dtype === 'F32' ? new Float32Array(count) : new Uint16Array(count);
    this.#fill(stored, this.#dataStart + start + first * stored.BYTES_PER_ELEMENT);
    if (stored instanceof Float32Array) return stored;
    const bits = new Uint32Array(stored);
    for (let index = 0; index < count; index++) bits[index] <<= BF16_SHIFT;
    return new Float32Array(bits.buffer);
  }

  #fill<Target extends NodeJS.ArrayBufferView>(target: Target, position: number): Target {
    const count = readSync(this.#descriptor, target, 0, target.byteLength, position);
    if (count < target.byteLength) throw modelFailure(`${this.file} is cut short.`);
    return target;
  }
}
