import { ZONES } from '../../../analysis/zones.js';
import type { Phrase, Word } from '../../../query/tree.js';
import { type PhraseWord, phraseStarts, wordsInPlace, zoneCovers } from '../../matching/places.js';
import type { PositionReader } from './position-reader.js';
import type { WeightedCorpus } from './weighted-corpus.js';

/** Counts a phrase in one document after another, each place weighed by its zone. */
export class PhraseCounter {
  /** The rarest come first, so the long lists of positions are read only where those stand right. */
  private readonly words: PhraseWord[];

  constructor(
    private readonly phrase: Phrase,
    private readonly source: WeightedCorpus,
  ) {
    const costOf = ({ word }: { word: Word }) => source.dictionary.lookUp(word).cost;
    this.words = wordsInPlace(phrase).sort((first, second) => costOf(first) - costOf(second));
  }

  /** The reader must stand on the document. */
  weightedCount(reader: PositionReader, document: number): number {
    const starts = phraseStarts(this.words, reader);
    if (starts.length === 0) return 0;
    return this.phrase.zone
      ? this.countInZone(starts, reader, document)
      : this.countAnywhere(starts.length, reader, document);
  }

  private countInZone(starts: readonly number[], reader: PositionReader, document: number): number {
    let count = 0;
    for (const start of starts) {
      const zone = reader.sentences().zoneAt(start);
      if (zoneCovers(this.phrase.zone, zone)) count += this.source.factors[zone][document];
    }
    return count;
  }

  /**
   * Reading the sentences would cost more than all the rest, so the phrase is taken to stand in each zone
   * as often as all of its words do. That affects only its score.
   */
  private countAnywhere(places: number, reader: PositionReader, document: number): number {
    let count = 0;
    let unplaced = places;
    for (let zone = ZONES.length - 1; zone >= 0 && unplaced > 0; zone--) {
      let inZone = unplaced;
      for (let index = 0; index < this.words.length && inZone > 0; index++) {
        inZone = Math.min(inZone, reader.zoneCountsOf(this.words[index].word)[zone]);
      }
      if (inZone > 0) count += inZone * this.source.factors[zone][document];
      unplaced -= inZone;
    }
    return count;
  }
}
