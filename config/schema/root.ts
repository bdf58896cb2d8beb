import * as z from 'zod';
import { webSource } from '../../indexers/web/web-source.js';
import { areaOptionsSchema, areaSchema, schedule } from './area.js';
import { engineSchema } from './engine.js';
import { docFormatSchema, ocrSchema } from './formats.js';
import { httpOptionsSchema } from './http-options.js';
import { limitsSchema } from './limits.js';
import { semanticSchema } from './semantic.js';
import { serverSchema } from './server.js';
import { COMMAS, flag, integer, isMapping, list, path, section, splitList, text } from './values.js';

const synonymGroup = z
  .union([text.transform((line) => line.split(',')), z.array(text)])
  .transform((group) => group.map((phrase) => phrase.trim()).filter(Boolean))
  .refine(
    (group) => group.length > 1,
    'needs at least two words or phrases, such as "vacation, annual leave"',
  );

/** `[vacation, leave]` is a list of one group, and so is `vacation: [leave]`. */
function toGroups(value: unknown): unknown {
  if (isMapping(value)) return Object.entries(value).map((entry) => entry.flat().join(','));
  const isPhrase = (item: unknown) => typeof item === 'string' && !item.includes(',');
  return Array.isArray(value) && value.length > 0 && value.every(isPhrase) ? [value] : value;
}

const bestBet = section({
  Queries: splitList(text, COMMAS).describe('What people type, in any grammatical form.'),
  Url: text.describe('The document that comes first: its URL, or the path of a file.'),
});

const synonyms = z.preprocess(toGroups, list(synonymGroup));

const ocr = z
  .union([flag.transform((enabled) => ocrSchema.parse({ enabled })), ocrSchema])
  .transform((options) => (options.enabled ? options : undefined));

export const rootSchema = section({
  IndexedArea: list(areaSchema).default([]).describe('The sites and folders to index.'),
  StartUrls: webSource.keys.StartUrls.describe('Short for an area with only StartUrls.'),
  DefaultAreaOptions: areaOptionsSchema.prefault({}).describe('Settings that every area inherits.'),
  HttpOptions: z
    .record(z.string(), httpOptionsSchema)
    .default({})
    .describe('Named sets of options for crawling.'),
  IndexDir: path.default('./workindex').describe('The folder that holds the index.'),
  Workers: integer(1, 256)
    .optional()
    .describe('Threads that parse and index. Default: one for each core, at most 4.'),
  DocFormat: list(docFormatSchema).default([]).describe('Extensions and parsers of your own.'),
  Ocr: ocr.optional().describe('Read scans and images with tesseract: true, or its settings.'),
  Browser: path
    .optional()
    .describe("Chromium's program, for pages that scripts build. Default: found on PATH."),
  Synonyms: synonyms.default([]).describe('Groups of words and phrases that find each other.'),
  Semantic: semanticSchema.optional().describe('Search by meaning too: true, or the model to use.'),
  BestBets: list(bestBet).default([]).describe('Documents that come first for certain queries.'),
  Schedule: schedule.optional().describe('A cron line; "serve" then re-indexes by itself.'),
  Server: serverSchema.prefault({}).describe('The search server.'),
  Engine: engineSchema.prefault({}).describe('Where the index lives. Default: in IndexDir.'),
  Limits: limitsSchema.prefault({}).describe('Sizes, counts and times beyond which input is refused.'),
});

export type Settings = z.output<typeof rootSchema>;
