import { isUtf8 } from 'node:buffer';
import { decodeUtf8OrLegacy } from '../../../src/core/legacy-text.js';
import { escapeBytes } from '../../../src/core/url.js';

/** RFC 9309 asks for at least 500 KiB. */
export const MAX_ROBOTS_BYTES = 512 * 1024;

export interface TextLine {
  /** From 1. */
  readonly line: number;
  readonly text: string;
  /** For a line that is not UTF-8: its bytes as escapes, since a site may use them so in its URLs. */
  readonly rawText?: string;
}

export type Report = (line: number, message: string) => void;

const LINE_END = /\r\n?|\n/;
const NO_BREAK_SPACE = /[\u00a0\u2007\u202f]/g;
const HIGH_BYTE = /[\x80-\x9f\xa1-\xff]/g;
const UTF8_MARK = /^\xef\xbb\xbf/;

/** The lines of a robots.txt, whatever its encoding, its line ends and the editor that saved it. */
export function readLines(file: Uint8Array, report: Report): TextLine[] {
  const bytes = toUtf8(Buffer.from(file.subarray(0, MAX_ROBOTS_BYTES)), report);
  const rawLines = bytes.toString('latin1').replace(UTF8_MARK, '').split(LINE_END);
  if (file.length > MAX_ROBOTS_BYTES) {
    report(rawLines.length, `the file is read only up to here, the first ${MAX_ROBOTS_BYTES / 1024} KiB`);
    rawLines.pop();
  }
  const lines = rawLines.map((raw, index) => decodeLine(Buffer.from(raw, 'latin1'), index + 1, report));
  const unwrap = unwrapperFor(lines.find(({ text }) => text.trim() !== '')?.text ?? '', report);
  return lines.flatMap((line) => unwrap(line.text).map((text) => ({ ...line, text })));
}

function toUtf8(bytes: Buffer, report: Report): Buffer {
  const mark = bytes.toString('hex', 0, 2);
  if (bytes.toString('hex', 0, 3) === 'efbbbf') report(1, 'the file begins with a byte-order mark');
  if (mark !== 'fffe' && mark !== 'feff') return bytes;
  report(1, 'the file is in UTF-16; other robots read only UTF-8');
  return Buffer.from(new TextDecoder(mark === 'fffe' ? 'utf-16le' : 'utf-16be').decode(bytes));
}

function decodeLine(bytes: Buffer, line: number, report: Report): TextLine {
  const isLegacy = !isUtf8(bytes);
  const decoded = decodeUtf8OrLegacy(bytes);
  const text = decoded.replace(NO_BREAK_SPACE, ' ');
  const isComment = text.trimStart().startsWith('#');
  if (text !== decoded && !isComment) report(line, 'a no-break space is read as a space');
  if (!isLegacy || isComment) return { line, text };
  report(line, 'the line is not UTF-8; it is read as windows-1251, and as raw bytes');
  return { line, text, rawText: escapeBytes(bytes, HIGH_BYTE).replace(NO_BREAK_SPACE, ' ') };
}

function unwrapperFor(firstLine: string, report: Report): (text: string) => string[] {
  if (firstLine.startsWith('{\\rtf')) {
    report(1, 'the file is RTF, not plain text');
    return (text) => text.split(/\\par\b/).map((piece) => piece.replace(/\\[a-z]+-?\d* ?|[\\{}]/g, ''));
  }
  if (/^<(?!!--)/.test(firstLine.trimStart())) {
    report(1, 'the file is HTML, not plain text');
    return (text) => text.split(/<br\s?\/?>|<\/(?:p|div|li)>/i).map(withoutMarkup);
  }
  return (text) => [text.replace(/<br\s?\/?>$/i, '')];
}

function withoutMarkup(html: string): string {
  return html
    .replace(/<[^<>]*>/g, '')
    .replaceAll('&nbsp;', ' ')
    .replaceAll('&amp;', '&');
}
