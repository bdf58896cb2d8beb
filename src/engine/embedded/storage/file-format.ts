/**
 * A checked file:
 *
 *     data | CRC-32 of each page of the data | description (JSON) | trailer
 *
 * The trailer is five 32-bit numbers: the lengths of the data and of the description, the format's
 * version, a magic number, and the CRC-32 of everything between the data and itself. All numbers are
 * little-endian. No byte is used before a checksum that covers it has been verified.
 */
import { YserverError } from '../../../core/errors.js';

export const SEGMENT_FORMAT_VERSION = 4;
/** It differs only in the codec of stored text, which each document names. Older ones are migrated. */
export const OLDEST_SEARCHABLE_VERSION = 3;
/** The first that was released. */
export const OLDEST_SEGMENT_FORMAT_VERSION = 2;
/** "YSEG". */
export const MAGIC = 0x47455359;

export const PAGE_BITS = 13;
export const PAGE_SIZE = 1 << PAGE_BITS;

export const TRAILER = { dataLength: 0, descriptionLength: 4, version: 8, magic: 12, checksum: 16, size: 20 };

/** Offsets are kept in signed 32-bit integers. */
export const MAX_DATA_LENGTH = 2 ** 31 - 1;

export function pageCountOf(dataLength: number): number {
  return Math.ceil(dataLength / PAGE_SIZE);
}

export const DAMAGED_INDEX = 'index-damaged';

export function damagedFile(path: string, detail: string): YserverError {
  const remedy = 'Restore a backup, or run "yserver index --full" to repair the index.';
  return new YserverError('unavailable', DAMAGED_INDEX, `${path} is damaged: ${detail}. ${remedy}`);
}
