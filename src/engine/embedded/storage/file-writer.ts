import { closeSync, fsyncSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { OWNER_ONLY_FILE } from '../../../catalog/database.js';
import { codeOf, messageOf, YserverError } from '../../../core/errors.js';
import { ByteWriter } from './bytes.js';
import { MAGIC, MAX_DATA_LENGTH, PAGE_SIZE, SEGMENT_FORMAT_VERSION } from './file-format.js';

const SPILL_SIZE = 128 * PAGE_SIZE;

/** Runs a write to a file, and turns its failure into an error that names the file and the cause. */
export function writingTo<Result>(path: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    const cause = codeOf(error) === 'ENOSPC' ? 'no space is left on the disk' : messageOf(error);
    throw new YserverError('failure', 'write-failed', `Cannot write ${path}: ${cause}.`, { cause: error });
  }
}

/** Makes a file's content, or the names in a folder, survive a loss of power. */
export function syncPath(path: string): void {
  // Windows cannot open a folder, and journals names by itself.
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes a new checked file from start to end. */
export class FileWriter {
  /** Append here, and call `spill` now and then. */
  readonly output = new ByteWriter();
  private readonly checksums = new ByteWriter();
  private descriptor: number | undefined;
  private spilled = 0;

  constructor(readonly path: string) {
    this.descriptor = writingTo(path, () => openSync(path, 'wx', OWNER_ONLY_FILE));
  }

  /** Where the next byte will lie in the file. */
  get offset(): number {
    return this.spilled + this.output.length;
  }

  spill(): void {
    if (this.output.length >= SPILL_SIZE)
      this.writePages(this.output.length - (this.output.length % PAGE_SIZE));
  }

  /** When this returns, the file is whole and durable. */
  finish(description: unknown): void {
    this.writePages(this.output.length);
    const tail = this.checksums;
    const descriptionStart = tail.length;
    tail.text(JSON.stringify(description));
    const descriptionLength = tail.length - descriptionStart;
    for (const number of [this.spilled, descriptionLength, SEGMENT_FORMAT_VERSION, MAGIC])
      tail.uint32(number);
    tail.uint32(crc32(tail.view()));
    this.useFile((descriptor) => {
      writeFileSync(descriptor, tail.view());
      fsyncSync(descriptor);
      this.close();
      syncPath(dirname(this.path));
    });
  }

  discard(): void {
    this.close();
    rmSync(this.path, { force: true });
  }

  private writePages(length: number): void {
    if (this.offset > MAX_DATA_LENGTH) throw new Error(`${this.path} would be too large for its format`);
    const bytes = this.output.view();
    for (let start = 0; start < length; start += PAGE_SIZE) {
      this.checksums.uint32(crc32(bytes.subarray(start, Math.min(start + PAGE_SIZE, length))));
    }
    this.useFile((descriptor) => writeFileSync(descriptor, bytes.subarray(0, length)));
    this.spilled += length;
    this.output.length = 0;
    this.output.copy(bytes, length);
  }

  private useFile(use: (descriptor: number) => void): void {
    const { descriptor } = this;
    if (descriptor === undefined) throw new Error(`${this.path} is closed`);
    writingTo(this.path, () => use(descriptor));
  }

  private close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
