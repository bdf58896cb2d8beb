import { statSync } from 'node:fs';
import { parse } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { resolvePath } from '../../config/paths.js';
import { isMapping, path, seconds, section, text } from '../../config/schema/values.js';
import { recordIdOf, recordPrefix } from '../../src/core/url.js';
import { digest } from '../digest.js';
import { defineSource, inTurn } from '../source.js';
import type { SourceRecord } from './records.js';

const SECRET_KEY = /pass|auth|token|key|secret|cookie/i;

const moduleSchema = section({
  Module: path.describe('A JavaScript module that yields the documents.'),
  Symbol: text.default('default').describe("The module's export to call."),
  Config: z.unknown().optional().describe('Handed to the module as it is.'),
  Timeout: seconds(1).default(300).describe('How long the module may take over one document, in seconds.'),
});

type ModuleOptions = z.output<typeof moduleSchema>;

/** The values of `Config` that an error of the module must not bring into a log. */
function secretsIn(value: unknown, key = ''): string[] {
  if (typeof value === 'string') return [SECRET_KEY.test(key) ? value : (URL.parse(value)?.password ?? '')];
  if (Array.isArray(value)) return value.flatMap((item) => secretsIn(item, key));
  return isMapping(value)
    ? Object.entries(value).flatMap(([name, item]) => secretsIn(item, `${key} ${name}`))
    : [];
}

async function* recordsOf({ module, symbol, config }: ModuleOptions, signal: AbortSignal, ids?: string[]) {
  // With the date in its URL, a process that indexes again loads a module that was edited meanwhile.
  const exports = await import(`${pathToFileURL(module).href}?${statSync(module).mtimeMs}`);
  // Node does not always see the names that a CommonJS module exports.
  const scan = exports[symbol] ?? exports.default?.[symbol];
  if (typeof scan !== 'function') throw new Error(`it exports no function named "${symbol}"`);
  const records = await scan(config ?? {}, { signal, ids });
  if (!records?.[Symbol.asyncIterator] && !records?.[Symbol.iterator]) {
    throw new Error(`"${symbol}" must yield the documents, or return a list of them`);
  }
  for await (const record of records) {
    if (!isMapping(record))
      throw new Error('it gave something other than an object such as {id, title, text}');
    yield [record as SourceRecord];
  }
}

/** A user's own source: a function that yields records. It runs in the indexer's process. */
export const moduleSource = defineSource({
  name: 'module',
  keys: { Source: moduleSchema.optional().describe('Index what a module of your own yields.') },
  rootsOf({ source }, { name, configFolder }) {
    if (!source) return [];
    const module = resolvePath(configFolder, source.module);
    const settings = JSON.stringify(source.config ?? {}, (key, value) =>
      SECRET_KEY.test(key) ? undefined : value,
    );
    const origin = digest(parse(module).name, source.symbol, settings);
    return [{ prefix: recordPrefix(name ?? parse(module).name), origin, options: { ...source, module } }];
  },
  howRead: 'read by a module',
  hasOwnRights: () => true,
  scan: inTurn<ModuleOptions>(async (sink) => {
    const { options, area, pass } = sink;
    const ids = pass.targets?.map((url) => recordIdOf(area.prefix, url));
    const { feedRecords } = await import('./records.js');
    await feedRecords(sink, {
      subject: `The module ${options.module}`,
      open: (signal) => recordsOf(options, signal, ids),
      timeoutSeconds: options.timeout,
      secrets: secretsIn(options.config),
    });
  }),
});
