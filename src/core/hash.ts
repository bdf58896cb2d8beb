// FNV-1a. Segments and the catalog store what it gives, so a change to it is a change of both formats.

export const EMPTY_HASH = 0x811c9dc5 | 0;
const PRIME = 0x01000193;

export function extendHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, PRIME);
}
