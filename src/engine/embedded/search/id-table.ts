import { type Corpus, type Leaf, NOWHERE } from './corpus.js';
import { NumberTable } from './number-table.js';

/** Finds a live document by its `IndexDocument.id`. It adds only the new segments to an earlier commit's table. */
export class IdTable {
  /** It also leads to documents that have since gone. */
  private readonly numbers: NumberTable;

  constructor(
    private readonly corpus: Corpus,
    latest?: IdTable,
  ) {
    const earlier = latest?.corpus.isNumberedAs(corpus) ? latest : undefined;
    this.numbers = new NumberTable(earlier?.numbers);
    for (const leaf of corpus.leavesNotIn(earlier?.corpus)) this.addAll(leaf);
  }

  /** `NOWHERE` if there is none. */
  find(id: number): number {
    const document = this.numbers.get(id);
    return this.corpus.isLive(document) ? document : NOWHERE;
  }

  private addAll({ live, segment, base }: Leaf): void {
    const ids = segment.columnOnce('ids');
    for (let document = 0; document < ids.length; document++) {
      if (!live.isDeleted(document)) this.numbers.set(ids[document], base + document);
    }
  }
}
