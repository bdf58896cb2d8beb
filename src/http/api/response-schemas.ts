import { z } from 'zod';

// Only `/openapi.json` reads these. A test holds real answers to them.

const spans = z
  .array(z.tuple([z.int(), z.int()]))
  .describe('The matched words, as UTF-16 offsets: the first is inside, the second is not.');

const places = z
  .array(z.object({ kind: z.enum(['page', 'sheet', 'slide', 'attachment', 'member']), name: z.string() }))
  .describe('Where the match is, outermost first.');

const result = z.strictObject({
  url: z.string(),
  id: z.string().optional().describe('For a record with a link of its own: its URL in the index.'),
  address: z.string().describe('The URL or the path, for people to read.'),
  title: z.string(),
  titleMarks: spans,
  score: z.number(),
  mime: z.string(),
  modified: z.iso.datetime().nullable(),
  area: z.string(),
  attributes: z.record(z.string(), z.union([z.string(), z.array(z.string())])),
  missing: z.array(z.string()).describe('The words of a relaxed query that the document lacks.'),
  snippets: z.array(
    z.object({
      text: z.string(),
      marks: spans,
      start: z.int().optional().describe('Where it begins in the stored text.'),
      places: places.optional(),
    }),
  ),
  description: z.string(),
  places,
  fragment: z.string().describe('Append it to a link to open the document at the match.'),
  size: z.int().describe('In bytes.'),
  charset: z.string().nullable(),
  language: z.string().nullable(),
  noArchive: z.boolean().describe('/document does not show it.'),
  noOriginal: z.boolean().optional().describe('/file does not send it, because of the files in it.'),
  semantic: z
    .literal(true)
    .optional()
    .describe('Found by meaning alone. Its snippet is the nearest passage.'),
  copies: z
    .array(z.strictObject({ url: z.string(), address: z.string() }))
    .describe('The first 100 other matches with the same text.'),
  editionOf: z
    .string()
    .optional()
    .describe('The url of an earlier result on the page, of which this is another edition.'),
  pinned: z.boolean().describe('It is a best bet.'),
  group: z.object({ name: z.string(), total: z.int() }).optional(),
  explanation: z.array(z.object({ name: z.string(), value: z.number() })).optional(),
});

export const searchResponse = z
  .strictObject({
    total: z.int().describe('Exact.'),
    totalGroups: z.int().optional(),
    relaxed: z.boolean().describe('Documents with only some of the words are among the results.'),
    correction: z.object({ text: z.string(), applied: z.boolean() }).nullable(),
    results: z.array(result),
    facets: z.record(z.string(), z.array(z.object({ value: z.string(), count: z.int() }))),
  })
  .describe('Every string is plain text, never HTML: escape it before you put it into a page.');

export const documentResponse = z.strictObject({
  ...result.pick({ url: true, id: true, address: true, title: true, titleMarks: true }).shape,
  ...result.pick({ mime: true, modified: true, area: true, language: true }).shape,
  text: z.string().describe('One page of the text. A line feed ends a block. Offsets count from its start.'),
  marks: spans,
  headings: spans.describe('Where the headings are.'),
  parts: z
    .array(z.object({ start: z.int(), places }))
    .describe('Where each page, sheet or attachment starts.'),
  page: z.int().describe('Counted from 0. A page past the last has no text.'),
  pages: z.int(),
});

export const suggestResponse = z.strictObject({
  suggestions: z.array(z.strictObject({ text: z.string(), url: z.string().optional() })),
});

export const healthResponse = z.strictObject({
  status: z.enum(['ok', 'degraded']),
  semantic: z.literal('unavailable').optional().describe('Searches go by words alone. /admin says why.'),
});
export const whoamiResponse = z.strictObject({
  name: z.string().nullable().describe('Null for a guest.'),
  groups: z.array(z.string()),
});

export const errorResponse = z.strictObject({
  error: z.strictObject({ code: z.string().describe('Stable, unlike the message.'), message: z.string() }),
});
