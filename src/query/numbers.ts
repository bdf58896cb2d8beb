/**
 * Phone numbers, amounts and long numbers as people write them. The index holds each group of digits
 * as a word, so the spellings of one number are the same digits, cut at other places:
 * `+7 (495) 123-45-67`, `8 495 1234567` and `4951234567`.
 */

const PHONE_DIGITS = { min: 10, max: 15 };
/** Of a number without its country code or trunk prefix, in Russia, Britain and North America. */
const NATIONAL_DIGITS = 10;
const MIN_ACCOUNT_DIGITS = 16;
const THOUSAND_DIGITS = 3;

const DASH = '[-‐‑‒–]';
const END = String.raw`(?![\p{L}\p{N}*]|[-.,/]\d)`;
const GROUPS = String.raw`(?:(?:\s?${DASH}\s?|[\s.]|\s?\(|\)\s?${DASH}?)\d+)+`;

/** Each may have blanks inside. They are tried in this order, and the test sees the digits alone. */
const SPACED_NUMBERS: readonly (readonly [RegExp, (digits: string) => boolean])[] = [
  [new RegExp(String.raw`(?:\+\d+|\(\d{3,5}(?=\)))${GROUPS}${END}`, 'uy'), hasLengthOfPhone],
  [new RegExp(String.raw`[78](?:[\s()-]{0,2}\d){${NATIONAL_DIGITS}}${END}`, 'uy'), () => true],
  [
    new RegExp(
      String.raw`[1-9]\d{0,2}(?:(?:\s\d{3}){2,}|\s0\d\d|\s\d{3}(?=[.,]\d))(?:[.,]\d\d?)?${END}`,
      'uy',
    ),
    () => true,
  ],
  [
    new RegExp(String.raw`(?!(?:(?:19|20)\d\d\s){2})\d{3,}(?:\s\d+){2,}${END}`, 'uy'),
    (digits) => digits.length >= MIN_ACCOUNT_DIGITS,
  ],
];

/** A dot or comma parts thousands if there are several, or if the other sign starts the fraction. */
const AMOUNT =
  /^(?<whole>[1-9]\d{0,2}(?:(?:[\s'’,]\d{3})+|(?:\.\d{3}){2,}|\.\d{3}(?=,))|[1-9]\d{3,})(?:[.,](?<fraction>\d\d?))?$/;
/** Dots part a phone number only after a plus or as 3.3.4, and otherwise a version or an address. */
const GROUPED_DIGITS = new RegExp(String.raw`^(?:\d+(?:(?:[\s()]|${DASH})+\d+)*|\d{3}\.\d{3}\.\d{4})$`);

/** The lengths of the groups in which numbers are usually written. Thousands and fours need no entry. */
// biome-ignore format: a table
const USUAL_GROUPS = [
  // Local phone numbers.
  '322', '34', '223', '232',
  // With the code of a town, and with a trunk prefix.
  '3322', '334', '37', '3223', '3232', '4222', '433', '46', '5122', '244', '22222',
  '4322', '434', '344', '5222', '56',
  // Passports, insurance numbers and bank accounts.
  '226', '3332', '53147', '323147', '5555', '53444',
].map((lengths) => [...lengths].map(Number));

function digitsOf(text: string): string {
  return text.replace(/\D/g, '');
}

function hasLengthOfPhone({ length }: string): boolean {
  return length >= PHONE_DIGITS.min && length <= PHONE_DIGITS.max;
}

/** The end of the number that starts here, if blanks inside it do not part it into several. */
export function endOfSpacedNumber(text: string, start: number): number | undefined {
  for (const [pattern, isWhole] of SPACED_NUMBERS) {
    pattern.lastIndex = start;
    const found = pattern.exec(text)?.[0];
    if (found && /[\s(]/.test(found) && isWhole(digitsOf(found))) return start + found.length;
  }
  return undefined;
}

/** A number without its spelling. */
export interface TypedNumber {
  /** Its digits. A phone number also gives them with and without the usual prefixes. */
  readonly digits: readonly string[];
  /** The ways to write what follows the decimal sign. Empty for a whole number. */
  readonly fractions: readonly string[];
}

function withPhonePrefixes(digits: string, hasCountryCode: boolean): string[] {
  const national = digits.slice(-NATIONAL_DIGITS);
  const prefix = digits.slice(0, -NATIONAL_DIGITS);
  if (!hasLengthOfPhone(digits)) return [digits];
  if (['', '7', '8'].includes(prefix)) return [national, `7${national}`, `8${national}`];
  return hasCountryCode || prefix === '0' ? [digits, national, `0${national}`] : [digits];
}

/** Reads a text that runs from its first digit to its last. Undefined for `1.2.3`, `10:30` and the like. */
export function readNumber(text: string, followsPlus: boolean): TypedNumber | undefined {
  if (GROUPED_DIGITS.test(followsPlus ? text.replaceAll('.', ' ') : text)) {
    return { digits: [...new Set(withPhonePrefixes(digitsOf(text), followsPlus))], fractions: [] };
  }
  const amount = AMOUNT.exec(text)?.groups;
  if (!amount) return undefined;
  const fraction = (amount.fraction ?? '').replace(/0+$/, '');
  const fractions = fraction === '' ? [] : [...new Set([fraction, fraction.padEnd(2, '0')])];
  return { digits: [digitsOf(amount.whole)], fractions };
}

/** The usual ways to write so many digits, each as the offsets at which a new group starts. */
export function usualCuts(length: number): number[][] {
  const inner = Array.from({ length: length - 1 }, (_, index) => index + 1);
  const thousands = inner.filter((offset) => (length - offset) % THOUSAND_DIGITS === 0);
  const fours = inner.filter((offset) => offset % 4 === 0);
  const listed = USUAL_GROUPS.flatMap((lengths) => {
    let end = 0;
    const ends = lengths.map((group) => (end += group));
    return end === length ? [ends.slice(0, -1)] : [];
  });
  return [[], thousands, ...listed, ...(length >= NATIONAL_DIGITS ? [fours] : [])];
}
