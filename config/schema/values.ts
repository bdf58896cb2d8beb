import * as z from 'zod';
import { nearest } from '../nearest.js';

// The YAML reader hands every scalar over as text, so that a password such as 007 stays as typed.
// These building blocks give the text its type, and forgive letter case and a list of one.

type CamelCased<T> = { readonly [Key in keyof T as Uncapitalize<Key & string>]: T[Key] };

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function spelledAs(names: readonly string[], typed: string): string | undefined {
  return names.find((name) => name.toLowerCase() === typed.toLowerCase());
}

function camelCased<T extends object>(settings: T): CamelCased<T> {
  const entries = Object.entries(settings).map(([key, value]) => [
    key[0].toLowerCase() + key.slice(1),
    value,
  ]);
  return Object.fromEntries(entries);
}

/** Left blank, any other key takes its default. For these, that would open what was meant to be closed. */
const NEVER_BLANK = new Set(['Access', 'RequireLogin']);

/** A mapping with fixed keys. The file says `PublicUrl`, in any case, and the code reads `publicUrl`. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape);
  const respell = (value: unknown, context: z.RefinementCtx) => {
    if (!isMapping(value)) return value;
    const settings: Record<string, unknown> = {};
    for (const [typed, setting] of Object.entries(value)) {
      const key = spelledAs(keys, typed);
      const issue = { code: 'custom' as const, path: [typed] };
      if (key === undefined) {
        const meant = nearest(typed, keys);
        const message = `is an unknown key${meant ? `; the nearest valid one is ${meant}` : ''}`;
        context.addIssue({ ...issue, message, params: { isUnknownKey: true } });
      } else if (key in settings) {
        context.addIssue({ ...issue, message: 'is given twice' });
      } else if (setting === null && NEVER_BLANK.has(key)) {
        context.addIssue({ ...issue, message: 'needs a value' });
      } else {
        settings[key] = setting ?? undefined;
      }
    }
    return settings;
  };
  return z.preprocess(respell, z.strictObject(shape)).transform(camelCased);
}

/** For a check across sections or their keys, which can be read only once each has passed by itself. */
export const ONCE_VALID = { when: ({ issues }: z.core.ParsePayload) => issues.length === 0 };

export function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess(
    (value) => (value === undefined || Array.isArray(value) ? value : [value]),
    z.array(item),
  );
}

/** A list that may also be typed on one line without brackets, as in `html, htm`. */
export function splitList<Item extends z.ZodType>(item: Item, separator: RegExp) {
  const split = (value: unknown) =>
    typeof value === 'string' && value.trim()
      ? value
          .split(separator)
          .map((part) => part.trim())
          .filter(Boolean)
      : value;
  return z.preprocess(split, list(item));
}

export const COMMAS = /,/;
export const COMMAS_OR_SPACES = /[\s,]/;

export function word<const Word extends string>(words: readonly Word[]) {
  const error = ({ input }: { input: unknown }) => {
    const meant = typeof input === 'string' && nearest(input, words);
    return `must be one of ${words.join(', ')}${meant ? `; the nearest is ${meant}` : ''}`;
  };
  const respell = (value: unknown) => (typeof value === 'string' && spelledAs(words, value)) || value;
  return z.preprocess(respell, z.enum(words, { error }));
}

export const text = z.string().min(1, 'must not be empty');

/** In double quotes, the `\t` of "C:\temp" is a tab. */
export const path = text.refine(
  (value) => !/\p{Cc}/u.test(value),
  'holds a control character; put a path with backslashes in single quotes',
);

const FLAG_WORDS = new Map([
  ...['true', 'yes', 'on'].map((name) => [name, true] as const),
  ...['false', 'no', 'off'].map((name) => [name, false] as const),
]);

export const flag = z.preprocess(
  (value) => (typeof value === 'string' ? (FLAG_WORDS.get(value.toLowerCase()) ?? value) : value),
  z.boolean(),
);

function toNumber(value: unknown): unknown {
  const isNumeral = typeof value === 'string' && /^-?\d[\d_]*(\.\d+)?$/.test(value.trim());
  return isNumeral ? Number(value.replaceAll('_', '')) : value;
}

export function integer(min: number, max = Number.MAX_SAFE_INTEGER) {
  return z.preprocess(toNumber, z.int().min(min).max(max));
}

/** Node's timers hold no more than about 24 days. */
const LONGEST_TIMER = 2_000_000;

export function seconds(min: number) {
  return z.preprocess(
    toNumber,
    z.number('must be a number of seconds, such as 0.5').min(min).max(LONGEST_TIMER),
  );
}

const SIZE_UNITS = ['b', 'kb', 'mb', 'gb'];

function toBytes(value: unknown): unknown {
  const match = typeof value === 'string' && /^(\d+(?:\.\d+)?) *([kmg]?b)$/i.exec(value.trim());
  if (!match) return toNumber(value);
  return Math.round(Number(match[1]) * 1024 ** SIZE_UNITS.indexOf(match[2].toLowerCase()));
}

export const size = z.preprocess(toBytes, z.int('must be a size in bytes, or such as 100 MB').min(1));

function isWebUrl(value: string): boolean {
  return /^https?:\/\/[^/]/i.test(value) && URL.canParse(value);
}

/** It may hold a user name and a password. */
export const serviceUrl = z.string().trim().refine(isWebUrl, {
  error: 'must be a full URL that begins with http:// or https://',
  abort: true,
});

export const webUrl = serviceUrl.refine((value) => {
  const { username, password } = new URL(value);
  return !username && !password;
}, 'must not hold a user name or a password; they belong in UserName and UserPassword');
