/**
 * Rights as a filter. Documents with the same area and ACL form an access class, and a commit's documents
 * are sorted into classes once, for all callers. A caller then costs one bit for each class, however many
 * documents there are, and its statistics are the sums of the classes that it may see.
 *
 *     const visibility = await visibilities.of(principal);
 *     visibility.keepVisible(leaf, matches);
 */
import { LRUCache } from 'lru-cache';
import { ZONES } from '../../../analysis/zones.js';
import { MEGABYTE } from '../../../core/limits.js';
import { Pacer } from '../../../core/pacer.js';
import { coveredBeginnings } from '../../../core/url-prefix.js';
import type { Principal, Scope, Withdrawn } from '../../principal.js';
import type { Segment } from '../segment/segment.js';
import { BYTE_BITS, bitAt, isPositive, setBit } from '../storage/bytes.js';
import { type Leaf, NOWHERE } from './corpus.js';
import type { Matches } from './matches.js';
import type { Snapshot } from './snapshot.js';

/** Of the documents that no one may see: those that are deleted, withdrawn or in no area. */
const NOBODY = 0;
const DOCUMENTS_BETWEEN_PAUSES = 1024;

/** Lengths are kept for each of `ZONES`, and then for link text. */
const RANKED_ZONE_COUNT = ZONES.length + 1;
/** Where a class's totals lie: its documents; then by zone its words, and its documents that have the zone. */
const TOTALS = { documents: 0, words: 1, withZone: 1 + RANKED_ZONE_COUNT, size: 1 + 2 * RANKED_ZONE_COUNT };

const MAX_PARTITIONS = 4;
const REMEMBERED = { callers: 4096, bytes: 16 * MEGABYTE };

/** A commit's access classes under one list of area prefixes and one `Withdrawn`. */
class Partition {
  /** For each document, its class, and its area's index in the scope. */
  readonly classOf: Int32Array;
  readonly areaOf: Int32Array;
  /** For each row of link text, its document, or `NOWHERE` if that text is withdrawn. */
  readonly linkTargets: Int32Array;
  readonly classes = [{ area: NOWHERE, acl: '' }];
  readonly totals: number[] = new Array(TOTALS.size).fill(0);
  private readonly classesByKey = new Map<string, number>();

  private constructor(
    private readonly snapshot: Snapshot,
    { linkTextUnder = [] }: Withdrawn,
  ) {
    this.linkTargets = linkTargetsOutside(snapshot, linkTextUnder);
    this.classOf = new Int32Array(snapshot.documents.size);
    this.areaOf = new Int32Array(snapshot.documents.size);
  }

  static async of(snapshot: Snapshot, areas: Scope, withdrawn: Withdrawn): Promise<Partition> {
    const partition = new Partition(snapshot, withdrawn);
    const pacer = new Pacer();
    for (const leaf of snapshot.documents.leaves) {
      const classify = partition.classifier(leaf, areas, withdrawn);
      const { documentCount } = leaf.segment;
      for (let start = 0; start < documentCount; start += DOCUMENTS_BETWEEN_PAUSES) {
        if (pacer.isDue()) await pacer.pause();
        classify(start, Math.min(start + DOCUMENTS_BETWEEN_PAUSES, documentCount));
      }
    }
    return partition;
  }

  private classifier({ live, segment, base }: Leaf, areas: Scope, withdrawn: Withdrawn) {
    const areaByRank = areasByUrlRank(segment, areas, withdrawn.prefixes);
    const urlRanks = segment.column('urlRanks');
    const acls = live.acls();
    const mayExclude = acls.values.map((acl) => withdrawn.excludes && (withdrawn.mayExclude?.(acl) ?? true));
    const lengths = [...segment.zoneLengths(), this.snapshot.linked.lengths.subarray(base)];
    const [classOf, areaOf] = [this.classOf.subarray(base), this.areaOf.subarray(base)];
    const known = new Map<number, number>();
    let [lastPair, accessClass] = [NOWHERE, NOBODY];
    return (start: number, end: number): void => {
      for (let document = start; document < end; document++) {
        const area = areaByRank[urlRanks[document]];
        const acl = acls.ordinals[document];
        if (area === NOWHERE || live.isDeleted(document)) continue;
        if (mayExclude[acl] && withdrawn.excludes?.(segment.urlOf(document))) continue;
        const pair = acl * areas.length + area;
        if (pair !== lastPair) {
          accessClass = known.get(pair) ?? this.classFor(area, acls.values[acl]);
          known.set(pair, accessClass);
          lastPair = pair;
        }
        classOf[document] = accessClass;
        areaOf[document] = area;
      }
      // Neighbouring documents mostly share their class, so they are counted in runs.
      for (let first = start, next = start; first < end; first = next) {
        while (next < end && classOf[next] === classOf[first]) next++;
        this.count(classOf[first], lengths, first, next);
      }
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

  private count(accessClass: number, lengths: readonly Int32Array[], first: number, end: number): void {
    const { totals } = this;
    const start = accessClass * TOTALS.size;
    totals[start + TOTALS.documents] += end - first;
    for (let zone = 0; zone < RANKED_ZONE_COUNT; zone++) {
      const ofZone = lengths[zone];
      let [words, withZone] = [0, 0];
      for (let document = first; document < end; document++) {
        words += ofZone[document];
        withZone += isPositive(ofZone[document]);
      }
      totals[start + TOTALS.words + zone] += words;
      totals[start + TOTALS.withZone + zone] += withZone;
    }
  }
}

function ranksUnder(urls: Segment['urls'], prefix: string) {
  return [urls.equalTo(prefix), ...coveredBeginnings(prefix).map((start) => urls.startingWith(start))];
}

function linkTargetsOutside({ documents, linked }: Snapshot, prefixes: readonly string[]): Int32Array {
  if (prefixes.length === 0) return linked.targets;
  const isWithdrawnByLeaf = documents.leaves.map(({ segment }) => {
    const byRank = new Uint8Array(segment.urls.count);
    for (const { start, end } of prefixes.flatMap((prefix) => ranksUnder(segment.urls, prefix)))
      byRank.fill(1, start, end);
    return segment.column('urlRanks').map((rank) => byRank[rank]);
  });
  return linked.targets.map((target) => {
    if (target === NOWHERE) return NOWHERE;
    const { index, base } = documents.leafOf(target);
    return isWithdrawnByLeaf[index][target - base] ? NOWHERE : target;
  });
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

/** One commit as one principal sees it. Its statistics tell nothing of hidden or deleted documents. */
export class Visibility {
  readonly documentCount: number;
  readonly hidesNothing: boolean;
  /** For each of `ZONES` and then link text, over the documents that have the zone. */
  readonly averageLengths: number[];
  /** For each document, its area's index in the scope. */
  readonly areaOf: Int32Array;
  readonly linkTargets: Int32Array;
  /** A bit for each class, set if it is visible. */
  readonly admitted: Uint8Array;
  private readonly classOf: Int32Array;

  constructor(partition: Partition, principal: Principal, allDocuments: number) {
    const { classOf, areaOf, classes, totals } = partition;
    this.linkTargets = partition.linkTargets;
    this.classOf = classOf;
    this.areaOf = areaOf;
    this.admitted = new Uint8Array(Math.ceil(classes.length / BYTE_BITS));
    const sums = new Float64Array(TOTALS.size);
    for (let accessClass = NOBODY + 1; accessClass < classes.length; accessClass++) {
      const { area, acl } = classes[accessClass];
      if (!principal.areas[area].isVisible || !principal.admits(acl)) continue;
      setBit(this.admitted, accessClass);
      for (let total = 0; total < TOTALS.size; total++)
        sums[total] += totals[accessClass * TOTALS.size + total];
    }
    this.documentCount = sums[TOTALS.documents];
    this.hidesNothing = this.documentCount === allDocuments;
    this.averageLengths = Array.from({ length: RANKED_ZONE_COUNT }, (_, zone) => {
      return sums[TOTALS.words + zone] / sums[TOTALS.withZone + zone] || 1;
    });
  }

  /** `document` is a number in the corpus, or `NOWHERE`. */
  sees(document: number): boolean {
    return document !== NOWHERE && bitAt(this.admitted, this.classOf[document]) === 1;
  }

  keepVisible({ base }: Leaf, matches: Matches): void {
    if (this.hidesNothing) return;
    const { admitted, classOf } = this;
    const { documents, scores, count } = matches;
    let kept = 0;
    // Each document is written, and only a visible one moves on. That needs no branch to predict.
    for (let index = 0; index < count; index++) {
      documents[kept] = documents[index];
      scores[kept] = scores[index];
      kept += bitAt(admitted, classOf[base + documents[index]]);
    }
    matches.count = kept;
  }
}

/** Makes the visibilities of one commit, and remembers a bounded number of them. */
export class Visibilities {
  private readonly partitions = new LRUCache<string, { withdrawn: Withdrawn; partition: Promise<Partition> }>(
    {
      max: MAX_PARTITIONS,
      // Each visibility holds on to its partition's arrays.
      dispose: () => this.byPrincipal.clear(),
    },
  );
  private readonly byPrincipal = new LRUCache<Principal, Visibility>({
    max: REMEMBERED.callers,
    maxSize: REMEMBERED.bytes,
    sizeCalculation: ({ admitted }) => admitted.length,
  });

  constructor(private readonly snapshot: Snapshot) {}

  async of(principal: Principal): Promise<Visibility> {
    let visibility = this.byPrincipal.get(principal);
    if (!visibility) {
      const partition = await this.partitionFor(principal);
      visibility = new Visibility(partition, principal, this.snapshot.documents.documentCount);
      this.byPrincipal.set(principal, visibility);
    }
    return visibility;
  }

  private partitionFor({ areas, withdrawn }: Principal): Promise<Partition> {
    const key = JSON.stringify(areas.map(({ prefix }) => prefix));
    const known = this.partitions.get(key);
    if (known?.withdrawn === withdrawn) return known.partition;
    const partition = Partition.of(this.snapshot, areas, withdrawn);
    this.partitions.set(key, { withdrawn, partition });
    partition.catch(() => this.partitions.delete(key));
    return partition;
  }
}
