import type { Plan } from '../planning/plan.js';
import { feedback } from './feedback.js';
import { fileName } from './file-names.js';
import { opening, proximity } from './proximity.js';
import type { Rescorer } from './rescoring.js';
import { editions, freshness } from './versions.js';

/** Feedback reads ten documents and scores twenty words, which a few keywords have no use for. */
const KEYWORDS_FOR_FEEDBACK = { inSentence: 3, otherwise: 4 };

/** The rescorers of a search by relevance, in the order in which they run. */
export function rescorersFor(
  { keywords, isSentence }: Plan,
  { hasFullMatch }: { hasFullMatch: boolean },
): Rescorer[] {
  const wantsFeedback = isSentence
    ? keywords.length >= KEYWORDS_FOR_FEEDBACK.inSentence
    : !hasFullMatch && keywords.length >= KEYWORDS_FOR_FEEDBACK.otherwise;
  const rescorers: Rescorer[] = [];
  if (keywords.length > 1) rescorers.push(proximity(keywords));
  if (keywords.length > 0 && !isSentence) rescorers.push(fileName(keywords));
  if (keywords.length > 0) rescorers.push(opening(keywords));
  if (wantsFeedback) rescorers.push(feedback(keywords));
  if (keywords.length > 0) rescorers.push(freshness);
  // A number in the query may well name the edition that is wanted.
  if (keywords.length > 0 && !keywords.some(({ form }) => /\d/.test(form))) rescorers.push(editions);
  return rescorers;
}
