import type { Plan } from '../planning/plan.js';
import { feedback } from './feedback.js';
import { naming } from './names.js';
import { placesOfKeywords, placesOfSentence } from './proximity.js';
import { relatives } from './relatives.js';
import type { Rescorer } from './rescoring.js';
import { editions, freshness } from './versions.js';

/** Feedback and the words of the same root cost much, and do nothing for a few keywords. */
const LONG_QUERY_WORDS = { inSentence: 3, otherwise: 4 };

/** What the query as typed has found. */
export interface FirstPass {
  readonly hasFullMatch: boolean;
  readonly isRelaxed: boolean;
}

/** The rescorers of a search by relevance, in the order in which they run. */
export function rescorersFor(plan: Plan, { hasFullMatch, isRelaxed }: FirstPass): Rescorer[] {
  const { keywords, isSentence } = plan;
  if (keywords.length === 0) return [];
  const isLong = isSentence
    ? keywords.length >= LONG_QUERY_WORDS.inSentence
    : !hasFullMatch && keywords.length >= LONG_QUERY_WORDS.otherwise;
  const places = isSentence ? placesOfSentence : placesOfKeywords;
  const rescorers = isRelaxed && (isSentence || isLong) ? [relatives(keywords)] : [];
  rescorers.push(naming(plan), places(keywords));
  if (isLong) rescorers.push(feedback(keywords));
  rescorers.push(freshness);
  // A number in the query may well name the edition that is wanted.
  if (!keywords.some(({ form }) => /\d/.test(form))) rescorers.push(editions);
  return rescorers;
}
