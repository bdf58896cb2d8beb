/** What a UTF-16 code unit means to the tokenizer. */
export const LETTER = 1;
/** Goes on with a word but starts none: combining marks, the soft hyphen, zero-width characters. */
export const MARK = 2;
/** A word by itself, in scripts written without spaces. Queries find runs of them as phrases. */
export const IDEOGRAPH = 3;
export const SPACE = 4;
export const LINE_FEED = 5;
/** Ends a sentence when a space follows. */
export const STOP = 6;
/** Ends a sentence at once. */
export const WIDE_STOP = 7;
export const HIGH_SURROGATE = 8;
export const OTHER = 9;

const UNCLASSIFIED = 0;
const CODE_UNITS = 0x10000;

const PATTERNS: readonly (readonly [RegExp, number])[] = [
  [/[\p{M}\u00ad\u200b-\u200d\u2060\ufeff\uff9e\uff9f]/u, MARK],
  [/(?=\p{L})[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u, IDEOGRAPH],
  // U+02BC is an apostrophe that Unicode counts as a letter.
  [/(?!\u02bc)[\p{L}\p{Nd}\p{Nl}]/u, LETTER],
  // A tab parts the cells of a table.
  [/[\n\t]/, LINE_FEED],
  [/\s/, SPACE],
  [/[.!?…]/, STOP],
  [/[。！？]/, WIDE_STOP],
  [/[\ud800-\udbff]/, HIGH_SURROGATE],
];

// Filled as characters are met: classifying all of them would slow every start.
const kinds = new Uint8Array(CODE_UNITS);

function classify(code: number): number {
  const character = String.fromCharCode(code);
  const match = PATTERNS.find(([pattern]) => pattern.test(character));
  kinds[code] = match ? match[1] : OTHER;
  return kinds[code];
}

export function kindOf(code: number): number {
  const kind = kinds[code];
  return kind === UNCLASSIFIED ? classify(code) : kind;
}

export function isLetterPair(high: number, low: number): boolean {
  return /^\p{L}$/u.test(String.fromCharCode(high, low));
}
