import type { Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';
import { messageOf } from '../../../src/core/errors.js';
import type { BodyLimit } from './answer.js';
import { FetchFailure } from './failure.js';

export const ACCEPTED_ENCODINGS = 'gzip, deflate, br';

const MAX_ENCODINGS = 3;
const CHUNK = { chunkSize: 64 * 1024 };
const ZLIB_DEFLATE_METHOD = 8;

const DECODERS = new Map<string, (bytes: Buffer) => Transform>([
  ['gzip', () => createGunzip(CHUNK)],
  ['x-gzip', () => createGunzip(CHUNK)],
  ['br', () => createBrotliDecompress(CHUNK)],
  // Some servers leave out the zlib wrapper that the name `deflate` promises.
  [
    'deflate',
    (bytes) => ((bytes[0] & 0x0f) === ZLIB_DEFLATE_METHOD ? createInflate : createInflateRaw)(CHUNK),
  ],
]);

/** The other registered codings. We do not ask for them, and their bytes must not be taken for text. */
const UNREAD_CODINGS = new Set([
  'compress',
  'x-compress',
  'zstd',
  'dcb',
  'dcz',
  'exi',
  'aes128gcm',
  'pack200-gzip',
]);

/** Undoes a `Content-Encoding`, counting real output. Like browsers, it passes over names such as `utf-8`. */
export async function decompress(body: Buffer, contentEncoding: string, limit: BodyLimit): Promise<Buffer> {
  const names = contentEncoding
    .toLowerCase()
    .split(',')
    .map((name) => name.trim());
  const unread = names.find((name) => UNREAD_CODINGS.has(name));
  if (unread && body.length > 0) {
    const message = `the body is in the Content-Encoding ${unread}; yserver reads only ${ACCEPTED_ENCODINGS}`;
    throw new FetchFailure('bad-answer', message);
  }
  const decoders = names.reverse().flatMap((name) => DECODERS.get(name) ?? []);
  if (decoders.length > MAX_ENCODINGS) {
    throw new FetchFailure('bad-answer', 'the body is compressed too often');
  }
  let bytes = body;
  for (const createDecoder of decoders) {
    if (bytes.length > 0) bytes = await readDecoded(createDecoder(bytes).end(bytes), limit);
  }
  return bytes;
}

async function readDecoded(decoder: Transform, limit: BodyLimit): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of decoder) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit.bytes) break;
    }
  } catch (error) {
    throw new FetchFailure('bad-answer', `the compressed body is damaged: ${messageOf(error)}`);
  }
  if (size > limit.bytes && limit.setting) throw tooLarge(limit, 'unpacks to');
  return Buffer.concat(chunks, size);
}

export function tooLarge({ bytes, setting }: BodyLimit, verb = 'is'): FetchFailure {
  return new FetchFailure(
    'too-large',
    `the body ${verb} more than ${bytes.toLocaleString('en')} bytes (${setting})`,
  );
}
