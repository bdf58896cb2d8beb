/**
 * Documents with the same area and ACL form an access class. A partition sorts a commit's documents into
 * classes once, for all callers, and sums the statistics of each class. It starts from the partition of another
 * commit, and sorts only the documents that differ.
 */
import { ZONES } from '../../../analysis/zones.js';
import { Pacer } from '../../../core/pacer.js';
import { coveredBeginnings } from '../../../core/url-prefix.js';
import type { Scope, Withdrawn } from '../../principal.js';
import type { Segment } from '../segment/segment.js';
import { isPositive } from '../storage/bytes.js';
import { type Corpus, type Leaf, NOWHERE } from './corpus.js';
import type { Window } from './matches.js';
import type { Snapshot } from './snapshot.js';

/** The class of the documents that no one may see: those that are deleted, withdrawn or in no area. */
export const NOBODY = 0;
const DOCUMENTS_BETWEEN_PAUSES = 1024;

/** Lengths are kept for each of `ZONES`, and then for link text. */
export const RANKED_ZONE_COUNT = ZONES.length + 1;
/** Where a class's totals lie: its documents; then by zone its words, and its documents that have the zone. */
export const TOTALS = {
  documents: 0,
  words: 1,
  withZone: 1 + RANKED_ZONE_COUNT,
  size: 1 + 2 * RANKED_ZONE_COUNT,
};

/** For each document of a leaf: its class, its area's index in the scope, and its length in each ranked zone. */
export interface SortedLeaf {
  readonly classOf: Int32Array;
  readonly areaOf: Int32Array;
  readonly lengths: readonly Int32Array[];
}

/** All that decides a document's class, besides the document. */
export interface Sorting {
  /** Only their prefixes matter. */
  readonly areas: Scope;
  readonly withdrawn: Withdrawn;
}

export function prefixesKeyOf(areas: Scope): string {
  return JSON.stringify(areas.map(({ prefix }) => prefix));
}

export class Partition {
  readonly documents: Corpus;
  /** By a leaf's index. */
  readonly leaves: SortedLeaf[] = [];
  /** As `LinkJoin.targets`, with `NOWHERE` for link text that is withdrawn. */
  readonly linkTargets: readonly Int32Array[];
  /** A class may have lost all its documents. */
  readonly classes: { readonly area: number; readonly acl: string }[];
  readonly totals: number[];
  private readonly classesByKey: Map<string, number>;
  private readonly pacer = new Pacer();

  private constructor(
    snapshot: Snapshot,
    readonly sorting: Sorting,
    other: Partition | undefined,
  ) {
    this.documents = snapshot.documents;
    this.linkTargets = linkTargetsOutside(snapshot, sorting.withdrawn.linkTextUnder ?? []);
    this.classes = other?.classes.slice() ?? [{ area: NOWHERE, acl: '' }];
    this.totals = other?.totals.slice() ?? new Array(TOTALS.size).fill(0);
    this.classesByKey = new Map(other?.classesByKey);
  }

  static async of(snapshot: Snapshot, { areas, withdrawn }: Sorting, latest?: Partition): Promise<Partition> {
    const { documents, linked } = snapshot;
    const sortsAlike =
      latest?.sorting.withdrawn === withdrawn && prefixesKeyOf(latest.sorting.areas) === prefixesKeyOf(areas);
    const other = sortsAlike && latest.documents.isNumberedAs(documents) ? latest : undefined;
    const partition = new Partition(snapshot, { areas, withdrawn }, other);
    if (other) partition.subtractGoneLeaves(other);
    for (const leaf of documents.leaves) {
      const lengths = [...leaf.segment.zoneLengths(), linked.lengths[leaf.index]];
      const known = other?.documents.counterpartOf(leaf);
      partition.leaves[leaf.index] =
        other && known
          ? await partition.sortChanged(leaf, lengths, known, other.leaves[known.index])
          : await partition.sortNew(leaf, lengths);
    }
    return partition;
  }

  private subtractGoneLeaves(other: Partition): void {
    for (const { index, segment } of other.documents.leavesNotIn(this.documents))
      this.count(other.leaves[index], { start: 0, end: segment.documentCount }, -1);
  }

  private async sortNew(leaf: Leaf, lengths: readonly Int32Array[]): Promise<SortedLeaf> {
    const { documentCount } = leaf.segment;
    const sorted = { classOf: new Int32Array(documentCount), areaOf: new Int32Array(documentCount), lengths };
    const sort = this.sorterOf(leaf, sorted);
    for (let start = 0; start < documentCount; start += DOCUMENTS_BETWEEN_PAUSES) {
      if (this.pacer.isDue()) await this.pacer.pause();
      sort({ start, end: Math.min(start + DOCUMENTS_BETWEEN_PAUSES, documentCount) });
    }
    return sorted;
  }

  private async sortChanged(leaf: Leaf, lengths: readonly Int32Array[], known: Leaf, before: SortedLeaf) {
    const relinked = unequalIn(lengths[ZONES.length], before.lengths[ZONES.length]);
    const changed = new Set([...leaf.live.differencesFrom(known.live), ...relinked]);
    if (changed.size === 0) return { ...before, lengths };
    // A document's area depends only on its URL, so that array stays as it is.
    const sorted = { classOf: before.classOf.slice(), areaOf: before.areaOf, lengths };
    const sort = this.sorterOf(leaf, sorted);
    for (const document of changed) {
      if (this.pacer.isDue()) await this.pacer.pause();
      const alone = { start: document, end: document + 1 };
      this.count(before, alone, -1);
      sort(alone);
    }
    return sorted;
  }

  /** Gives a function that puts some of the leaf's documents into their classes, and counts them there. */
  private sorterOf({ live, segment }: Leaf, sorted: SortedLeaf): (window: Window) => void {
    const { areas, withdrawn } = this.sorting;
    const areaByRank = areasByUrlRank(segment, areas, withdrawn.prefixes);
    const urlRanks = segment.column('urlRanks');
    const acls = live.acls();
    const mayExclude = acls.values.map((acl) => withdrawn.excludes && (withdrawn.mayExclude?.(acl) ?? true));
    const { classOf, areaOf } = sorted;
    const known = new Map<number, number>();
    let [lastPair, accessClass] = [NOWHERE, NOBODY];
    return (window) => {
      for (let document = window.start; document < window.end; document++) {
        const area = areaByRank[urlRanks[document]];
        const acl = acls.ordinals[document];
        classOf[document] = NOBODY;
        if (area === NOWHERE) continue;
        areaOf[document] = area;
        if (live.isDeleted(document)) continue;
        if (mayExclude[acl] && withdrawn.excludes?.(segment.urlOf(document))) continue;
        const pair = acl * areas.length + area;
        if (pair !== lastPair) {
          accessClass = known.get(pair) ?? this.classFor(area, acls.values[acl]);
          known.set(pair, accessClass);
          lastPair = pair;
        }
        classOf[document] = accessClass;
      }
      this.count(sorted, window, 1);
    };
  }

  private classFor(area: number, acl: string): number {
    const key = `${area} ${acl}`;
    let accessClass = this.classesByKey.get(key);
    if (accessClass === undefined) {
      accessClass = this.classes.push({ area, acl }) - 1;
      this.classesByKey.set(key, accessClass);
      for (let total = 0; total < TOTALS.size; total++) this.totals.push(0);
    }
    return accessClass;
  }

  /** Neighbouring documents mostly share their class, so they are counted in runs. */
  private count({ classOf, lengths }: SortedLeaf, { start, end }: Window, sign: 1 | -1): void {
    for (let first = start, next = start; first < end; first = next) {
      while (next < end && classOf[next] === classOf[first]) next++;
      this.countRun(classOf[first], lengths, first, next, sign);
    }
  }

  private countRun(
    accessClass: number,
    lengths: readonly Int32Array[],
    first: number,
    end: number,
    sign: number,
  ) {
    const { totals } = this;
    const start = accessClass * TOTALS.size;
    totals[start + TOTALS.documents] += sign * (end - first);
    for (let zone = 0; zone < RANKED_ZONE_COUNT; zone++) {
      const ofZone = lengths[zone];
      let [words, withZone] = [0, 0];
      for (let document = first; document < end; document++) {
        words += ofZone[document];
        withZone += isPositive(ofZone[document]);
      }
      totals[start + TOTALS.words + zone] += sign * words;
      totals[start + TOTALS.withZone + zone] += sign * withZone;
    }
  }
}

/** The indexes at which two arrays of one length differ. */
function unequalIn(first: Int32Array, second: Int32Array): number[] {
  const indexes: number[] = [];
  if (first === second) return indexes;
  for (let index = 0; index < first.length; index++) if (first[index] !== second[index]) indexes.push(index);
  return indexes;
}

function ranksUnder(urls: Segment['urls'], prefix: string) {
  return [urls.equalTo(prefix), ...coveredBeginnings(prefix).map((start) => urls.startingWith(start))];
}

function linkTargetsOutside({ documents, linked }: Snapshot, prefixes: readonly string[]): Int32Array[] {
  if (prefixes.length === 0) return linked.targets;
  const isWithdrawnByLeaf = documents.leaves.map(({ segment }) => {
    const byRank = new Uint8Array(segment.urls.count);
    for (const { start, end } of prefixes.flatMap((prefix) => ranksUnder(segment.urls, prefix)))
      byRank.fill(1, start, end);
    return segment.column('urlRanks').map((rank) => byRank[rank]);
  });
  const unlessWithdrawn = (target: number) => {
    if (target === NOWHERE) return NOWHERE;
    const { index, base } = documents.leafOf(target);
    return isWithdrawnByLeaf[index][target - base] ? NOWHERE : target;
  };
  return linked.targets.map((targets) => targets.map(unlessWithdrawn));
}

/** For each entry of the segment's table of URLs, its area, or `NOWHERE` if it has none or is withdrawn. */
function areasByUrlRank({ urls }: Segment, areas: Scope, withdrawnPrefixes: readonly string[]): Int32Array {
  const areaByRank = new Int32Array(urls.count).fill(NOWHERE);
  const assign = (prefix: string, area: number) => {
    for (const { start, end } of ranksUnder(urls, prefix)) areaByRank.fill(area, start, end);
  };
  // A longer prefix comes later, and takes its documents over.
  const shortestFirst = [...areas.keys()].sort((a, b) => areas[a].prefix.length - areas[b].prefix.length);
  for (const area of shortestFirst) assign(areas[area].prefix, area);
  for (const prefix of withdrawnPrefixes) assign(prefix, NOWHERE);
  return areaByRank;
}
