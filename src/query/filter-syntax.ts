/** How a filter is read and written: `name:value`, `name:(a | b)` or `#name="value"`. */
import { anyOf } from './build.js';
import {
  attributeFilter,
  authorFilter,
  builtInFilter,
  type FilterContext,
  type FilterValue,
  isBuiltInFilter,
} from './filters.js';
import type { Query } from './tree.js';

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.-]{0,63}`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|«[^«»]*»|“[^“”]*”`;
/** In a Windows path a backslash escapes nothing. */
const WINDOWS_PATH = String.raw`(?<=(?:url|folder):)"(?:\\\\|[a-z]:\\)[^"]*"`;
const VALUE = String.raw`(?<path>${WINDOWS_PATH})|${QUOTED}|\([^()]+\)|[^\s()|"]+`;

const FILTER = new RegExp(
  `(?:(?<name>${NAME}):|#(?<hashName>${NAME}|${QUOTED}) ?= ?)(?<value>${VALUE})`,
  'iuy',
);
const NAME_BEFORE_VALUE = new RegExp(String.raw`(?<![\p{L}\p{N}_])(${NAME}):(?=\S)`, 'gu');

/** Inside quotes, a backslash keeps the next `"`, `*` or backslash from its special meaning. */
function readValue(typed: string): FilterValue {
  if (!/^["«“].*["»”]$/s.test(typed)) {
    return { value: typed.replace(/\*$/, ''), isPrefix: typed.endsWith('*') };
  }
  let isPrefix = false;
  const value = typed.slice(1, -1).replace(/\\(["*\\])|\*$/g, (_match, escaped?: string) => {
    isPrefix = escaped === undefined;
    return escaped ?? '';
  });
  return { value, isPrefix };
}

/** `(a | b)` gives two values. */
function readValues(typed: string): FilterValue[] {
  const alternatives = typed.startsWith('(') ? typed.slice(1, -1).split('|') : [typed];
  return alternatives.map((alternative) => readValue(alternative.trim()));
}

/**
 * Reads `name:value` or `#name="value"` at this place. The first form is ordinary punctuation, as in
 * `error:timeout`, unless the name is built in or among the attributes.
 */
export function readFilter(
  text: string,
  start: number,
  { attributes, areas }: FilterContext,
): { query: Query; end: number } | undefined {
  FILTER.lastIndex = start;
  const parts = FILTER.exec(text)?.groups;
  if (!parts) return undefined;
  const end = FILTER.lastIndex;
  const typedName = parts.name ?? parts.hashName;
  const name = readValue(typedName).value.toLowerCase();
  const isBuiltIn = isBuiltInFilter(typedName.toLowerCase());
  if (!isBuiltIn && !parts.hashName && !attributes.has(name)) return undefined;
  const values = parts.path ? [readValue(parts.path.slice(1, -1))] : readValues(parts.value);
  const filters = values.flatMap((value) => {
    if (isBuiltIn) return builtInFilter(name, value, areas) ?? [];
    return parts.name && name === 'author' ? authorFilter(value) : attributeFilter(name, value);
  });
  return filters.length > 0 ? { query: anyOf(filters), end } : undefined;
}

/** The names that would filter by an attribute in this text, if the index had such an attribute. */
export function possibleAttributes(text: string): string[] {
  if (!text.includes(':')) return [];
  const names = [...text.matchAll(NAME_BEFORE_VALUE)].map((match) => match[1].toLowerCase());
  return [...new Set(names)].filter((name) => !isBuiltInFilter(name));
}

function quote(value: string): string {
  return `"${value.replace(/["\\*]/g, '\\$&')}"`;
}

export function writeBuiltInFilter(name: string, value: string): string {
  return `${name}:${/^[\p{L}\p{N}./+_-]+$/u.test(value) ? value : quote(value)}`;
}

/** A quoted name is always an attribute's, even if a built-in filter has it too. */
export function writeAttributeFilter(name: string, value: string): string {
  const isBare = /^\p{L}{1,64}$/u.test(name) && !isBuiltInFilter(name) && name !== 'abstract';
  return `#${isBare ? name : quote(name)}=${quote(value)}`;
}
