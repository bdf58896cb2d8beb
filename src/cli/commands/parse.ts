import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { type Area, type Config, findArea } from '../../../config/config.js';
import { isCharset } from '../../../config/schema/checks.js';
import {
  DocumentParser,
  type ParsedDocument,
  type ParseOutcome,
  parseSettingsOf,
} from '../../../parsers/index.js';
import type { Part } from '../../core/document.js';
import { codeOf, messageOf, YserverError } from '../../core/errors.js';
import { DEFAULT_LIMITS } from '../../core/limits.js';
import { describePlaces } from '../../core/places.js';
import { fileUrlOf } from '../../core/url.js';
import type { ParseOptions } from '../options.js';
import { log, print, printJson } from '../output.js';

export async function run(file: string, options: ParseOptions): Promise<void> {
  if (options.charset !== undefined && !(await isCharset(options.charset))) {
    throw new YserverError('usage', 'unknown-charset', `"${options.charset}" is not a known charset.`);
  }
  const config = await optionalConfig(options);
  const outcome = await parseFile(resolve(file), config, options.charset);

  if (options.json) printJson(toJson(outcome));
  else if ('document' in outcome) printDocument(outcome, outcome.document);
  if (outcome.status === 'parsed') return;
  log(`yserver: ${file} (${outcome.status}): ${outcome.reason}`);
  const leadsOn =
    outcome.status === 'no-text' && (outcome.document.links.length > 0 || outcome.document.refresh);
  if (!leadsOn) process.exitCode = 1;
}

/** A config that merely happens to be in this folder must not stand in the way. */
async function optionalConfig({ config: file, configIsExplicit }: ParseOptions): Promise<Config | undefined> {
  if (!configIsExplicit && !existsSync(file)) return undefined;
  const { loadConfig } = await import('../../../config/load.js');
  return loadConfig(file).catch((error) => {
    if (configIsExplicit) throw error;
    log(`yserver: going on without the config. ${messageOf(error)}`);
    return undefined;
  });
}

async function parseFile(path: string, config: Config | undefined, charset?: string): Promise<ParseOutcome> {
  const settings = config ? parseSettingsOf(config) : { limits: DEFAULT_LIMITS, formats: [] };
  const label = { url: fileUrlOf(path), name: basename(path) };
  const stats = await stat(path).catch((error) => refuse(path, error));
  if (!stats.isFile()) refuse(path, 'it is not a regular file');

  const parser = new DocumentParser(settings);
  try {
    const unread = parser.unreadOutcomeOf(label);
    if (unread) return unread;
    if (stats.size > settings.limits.documentSize) return parser.tooLarge(label, stats.size);
    await parser.verify();
    const bytes = await readFile(path).catch((error) => refuse(path, error));
    const { content, remove, charset: areaCharset } = (await areaOf(path, config)) ?? {};
    return await parser.parse({ ...label, bytes, content, remove, charset: charset ?? areaCharset });
  } finally {
    await parser.close();
  }
}

function refuse(path: string, cause: unknown): never {
  const reason = codeOf(cause) === 'ENOENT' ? 'there is no such file' : messageOf(cause);
  throw new YserverError('failure', 'unreadable-file', `Cannot read ${path}: ${reason}`);
}

async function areaOf(path: string, config: Config | undefined): Promise<Area | undefined> {
  if (!config) return undefined;
  const { locate } = await import('../../../indexers/inspect/locate.js');
  return findArea(config, locate(config, path));
}

function toJson(outcome: ParseOutcome): object {
  if (!('document' in outcome)) {
    return { ...outcome, text: '', error: { code: outcome.status, message: outcome.reason } };
  }
  const { document, ...verdict } = outcome;
  const { wholeText: _, ...content } = document;
  const headings = document.headings.map((span) => document.text.slice(...span));
  return { ...verdict, ...content, headings, modified: isoDate(document.modified) };
}

function printDocument({ mime, parser }: ParseOutcome, document: ParsedDocument): void {
  const facts = [
    ['Title', document.title],
    ['Type', `${mime} (${parser})`],
    ['Charset', document.charset],
    ['Language', document.language],
    ['Date', isoDate(document.modified)],
    ['Description', document.description],
    ...Object.entries(document.attributes).map(([name, values]) => [name, values.join('; ')]),
    ['Links', document.links.length],
    ['Warning', document.truncated && 'the text was cut short at a limit'],
    ...document.warnings.map((warning) => ['Warning', warning]),
  ];
  for (const [name, value] of facts) if (value) print(`${name}: ${value}`);

  const parts: readonly Part[] = [{ start: 0, places: [] }, ...document.parts];
  for (const [index, { start, places }] of parts.entries()) {
    const text = document.text.slice(start, parts[index + 1]?.start).trimEnd();
    if (text === '') continue;
    print();
    if (places.length > 0) print(describePlaces(places));
    print(text);
  }
}

function isoDate(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}
