import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { type Head, header } from './answer.js';

const require = createRequire(import.meta.url);

const EXTENDED_NAME = /(?:^|[;\s])filename\* ?= ?"?([\w-]*)'[\w-]*'([^;"]+)/i;
const PLAIN_NAME = /(?:^|[;\s])filename ?= ?(?:"((?:\\"(?!\s*(?:;|$))|[^"])*)"?|([^;]*))/i;
const ENCODED_WORD = /=\?[\w-]+\?[bq]\?/i;
const ESCAPE = /%[\da-f]{2}/gi;
/** Russian words are runs of such bytes, while the accents of a Western word stand alone. */
const RUSSIAN_WORD = /[\xa8\xb8\xc0-\xff]{3}/;

/**
 * The name in `Content-Disposition`. Besides the way of RFC 6266, servers write one that is not ASCII as
 * in mail (RFC 2047), with bare escapes, or as raw bytes in UTF-8 or their own charset.
 */
export function fileNameOf(head: Head, areaCharset?: string): string | undefined {
  const disposition = header(head, 'content-disposition');
  if (disposition === undefined) return undefined;
  const [, charset, extended] = EXTENDED_NAME.exec(disposition) ?? [];
  const [, quoted, bare] = PLAIN_NAME.exec(disposition) ?? [];
  const written = extended ?? quoted?.replaceAll('\\"', '"') ?? bare;
  if (!written) return undefined;
  const name = ENCODED_WORD.test(written)
    ? decodeWords(written)
    : decodeName(written, charset || areaCharset);
  // Some servers give the file's whole path on their disk.
  return (
    name
      .split(/[\\/]/)
      .at(-1)
      ?.replace(/\p{Cc}/gu, ' ')
      .trim() || undefined
  );
}

function decodeWords(written: string): string {
  const mime: typeof import('postal-mime') = require('postal-mime');
  return mime.decodeWords(written);
}

/** A name is too short for the detector of encodings. */
function decodeName(written: string, declared?: string): string {
  const raw = written.replace(ESCAPE, (escaped) => Buffer.from(escaped.slice(1), 'hex').toString('latin1'));
  const bytes = Buffer.from(raw, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  const { decodeBuffer }: typeof import('encoding-sniffer') = require('encoding-sniffer');
  const guess = RUSSIAN_WORD.test(raw) ? 'windows-1251' : 'windows-1252';
  return decodeBuffer(bytes, { userEncoding: declared, defaultEncoding: guess });
}
