// The rows of links of neighbouring pages as one value: the length of each row, and then the rows, all
// compressed together. Neighbours share their menus, so this takes a quarter of what they take one by one.
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

export const ROWS_PER_BUNDLE = 32;
const LENGTH_BYTES = 4;
const HEADER_BYTES = ROWS_PER_BUNDLE * LENGTH_BYTES;
const QUALITY = 2;

/** The row of a page that has no links. */
export const NO_LINKS = new Uint8Array();

export function emptyBundle(): Uint8Array[] {
  return new Array(ROWS_PER_BUNDLE).fill(NO_LINKS);
}

export function packBundle(rows: readonly Uint8Array[]): Uint8Array {
  const header = Buffer.alloc(HEADER_BYTES);
  for (const [slot, row] of rows.entries()) header.writeUInt32LE(row.length, slot * LENGTH_BYTES);
  const params = { [constants.BROTLI_PARAM_QUALITY]: QUALITY };
  return brotliCompressSync(Buffer.concat([header, ...rows]), { params });
}

export function unpackBundle(packed: Uint8Array): Uint8Array[] {
  const bytes = brotliDecompressSync(packed);
  const rows: Uint8Array[] = [];
  for (let start = HEADER_BYTES; rows.length < ROWS_PER_BUNDLE; ) {
    const end = start + bytes.readUInt32LE(rows.length * LENGTH_BYTES);
    rows.push(bytes.subarray(start, end));
    start = end;
  }
  return rows;
}
