import { z } from 'zod';
import { oneOf, singleValue, wholeNumber } from '../parameters.js';

export const VIEWS = ['overview', 'problems', 'queries'] as const;

/** The codes of the mistakes in a form that the page words beside it. */
export const REFUSALS = ['no-words', 'not-indexed', 'bad-url', 'outside-areas', 'hides-nothing'] as const;

const LAST_PAGE = 1_000_000;
const LONGEST_PERIOD = 366;

export const adminParameters = z.object({
  view: oneOf(...VIEWS).default('overview'),
  /** The one to explain. */
  url: singleValue().trim().default(''),
  /** The person to explain it for, or to search as. */
  user: singleValue().trim().default(''),
  text: singleValue().default(''),
  days: wholeNumber(1, LONGEST_PERIOD).default(30),
  /** The one list that is at the page `p`. The others are at their first. */
  list: singleValue().default(''),
  p: wholeNumber(0, LAST_PAGE).default(0),
  refused: oneOf(...REFUSALS).optional(),
});

export type AdminParameters = z.output<typeof adminParameters>;

const yesOrNo = z.stringbool({ error: 'must be yes or no' }).optional();

/** What a caller of `/search` may tell the query log. */
export const logParameters = z.object({
  log: yesOrNo.describe('no keeps the search out of the query log.'),
  opens: yesOrNo.describe('yes says that the caller reports opened results to /opened.'),
});

export type LogOptions = z.output<typeof logParameters>;

export const openedParameters = z.object({
  text: singleValue().default('').describe('The query, exactly as it was sent to /search.'),
});
