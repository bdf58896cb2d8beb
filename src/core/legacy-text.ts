import { isUtf8 } from 'node:buffer';

/**
 * Reads short text that declares no encoding, such as a query, a file's name or a config.
 * What is not UTF-8 was written on a Russian Windows. A byte-order mark is kept.
 */
export function decodeUtf8OrLegacy(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : new TextDecoder('windows-1251').decode(bytes);
}
