import { createHash } from 'node:crypto';

const DIGEST_LENGTH = 16;
/** A NUL in either encoding. */
const SEPARATOR = new Uint8Array(2);

/** A short name for some bytes, a text or plain data. Different inputs never share one in practice. */
export function digest(...inputs: unknown[]): string {
  const hash = createHash('sha256');
  for (const input of inputs) {
    // Text goes in as it lies in memory, since turning it into UTF-8 takes longer than hashing it.
    if (typeof input === 'string') hash.update(input, 'utf16le');
    else hash.update(input instanceof Uint8Array ? input : JSON.stringify(input ?? null));
    hash.update(SEPARATOR);
  }
  return hash.digest('base64url').slice(0, DIGEST_LENGTH);
}
