/**
 * Phrases and distances are matched in two phases, as in Lucene. An approximation finds the documents that
 * hold the words, wherever they stand, and only in the visible ones of those are positions read.
 */
import { TEXT_ZONE } from '../../../analysis/zones.js';
import type { Near, Phrase } from '../../../query/tree.js';
import {
  DOCUMENT_SHARE,
  hasPlace,
  isInOneBlock,
  mayCrossBlocks,
  wordsInPlace,
  zoneCovers,
} from '../../matching/places.js';
import { wordKey } from '../../matching/words.js';
import { phraseScore } from '../../ranking.js';
import { END } from '../segment/postings.js';
import type { FoundWord } from './dictionary.js';
import type { Matches, Window } from './matches.js';
import { LeafReader, PositionCursor } from './positions.js';
import type { LeafContext, Scorer } from './scorers.js';

const NO_MATCH = -1;
const WORDS_BETWEEN_PAUSES = 100_000;
const STEPS_BETWEEN_CHECKS = 1 << 20;
/** Verifying a document costs about as much as reading this many postings. */
const VERIFICATION_COST = 50;

interface Verifier {
  /** Gives a document's score, or `NO_MATCH`. Documents come in ascending order. */
  verify(document: number, scoreOfWords: number): number;
}

export class TwoPhaseScorer implements Scorer {
  readonly cost: number;

  constructor(
    private readonly approximation: Scorer,
    private readonly verifier: Verifier,
    private readonly context: LeafContext,
  ) {
    this.cost = approximation.cost * VERIFICATION_COST;
  }

  earliest(): number {
    return this.approximation.earliest();
  }

  async match(window: Window, within?: Matches): Promise<Matches> {
    const { deadline } = this.context;
    const matches = await this.approximation.match(window, within);
    this.context.keepVisible(matches);
    const { count } = matches;
    matches.count = 0;
    for (let next = 0; next < count; next = this.keepVerified(matches, next, count)) {
      if (deadline.isDue()) await deadline.pause();
    }
    return matches;
  }

  /** Verifies candidates until they add up to a long text, and gives the index of the next. */
  private keepVerified(matches: Matches, from: number, count: number): number {
    const lengths = this.context.leaf.segment.column('textLengths');
    let index = from;
    for (let words = 0; index < count && words < WORDS_BETWEEN_PAUSES; index++) {
      const document = matches.documents[index];
      const score = this.verifier.verify(document, matches.scores[index]);
      if (score !== NO_MATCH) matches.append(document, score);
      words += lengths[document];
    }
    return index;
  }
}

/** By `wordKey`. */
type FoundWords = ReadonlyMap<string, FoundWord>;

export function nearVerifier(near: Near, words: FoundWords, context: LeafContext): Verifier {
  const reader = new LeafReader(words, context);
  return {
    verify(document, scoreOfWords) {
      reader.visit(document);
      return hasPlace(near, reader, context.deadline) ? scoreOfWords : NO_MATCH;
    },
  };
}

/** Intersects the streams of the words' positions, and keeps none of them in memory. */
export class PhraseVerifier implements Verifier {
  /** The rarest come first, so the long streams are read only as far as those stand right. */
  private readonly cursors: PositionCursor[];
  private readonly offsets: number[];
  /** For a phrase whose matches depend on the document's zones or blocks. */
  private readonly reader: LeafReader | undefined;
  private steps = 0;
  private reserve = 0;

  /** `idf` is the sum over its words, or 0 when only the matches are wanted. */
  constructor(
    private readonly phrase: Phrase,
    words: FoundWords,
    private readonly idf: number,
    private readonly context: LeafContext,
  ) {
    const slots = wordsInPlace(phrase)
      .map(({ word, offset }) => ({ found: words.get(wordKey(word)) as FoundWord, offset }))
      .sort((first, second) => first.found.postingCount - second.found.postingCount);
    this.cursors = slots.map(({ found }) => new PositionCursor(found, context));
    this.offsets = slots.map(({ offset }) => offset);
    this.reader = phrase.zone || mayCrossBlocks(phrase) ? new LeafReader(words, context) : undefined;
  }

  verify(document: number, scoreOfWords: number): number {
    const { reader, idf } = this;
    this.steps = 0;
    let count = 0;
    for (
      let start = this.nextStart(document, 0);
      start !== END;
      start = this.nextStart(document, start + 1)
    ) {
      count += reader ? this.normAt(start, document, reader) : 1;
      if (count > 0 && idf === 0) return scoreOfWords;
    }
    if (count === 0) return NO_MATCH;
    return phraseScore(scoreOfWords, idf, reader ? count : this.weigh(count, document));
  }

  /** What an occurrence counts for in its zone, or 0 if it is in the wrong one or crosses blocks. */
  private normAt(start: number, document: number, reader: LeafReader): number {
    const { phrase } = this;
    reader.visit(document);
    const sentences = reader.sentences();
    const zone = sentences.zoneAt(start);
    const isMatch =
      zoneCovers(phrase.zone, zone) && isInOneBlock(sentences, start, start + phrase.words.length - 1);
    return isMatch ? this.context.norms.zones[zone].weigh(1, document) : 0;
  }

  /** Nothing else runs while one document is verified, so that may take only a share of the time limit. */
  private checkTime(): void {
    const { deadline } = this.context;
    if (this.steps === STEPS_BETWEEN_CHECKS) this.reserve = deadline.reserveAfter(DOCUMENT_SHARE);
    deadline.check(this.reserve);
  }

  /** The first position from `earliest` on where the phrase starts, or `END`. */
  private nextStart(document: number, earliest: number): number {
    const { cursors, offsets } = this;
    let start = earliest;
    for (let slot = 0; slot < cursors.length; ) {
      if (++this.steps % STEPS_BETWEEN_CHECKS === 0) this.checkTime();
      cursors[slot].moveTo(document);
      const position = cursors[slot].seekPosition(start + offsets[slot]);
      if (position === END) return END;
      const fits = slot === 0 || position === start + offsets[slot];
      start = position - offsets[slot];
      slot = fits ? slot + 1 : 0;
    }
    return start;
  }

  /**
   * Reading the sentences would cost more than all the rest, so the phrase is taken to stand in each zone
   * as often as all of its words do, and what is left over in the text. That affects only its score.
   */
  private weigh(occurrences: number, document: number): number {
    const { cursors } = this;
    const { zones } = this.context.norms;
    let weighted = 0;
    let unplaced = occurrences;
    for (let zone = zones.length - 1; zone > TEXT_ZONE; zone--) {
      let inZone = unplaced;
      for (let slot = 0; slot < cursors.length && inZone > 0; slot++) {
        inZone = Math.min(inZone, cursors[slot].countIn(zone));
      }
      if (inZone > 0) weighted += zones[zone].weigh(inZone, document);
      unplaced -= inZone;
    }
    return weighted + zones[TEXT_ZONE].weigh(unplaced, document);
  }
}
