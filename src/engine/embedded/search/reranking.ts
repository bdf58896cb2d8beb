import { TEXT_ZONE } from '../../../analysis/zones.js';
import type { Word } from '../../../query/tree.js';
import type { EngineRequest } from '../../engine.js';
import { CLOSENESS_PART, OPENING_PART, RERANK_PART } from '../../matching/score-parts.js';
import {
  CLOSENESS_WINDOW,
  closenessScore,
  OPENING_WINDOW,
  openingScore,
  RERANK_WINDOW,
} from '../../ranking.js';
import type { Evaluator } from './evaluator.js';
import { addScores, type Matches, scoreIn, subsetAt } from './matches.js';
import type { Ordering } from './selection.js';

/** Scores that some documents have besides those of the query's nodes. */
export interface NamedScores {
  readonly name: string;
  readonly scores: Matches;
}

/**
 * Adds to the scores of the best matches, and gives what it added. The windows do not depend on the
 * page that is asked for, so pages never overlap.
 */
export async function rerank(
  { closeWords = [], rerankBy }: EngineRequest,
  evaluator: Evaluator,
  matches: Matches,
  ordering: Ordering,
): Promise<NamedScores[]> {
  const bonuses: NamedScores[] = [];
  if (closeWords.length > 1) {
    const window = subsetAt(matches, ordering.first(CLOSENESS_WINDOW));
    await scoreCloseness(closeWords, evaluator, window);
    addScores(matches, window);
    bonuses.push({ name: CLOSENESS_PART, scores: window });
  }
  if (closeWords.length > 0) {
    const window = subsetAt(matches, ordering.first(OPENING_WINDOW));
    scoreOpenings(closeWords, evaluator, matches, window);
    addScores(matches, window);
    bonuses.push({ name: OPENING_PART, scores: window });
  }
  if (rerankBy) {
    const scores = await evaluator.evaluate(rerankBy, subsetAt(matches, ordering.first(RERANK_WINDOW)));
    removeBoosts(scores, evaluator.view.documents.boosts);
    addScores(matches, scores);
    bonuses.push({ name: RERANK_PART, scores });
  }
  return bonuses;
}

/** Links and depth weigh on what was typed, and on no bonus. */
function removeBoosts({ documents, scores, count }: Matches, boosts: Float32Array): void {
  for (let index = 0; index < count; index++) scores[index] /= boosts[documents[index]];
}

async function scoreCloseness(words: readonly Word[], evaluator: Evaluator, window: Matches): Promise<void> {
  const rarities = await evaluator.words.raritiesOf(words);
  const textFactors = evaluator.view.documents.factors[TEXT_ZONE];
  const reader = evaluator.newReader();
  for (let index = 0; index < window.count; index++) {
    const document = window.documents[index];
    reader.visit(document);
    const positions = words.map((word) => reader.positionsOf(word));
    window.scores[index] = closenessScore(positions, rarities, textFactors[document]);
    if (evaluator.pacer.isDue()) await evaluator.pacer.pause();
  }
}

function scoreOpenings(
  words: readonly Word[],
  evaluator: Evaluator,
  matches: Matches,
  window: Matches,
): void {
  const reader = evaluator.newReader();
  for (let index = 0; index < window.count; index++) {
    const document = window.documents[index];
    reader.visit(document);
    window.scores[index] = openingScore(scoreIn(matches, document) ?? 0, words, reader);
  }
}
