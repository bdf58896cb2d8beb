import { messageOf } from '../src/core/errors.js';
import { describeSize } from './bytes.js';
import { UnreadableError } from './document.js';
import type { ParseLimits } from './settings.js';

/** Far above what office programs write: a table in a table adds three levels. */
const MAX_NESTING = 1000;

export function encrypted(): UnreadableError {
  return new UnreadableError('encrypted', 'it is protected by a password');
}

export function corrupt(reason: string): UnreadableError {
  return new UnreadableError('corrupt', reason);
}

export function checkNesting(depth: number): void {
  if (depth <= MAX_NESTING) return;
  throw new UnreadableError('too-large', `its structure is nested deeper than the limit of ${MAX_NESTING}`);
}

export function oversized(size: number, { documentSize }: ParseLimits): UnreadableError {
  const sizes = `${describeSize(size)} are more than the limit of ${describeSize(documentSize)}`;
  return new UnreadableError('too-large', `its ${sizes} (Limits.DocumentSize)`);
}

export function toUnreadable(error: unknown): UnreadableError {
  if (error instanceof UnreadableError) return error;
  return new UnreadableError('corrupt', `it is damaged or cut short: ${messageOf(error)}`, { cause: error });
}

/** Gives a plain reason when a reader runs past the end of a stream, or follows a pointer to nothing. */
export function readingStreams<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    throw new UnreadableError('corrupt', 'it is cut short or damaged', { cause: error });
  }
}
