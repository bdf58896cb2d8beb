// One file packed with gzip, bzip2, xz or zstd. It is read as the file inside, often a tar.
import { gunzipSync } from 'node:zlib';
import type { Parser } from '../parser.js';

function innerName(name: string): string {
  return name.replace(/\.(?:gz|bz2|xz|zst)$/i, '').replace(/\.t(?:gz|bz2?|xz|zst)$/i, '.tar');
}

export const parseGzip: Parser = (bytes, { budget, name, unwrap }) =>
  unwrap(innerName(name), budget.inflate(gunzipSync, bytes));

/** `type` is 7-Zip's name of the format. */
export function compressedParser(type: 'bzip2' | 'xz' | 'zstd'): Parser {
  return async (bytes, { budget, name, unwrap }) => {
    const { decompress } = await import('./seven-zip.js');
    return unwrap(innerName(name), await decompress(bytes, type, budget));
  };
}
