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
