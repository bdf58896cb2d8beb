import { z } from 'zod';
import { normalizePageUrl } from '../../core/route.js';
import { DEFAULT_NUMDOC, MAX_HITS_PER_GROUP, MAX_NUMDOC } from '../../search/request.js';
import { oneOf, singleValue, wholeNumber } from '../parameters.js';

// These schemas check requests, and `/openapi.json` is made from them.

const MAX_PDF_PAGE = 1_000_000;

const queryText = {
  text: singleValue().optional().describe('The query.'),
  q: singleValue().optional().describe('Another name for text.'),
};

const documentUrl = singleValue()
  .overwrite((url) => normalizePageUrl(url) ?? url)
  .describe('The url of a result, in any spelling.');

export const searchParameters = z.object({
  ...queryText,
  p: wholeNumber(0).default(0).describe('The page, counted from 0.'),
  numdoc: wholeNumber(1, MAX_NUMDOC).default(DEFAULT_NUMDOC).describe('Results on a page.'),
  how: oneOf('rlv', 'tm').default('rlv').describe('By relevance, or newest first.'),
  filter: z
    .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(z.string()).readonly())
    .default([])
    .describe('A query, such as mime:pdf, that every result must also match. It may be repeated.'),
  group: oneOf('host', 'area').optional().describe('Groups the results. p and numdoc then count groups.'),
  ingroup: wholeNumber(1, MAX_HITS_PER_GROUP).default(1).describe('Results in a group.'),
  correct: z
    .stringbool({ error: 'must be yes or no' })
    .optional()
    .describe('no searches for what was typed, and offers no correction.'),
  semantic: z.stringbool({ error: 'must be yes or no' }).optional().describe('no searches by words alone.'),
  copies: oneOf('fold', 'all').optional().describe('all lists each copy of a text by itself.'),
  lang: singleValue()
    .optional()
    .describe("The reader's language, such as ru. By default, from Accept-Language."),
  explain: z.stringbool({ error: 'must be 1 or 0' }).optional().describe('1 adds the parts of each score.'),
});

export const suggestParameters = z.object({
  ...queryText,
  format: oneOf('json', 'opensearch').default('json').describe("opensearch is for a browser's address bar."),
});

export const documentParameters = z.object({
  url: documentUrl,
  text: singleValue().default('').describe('The query whose words to mark.'),
  at: wholeNumber(0).optional().describe('The offset of the passage to open; by default, the first match.'),
  p: wholeNumber(0).optional().describe('The page of a long text; by default, that of the passage.'),
});

export const fileParameters = z.object({ url: documentUrl });

export const pictureParameters = fileParameters.extend({
  page: wholeNumber(1, MAX_PDF_PAGE).default(1).describe('The page of the PDF, counted from 1.'),
});

export const deleteParameters = z.object({ url: singleValue().describe('A URL under a PushPrefix.') });

export const pushParameters = deleteParameters.extend({
  access: singleValue().optional().describe('For a file: the only groups that may see it, with commas.'),
  modified: singleValue().optional().describe('For a file: its date. By default, that of the push.'),
});
