import type { Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflateRaw } from 'node:zlib';
import { messageOf } from '../../../src/core/errors.js';
import type { BodyLimit } from './answer.js';
import { FetchFailure } from './failure.js';

export const ACCEPTED_ENCODINGS = 'gzip, deflate, br';

const MAX_ENCODINGS = 3;
const CHUNK = { chunkSize: 64 * 1024 };
const ZLIB_DEFLATE_METHOD = 8;

const ZLIB_HEADER_BYTES = 2;
const GZIP_HEADER_BYTES = 10;
const GZIP_FLAGS = { offset: 3, headerChecksum: 2, extra: 4, name: 8, comment: 16 };

type Decoder = (bytes: Buffer, limit: BodyLimit) => Promise<Buffer>;

const DECODERS = new Map<string, Decoder>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['br', (bytes, limit) => readDecoded(createBrotliDecompress(CHUNK).end(bytes), limit)],
  ['deflate', inflate],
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
  for (const decode of decoders) {
    if (bytes.length > 0) bytes = await decode(bytes, limit);
  }
  return bytes;
}

/** Like browsers, it takes whole data whatever follows it: no trailer, or a stray line end. */
async function gunzip(bytes: Buffer, limit: BodyLimit): Promise<Buffer> {
  try {
    return await readDecoded(createGunzip(CHUNK).end(bytes), limit);
  } catch (error) {
    const isGzip = bytes.length > GZIP_HEADER_BYTES + 2 && bytes.toString('hex', 0, 2) === '1f8b';
    if (!isGzip || (error instanceof FetchFailure && error.kind === 'too-large')) throw error;
    return inflateRaw(bytes.subarray(gzipHeaderLength(bytes)), limit);
  }
}

function gzipHeaderLength(bytes: Buffer): number {
  const flags = bytes[GZIP_FLAGS.offset];
  let length = GZIP_HEADER_BYTES;
  if (flags & GZIP_FLAGS.extra) length += 2 + bytes.readUInt16LE(length);
  if (flags & GZIP_FLAGS.name) length = bytes.indexOf(0, length) + 1;
  if (flags & GZIP_FLAGS.comment) length = bytes.indexOf(0, length) + 1;
  return flags & GZIP_FLAGS.headerChecksum ? length + 2 : length;
}

/** Some servers leave out the zlib wrapper that the name `deflate` promises, or only its trailer. */
function inflate(bytes: Buffer, limit: BodyLimit): Promise<Buffer> {
  const isWrapped = (bytes[0] & 0x0f) === ZLIB_DEFLATE_METHOD;
  return inflateRaw(isWrapped ? bytes.subarray(ZLIB_HEADER_BYTES) : bytes, limit);
}

function inflateRaw(bytes: Buffer, limit: BodyLimit): Promise<Buffer> {
  return readDecoded(createInflateRaw(CHUNK).end(bytes), limit);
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
