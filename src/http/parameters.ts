import { parse } from 'node:querystring';
import { z } from 'zod';
import { decodeUtf8OrLegacy } from '../core/legacy-text.js';
import { unescapeBytes } from '../core/url.js';
import { invalidParameter } from './errors.js';

/** Search forms on pages in windows-1251, as many sites of Yandex.Server are, send that encoding. */
function decodeValue(value: string): string {
  if (!value.includes('%')) return value;
  const bytes = unescapeBytes(Buffer.from(value).toString('latin1'));
  return decodeUtf8OrLegacy(bytes);
}

export function parseQueryString(query: string): Record<string, unknown> {
  const parameters = parse(query, '&', '=', { decodeURIComponent: decodeValue });
  // A form sends its empty fields too. They mean the same as absent ones.
  for (const name in parameters) if (parameters[name] === '') parameters[name] = undefined;
  return parameters;
}

export function singleValue() {
  return z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be given once') });
}

export function wholeNumber(min: number, max?: number) {
  const error = `must be a whole number from ${min}${max === undefined ? '' : ` to ${max}`}`;
  const number = z.coerce.number({ error }).int({ error }).min(min, { error });
  return max === undefined ? number : number.max(max, { error });
}

export function oneOf<const Words extends readonly string[]>(...words: Words) {
  return z.enum(words, { error: `must be one of: ${words.join(', ')}` });
}

/** Throws a 400 that names the first bad parameter. */
export function readParameters<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const outcome = schema.safeParse(input ?? {});
  if (outcome.success) return outcome.data;
  const [{ path, message }] = outcome.error.issues;
  const name = String(path[0] ?? 'body');
  throw invalidParameter(`The parameter "${name}" ${message}.`, name);
}
