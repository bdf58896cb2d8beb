/**
 * Collectors take a query's visible matches, window after window, and keep what a request wants of them:
 * the first in its order, the first of each group, or one for each set of copies. All are fed in one pass.
 */
import type { Deadline } from '../../../core/deadline.js';
import type { Order } from '../../engine.js';
import { compareStrings } from '../../fields.js';
import { Heap } from '../heap.js';
import type { Dimension } from '../segment/columns.js';
import { bitAt } from '../storage/bytes.js';
import type { CopySets } from './copy-sets.js';
import type { Corpus, Leaf } from './corpus.js';
import { Matches } from './matches.js';

const GROUPS_BETWEEN_PAUSES = 1024;
const CHAIN_END = 0;

export interface ScoredDocument {
  readonly leaf: Leaf;
  /** Its number in the segment. */
  readonly document: number;
  readonly score: number;
  /** The greatest comes first. */
  readonly sortKey: number;
}

function sortKeyOf(order: Order, { segment }: Leaf, document: number, score: number): number {
  if (order === 'relevance') return score;
  const time = segment.column('modified')[document];
  if (Number.isNaN(time)) return Number.NEGATIVE_INFINITY;
  return order === 'newest' ? time : -time;
}

/** Ties go by URL, which within one segment needs no reading of it. */
export function compareHits(first: ScoredDocument, second: ScoredDocument): number {
  if (first.sortKey !== second.sortKey) return first.sortKey > second.sortKey ? -1 : 1;
  const { segment } = first.leaf;
  if (first.leaf !== second.leaf)
    return compareStrings(segment.urlOf(first.document), second.leaf.segment.urlOf(second.document));
  const urlRanks = segment.column('urlRanks');
  return urlRanks[first.document] - urlRanks[second.document];
}

/** Keeps the first `limit` matches in an order. */
export class TopCollector {
  /** A match with a lower sort key cannot be among them. */
  threshold: number;
  /** Its top is the last that is kept. */
  private readonly hits = new Heap<ScoredDocument>((first, second) => compareHits(first, second) > 0);
  /** The rank that the last hit's URL would have in one segment. It settles a tie by comparing two numbers. */
  private tieBreak: { readonly last: ScoredDocument; readonly leaf: Leaf; readonly rank: number } | undefined;

  constructor(
    private readonly limit: number,
    readonly order: Order,
  ) {
    this.threshold = limit > 0 ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  }

  collect(leaf: Leaf, { documents, scores, count }: Matches): void {
    const isByScore = this.order === 'relevance';
    for (let index = 0; index < count && this.limit > 0; index++) {
      if (!isByScore || scores[index] >= this.threshold) this.offer(leaf, documents[index], scores[index]);
    }
  }

  offer(leaf: Leaf, document: number, score: number): void {
    const { hits } = this;
    const sortKey = sortKeyOf(this.order, leaf, document, score);
    if (sortKey < this.threshold) return;
    if (hits.size < this.limit) hits.push({ leaf, document, score, sortKey });
    else if (sortKey > this.threshold || this.winsTie(leaf, document))
      hits.replaceTop({ leaf, document, score, sortKey });
    if (hits.size === this.limit) this.threshold = hits.top.sortKey;
  }

  sorted(): ScoredDocument[] {
    return this.hits.items.toSorted(compareHits);
  }

  private winsTie(leaf: Leaf, document: number): boolean {
    const last = this.hits.top;
    const urlRanks = leaf.segment.column('urlRanks');
    if (last.leaf === leaf) return urlRanks[document] < urlRanks[last.document];
    if (this.tieBreak?.last !== last || this.tieBreak.leaf !== leaf) {
      this.tieBreak = { last, leaf, rank: leaf.segment.urls.rankOf(last.leaf.segment.urlOf(last.document)) };
    }
    return urlRanks[document] < this.tieBreak.rank;
  }
}

interface Group {
  readonly name: string;
  readonly top: TopCollector;
  total: number;
}

/** Counts the matches of each host or area, and keeps the first few. */
export class GroupCollector {
  private readonly groups = new Map<string, Group>();

  constructor(
    private readonly dimensionOf: (leaf: Leaf) => Dimension,
    private readonly field: string,
    private readonly newTop: () => TopCollector,
  ) {}

  collect(leaf: Leaf, { documents, scores, count }: Matches): void {
    const { ordinals } = this.dimensionOf(leaf);
    const byOrdinal = new Map<number, Group>();
    for (let index = 0; index < count; index++) {
      const document = documents[index];
      let group = byOrdinal.get(ordinals[document]);
      if (!group) {
        const name = this.nameOf(leaf, document);
        group = this.groups.get(name) ?? { name, top: this.newTop(), total: 0 };
        this.groups.set(name, group);
        byOrdinal.set(ordinals[document], group);
      }
      group.total++;
      group.top.offer(leaf, document, scores[index]);
    }
  }

  nameOf(leaf: Leaf, document: number): string {
    const { ordinals, sets } = this.dimensionOf(leaf);
    return sets.at(ordinals[document]).find(([field]) => field === this.field)?.[1] ?? '';
  }

  /** In the order of their first matches. */
  sorted(): { name: string; total: number; hits: ScoredDocument[] }[] {
    return Array.from(this.groups.values(), ({ name, total, top }) => ({
      name,
      total,
      hits: top.sorted(),
    })).sort((first, second) => compareHits(first.hits[0], second.hits[0]));
  }
}

/**
 * Holds back the matches that have copies in the index, since the one that stands for a set is known only
 * at the end. Most documents have none, and pass on to the other collectors at once.
 */
export class CopyCollector {
  /** The held matches: their numbers in the corpus, and their scores. */
  private readonly documents: number[] = [];
  private readonly scores: number[] = [];
  /** Each set's matches form a chain of their places in those lists. Places count from 1, and `CHAIN_END` ends it. */
  private readonly earlierInSet: number[] = [];
  private lastBySet: Int32Array | undefined;
  /** The sets that have a match. */
  private readonly sets: number[] = [];

  constructor(
    private readonly corpus: Corpus,
    private readonly copies: CopySets,
    private readonly order: Order,
  ) {}

  get setCount(): number {
    return this.sets.length;
  }

  /** Takes its documents out of the list. `finishScores` may change their scores before they are kept. */
  holdBack({ base }: Leaf, matches: Matches, finishScores: (held: Matches) => void): void {
    const { hasCopies } = this.copies;
    const held = Matches.take();
    for (let index = 0; index < matches.count; index++) {
      const document = matches.documents[index];
      if (bitAt(hasCopies, base + document)) held.append(document, matches.scores[index]);
    }
    finishScores(held);
    for (let index = 0; index < held.count; index++)
      this.hold(base + held.documents[index], held.scores[index]);
    matches.drop(held);
  }

  /** Offers the first of each set to `top`, and calls `onSet` with the members of each. */
  async finish(
    top: TopCollector,
    deadline: Deadline,
    onSet: (members: readonly ScoredDocument[]) => void,
  ): Promise<void> {
    let finished = 0;
    for (const set of this.sets) {
      if (++finished % GROUPS_BETWEEN_PAUSES === 0 && deadline.isDue()) await deadline.pause();
      const members = this.membersOf(set);
      onSet(members);
      if (members.every(({ sortKey }) => sortKey < top.threshold)) continue;
      const first = members.reduce((best, member) => (compareHits(member, best) < 0 ? member : best));
      top.offer(first.leaf, first.document, first.score);
    }
  }

  /** The other matches that a hit stands for, in the order. */
  copiesOf({ leaf, document }: ScoredDocument, limit: number): ScoredDocument[] {
    const { hasCopies, setOf } = this.copies;
    if (!bitAt(hasCopies, leaf.base + document)) return [];
    const first = new TopCollector(limit + 1, this.order);
    for (const member of this.membersOf(setOf.get(leaf.base + document)))
      first.offer(member.leaf, member.document, member.score);
    return first.sorted().slice(1);
  }

  private hold(document: number, score: number): void {
    this.lastBySet ??= new Int32Array(this.copies.count);
    const set = this.copies.setOf.get(document);
    if (this.lastBySet[set] === CHAIN_END) this.sets.push(set);
    this.earlierInSet.push(this.lastBySet[set]);
    this.scores.push(score);
    this.lastBySet[set] = this.documents.push(document);
  }

  private membersOf(set: number): ScoredDocument[] {
    const members: ScoredDocument[] = [];
    let place = this.lastBySet?.[set] ?? CHAIN_END;
    while (place !== CHAIN_END) {
      const index = place - 1;
      const leaf = this.corpus.leafOf(this.documents[index]);
      const document = this.documents[index] - leaf.base;
      const score = this.scores[index];
      members.push({ leaf, document, score, sortKey: sortKeyOf(this.order, leaf, document, score) });
      place = this.earlierInSet[index];
    }
    return members;
  }
}
