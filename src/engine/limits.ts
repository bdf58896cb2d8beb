import { YserverError } from '../core/errors.js';

/** How many different words a prefix or a suffix may stand for. */
export const MAX_PREFIX_TERMS = 30_000;

function tooBroad(words: string, advice: string): YserverError {
  const message = `More than ${MAX_PREFIX_TERMS.toLocaleString('en')} different words ${words}. ${advice}`;
  return new YserverError('usage', 'prefix-too-broad', message);
}

export function prefixTooBroad(prefix: string): YserverError {
  return tooBroad(`begin with "${prefix}"`, 'Type more letters before the *.');
}

export function suffixTooBroad(suffix: string): YserverError {
  return tooBroad(`end in "${suffix}"`, 'Type more letters after the *.');
}
