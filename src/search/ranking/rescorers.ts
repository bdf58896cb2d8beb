import type { Plan } from '../planning/plan.js';
import { feedback } from './feedback.js';
import { naming } from './names.js';
import { placesOfKeywords, placesOfSentence } from './proximity.js';
import { relatives } from './relatives.js';
import type { Rescorer } from './rescoring.js';
import { editions, freshness } from './versions.js';

/** Feedback reads ten documents and scores twenty words, which a few keywords have no use for. */
const KEYWORDS_FOR_FEEDBACK = { inSentence: 3, otherwise: 4 };

/** What the query as typed has found. */
export interface Outcome {
  readonly hasFullMatch: boolean;
  readonly isRelaxed: boolean;
}

/** The rescorers of a search by relevance, in the order in which they run. */
export function rescorersFor(plan: Plan, { hasFullMatch, isRelaxed }: Outcome): Rescorer[] {
  const { keywords, isSentence } = plan;
  if (keywords.length === 0) return [];
  const wantsFeedback = isSentence
    ? keywords.length >= KEYWORDS_FOR_FEEDBACK.inSentence
    : !hasFullMatch && keywords.length >= KEYWORDS_FOR_FEEDBACK.otherwise;
  const places = isSentence ? placesOfSentence : placesOfKeywords;
  const rescorers = isRelaxed ? [relatives(keywords)] : [];
  rescorers.push(naming(plan), places(keywords));
  if (wantsFeedback) rescorers.push(feedback(keywords));
  rescorers.push(freshness);
  // A number in the query may well name the edition that is wanted.
  if (!keywords.some(({ form }) => /\d/.test(form))) rescorers.push(editions);
  return rescorers;
}
