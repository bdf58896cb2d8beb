/** The rescorers that look at where the query's words stand. They take the words in typed order. */
import { isBodyZone } from '../../analysis/zones.js';
import type { DocumentReader } from '../../engine/engine.js';
import { keepFollowed, type WordPositions } from '../../engine/matching/places.js';
import { termScore } from '../../engine/ranking.js';
import type { Word } from '../../query/tree.js';
import { hasExactTitle } from './names.js';
import { candidatesOf, gainsNamed, type Rescorer, weightOf } from './rescoring.js';

const PROXIMITY = { weight: 0.25, maxDistance: 6 };
/** Gains are shares of the score so far. That of an early place is halved at the position `halfAt`. */
const KEYWORDS = { window: 20, earlyGain: 0.8, halfAt: 100, openingGain: 0.9 };
const SENTENCE = { window: 20 };

/** One document is rescored without a pause, so a word that fills a log is looked at only so far. */
const MAX_POSITIONS = 20_000;

type Positions = ArrayLike<number>;

function positionsOf(words: readonly Word[], document: WordPositions): Positions[] {
  return words.map((word) => {
    const all = document.positionsOf(word);
    return all.length <= MAX_POSITIONS ? all : Array.prototype.slice.call(all, 0, MAX_POSITIONS);
  });
}

/** The title, the description and the path come before the text, so they are the earliest of all. */
function earlinessOf(starts: Positions): number {
  return starts.length === 0 ? 0 : KEYWORDS.halfAt / (KEYWORDS.halfAt + starts[0]);
}

/** A score for each word that stands near the one typed before it. */
function proximityOf(positions: readonly Positions[], idfs: readonly number[], document: DocumentReader) {
  const norm = document.textNorm() || 1;
  let score = 0;
  for (let word = 1; word < positions.length; word++) {
    const nearness = nearnessOf(positions[word - 1], positions[word]);
    score += termScore(Math.min(idfs[word - 1], idfs[word]), nearness * norm);
  }
  return PROXIMITY.weight * score;
}

/** Adds 1/distance² for each `second` and its nearest `first`. The reverse order is one step farther. */
function nearnessOf(first: Positions, second: Positions): number {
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

/** Where the words follow each other directly, in their order. */
function startsOfRun(positions: readonly Positions[]): Positions {
  let [starts] = positions;
  for (let word = 1; word < positions.length; word++) starts = keepFollowed(starts, positions[word], word);
  return starts;
}

function opensSentence(starts: Positions, document: WordPositions): boolean {
  if (starts.length === 0) return false;
  const sentences = document.sentences();
  for (let index = 0; index < starts.length; index++) {
    const sentence = sentences.indexAt(starts[index]);
    if (sentences.positions[sentence] === starts[index] && isBodyZone(sentences.zones[sentence])) return true;
  }
  return false;
}

/**
 * For a few keywords. A document that is about them has them in a row, and early. One that defines them
 * opens a sentence or a heading with them.
 */
export function placesOfKeywords(words: readonly Word[]): Rescorer {
  return {
    window: KEYWORDS.window,
    async gainsOf(hits, view) {
      // Only the typed form opens a sentence, lest another outrank it.
      const typed = words.map((word): Word => (word.match === 'lemma' ? { ...word, match: 'exact' } : word));
      const idfs = words.length > 1 ? await view.searcher.idfsOf(words) : [];
      return view.searcher.read(candidatesOf(hits), [...words, ...typed], (document, index) => {
        const positions = positionsOf(words, document);
        const near = proximityOf(positions, idfs, document) * weightOf(hits[index], view);
        const starts = startsOfRun(positions);
        const score = hits[index].score + near;
        const early = score * KEYWORDS.earlyGain * earlinessOf(starts);
        // An exact title has said the same, and both gains together would outdo an area's weight.
        const opens =
          !hasExactTitle(hits[index]) &&
          opensSentence(starts, document) &&
          opensSentence(startsOfRun(positionsOf(typed, document)), document);
        return [
          { name: 'proximity', value: near },
          { name: 'early in the document', value: early },
          { name: 'opens a sentence', value: opens ? (score + early) * KEYWORDS.openingGain : 0 },
        ];
      });
    },
  };
}

/** For a question or a long text, which documents seldom have in a row. */
export function placesOfSentence(words: readonly Word[]): Rescorer {
  return {
    window: SENTENCE.window,
    async gainsOf(hits, view) {
      const idfs = await view.searcher.idfsOf(words);
      const gains = await view.searcher.read(
        candidatesOf(hits),
        words,
        (document, index) =>
          proximityOf(positionsOf(words, document), idfs, document) * weightOf(hits[index], view),
      );
      return gainsNamed('proximity', gains);
    },
  };
}
