/**
 * The other spellings that a typed term may have in documents: `wifi` as `Wi-Fi`, `84951234567` as
 * `+7 (495) 123-45-67`, `Ivanov` as `Иванов`. There are too many to search for, so they are given as
 * lattices, whose paths are rows of words. The caller asks the index which words exist, and only the
 * paths over those become phrases.
 */
import { IDEOGRAPH, kindOf } from '../analysis/characters.js';
import { lookalikeOf } from '../analysis/forms.js';
import { caseBreaksOf, digitBreaksOf, MIN_PART_LENGTH, partKey } from '../analysis/parts.js';
import { keysInOtherAlphabet } from '../analysis/transliteration.js';
import { toWord } from './compile.js';
import { readDay, spellingsOfDay } from './dates.js';
import { readNumber, type TypedNumber, usualCuts } from './numbers.js';
import { isStopWord } from './stop-words.js';
import { type QueryTerm, wordsOf } from './syntax.js';
import type { Word } from './tree.js';

/** From this many digits on, a number is the same however it is grouped. `10-20` is not `1020`. */
const LONG_NUMBER_DIGITS = 7;
/** Of an IBAN. */
const MAX_CODE_LENGTH = 34;
const MAX_PIECES = 8;
const MAX_PATHS = 8;
/** Shorter words sound like one in the other alphabet by chance, unless they are names. */
const MIN_TRANSLITERATED_LENGTH = 4;
/** A shorter piece at the end of a word would pass for its ending. */
const MIN_INFLECTED_LENGTH = 3;

const DIGIT = /\d/;
const DIGITS_ONLY = /^\d+$/;
const THOUSANDS = /^[1-9]\d{0,2}(?:\s\d{3})+$|^(?!(?:19|20)\d\d$)[1-9]\d{3,}$|[,.'’]/;
const UMLAUTS = Object.entries({ ä: 'ae', ö: 'oe', ü: 'ue' });

interface Edge {
  readonly from: number;
  readonly to: number;
  readonly word: Word;
}

/** Its paths lead from node 0 to its highest node, and each edge leads to a higher one. */
export type Lattice = readonly Edge[];

/** The paths with the fewest words, among those whose every word exists. */
export function shortestPaths(lattice: Lattice, exists: (word: Word) => boolean): Word[][] {
  const lastFirst = lattice.filter((edge) => exists(edge.word)).sort((a, b) => b.from - a.from);
  if (lastFirst.length === 0) return [];
  const end = Math.max(...lattice.map((edge) => edge.to));
  const pathsFrom = new Map<number, Word[][]>([[end, [[]]]]);
  for (const { from, to, word } of lastFirst) {
    const longer = (pathsFrom.get(to) ?? []).map((rest) => [word, ...rest]);
    const paths = [...(pathsFrom.get(from) ?? []), ...longer].sort((a, b) => a.length - b.length);
    pathsFrom.set(from, paths.slice(0, MAX_PATHS));
  }
  return pathsFrom.get(0) ?? [];
}

function exact(form: string): Word {
  return toWord({ form, match: 'exact' });
}

function keyed(key: string): Word {
  return toWord({ form: key, match: 'key' });
}

/** One word after another, with a choice at each place. */
function row(...places: readonly (readonly Word[])[]): Lattice {
  const edges: Edge[] = [];
  for (const [from, words] of places.entries())
    for (const word of words) edges.push({ from, to: from + 1, word });
  return edges;
}

function piecesOf(text: string, cuts: readonly number[]): string[] {
  return [0, ...cuts].map((start, index) => text.slice(start, cuts[index]));
}

/** Every way to cut a text at some of the `optional` offsets and all of the `required` ones. */
function recut(
  text: string,
  { optional, required = [] }: { optional: readonly number[]; required?: readonly number[] },
  wordsFor: (piece: string) => Word[],
): Lattice {
  const offsets = [...new Set([0, ...optional, ...required, text.length])].sort((a, b) => a - b);
  const edges: Edge[] = [];
  for (const [index, from] of offsets.entries()) {
    for (const to of offsets.slice(index + 1)) {
      for (const word of wordsFor(text.slice(from, to))) edges.push({ from, to, word });
      if (required.includes(to)) break;
    }
  }
  return edges;
}

function offsetsBetweenDigits(text: string): number[] {
  return Array.from(text.matchAll(/(?<=\d)(?=\d)/g), (match) => match.index);
}

function variantsOfNumber({ digits: spellings, fractions }: TypedNumber): Lattice[] {
  const fraction = fractions.length > 0 ? [fractions.map(exact)] : [];
  const usual = spellings.flatMap((digits) => {
    const groupings = usualCuts(digits.length).map((cuts) => piecesOf(digits, cuts));
    return groupings.map((groups) => row(...groups.map((group) => [exact(group)]), ...fraction));
  });
  const long = spellings.filter((digits) => digits.length >= LONG_NUMBER_DIGITS && fractions.length === 0);
  const unusual = long.flatMap((digits) => [
    row([keyed(partKey(digits))]),
    recut(digits, { optional: offsetsBetweenDigits(digits) }, (piece) => [exact(piece)]),
  ]);
  return [...usual, ...unusual];
}

/** Numbers and dates. `query` tells whether a plus came first. */
function variantsOfDigits(query: string, terms: readonly QueryTerm[]): Lattice[] {
  const text = terms.map((term) => term.text).join(' ');
  const day = readDay(text);
  const wordFor = (form: string) =>
    form.endsWith('*') ? toWord({ form: form.slice(0, -1), match: 'prefix' }) : exact(form);
  const days = day
    ? spellingsOfDay(day).map((places) => row(...places.map((forms) => forms.map(wordFor))))
    : [];
  if (day && !DIGITS_ONLY.test(text)) return days;
  const number = readNumber(text, query[wordsOf(terms[0])[0].start - 1] === '+');
  const isOneNumber = number && (number.digits[0].length >= LONG_NUMBER_DIGITS || THOUSANDS.test(text));
  return isOneNumber ? [...days, ...variantsOfNumber(number)] : days;
}

function withLookalike(form: string): string[] {
  return [...new Set([form, lookalikeOf(form) ?? form])];
}

/** The typed words as one text, and the offsets at which its words and their capitals part it. */
function joined(
  query: string,
  terms: readonly QueryTerm[],
): { text: string; gaps: number[]; caseBreaks: number[] } {
  let text = '';
  const gaps: number[] = [];
  const caseBreaks: number[] = [];
  for (const { form, start, end } of terms.flatMap(wordsOf)) {
    if (text) gaps.push(text.length);
    const inner = end - start === form.length ? caseBreaksOf(query.slice(start, end)) : [];
    caseBreaks.push(...inner.map((offset) => text.length + offset));
    text += form;
  }
  return { text, gaps, caseBreaks };
}

/** Letters with digits: `2-НДФЛ` and `2ндфл`, in either alphabet, or as a part of a longer code. */
function variantsOfCode(query: string, terms: readonly QueryTerm[]): Lattice[] {
  const { text, gaps, caseBreaks } = joined(query, terms);
  const optional = [...gaps, ...caseBreaks, ...digitBreaksOf(text)];
  if (new Set(optional).size >= MAX_PIECES) return [];
  const betweenDigits = offsetsBetweenDigits(text);
  const required = gaps.filter((gap) => betweenDigits.includes(gap));
  const wordsFor = (piece: string) => withLookalike(piece).map(exact);
  const lattices = [recut(text, { optional, required }, wordsFor)];
  if (required.length === 0) lattices.push(row(withLookalike(text).map(partKey).map(keyed)));
  const isLongNumber =
    betweenDigits.length + 1 >= LONG_NUMBER_DIGITS && !terms.some((term) => /\d[.:]\d/.test(term.text));
  if (isLongNumber) lattices.push(recut(text, { optional: [...optional, ...betweenDigits] }, wordsFor));
  return lattices;
}

/** Several words, or the parts of an identifier: `Wi-Fi` and `wifi`, `user name` and `getUserName`. */
function variantsOfWords(query: string, terms: readonly QueryTerm[]): Lattice[] {
  const { text, gaps, caseBreaks } = joined(query, terms);
  const optional = [...gaps, ...caseBreaks];
  if (optional.length >= MAX_PIECES) return [];
  const mayInflect = text.length - Math.max(...optional) >= MIN_INFLECTED_LENGTH;
  const whole = mayInflect ? [toWord({ form: text, match: 'lemma' }), keyed(partKey(text))] : [exact(text)];
  if (terms.length > 1) return [row(whole)];
  const wordsFor = (piece: string) => (piece === text ? whole : [exact(piece)]);
  const transliterated = wordsOf(terms[0]).map(({ form }) => keysInOtherAlphabet(form).map(keyed));
  const isDoubleName =
    gaps.length > 0 && transliterated.every((keys) => keys.length > 0) && isCapitalized(terms[0]);
  return [recut(text, { optional }, wordsFor), ...(isDoubleName ? [row(...transliterated)] : [])];
}

function isCapitalized({ text }: QueryTerm): boolean {
  return text[0] !== text[0].toLowerCase();
}

/** `Müller` and `Mueller`. */
function umlautSpellings(form: string): string[] {
  const written = UMLAUTS.reduce((word, [umlaut, pair]) => word.replaceAll(umlaut, pair), form);
  const restored = UMLAUTS.reduce((word, [umlaut, pair]) => word.replaceAll(pair, umlaut), form);
  return [written, restored].filter((spelling) => spelling !== form);
}

/** A missing hyphen or space. The first half may be one letter, as in `e-mail`. */
function halvesOf(form: string): Lattice[] {
  const cuts = Array.from({ length: Math.max(0, form.length - 2) }, (_, index) => index + 1);
  return cuts.map((cut) => row(...piecesOf(form, [cut]).map((half) => [exact(half)])));
}

function variantsOfWord(term: QueryTerm, isCommon: boolean): Lattice[] {
  const { form } = wordsOf(term)[0];
  const words = umlautSpellings(form).map(exact);
  const isAbbreviation = form.length > 1 && term.text === term.text.toUpperCase();
  const lookalike = isAbbreviation ? lookalikeOf(form) : undefined;
  if (lookalike && !isStopWord(lookalike)) words.push(exact(lookalike));
  if (isCapitalized(term) || (!isCommon && form.length >= MIN_TRANSLITERATED_LENGTH)) {
    words.push(...keysInOtherAlphabet(form).map(keyed));
  }
  if (isCommon || form.length < MIN_PART_LENGTH) return [row(words)];
  return [row([...words, keyed(partKey(form))]), ...(form.length > MIN_PART_LENGTH ? halvesOf(form) : [])];
}

export function isNumeric(term: QueryTerm): boolean {
  return wordsOf(term).every(({ form }) => DIGITS_ONLY.test(form));
}

function latticesOf(query: string, terms: readonly QueryTerm[], isCommon: boolean): Lattice[] {
  const [first] = terms;
  const { text, gaps, caseBreaks } = joined(query, terms);
  const isIdeographic = [...text].some((letter) => kindOf(letter.charCodeAt(0)) === IDEOGRAPH);
  if (isIdeographic || text.length > MAX_CODE_LENGTH * 2 || terms.some((term) => term.address)) return [];
  if (DIGIT.test(text)) {
    if (text.length > MAX_CODE_LENGTH) return [];
    const isDigits = terms.every(isNumeric) || (terms.length === 1 && readDay(first.text) !== undefined);
    return isDigits ? variantsOfDigits(query, terms) : variantsOfCode(query, terms);
  }
  if (gaps.length > 0) return variantsOfWords(query, terms);
  if (isStopWord(text)) return [];
  return [
    ...variantsOfWord(first, isCommon),
    ...(caseBreaks.length > 0 ? variantsOfWords(query, terms) : []),
  ];
}

/**
 * The spellings of one term, or of several neighbours taken as one. A common word has enough results of
 * its own, so it is not sought inside other words, nor in the other alphabet unless it is a name.
 */
export function variantsOf(query: string, terms: readonly QueryTerm[], isCommon: boolean): Lattice[] {
  return latticesOf(query, terms, isCommon).filter((lattice) => lattice.length > 0);
}
