/**
 * Reads weights from a safetensors file: eight bytes with the length of a JSON header, the header, and the
 * tensors' bytes. Nothing is held in memory, so the table of token vectors, which is most of a multilingual
 * model, costs only the rows that are asked for.
 */
import { closeSync, openSync, readSync } from 'node:fs';
import { modelFailure } from './model.js';

const LENGTH_BYTES = 8;
const MAX_HEADER_BYTES = 10_000_000;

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
    const { shape, data_offsets: offsets } = this.#entryOf(name);
    const values = new Float32Array(shape.reduce((count, size) => count * size, 1));
    return { shape, values: this.#fill(values, this.#dataStart + offsets[0]) };
  }

  /** Fills `target`, which is as long as one row of the matrix. */
  readRow(name: string, row: number, target: Float32Array): void {
    const [start] = this.#entryOf(name).data_offsets;
    this.#fill(target, this.#dataStart + start + row * target.byteLength);
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #entryOf(name: string): TensorEntry {
    // A model that was saved with a task's head has its encoder under this prefix.
    const entry = this.#entries[name] ?? this.#entries[`bert.${name}`];
    if (entry?.dtype !== 'F32') throw modelFailure(`${this.file} has no tensor ${name} of 32-bit floats.`);
    return entry;
  }

  #fill<Target extends NodeJS.ArrayBufferView>(target: Target, position: number): Target {
    const count = readSync(this.#descriptor, target, 0, target.byteLength, position);
    if (count < target.byteLength) throw modelFailure(`${this.file} is cut short.`);
    return target;
  }
}
