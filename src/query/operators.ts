import type { Distance, Relation } from './syntax.js';

/** How tightly an operator binds: a higher one takes its operands first. */
export const PRECEDENCE = { within: 0, or: 1, document: 2, blank: 3, sentence: 4, word: 5 } as const;

export interface Operator {
  readonly relation: Relation;
  readonly precedence: number;
}

const NUMBER = String.raw`[+-]?\d{1,6}`;
const OPERAND_FOLLOWS = String.raw`(?=[\s("«“])`;
const DISTANCE = new RegExp(
  String.raw`\s*/(?:(?<exact>${NUMBER})${OPERAND_FOLLOWS}|\( *(?<min>${NUMBER})[ ,]+(?<max>${NUMBER}) *\))`,
  'y',
);
/** A `~` that touches the next word belongs to it, as in `~/.profile`. */
const SIGN = new RegExp(String.raw`&&|&|~~|~(?:${OPERAND_FOLLOWS}|(?=/[\d(+-]))|<<|(?<!\|)\|(?!\|)`, 'y');

type Range = Pick<Distance, 'min' | 'max'>;

/** `/3` is from -3 to 3, `/+3` is exactly 3, and `/(-2 4)` gives both ends. */
function readRange(text: string, start: number): (Range & { end: number }) | undefined {
  DISTANCE.lastIndex = start;
  const parts = DISTANCE.exec(text)?.groups;
  if (!parts) return undefined;
  const last = Number(parts.exact ?? parts.max);
  const isBothWays = parts.exact !== undefined && !/^[+-]/.test(parts.exact);
  const first = isBothWays ? 0 - last : Number(parts.exact ?? parts.min);
  return { min: Math.min(first, last), max: Math.max(first, last), end: DISTANCE.lastIndex };
}

function near(unit: Distance['unit'], { min, max }: Range, negated: boolean, precedence: number): Operator {
  return { relation: { unit, min, max, negated }, precedence };
}

function operatorOf(sign: string, range: Range | undefined): Operator {
  if (sign === '|') return { relation: 'or', precedence: PRECEDENCE.or };
  if (sign === '<<') return { relation: 'within', precedence: PRECEDENCE.within };
  const negated = sign.startsWith('~');
  if (sign === '&&' || sign === '~~') {
    if (range) return near('sentence', range, negated, PRECEDENCE.document);
    return { relation: negated ? 'without' : 'and', precedence: PRECEDENCE.document };
  }
  if (range) return near('word', range, negated, PRECEDENCE.word);
  return near('sentence', { min: 0, max: 0 }, negated, PRECEDENCE.sentence);
}

/** The operators of other search engines, and the signs that they stand for. */
const SIGNS_OF_WORDS: Readonly<Record<string, string>> = { OR: '|', AND: '&&', NOT: '~~' };
const OPERATOR_WORD = /(?<=[\s)"»”])(?:AND\s+(?=NOT\s))?(OR|AND|NOT)(?=[\s("«“])/;
const OPERATOR_WORD_HERE = new RegExp(OPERATOR_WORD, 'y');
/** So many words in a row, with no operator between them, make a sentence. */
const WORDS_OF_A_SENTENCE = { inCapitals: 3, otherwise: 8 };

/** Whether `OR`, `AND` or `NOT` stands outside quotes, and not in a sentence such as a heading in capitals. */
export function hasOperatorWords(text: string): boolean {
  const operands = text.replace(/"[^"]*"|«[^»]*»|“[^”]*”/g, '"').split(OPERATOR_WORD);
  const most = text === text.toUpperCase() ? WORDS_OF_A_SENTENCE.inCapitals : WORDS_OF_A_SENTENCE.otherwise;
  return operands.length > 1 && operands.every((operand) => operand.trim().split(/\s+/).length < most);
}

/** Reads `OR`, `AND`, `NOT` or `AND NOT` at this place. */
export function readOperatorWord(text: string, start: number): (Operator & { end: number }) | undefined {
  OPERATOR_WORD_HERE.lastIndex = start;
  const word = OPERATOR_WORD_HERE.exec(text)?.[1];
  return word
    ? { ...operatorOf(SIGNS_OF_WORDS[word], undefined), end: OPERATOR_WORD_HERE.lastIndex }
    : undefined;
}

/** Reads the operator between two operands that starts at this place, if there is one. */
export function readOperator(text: string, start: number): (Operator & { end: number }) | undefined {
  SIGN.lastIndex = start;
  const sign = SIGN.exec(text)?.[0] ?? '';
  const signEnd = start + sign.length;
  const range = sign === '|' || sign === '<<' ? undefined : readRange(text, signEnd);
  if (!sign && !range) return undefined;
  return { ...operatorOf(sign, range), end: range?.end ?? signEnd };
}
