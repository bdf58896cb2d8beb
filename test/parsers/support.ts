import { afterAll, expect } from 'vitest';
import {
  DocumentParser,
  type ParsedDocument,
  type ParseRequest,
  type ParseSettings,
} from '../../parsers/index.js';
import { DEFAULT_LIMITS, type Limits } from '../../src/core/limits.js';

const opened: DocumentParser[] = [];

afterAll(() => Promise.all(opened.map((parser) => parser.close())));

type Settings = Partial<Omit<ParseSettings, 'limits'>> & { limits?: Partial<Limits> };

/** A parser that is closed when the test file ends. */
export function openParser(settings: Settings = {}) {
  const parser = new DocumentParser({
    formats: [],
    ...settings,
    limits: { ...DEFAULT_LIMITS, ...settings.limits },
  });
  opened.push(parser);

  const outcomeOf = (name: string, content: string | Uint8Array, request: Partial<ParseRequest> = {}) =>
    parser.parse({
      url: `file:///share/${encodeURIComponent(name)}`,
      bytes: Buffer.from(content),
      ...request,
    });

  async function documentOf(...args: Parameters<typeof outcomeOf>) {
    const outcome = await outcomeOf(...args);
    if (!('document' in outcome)) throw new Error(`${args[0]} is ${outcome.status}: ${outcome.reason}`);
    expectWellFormed(outcome.document);
    return outcome.document;
  }

  const textOf = async (...args: Parameters<typeof outcomeOf>) => (await documentOf(...args)).text;
  return { parser, outcomeOf, documentOf, textOf };
}

export function headingsOf({ text, headings }: Pick<ParsedDocument, 'text' | 'headings'>) {
  return headings.map((span) => text.slice(...span));
}

/** Where the words stand, such as `attachment a.zip > member b.txt`. */
export function placeOf({ text, parts }: ParsedDocument, words: string) {
  expect(text).toContain(words);
  const part = parts.findLast(({ start }) => start <= text.indexOf(words));
  return (part?.places ?? []).map(({ kind, name }) => `${kind} ${name}`).join(' > ');
}

/** What the index relies on: tidy blocks, headings that are blocks, and parts that begin at words. */
export function expectWellFormed({
  text,
  headings,
  parts,
}: Pick<ParsedDocument, 'text' | 'headings' | 'parts'>) {
  expect(text).not.toMatch(/^[ \t\n]|[ \t\n]$|[ \t\n]{2}|\r/);
  expect(text.isWellFormed()).toBe(true);
  const expectStartsAfter = (separators: string, starts: number[]) => {
    expect(starts).toEqual([...new Set(starts)].sort((a, b) => a - b));
    expect(
      starts.filter((at) => at >= text.length || (at > 0 && !separators.includes(text[at - 1]))),
    ).toEqual([]);
  };
  expectStartsAfter(
    '\n',
    headings.map(([start]) => start),
  );
  expectStartsAfter(
    '\n ',
    parts.map(({ start }) => start),
  );
  expect(headings.filter(([, end]) => end !== text.length && text[end] !== '\n')).toEqual([]);
}
