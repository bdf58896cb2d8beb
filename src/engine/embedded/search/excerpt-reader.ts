import type { Word } from '../../../query/tree.js';
import type { Excerpt } from '../../engine.js';
import { chooseExcerpts, MAX_EXCERPT_WORDS } from '../../matching/excerpts.js';
import { withoutZone } from '../../matching/words.js';
import type { Evaluator } from './evaluator.js';

/** Gives a function that cuts the excerpts of documents that come in ascending order. */
export async function excerptReader(
  evaluator: Evaluator,
  words: readonly Word[],
  count: number,
): Promise<(document: number) => Excerpt[]> {
  const chosen = await rarestWords(evaluator, words);
  const reader = evaluator.newReader();
  return (document) => {
    reader.visit(document);
    const stored = reader.stored();
    const placed = chosen.map(({ word, rarity }) => ({ positions: reader.positionsOf(word), rarity }));
    const spans = chooseExcerpts(placed, reader.sentences(), stored.textLength(), count);
    return spans.map(([start, end]) => ({ start, text: stored.text(start, end) }));
  };
}

/** Of those that the index holds, in typed order. */
async function rarestWords(evaluator: Evaluator, words: readonly Word[]) {
  const { dictionary } = evaluator.view.documents;
  const known = words.filter((word) => dictionary.lookUp(word).cost > 0).map(withoutZone);
  const rarities = await evaluator.words.raritiesOf(known);
  const rated = known.map((word, index) => ({ word, rarity: rarities[index] }));
  const rarest = rated.toSorted((first, second) => second.rarity - first.rarity).slice(0, MAX_EXCERPT_WORDS);
  return rated.filter((each) => rarest.includes(each));
}
