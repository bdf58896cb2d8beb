import type * as z from 'zod';
import { type KeyPath, listKeys } from './json-schema.js';
import { rootSchema, type Settings } from './schema/root.js';
import type { ConfigSource, Path, Problem } from './source.js';

const EXPECTED: Record<string, string> = {
  string: 'one value, not a list or a section',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a section of "Key: value" lines',
  record: 'a section of "name: value" lines',
};

const NAMELESS_SET = 'must be a named set of options, which areas then refer to as "HttpOptions: NAME"';

/** Words for the issues that the schema has none for. They never quote a value: it may be a secret. */
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is required';
      if (issue.path?.length === 2 && issue.path[0] === 'HttpOptions') return NAMELESS_SET;
      return issue.input === null ? 'needs a value' : `must be ${EXPECTED[issue.expected]}`;
    case 'too_small':
      return `must be at least ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

let allKeys: KeyPath[] | undefined;

/** A key that exists elsewhere was more likely misplaced than misspelt. */
function placementHint(path: Path): string {
  const typed = String(path.at(-1)).toLowerCase();
  allKeys ??= listKeys();
  const homes = allKeys
    .filter((key) => key.at(-1)?.toLowerCase() === typed && key[0] !== 'DefaultAreaOptions')
    .sort((a, b) => a.length - b.length)
    .map((key) => (key.length > 1 ? `under ${key.slice(0, -1).join('.')}` : 'at the top level'));
  return homes.length > 0 ? ` (this one belongs ${homes.join(' or ')})` : '';
}

function problemsOf(issue: z.core.$ZodIssue, outerPath: Path): Problem[] {
  const path = [...outerPath, ...issue.path];
  const within = (issues: readonly z.core.$ZodIssue[]) => issues.flatMap((inner) => problemsOf(inner, path));
  if (issue.code === 'invalid_key') return within(issue.issues);
  if (issue.code === 'invalid_union') {
    const fitsInShape = (issues: readonly z.core.$ZodIssue[]) =>
      issues.some(({ code, path }) => code !== 'invalid_type' || path.length > 0);
    return within(issue.errors.findLast(fitsInShape) ?? issue.errors[0]);
  }
  const isUnknownKey = issue.code === 'custom' && issue.params?.isUnknownKey;
  return [{ path, message: issue.message + (isUnknownKey ? placementHint(path) : '') }];
}

/** The file's settings with their types and defaults, or an error that lists its mistakes. */
export async function readSettings(source: ConfigSource): Promise<Settings> {
  const result = await rootSchema.safeParseAsync(source.data ?? {}, { error: describeIssue });
  if (result.success) return result.data;
  throw source.error(result.error.issues.flatMap((issue) => problemsOf(issue, [])));
}
