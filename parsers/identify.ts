import { asBuffer } from './bytes.js';
import { UnreadableError } from './document.js';
import {
  BZIP2,
  EML,
  FB2,
  GZIP,
  HTML,
  MBOX,
  MHT,
  PLAIN_TEXT,
  PST,
  RAR,
  SEVEN_ZIP,
  TAR,
  TNEF,
  XML,
  XZ,
  ZIP,
  ZSTD,
} from './formats.js';
import { OFFICE_FORMATS } from './office/formats.js';
import type { Format } from './parser.js';
import type { FormatRegistry } from './registry.js';

/** How much of a file tells its format. */
export const HEAD_BYTES = 2048;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: signatures are made of such bytes
const SIGNATURES: readonly (readonly [RegExp, Format])[] = [
  [/^\x1f\x8b\x08/, GZIP],
  [/^7z\xbc\xaf\x27\x1c/, SEVEN_ZIP],
  [/^Rar!\x1a\x07/, RAR],
  [/^BZh[1-9]1AY&SY/, BZIP2],
  [/^\xfd7zXZ\0/, XZ],
  [/^\x28\xb5\x2f\xfd/, ZSTD],
  [/^.{257}ustar(?:\0| {2}\0)/s, TAR],
  [/^\x78\x9f\x3e\x22/, TNEF],
  [/^!BDN.{4}S[MO]/s, PST],
];
const ZIP_SIGNATURE = /^PK\x03\x04/;
const OFFICE_SIGNATURE = /^(?:%PDF-\d|\{\\rtf|\xd0\xcf\x11\xe0|PK\x03\x04)/;
const CONTROL_CHARACTER = /[\0-\x08\x0e-\x19]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: signatures are made of such bytes
const UTF16_MARK = /^(?:\xff\xfe|\xfe\xff)/;
const ANY_MARK = /^(?:\xff\xfe|\xfe\xff|\xef\xbb\xbf)/;

/** What programs write when asked for a Word or Excel file, and those two open without complaint. */
const OFFICE_STAND_INS: readonly (readonly [RegExp, Format])[] = [
  [/^(?:MIME-Version|From):/i, MHT],
  [/^(?=<).*?<(?:!doctype html|html)[\s>]/is, HTML],
  [/^<\?xml/, XML],
  [/^<(?:!doctype|!--|html|head|body|meta|title|style|table|div|p|h[1-6]|a|b|br|span|font|center)\b/i, HTML],
];
/** Thunderbird's folders and the messages of a Maildir have no extension. */
const UNNAMED_MAIL: readonly (readonly [RegExp, Format])[] = [
  [/^From (?:.*\d\d:\d\d.*|-? ?)(?:\r\n?|\n)[\w-]+:/, MBOX],
  [/^(?:Return-Path|Received|Delivered-To|Message-ID):/i, EML],
];
const FLAT_OPEN_DOCUMENT = '<office:document';
const MAY_BE_PLAIN_TEXT = new Set(['doc', 'xls', 'rtf']);

/** The first bytes, as a character each. */
export function headOf(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('latin1', 0, HEAD_BYTES);
}

/** Whatever it is called, it is an office file or an archive. */
export function isContainer(bytes: Uint8Array): boolean {
  const head = headOf(bytes);
  return OFFICE_SIGNATURE.test(head) || SIGNATURES.some(([signature]) => signature.test(head));
}

/** The format that a file's start shows, other than an office format. Undefined if only its name can tell. */
export function formatOfHead(head: string, claimed: Format | undefined): Format | undefined {
  const patterns = claimed ? SIGNATURES : [...SIGNATURES, ...UNNAMED_MAIL];
  return patterns.find(([pattern]) => pattern.test(head))?.[1];
}

/** Whether a file with no extension may be of a format that is read. */
export function mayBeReadable(head: string): boolean {
  return OFFICE_SIGNATURE.test(head) || textType(head, undefined) !== undefined;
}

/** The format that the bytes are really in. The claimed one holds unless they contradict it. */
export async function identify(
  bytes: Buffer,
  claimed: Format | undefined,
  registry: FormatRegistry,
): Promise<Format | undefined> {
  if (claimed && registry.isCustom(claimed)) return claimed;
  const head = headOf(bytes);
  const builtIn = OFFICE_SIGNATURE.test(head)
    ? await containerType(bytes, head, claimed)
    : textType(head, claimed);
  return registry.ofType(builtIn) ?? claimed;
}

async function containerType(bytes: Buffer, head: string, claimed?: Format): Promise<string | undefined> {
  const { officeTypeOf } = await import('./office/identify.js');
  const type = await officeTypeOf(bytes);
  if (type !== undefined) return type;
  if (ZIP_SIGNATURE.test(head)) return ZIP.mimeTypes[0];
  if (claimed?.isolated) return undefined;
  throw new UnreadableError('unsupported', 'it was made by a program whose files no parser reads');
}

function textType(head: string, claimed: Format | undefined): string | undefined {
  const shown = formatOfHead(head, claimed);
  if (shown) return shown.mimeTypes[0];
  if (claimed === XML) return xmlFormat(head).mimeTypes[0];
  if (claimed && !OFFICE_FORMATS.includes(claimed)) return undefined;
  if (claimed && head.includes(FLAT_OPEN_DOCUMENT)) return undefined;

  const start = head.replace(ANY_MARK, '').replaceAll('\0', '').trimStart();
  const standIn = OFFICE_STAND_INS.find(([pattern]) => pattern.test(start))?.[1];
  if (standIn) return (standIn === XML ? xmlFormat(start) : standIn).mimeTypes[0];
  const isText = UTF16_MARK.test(head) || !CONTROL_CHARACTER.test(head);
  const mayBeText = claimed === undefined || MAY_BE_PLAIN_TEXT.has(claimed.name);
  return isText && mayBeText && !start.startsWith('{\\rtf') ? PLAIN_TEXT.mimeTypes[0] : undefined;
}

function xmlFormat(head: string): Format {
  const root = /<([A-Za-z][\w:.-]*)/.exec(head)?.[1];
  if (root === 'FictionBook') return FB2;
  return root === 'html' ? HTML : XML;
}
