import iconv from 'iconv-lite';
import type { Extraction } from './document.js';

export const WESTERN = 1252;
export const CYRILLIC = 1251;
export const MAC_ROMAN = 10000;
export const MAC_CYRILLIC = 10007;
export const UTF16 = 1200;

/** Code pages that are not known by their numbers. */
const NAMES: Readonly<Record<number, string>> = {
  [UTF16]: 'utf-16le',
  [MAC_ROMAN]: 'macintosh',
  [MAC_CYRILLIC]: 'maccyrillic',
  10029: 'maccenteuro',
  20127: 'cp1252',
  20866: 'koi8-r',
  20932: 'euc-jp',
  21866: 'koi8-u',
  32768: 'macintosh',
  51949: 'euc-kr',
  51932: 'euc-jp',
  54936: 'gb18030',
  65001: 'utf-8',
};

/** Windows code pages, each with the languages that use it, as the low bits of a locale's number. */
const LANGUAGES: readonly (readonly [codePage: number, languages: readonly number[]])[] = [
  [CYRILLIC, [0x02, 0x19, 0x22, 0x23, 0x28, 0x2f, 0x3f, 0x40, 0x44, 0x50]],
  [1250, [0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x1c, 0x24]],
  [1253, [0x08]],
  [1254, [0x1f]],
  [1255, [0x0d]],
  [1256, [0x01, 0x29]],
  [1257, [0x25, 0x26, 0x27]],
  [932, [0x11]],
  [936, [0x04]],
  [949, [0x12]],
];
const LANGUAGE_BITS = 0x3ff;
/** Taiwan, Hong Kong and Macao write Chinese in Big5. */
const BIG5_LOCALES = new Set([0x0404, 0x0c04, 0x1404]);
const BIG5 = 950;

/** Encodings that mail travels in, and the code page in which Windows keeps the same letters. */
const WINDOWS_CODE_PAGES: Readonly<Record<number, number>> = {
  866: CYRILLIC,
  20866: CYRILLIC,
  21866: CYRILLIC,
  28591: WESTERN,
  28592: 1250,
  28595: CYRILLIC,
  50220: 932,
  51932: 932,
  65001: WESTERN,
};

/** The name of a Windows code page. An unknown one is read as Western. */
export function encodingOf(codePage: number): string {
  const name = NAMES[codePage] ?? `cp${codePage}`;
  return iconv.encodingExists(name) ? name : `cp${WESTERN}`;
}

export function decodeCodePage(bytes: Buffer, codePage: number): string {
  return iconv.decode(bytes, encodingOf(codePage));
}

export function codePageOfLocale(locale: number): number {
  if (BIG5_LOCALES.has(locale)) return BIG5;
  return LANGUAGES.find(([, languages]) => languages.includes(locale & LANGUAGE_BITS))?.[0] ?? WESTERN;
}

export function windowsCodePageOf(internetCodePage: number): number {
  return WINDOWS_CODE_PAGES[internetCodePage] ?? internetCodePage;
}

const ACCENTED_LETTER = /[À-ÿ]/g;
const ACCENTED_WORD = /(?<![A-Za-zÀ-ÿ])[À-ÿ]{3,24}(?![A-Za-zÀ-ÿ])/g;
/** The three signs stand where windows-1251 has Ё, ё and №. */
const WESTERN_WORD = /[A-Za-zÀ-ÿ¨¸¹]+/g;

/**
 * Fonts of the 1990s drew Cyrillic in the places of accented Latin letters, so old files say
 * "Ïðèêàç" where a reader sees "Приказ". No Western language has whole words of such letters.
 */
export function restoreCyrillic(extraction: Extraction): Extraction {
  const { text, title, description, parts, attributes = {} } = extraction;
  if (!isMisreadCyrillic(text)) return extraction;
  return {
    ...extraction,
    text: toCyrillic(text),
    title: title && toCyrillic(title),
    description: description && toCyrillic(description),
    parts: parts?.map(({ start, places }) => ({
      start,
      places: places.map(({ kind, name }) => ({ kind, name: toCyrillic(name) })),
    })),
    attributes: Object.fromEntries(
      Object.entries(attributes).map(([name, values]) => [name, values.map(toCyrillic)]),
    ),
  };
}

function isMisreadCyrillic(text: string): boolean {
  const words = text.match(ACCENTED_WORD) ?? [];
  if (words.length < 2) return false;
  const allLetters = text.length - text.replace(ACCENTED_LETTER, '').length;
  return words.join('').length > allLetters / 2;
}

/** Keeps the length, and so every offset into the text. */
function toCyrillic(text: string): string {
  return text.replace(WESTERN_WORD, (word) =>
    /[A-Za-z]/.test(word) ? word : decodeCodePage(Buffer.from(word, 'latin1'), CYRILLIC),
  );
}
