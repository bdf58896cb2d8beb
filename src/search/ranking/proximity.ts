/** The rescorers that look at where the query's words stand. They take the words in typed order. */
import { TITLE_ZONE } from '../../analysis/zones.js';
import { keepFollowed, type WordPositions } from '../../engine/matching/places.js';
import { termScore } from '../../engine/ranking.js';
import type { Word } from '../../query/tree.js';
import { candidatesOf, type Rescorer, weightOf } from './rescoring.js';

const PROXIMITY = { window: 30, weight: 0.25, maxDistance: 6 };
/** Its window is smaller, since it needs a document's sentences. The gain is a share of the score so far. */
const OPENING = { window: 10, gain: 0.5 };

/** One document is rescored without a pause, so a word that fills a log is looked at only so far. */
const MAX_POSITIONS = 20_000;

function firstPositions(document: WordPositions, word: Word): ArrayLike<number> {
  const positions = document.positionsOf(word);
  return positions.length <= MAX_POSITIONS
    ? positions
    : Array.prototype.slice.call(positions, 0, MAX_POSITIONS);
}

/** A bonus for each word that stands near the one typed before it. */
export function proximity(words: readonly Word[]): Rescorer {
  return {
    name: 'proximity',
    window: PROXIMITY.window,
    async gainsOf(hits, view) {
      const idfs = await view.searcher.idfsOf(words);
      return view.searcher.read(candidatesOf(hits), words, (document, index) => {
        const norm = document.textNorm() || 1;
        let score = 0;
        for (let word = 1; word < words.length; word++) {
          const nearness = nearnessOf(
            firstPositions(document, words[word - 1]),
            firstPositions(document, words[word]),
          );
          score += termScore(Math.min(idfs[word - 1], idfs[word]), nearness * norm);
        }
        return PROXIMITY.weight * score * weightOf(hits[index], view);
      });
    },
  };
}

/** Adds 1/distance² for each `second` and its nearest `first`. The reverse order is one step farther. */
function nearnessOf(first: ArrayLike<number>, second: ArrayLike<number>): number {
  let nearness = 0;
  let next = 0;
  for (let index = 0; index < second.length; index++) {
    const position = second[index];
    while (next < first.length && first[next] < position) next++;
    let distance = next > 0 ? position - first[next - 1] : Number.POSITIVE_INFINITY;
    if (next < first.length && first[next] > position) {
      distance = Math.min(distance, first[next] - position + 1);
    }
    if (distance <= PROXIMITY.maxDistance) nearness += 1 / (distance * distance);
  }
  return nearness;
}

/**
 * A bonus for a document that is about the query or defines it: its title holds the query, or a sentence
 * opens with it.
 */
export function opening(words: readonly Word[]): Rescorer {
  // Only the typed form opens a sentence, lest another outrank it.
  const typed = words.map((word): Word => (word.match === 'lemma' ? { ...word, match: 'exact' } : word));
  const isOpened = (document: WordPositions) => {
    const startsOf = (run: readonly Word[]) => startsOfRun(run.map((word) => firstPositions(document, word)));
    const [first] = startsOf(words);
    if (first === undefined) return false;
    const sentences = document.sentences();
    if (sentences.zoneAt(first) === TITLE_ZONE) return true;
    return startsOf(typed).some((start) => sentences.positions[sentences.indexAt(start)] === start);
  };
  return {
    name: 'opens a sentence',
    window: OPENING.window,
    gainsOf: (hits, { searcher }) =>
      searcher.read(candidatesOf(hits), [...words, ...typed], (document, index) =>
        isOpened(document) ? OPENING.gain * hits[index].score : 0,
      ),
  };
}

/** Where the words follow each other directly, in their order. */
function startsOfRun([first, ...rest]: readonly ArrayLike<number>[]): number[] {
  let starts = first;
  for (const [index, positions] of rest.entries()) starts = keepFollowed(starts, positions, index + 1);
  return Array.from(starts);
}
