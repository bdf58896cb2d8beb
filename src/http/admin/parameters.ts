import { z } from 'zod';
import { oneOf, singleValue, wholeNumber } from '../parameters.js';

export const VIEWS = ['overview', 'problems', 'queries'] as const;

const LONGEST_PERIOD = 366;

export const adminParameters = z.object({
  view: oneOf(...VIEWS).default('overview'),
  /** The one to explain. */
  url: singleValue().trim().default(''),
  /** The person to explain it for, or to search as. */
  user: singleValue().trim().default(''),
  text: singleValue().default(''),
  days: wholeNumber(1, LONGEST_PERIOD).default(30),
});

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
