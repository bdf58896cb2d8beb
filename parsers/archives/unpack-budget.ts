import type { ZlibOptions } from 'node:zlib';
import { codeOf } from '../../src/core/errors.js';
import { describeSize } from '../bytes.js';
import { UnreadableError } from '../document.js';

type Inflate = (packed: Uint8Array, options: ZlibOptions) => Buffer;

/** Counts the bytes that a document really unpacks to, whatever sizes it declares. */
export class UnpackBudget {
  private left: number;

  constructor(private readonly limit: number) {
    this.left = limit;
  }

  /** Throws `too-large` once the limit is passed. */
  spend(bytes: number): void {
    this.left -= bytes;
    if (this.left < 0) throw this.exceeded();
  }

  /** Runs one of zlib's synchronous functions, and stops it at the limit, or at the size that one file may have. */
  inflate(inflate: Inflate, packed: Uint8Array, documentSize = Number.POSITIVE_INFINITY): Buffer {
    const maxOutputLength = Math.max(Math.min(this.left, documentSize), 1);
    try {
      const bytes = inflate(packed, { maxOutputLength });
      this.spend(bytes.length);
      return bytes;
    } catch (error) {
      if (codeOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw error;
      this.spend(maxOutputLength + 1);
      const reason = `it unpacks to more than ${describeSize(documentSize)} (Limits.DocumentSize)`;
      throw new UnreadableError('too-large', reason);
    }
  }

  private exceeded(): UnreadableError {
    return new UnreadableError(
      'too-large',
      `it unpacks to more than ${describeSize(this.limit)} (Limits.UnpackedSize)`,
    );
  }
}
