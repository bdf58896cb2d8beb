// SQLite notices no damage inside a value, so each row of URLs carries a checksum of its columns.
import { crc32 } from 'node:zlib';
import type { SqlValue } from './database.js';
import { URL_COLUMNS, type UrlRow } from './url-row.js';

export interface StoredUrlRow extends UrlRow {
  readonly rowChecksum: number;
}

export const STORED_COLUMNS = [...URL_COLUMNS, 'rowChecksum'];

/** In the order of `STORED_COLUMNS`. */
export function storedValuesOf(row: UrlRow): SqlValue[] {
  const values = URL_COLUMNS.map((column) => asReadBack(row[column]));
  values.push(crc32(values.join('\n')));
  return values;
}

export function isIntact(row: StoredUrlRow): boolean {
  return storedValuesOf(row).at(-1) === row.rowChecksum;
}

/** The driver cuts text at a NUL, and SQLite has no NaN. */
function asReadBack(value: SqlValue): SqlValue {
  if (typeof value === 'string') return value.includes('\0') ? value.slice(0, value.indexOf('\0')) : value;
  return Number.isNaN(value) ? null : value;
}
