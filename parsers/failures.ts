import { UnreadableError } from './document.js';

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
