/**
 * The first-pass score, which both engines compute: BM25F, where a word's counts in all zones saturate
 * together, times a static boost. The rescorers in `src/search/ranking` then reorder the best documents.
 *
 *     termScore(idfOf(documentsWithWord, documents), count * fieldNorm('title', length, averageLength))
 */
import type { Zone } from '../analysis/zones.js';

export type RankedZone = Zone | 'anchor';

interface ZoneRanking {
  readonly weight: number;
  /** From 0, where the zone's length does not matter, to 1, where counts are divided by it. */
  readonly b: number;
}

export const ZONE_RANKING: Readonly<Record<RankedZone, ZoneRanking>> = {
  text: { weight: 1, b: 0.45 },
  heading: { weight: 4, b: 0.2 },
  title: { weight: 3, b: 0.75 },
  description: { weight: 1.5, b: 0.5 },
  path: { weight: 1.5, b: 0.5 },
  anchor: { weight: 6, b: 0.3 },
};

/** The weighted count at which a word earns half of what it can. */
export const K1 = 1.3;

/** What another grammatical form counts for, where the typed one counts 1. */
export const OTHER_FORM_WEIGHT = 0.7;

const PHRASE_SHARE = 0.35;
const LINK_BOOST = 0.02;
const DEPTH_BOOST = 0.03;

/** What one occurrence in a zone of this length adds to a word's weighted count. */
export function fieldNorm(zone: RankedZone, length: number, averageLength: number): number {
  const { weight, b } = ZONE_RANKING[zone];
  return length === 0 ? 0 : weight / (1 - b + (b * length) / averageLength);
}

/** BM25's inverse document frequency. */
export function idfOf(documentsWithWord: number, documents: number): number {
  return Math.log(1 + (documents - documentsWithWord + 0.5) / (documentsWithWord + 0.5));
}

export function termScore(idf: number, weightedCount: number): number {
  return (idf * weightedCount * (K1 + 1)) / (weightedCount + K1);
}

/**
 * A phrase scores partly as its words do, and partly as one word that is as rare as all of them together.
 * It never scores more than its words, so they tell which documents are worth a look at their positions.
 */
export function phraseScore(scoreOfWords: number, idfOfWords: number, weightedCount: number): number {
  const asOneWord = Math.min(termScore(idfOfWords, weightedCount), scoreOfWords);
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
