import { endOfSpacedDay } from './dates.js';
import { readFilter } from './filter-syntax.js';
import type { FilterContext } from './filters.js';
import { endOfSpacedNumber } from './numbers.js';
import { hasOperatorWords, type Operator, readOperator, readOperatorWord } from './operators.js';
import type { Query, QueryZone } from './tree.js';

type SignMeaning =
  | { readonly kind: 'open' | 'close' | 'text' | 'quoted' }
  /** A number or a date with blanks inside. */
  | { readonly kind: 'spaced' }
  /** `+`, `-`, `!` and `!!` before an operand. */
  | { readonly kind: 'required' | 'excluded' | 'exact' | 'lemma' }
  | { readonly kind: 'zone'; readonly zone: QueryZone }
  | { readonly kind: 'filter'; readonly query: Query }
  | ({ readonly kind: 'operator' } & Operator);

type Reading = SignMeaning & { readonly end: number };

export type Lexeme = Reading & { readonly start: number };

const ZONES = 'title|heading|anchor|description|text';
const ZONE = new RegExp(String.raw`(${ZONES}):(?=[^\s:])|\$(${ZONES})(?=[\s("])|#abstract=(?=\S)`, 'iy');

/** A quote straight after a letter or digit, as in `3.5" disk`, opens nothing. */
const QUOTED_PHRASE = String.raw`(?<![\p{L}\p{N}])"[^"]*"|«[^«»]*»|“[^“”]*”|„[^„“”]*[“”]`;
const QUOTED = new RegExp(QUOTED_PHRASE, 'uy');
const END_OF_TEXT = new RegExp(String.raw`[\s()|]|&&|~~|${QUOTED_PHRASE}|$`, 'gu');

/** A pasted address keeps its signs and its own brackets. */
const ADDRESS = /(?:https?|file):\/\/(?:[^\s()]|\([^\s()]*\))+/iy;

const OPERAND = String.raw`(?=[\p{L}\p{N}_("«“„!$#]|\*\p{L})`;
/** A sign straight after a bracket or a quotation, as in `„Model C“-Schulen`, joins words. */
const AFTER_NO_CLOSING = '(?<![)"»”“])';
const MODIFIERS = [
  ['required', new RegExp(String.raw`${AFTER_NO_CLOSING}\+${OPERAND}`, 'uy')],
  ['excluded', new RegExp(`${AFTER_NO_CLOSING}-${OPERAND}`, 'uy')],
  ['lemma', /!!(?=[\p{L}\p{N}])/uy],
  ['exact', /!(?=[\p{L}\p{N}(])/uy],
] as const;

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

function readBracket(text: string, start: number): Reading | undefined {
  if (text[start] === '(') return { kind: 'open', end: start + 1 };
  return text[start] === ')' ? { kind: 'close', end: start + 1 } : undefined;
}

function readModifier(text: string, start: number): Reading | undefined {
  for (const [kind, pattern] of MODIFIERS) {
    if (matchAt(pattern, text, start)) return { kind, end: pattern.lastIndex };
  }
  const zone = matchAt(ZONE, text, start);
  if (!zone) return undefined;
  const name = zone[1] ?? zone[2] ?? 'description';
  return { kind: 'zone', zone: name.toLowerCase() as QueryZone, end: ZONE.lastIndex };
}

/** What has no other meaning is text, up to the next blank, bracket, quotation or sure operator. */
function readText(text: string, start: number): Reading {
  if (matchAt(QUOTED, text, start)) return { kind: 'quoted', end: QUOTED.lastIndex };
  if (matchAt(ADDRESS, text, start)) return { kind: 'text', end: ADDRESS.lastIndex };
  const afterFirst = start + String.fromCodePoint(text.codePointAt(start) ?? 0).length;
  return { kind: 'text', end: matchAt(END_OF_TEXT, text, afterFirst)?.index ?? text.length };
}

/** It is tried first, since the plus and the brackets of `+7 (495) 123-45-67` are no operators. */
function readSpaced(text: string, start: number): Reading | undefined {
  const end = endOfSpacedNumber(text, start) ?? endOfSpacedDay(text, start);
  return end === undefined ? undefined : { kind: 'spaced', end };
}

function read(text: string, start: number, context: FilterContext, withOperatorWords: boolean): Reading {
  const mark = readSpaced(text, start) ?? readBracket(text, start) ?? readModifier(text, start);
  if (mark) return mark;
  const operator = readOperator(text, start) ?? (withOperatorWords && readOperatorWord(text, start));
  if (operator) return { kind: 'operator', ...operator };
  const filter = readFilter(text, start, context);
  return filter ? { kind: 'filter', ...filter } : readText(text, start);
}

function withoutStrayBrackets(lexemes: readonly Lexeme[]): Lexeme[] {
  const unclosed: Lexeme[] = [];
  const unopened: Lexeme[] = [];
  for (const lexeme of lexemes) {
    if (lexeme.kind === 'open') unclosed.push(lexeme);
    else if (lexeme.kind === 'close' && !unclosed.pop()) unopened.push(lexeme);
  }
  const stray = new Set([...unclosed, ...unopened]);
  return lexemes.filter((lexeme) => !stray.has(lexeme));
}

/** Cuts a query into lexemes. Its brackets come out balanced. */
export function lex(text: string, context: FilterContext): Lexeme[] {
  const withOperatorWords = hasOperatorWords(text);
  const lexemes: Lexeme[] = [];
  const nextCharacter = /\S/g;
  for (let found = nextCharacter.exec(text); found; found = nextCharacter.exec(text)) {
    const reading = read(text, found.index, context, withOperatorWords);
    lexemes.push({ ...reading, start: found.index });
    nextCharacter.lastIndex = reading.end;
  }
  return withoutStrayBrackets(lexemes);
}
