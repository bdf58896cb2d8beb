/** Every weight and formula of the ranking. The base is BM25F: a word's counts in all zones saturate together. */

import type { Sentences } from '../analysis/sentences.js';
import { TITLE_ZONE, type Zone } from '../analysis/zones.js';
import type { Word } from '../query/tree.js';
import { keepFollowed } from './matching/places.js';

export type RankedZone = Zone | 'anchor';

interface ZoneRanking {
  readonly weight: number;
  /** BM25's b: from 0, where the zone's length does not matter, to 1, where counts are divided by it. */
  readonly lengthEffect: number;
}

export const ZONE_RANKING: Readonly<Record<RankedZone, ZoneRanking>> = {
  text: { weight: 1, lengthEffect: 0.45 },
  heading: { weight: 4, lengthEffect: 0.2 },
  title: { weight: 6, lengthEffect: 0.75 },
  description: { weight: 1.5, lengthEffect: 0.5 },
  path: { weight: 1.5, lengthEffect: 0.5 },
  anchor: { weight: 6, lengthEffect: 0.3 },
};

/** BM25's k1: the weighted count at which a word earns half of what it can. */
export const HALF_SATURATION = 1.3;

/** What another grammatical form counts for, where the typed one counts 1. */
export const OTHER_FORM_WEIGHT = 0.7;

/** How many of the best documents are ranked again by closeness and by a request's `rerankBy`. */
export const CLOSENESS_WINDOW = 30;
export const RERANK_WINDOW = 100;
/** The same for `openingScore`, which comes after closeness and needs a document's sentences. */
export const OPENING_WINDOW = 10;

const PHRASE_SHARE = 0.35;
const CLOSENESS_WEIGHT = 0.25;
const MAX_CLOSE_DISTANCE = 6;
const OPENING_GAIN = 0.5;
const LINK_BOOST = 0.02;
const DEPTH_BOOST = 0.03;

/** What one occurrence in a zone of this length adds to a word's weighted count. */
export function zoneFactor(zone: RankedZone, length: number, averageLength: number): number {
  const { weight, lengthEffect } = ZONE_RANKING[zone];
  return length === 0 ? 0 : weight / (1 - lengthEffect + (lengthEffect * length) / averageLength);
}

/** BM25's inverse document frequency. */
export function rarityOf(documentsWithWord: number, documents: number): number {
  return Math.log(1 + (documents - documentsWithWord + 0.5) / (documentsWithWord + 0.5));
}

export function wordScore(rarity: number, weightedCount: number): number {
  return (rarity * weightedCount * (HALF_SATURATION + 1)) / (weightedCount + HALF_SATURATION);
}

/**
 * A phrase scores partly as its words do, and partly as one word that is as rare as all of them together.
 * It never scores more than its words, so they tell which documents are worth a look at their positions.
 */
export function phraseScore(scoreOfWords: number, rarityOfWords: number, weightedCount: number): number {
  const asOneWord = Math.min(wordScore(rarityOfWords, weightedCount), scoreOfWords);
  return scoreOfWords - Math.fround(PHRASE_SHARE * (scoreOfWords - asOneWord));
}

/** The factor, a little above 1, for what is known of a document before any query. */
export function staticBoost(incomingLinks: number, depth: number): number {
  return 1 + LINK_BOOST * Math.log1p(incomingLinks) + DEPTH_BOOST / (1 + depth);
}

/** The number of folders in a document's path. */
export function depthOf(path: string): number {
  return Math.max(0, path.split('/').filter(Boolean).length - 1);
}

/**
 * The bonus for each word that stands near the one typed before it. `positions` and `rarities` have
 * one item for each word, and `textFactor` is the `zoneFactor` of the document's text.
 */
export function closenessScore(
  positions: readonly ArrayLike<number>[],
  rarities: readonly number[],
  textFactor: number,
): number {
  let score = 0;
  for (let word = 1; word < positions.length; word++) {
    const nearness = nearnessOf(positions[word - 1], positions[word]);
    score += wordScore(Math.min(rarities[word - 1], rarities[word]), nearness * (textFactor || 1));
  }
  return CLOSENESS_WEIGHT * score;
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
    if (distance <= MAX_CLOSE_DISTANCE) nearness += 1 / (distance * distance);
  }
  return nearness;
}

interface OpenedDocument {
  positionsOf(word: Word): ArrayLike<number>;
  sentences(): Sentences;
}

/**
 * The bonus for a document that is about the query or defines it: its title holds the query, or a
 * sentence opens with it. `score` is what the document has so far.
 */
export function openingScore(score: number, words: readonly Word[], document: OpenedDocument): number {
  const startsOf = (run: readonly Word[]) => startsOfRun(run.map((word) => document.positionsOf(word)));
  const [first] = startsOf(words);
  if (first === undefined) return 0;
  const sentences = document.sentences();
  if (sentences.zoneAt(first) === TITLE_ZONE) return OPENING_GAIN * score;
  const opens = (start: number) => sentences.positions[sentences.indexAt(start)] === start;
  return startsOf(words.map(asTyped)).some(opens) ? OPENING_GAIN * score : 0;
}

const typedWords = new WeakMap<Word, Word>();

/** Only the typed form opens a sentence, lest another outrank it. Readers keep a cursor for each object. */
export function asTyped(word: Word): Word {
  const typed = typedWords.get(word) ?? (word.match === 'lemma' ? { ...word, match: 'exact' } : word);
  typedWords.set(word, typed);
  return typed;
}

/** Where the words follow each other directly, in their order. */
function startsOfRun([first, ...rest]: readonly ArrayLike<number>[]): number[] {
  let starts = first;
  for (const [index, positions] of rest.entries()) starts = keepFollowed(starts, positions, index + 1);
  return Array.from(starts);
}

/** What the search service gives to the parts of a query, where a typed word weighs 1. */
export const QUERY_WEIGHTS = {
  synonym: 0.6,
  /** The document at a pasted address, against those that mention it. */
  ownAddress: 10,
  /** `boundary-layer` as a phrase in a relaxed query, where its words also count alone. */
  wholeOfLooseWords: 0.3,
  /** In a relaxed query, a document with every word gains this much of its score again. */
  allKeywords: 9,
  wholeSentence: 0.3,
  /** The whole of a longer text as one phrase. */
  verbatim: 1,
};

/** Pseudo-relevance feedback: the best documents are ranked again by the words that the very best share. */
export const FEEDBACK = {
  documents: 10,
  words: 20,
  /** A document's say is its share of the best score to this power, so a clear winner is not outvoted. */
  trustExponent: 5,
  /** Of all these words together, against all the typed ones. */
  weight: 0.8,
};
