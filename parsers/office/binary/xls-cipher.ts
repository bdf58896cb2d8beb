// When only a workbook's structure is protected, Excel encrypts it with a published password and
// opens it without asking. The two RC4 schemes are those of [MS-OFFCRYPTO] 2.3.5 and 2.3.6.
import { createHash } from 'node:crypto';
import { encrypted } from '../../failures.js';
import { RecordReader } from './xls-records.js';

const DEFAULT_PASSWORD = Buffer.from('VelvetSweatshop', 'utf16le');
const BLOCK_BYTES = 1024;
const SALT_BYTES = 16;
const VERIFIER_BYTES = 16;
const SHORT_KEY_BYTES = 5;
const FULL_KEY_BYTES = 16;
const RC4 = 1;
const RECORD_HEADER_BYTES = 4;
/** A password comes before the first font. */
const RECORD = { password: 0x2f, font: 0x31, sheet: 0x85, begin: 0x809 };
/** How many bytes of a record's data are left in the clear. */
const CLEAR_BYTES = new Map([
  [RECORD.begin, Number.POSITIVE_INFINITY],
  [RECORD.sheet, 4],
]);

interface Scheme {
  readonly hash: 'md5' | 'sha1';
  /** A random value and its hash, encrypted together. */
  readonly verifier: Buffer;
  keyOf(block: Buffer): Buffer;
}

/** The stream as it is, or decrypted. Throws `encrypted` if it has a password of its own. */
export function unlockWorkbook(stream: Buffer): Buffer {
  const record = new RecordReader(stream);
  while (record.type !== RECORD.password) {
    if (!record.next() || record.type === RECORD.font) return stream;
  }
  if (record.integer(2) !== RC4) throw encrypted();
  const scheme = record.integer(2) === 1 ? readPlainScheme(record) : readCryptoApiScheme(record);
  const verifier = decrypt(scheme.verifier, scheme);
  const expected = digest(scheme.hash, verifier.subarray(0, VERIFIER_BYTES));
  if (!expected.equals(verifier.subarray(VERIFIER_BYTES))) throw encrypted();
  return restoreClearBytes(decrypt(stream, scheme), stream);
}

function readPlainScheme(record: RecordReader): Scheme {
  record.skip(2);
  const salted = [digest('md5', DEFAULT_PASSWORD).subarray(0, SHORT_KEY_BYTES), record.bytes(SALT_BYTES)];
  const base = digest('md5', ...Array(SALT_BYTES).fill(salted).flat()).subarray(0, SHORT_KEY_BYTES);
  return { hash: 'md5', verifier: record.bytes(record.left), keyOf: (block) => digest('md5', base, block) };
}

function readCryptoApiScheme(record: RecordReader): Scheme {
  const keyBitsAt = 16;
  record.skip(6);
  const keyBytes = record.bytes(record.integer(4)).readUInt32LE(keyBitsAt) / 8 || SHORT_KEY_BYTES;
  const base = digest('sha1', record.bytes(record.integer(4)), DEFAULT_PASSWORD);
  const verifier = Buffer.concat([record.bytes(VERIFIER_BYTES), record.bytes(record.integer(4))]);
  const paddedBytes = keyBytes === SHORT_KEY_BYTES ? FULL_KEY_BYTES : Math.min(keyBytes, FULL_KEY_BYTES);
  const keyOf = (block: Buffer) =>
    Buffer.concat([digest('sha1', base, block).subarray(0, keyBytes)], paddedBytes);
  return { hash: 'sha1', verifier, keyOf };
}

function digest(hash: Scheme['hash'], ...pieces: Buffer[]): Buffer {
  return createHash(hash).update(Buffer.concat(pieces)).digest();
}

function decrypt(bytes: Buffer, scheme: Scheme): Buffer {
  const result = Buffer.from(bytes);
  const blockNumber = Buffer.alloc(4);
  for (let start = 0; start < result.length; start += BLOCK_BYTES) {
    blockNumber.writeUInt32LE(start / BLOCK_BYTES);
    applyRc4(result.subarray(start, start + BLOCK_BYTES), scheme.keyOf(blockNumber));
  }
  return result;
}

function restoreClearBytes(decrypted: Buffer, original: Buffer): Buffer {
  for (const record = new RecordReader(original); record.next(); ) {
    const clearBytes = RECORD_HEADER_BYTES + Math.min(CLEAR_BYTES.get(record.type) ?? 0, record.left);
    original.copy(decrypted, record.position, record.position, record.position + clearBytes);
  }
  return decrypted;
}

/** Node's own RC4 is there only with OpenSSL's legacy provider. */
function applyRc4(bytes: Uint8Array, key: Uint8Array): void {
  const state = new Uint8Array(256).map((_, index) => index);
  function swap(i: number, j: number): void {
    [state[i], state[j]] = [state[j], state[i]];
  }
  for (let i = 0, j = 0; i < state.length; i++) {
    j = (j + state[i] + key[i % key.length]) & 0xff;
    swap(i, j);
  }
  for (let index = 0, j = 0; index < bytes.length; index++) {
    const i = (index + 1) & 0xff;
    j = (j + state[i]) & 0xff;
    swap(i, j);
    bytes[index] ^= state[(state[i] + state[j]) & 0xff];
  }
}
