import type { Pacer } from '../../../core/pacer.js';
import type { Word } from '../../../query/tree.js';
import { wordKey } from '../../matching/words.js';
import { idfOf, termScore } from '../../ranking.js';
import type { Accumulator } from './accumulator.js';
import type { FoundWord } from './dictionary.js';
import { keepThoseIn, type Matches } from './matches.js';
import type { View } from './view.js';
import type { WeightedCorpus } from './weighted-corpus.js';
import { MAX_KEPT_DOCUMENTS, type WordMeasures } from './word-cache.js';
import { WordList } from './word-list.js';

/** With more postings than this for each wanted document, only those are read, and no list is made. */
const POSTINGS_PER_WANTED = 64;

/** Finds and scores single words, in a view's documents or in its link text. */
export class WordMatcher {
  constructor(
    private readonly view: View,
    private readonly source: WeightedCorpus,
    private readonly pacer: Pacer,
  ) {}

  async match(word: Word, within?: Matches): Promise<Matches> {
    let list = this.keptList(word);
    if (!list) {
      const found = this.source.dictionary.lookUp(word);
      const frequency = this.knownFrequency(word, found);
      if (frequency !== undefined && !isListWorthMaking(found, frequency, within)) {
        return this.scored(await this.weightedCounts(word, found, within), frequency);
      }
    }
    list ??= await this.readList(word);
    return within ? list.among(within) : list.all();
  }

  async measuresOf(word: Word): Promise<WordMeasures> {
    return this.view.wordCache.measuresOf(this.keyOf(word)) ?? this.readList(word);
  }

  /** Roughly, the number of postings that matching it has to go through. */
  costOf(word: Word): number {
    return this.keptList(word)?.count ?? this.source.dictionary.lookUp(word).cost;
  }

  /** The number of visible documents that hold the word. */
  async frequencyOf(word: Word): Promise<number> {
    return (
      this.knownFrequency(word, this.source.dictionary.lookUp(word)) ?? (await this.readList(word)).count
    );
  }

  async idfsOf(words: readonly Word[]): Promise<number[]> {
    const idfs: number[] = [];
    for (const word of words) idfs.push(idfOf(await this.frequencyOf(word), this.view.all.count));
    return idfs;
  }

  private keyOf(word: Word): string {
    return `${this.source.id} ${word.zone} ${wordKey(word)}`;
  }

  private keptList(word: Word): WordList | undefined {
    return this.view.wordCache.listOf(this.keyOf(word));
  }

  private async readList(word: Word): Promise<WordList> {
    const counts = await this.weightedCounts(word, this.source.dictionary.lookUp(word));
    const list = WordList.of(this.scored(counts, counts.count), this.source.corpus.size);
    this.view.wordCache.keep(this.keyOf(word), list);
    return list;
  }

  private knownFrequency(word: Word, found: FoundWord): number | undefined {
    if (found.cost === 0) return 0;
    if (this.source.hidesNothing && !word.zone && !found.mayRepeatDocuments) return found.cost;
    return this.view.wordCache.measuresOf(this.keyOf(word))?.count;
  }

  /** Turns weighted counts into scores, in place. */
  private scored(matches: Matches, frequency: number): Matches {
    const { documents, scores, count } = matches;
    const { boosts } = this.source;
    const idf = idfOf(frequency, this.view.all.count);
    for (let index = 0; index < count; index++) {
      scores[index] = Math.fround(termScore(idf, scores[index]) * boosts[documents[index]]);
    }
    return matches;
  }

  private async weightedCounts(word: Word, found: FoundWord, within?: Matches): Promise<Matches> {
    const { source, view } = this;
    const sums = source.corpus.takeAccumulator();
    await source.addCounts(found, word.zone, sums, this.pacer, within);
    if (source === view.documents && !word.zone && found.cost > 0) await this.addLinkText(word, sums);
    const counts = source.corpus.drain(sums);
    if (within) keepThoseIn(counts, within);
    return counts;
  }

  private async addLinkText(word: Word, sums: Accumulator): Promise<void> {
    const { links, linkTargets } = this.view;
    const found = links.dictionary.find(word);
    if (found.cost === 0) return;
    const linkSums = links.corpus.takeAccumulator();
    await links.addCounts(found, undefined, linkSums, this.pacer);
    reinforceTargets(links.corpus.drain(linkSums), linkTargets, sums);
  }
}

function isListWorthMaking({ cost }: FoundWord, frequency: number, within?: Matches): boolean {
  return frequency <= MAX_KEPT_DOCUMENTS && (!within || cost <= within.count * POSTINGS_PER_WANTED);
}

function reinforceTargets(
  { documents, scores, count }: Matches,
  targets: Int32Array,
  sums: Accumulator,
): void {
  for (let index = 0; index < count; index++) sums.reinforce(targets[documents[index]], scores[index]);
}
