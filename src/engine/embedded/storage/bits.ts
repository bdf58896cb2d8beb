/** Shifts the number of a bit to that of the 32-bit word that holds it. */
export const WORD_SHIFT = 5;

const LAST_BIT = 31;
const TOP_BYTE_SHIFT = 24;

/** The number of the lowest bit that is set. */
export function lowestBit(bits: number): number {
  return LAST_BIT - Math.clz32(bits & -bits);
}

// Masks that pick every other bit, every other pair and every other four, and a 1 in each byte.
const ODD_BITS = 0x55555555;
const ODD_PAIRS = 0x33333333;
const ODD_FOURS = 0x0f0f0f0f;
const EACH_BYTE = 0x01010101;

/** The number of bits that are set. Neighbouring groups add up their counts, and the top byte gets the sum. */
export function bitCount(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & ODD_BITS)) | 0;
  const fours = (pairs & ODD_PAIRS) + ((pairs >>> 2) & ODD_PAIRS);
  const bytes = (fours + (fours >>> 4)) & ODD_FOURS;
  return Math.imul(bytes, EACH_BYTE) >>> TOP_BYTE_SHIFT;
}
