import { readFileSync } from 'node:fs';
import { codeOf, messageOf, YserverError } from '../src/core/errors.js';
import { decodeUtf8OrLegacy } from '../src/core/legacy-text.js';

const UTF16_BY_MARK: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

function decode(bytes: Buffer): string {
  const utf16 = UTF16_BY_MARK[bytes.toString('hex', 0, 2)];
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  const hasUtf8Mark = bytes.toString('hex', 0, 3) === 'efbbbf';
  return hasUtf8Mark ? new TextDecoder().decode(bytes) : decodeUtf8OrLegacy(bytes);
}

function readBytes(file: string, adviceIfMissing: string): Buffer {
  try {
    return readFileSync(file);
  } catch (cause) {
    const problem = codeOf(cause) === 'ENOENT' ? `no such file. ${adviceIfMissing}` : messageOf(cause);
    throw new YserverError('usage', 'unreadable-config', `${file}: ${problem}`.trim(), { cause });
  }
}

/** The text of a config file, with plain line feeds, however it was saved. */
export async function readTextFile(file: string, adviceIfMissing = ''): Promise<string> {
  const text = decode(readBytes(file, adviceIfMissing));
  return text.replace(/\r\n?/g, '\n');
}
