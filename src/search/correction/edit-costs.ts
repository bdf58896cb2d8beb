import damerauLevenshtein from 'damerau-levenshtein';
import { distance as levenshtein } from 'fastest-levenshtein';
import { areNeighbourKeys } from '../keyboard.js';
import { sharedEnds } from './edit.js';

/**
 * How unlikely each typing error is, as a natural logarithm. There are few ways to drop or swap letters, and
 * many to add or change one, so any particular one of the latter is rarer.
 */
const COSTS = { swapped: 1, dropped: 1, doubled: 1.5, nearby: 2.5, stray: 4, firstLetter: 1, twoEdits: 10 };

/** The errors that cost no more than this are common ones: of the hand, or of the ear. */
export const COMMON_ERROR_COST = COSTS.nearby;

/** Letters that people confuse because they sound alike. */
const ALIKE = ['aeiouy', 'ckq', 'csz', 'ао', 'еиэя', 'иый', 'зс', 'дт', 'бп', 'вф', 'гкх', 'жшщ', 'ьъ', 'ео'];

function soundAlike(first: string, second: string): boolean {
  return ALIKE.some((letters) => letters.includes(first) && letters.includes(second));
}

function costOfExtraLetter(typed: string, at: number): number {
  const around = [typed[at - 1] ?? '', typed[at + 1] ?? ''];
  if (around.includes(typed[at])) return COSTS.doubled;
  return around.some((letter) => areNeighbourKeys(letter, typed[at])) ? COSTS.nearby : COSTS.stray;
}

function costOfOneEdit(typed: string, meant: string): number | undefined {
  const { head, tail } = sharedEnds(typed, meant);
  const got = typed.slice(head, typed.length - tail);
  const wanted = meant.slice(head, meant.length - tail);
  const atStart = head === 0 ? COSTS.firstLetter : 0;
  if (got.length === 0 && wanted.length === 1) return atStart + COSTS.dropped;
  if (got.length === 1 && wanted.length === 0) return atStart + costOfExtraLetter(typed, head);
  if (got.length === 1 && wanted.length === 1) {
    return atStart + (areNeighbourKeys(got, wanted) || soundAlike(got, wanted) ? COSTS.nearby : COSTS.stray);
  }
  return got.length === 2 && wanted === got[1] + got[0] ? atStart + COSTS.swapped : undefined;
}

/** How unlikely it is to type one word when meaning the other. Undefined if it takes more edits than allowed. */
export function editCost(typed: string, meant: string, edits: 1 | 2): number | undefined {
  if (edits === 1) return costOfOneEdit(typed, meant);
  // The quick measure counts a swap as two edits; the slow one, which knows better, sees only what is close.
  const distance = levenshtein(typed, meant);
  const isClose = distance === 2 || (distance === 3 && damerauLevenshtein(typed, meant).steps === 2);
  return isClose ? COSTS.twoEdits : undefined;
}
