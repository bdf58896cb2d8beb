/** Dates in queries: the values of the `date:` filter, and a day among the words, which finds its other spellings. */
import type { DateFilter } from './tree.js';

/** A `Date` reaches this far on both sides of 1970. */
const FARTHEST_TIME = 8.64e15;

const YEAR_FIRST = /^(?<year>[1-9]\d{3})(?:[-./]?(?<month>\d\d)(?:[-./]?(?<day>\d\d))?)?[-./]?\*?$/;
const DAY_FIRST = /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>[1-9]\d{3})$/;

type Period = Pick<DateFilter, 'from' | 'to'>;

const ALL_TIME: Period = { from: -FARTHEST_TIME, to: FARTHEST_TIME };

/** A year, a month or a day, in UTC. */
function parsePeriod(text: string): Period | undefined {
  const parts = (YEAR_FIRST.exec(text) ?? DAY_FIRST.exec(text))?.groups;
  if (!parts) return undefined;
  const year = Number(parts.year);
  const month = Number(parts.month ?? 1) - 1;
  const day = Number(parts.day ?? 1);
  const from = Date.UTC(year, month, day);
  const isInCalendar = new Date(from).getUTCMonth() === month;
  if (!isInCalendar) return undefined;
  if (parts.day) return { from, to: Date.UTC(year, month, day + 1) - 1 };
  return { from, to: (parts.month ? Date.UTC(year, month + 1) : Date.UTC(year + 1, 0)) - 1 };
}

function parseRange(text: string): Period | undefined {
  const ends = text.split('..');
  if (ends.length !== 2 || text === '..') return undefined;
  const [first, last] = ends.map((end) => (end ? parsePeriod(end) : ALL_TIME));
  return first && last && { from: first.from, to: last.to };
}

function parseComparison(text: string): Period | undefined {
  const [, sign, orEqual, date = ''] = /^([<>])(=?)(.*)$/.exec(text) ?? [];
  const period = parsePeriod(date);
  if (!period) return undefined;
  if (sign === '<') return { ...ALL_TIME, to: orEqual ? period.to : period.from - 1 };
  return { ...ALL_TIME, from: orEqual ? period.from : period.to + 1 };
}

/** Reads what follows `date:`, such as `2026`, `202603*`, `20260101..20260630` or `>=2026-03-05`. */
export function parseDateFilter(text: string): DateFilter | undefined {
  const period = parsePeriod(text) ?? parseRange(text) ?? parseComparison(text);
  return period && { kind: 'date', ...period };
}

/** The Russian genitive, then its abbreviations and the English names. */
const MONTHS = [
  'января янв january jan',
  'февраля фев февр february feb',
  'марта мар march mar',
  'апреля апр april apr',
  'мая май may',
  'июня июн june jun',
  'июля июл july jul',
  'августа авг august aug',
  'сентября сен сент september sep sept',
  'октября окт october oct',
  'ноября ноя нояб november nov',
  'декабря дек december dec',
].map((names) => names.split(' '));

const ORDINAL_ENDINGS = new Map(
  [1, 21, 31, 2, 22, 3, 23].map((day) => [day, ['st', 'nd', 'rd'][(day % 10) - 1]]),
);
/** A year of two digits from this one on lies in the twentieth century. */
const FIRST_SHORT_YEAR = 70;

const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const MONTH_NAME = String.raw`(?<month>${MONTHS.flat().join('|')})\.?`;
const YEAR = String.raw`(?<year>(?:19|20)\d\d)г?`;

const DAYS_WITH_BLANKS = [
  String.raw`${DAY}[\s-]${MONTH_NAME},?[\s-]${YEAR}`,
  String.raw`${MONTH_NAME}\s${DAY},?\s${YEAR}`,
];
const SPACED_DAYS = DAYS_WITH_BLANKS.map((day) => new RegExp(String.raw`${day}(?![\p{L}\p{N}*])`, 'iuy'));
const TYPED_DAYS = [
  ...DAYS_WITH_BLANKS,
  String.raw`${YEAR}(?<sign>[-./_]?)(?<month>\d\d)\k<sign>(?<day>\d\d)`,
  String.raw`${DAY}[-./_](?<month>\d\d?)[-./_]${YEAR}`,
  String.raw`(?<day>\d\d)[./](?<month>\d\d)[./](?<year>\d\d)г?`,
  // The American order is taken only where the other makes no date.
  String.raw`(?<month>\d\d?)/${DAY}/${YEAR}`,
].map((day) => new RegExp(`^${day}$`, 'iu'));

export interface Day {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  readonly day: number;
}

/** The end of a date such as `5 марта 2024` that starts here. */
export function endOfSpacedDay(text: string, start: number): number | undefined {
  for (const pattern of SPACED_DAYS) {
    pattern.lastIndex = start;
    if (pattern.test(text)) return pattern.lastIndex;
  }
  return undefined;
}

function fullYear(typed: string): number {
  if (typed.length > 2) return Number(typed);
  return Number(typed) + (Number(typed) >= FIRST_SHORT_YEAR ? 1900 : 2000);
}

/** The day that a whole text names, in any usual spelling. */
export function readDay(text: string): Day | undefined {
  for (const pattern of TYPED_DAYS) {
    const parts = pattern.exec(text)?.groups;
    if (!parts) continue;
    const month =
      Number(parts.month) || MONTHS.findIndex((names) => names.includes(parts.month.toLowerCase())) + 1;
    const [year, day] = [fullYear(parts.year), Number(parts.day)];
    const isInCalendar = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
    if (isInCalendar) return { year, month, day };
  }
  return undefined;
}

/**
 * The ways to write a day. Each is a row of words, with the forms that may stand at each place.
 * A form that ends in `*` is the beginning of a word, as the day is in `2024-03-05T10:00`.
 */
export function spellingsOfDay({ year, month, day }: Day): string[][][] {
  const [dd, mm, yy] = [day, month, year % 100].map((number) => String(number).padStart(2, '0'));
  const days = [...new Set([dd, String(day)])];
  const months = [...new Set([mm, String(month)])];
  const years = [String(year), `${year}г`];
  const ordinals = [...days, day + (ORDINAL_ENDINGS.get(day) ?? 'th')];
  const names = MONTHS[month - 1];
  const englishNames = names.filter((name) => /^[a-z]/.test(name));
  return [
    [days, months, years],
    [[String(year)], [mm], [dd, `${dd}t*`]],
    [[year + mm + dd]],
    [[dd], [mm], [yy, `${yy}г`]],
    [ordinals, names, years],
    [englishNames, ordinals, [String(year)]],
    ...(day > MONTHS.length ? [[months, [dd], [String(year)]]] : []),
  ];
}
