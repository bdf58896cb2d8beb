/**
 * The parts of identifiers, codes, phone numbers and Russian compounds. A word is listed under a key for each part,
 * and for each run of a few neighbouring ones, so `username` finds `getUserName`, `M428` finds
 * `M428fdn`, and `снабжение` finds `электроснабжения`.
 */
import { stem as englishStem } from 'porter2';
import { isInDictionary } from './russian.js';
import { snowballStem } from './snowball.js';

const PART_SIGN = '%';

export const MIN_PART_LENGTH = 3;
const MAX_PARTS_IN_RUN = 3;
/** A word of more parts is a hash or encoded data, which nobody looks into. */
const MAX_PARTS = { identifier: 8, code: 4 };

/** A capital after a small letter, or the last of several before small ones: `get|XML|Reader`, but not `URLs`. */
const CASE_BREAK = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
const INNER_CAPITAL = /.\p{Lu}/u;
const DIGIT_BREAK = /(?<=\d)(?=\p{L})|(?<=\p{L})(?=\d)/gu;
const DIGIT = /\d/;
const RUSSIAN_WORD = /^[а-я]+$/;

/** A phone number in one piece is also found by its last digits: without its country code, and without its town's. */
const PHONE_NUMBER = /^\d{10,12}$/;
const PHONE_PARTS = [10, 7];

/** The first stem of a compound ends in a linking vowel, as in `электро|снабжение`, or is one of a few others. */
const LINKING_VOWELS = 'ое';
const MIN_HEAD_LENGTH = 4;
const OTHER_HEAD =
  /^(?:авиа|анти|био|гео|гос|гипер|кибер|медиа|мед|мега|мини|мульти|проф|спец|супер|тех|эко)/;
const MIN_TAIL_LENGTH = 5;
/** These look like first stems, but `переводить` is no kind of `водить`. */
const VERBAL_PREFIX = /^(?:не)?(?:пере|пре|про|недо|разо|подо|предо|по|до|со|во)$/;

function offsetsOf(text: string, pattern: RegExp): number[] {
  return Array.from(text.matchAll(pattern), (match) => match.index);
}

/** Where a capital starts a new part of a word. */
export function caseBreaksOf(spelling: string): number[] {
  const breaks = INNER_CAPITAL.test(spelling) ? offsetsOf(spelling, CASE_BREAK) : [];
  return breaks.length < MAX_PARTS.identifier ? breaks : [];
}

/** Where digits meet letters. */
export function digitBreaksOf(form: string): number[] {
  return DIGIT.test(form) ? offsetsOf(form, DIGIT_BREAK) : [];
}

/** The key of the words that have this part, in any grammatical form. */
export function partKey(part: string): string {
  if (DIGIT.test(part)) return PART_SIGN + part;
  return PART_SIGN + (RUSSIAN_WORD.test(part) ? snowballStem(part, 'ru') : englishStem(part));
}

function runsOfParts(form: string, breaks: readonly number[]): string[] {
  const edges = [0, ...breaks, form.length];
  const runs: string[] = [];
  for (let first = 0; first < edges.length - 1; first++) {
    for (const end of edges.slice(first + 1, first + 1 + MAX_PARTS_IN_RUN)) {
      const run = form.slice(edges[first], end);
      if (run.length >= MIN_PART_LENGTH && run !== form) runs.push(run);
    }
  }
  return runs;
}

/** What follows a first stem, if it is a word. In a compound that the dictionary lacks, it need not be one. */
function tailsOfCompound(form: string): string[] {
  const otherHeadLength = OTHER_HEAD.exec(form)?.[0].length;
  const tails: string[] = [];
  for (let start = 1; start <= form.length - MIN_TAIL_LENGTH; start++) {
    const isLinked = start >= MIN_HEAD_LENGTH && LINKING_VOWELS.includes(form[start - 1]);
    if (start === otherHeadLength || (isLinked && !VERBAL_PREFIX.test(form.slice(0, start))))
      tails.push(form.slice(start));
  }
  return tails.length > 0 && isInDictionary(form) ? tails.filter(isInDictionary) : tails;
}

function partsOf(form: string, caseBreaks: readonly number[]): string[] {
  if (caseBreaks.length === 0 && !DIGIT.test(form))
    return RUSSIAN_WORD.test(form) ? tailsOfCompound(form) : [];
  if (PHONE_NUMBER.test(form))
    return PHONE_PARTS.map((digits) => form.slice(-digits)).filter((part) => part !== form);
  const digitBreaks = digitBreaksOf(form);
  if (digitBreaks.length >= MAX_PARTS.code) return [];
  const breaks = [...caseBreaks, ...digitBreaks].sort((first, second) => first - second);
  return runsOfParts(form, breaks);
}

export function partKeys(form: string, caseBreaks: readonly number[]): string[] {
  const parts = partsOf(form, caseBreaks);
  return parts.length > 0 ? [...new Set(parts.map(partKey))] : parts;
}
