import { LRUCache } from 'lru-cache';
import { MEGABYTE } from '../../../core/limits.js';
import type { WordList } from './word-list.js';

const MAX_WORDS = 20_000;
const CAPACITY_BYTES = 64 * MEGABYTE;
/** A longer list would push out too many others. */
export const MAX_KEPT_DOCUMENTS = 400_000;
/** What the objects around a list's numbers take. */
const OVERHEAD_BYTES = 400;
/** A shorter list is read again in less time than remembering its measures would save. */
const MIN_MEASURED_DOCUMENTS = 1000;

export type WordMeasures = Pick<WordList, 'count' | 'bestScore'>;

/** The decoded postings of the words that were last sought in one commit. It holds no result of a query. */
export class WordCache {
  private readonly lists: LRUCache<string, WordList>;
  /** They outlast the lists, so that a common word need never again be read whole just to be measured. */
  private readonly measures = new LRUCache<string, WordMeasures>({ max: MAX_WORDS });

  constructor(share: number) {
    this.lists = new LRUCache({
      max: MAX_WORDS,
      maxSize: Math.ceil(CAPACITY_BYTES * share),
      sizeCalculation: (list) => list.byteLength + OVERHEAD_BYTES,
    });
  }

  listOf(key: string): WordList | undefined {
    return this.lists.get(key);
  }

  measuresOf(key: string): WordMeasures | undefined {
    return this.lists.get(key) ?? this.measures.get(key);
  }

  keep(key: string, list: WordList): void {
    const { count, bestScore } = list;
    if (count <= MAX_KEPT_DOCUMENTS) this.lists.set(key, list);
    if (count >= MIN_MEASURED_DOCUMENTS) this.measures.set(key, { count, bestScore });
  }
}
