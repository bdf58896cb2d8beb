import { isAscii, isUtf8, transcode } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import { asBuffer } from './bytes.js';
import { detectEncoding } from './detect-encoding.js';

const BOM_BYTES = 3;
/** Browsers look at 1,024 bytes, and start again if a declaration comes later. */
const DECLARATION_BYTES = 65_536;
/** The sniffer reads all that it is given, even after a declaration, so it is fed little by little. */
const SNIFF_STEP = 256;
/** Saved terminal output has these, and their last letter would join the word after them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they begin with one
const COLOUR_CODE = /\x1b\[[\d;]*[mK]/g;

export interface DecodeOptions {
  /** From outside the document. Only a byte-order mark outranks it. */
  readonly charset?: string;
  /** It is HTML or XML, which may declare its own encoding. */
  readonly markup?: boolean;
}

export interface DecodedText {
  readonly text: string;
  /** The WHATWG name, in lower case. */
  readonly charset: string;
}

/**
 * Bytes to text: by a byte-order mark, the given charset, a declaration, or else by detection.
 * Throws `corrupt` if the bytes are not text at all.
 */
export function decodeText(bytes: Uint8Array, options: DecodeOptions = {}): DecodedText {
  const buffer = asBuffer(bytes);
  const charset = (declaredEncoding(buffer, options) ?? detectEncoding(buffer)).toLowerCase();
  const text = decode(buffer, charset);
  return { text: options.markup ? text : withoutColourCodes(text), charset };
}

export function withoutColourCodes(text: string): string {
  return text.replace(COLOUR_CODE, '');
}

function declaredEncoding(bytes: Uint8Array, { charset, markup }: DecodeOptions): string | undefined {
  const maxBytes = markup ? DECLARATION_BYTES : BOM_BYTES;
  const sniffer = new Sniffer({ userEncoding: charset, maxBytes });
  for (let start = 0; start < Math.min(bytes.length, maxBytes); start += SNIFF_STEP) {
    sniffer.write(bytes.subarray(start, start + SNIFF_STEP));
    if (sniffer.resultType !== ResultType.DEFAULT) return sniffer.encoding;
  }
  return undefined;
}

function decode(buffer: Buffer, charset: string): string {
  if (charset !== 'utf-8' || !isUtf8(buffer)) {
    return decodeBuffer(buffer, { userEncoding: charset, maxBytes: BOM_BYTES });
  }
  // Three times as fast as a TextDecoder.
  if (isAscii(buffer)) return buffer.toString('latin1');
  const text = transcode(buffer, 'utf8', 'utf16le').toString('utf16le');
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}
