/**
 * Rights as a filter. A `Partition` has sorted the commit's documents into access classes. A caller then costs
 * one bit for each class, however many documents there are, and its statistics are the sums of the classes that
 * it may see.
 *
 *     const visibility = await visibilities.of(snapshot, principal);
 *     visibility.keepVisible(leaf, matches);
 */
import { LRUCache } from 'lru-cache';
import { MEGABYTE } from '../../../core/limits.js';
import type { Principal, Withdrawn } from '../../principal.js';
import { BYTE_BITS, bitAt, setBit } from '../storage/bytes.js';
import type { Leaf } from './corpus.js';
import type { Matches } from './matches.js';
import { NOBODY, Partition, prefixesKeyOf, RANKED_ZONE_COUNT, TOTALS } from './partition.js';
import type { Snapshot } from './snapshot.js';

const MAX_PARTITIONS = 4;
const REMEMBERED = { callers: 4096, bytes: 16 * MEGABYTE };

/** One commit as one principal sees it. Its statistics tell nothing of hidden or deleted documents. */
export class Visibility {
  readonly documentCount: number;
  readonly hidesNothing: boolean;
  /** For each of `ZONES` and then link text, over the documents that have the zone. */
  readonly averageLengths: number[];
  /** A bit for each class, set if it is visible. */
  readonly admitted: Uint8Array;

  constructor(
    private readonly partition: Partition,
    principal: Principal,
  ) {
    const { documents, classes, totals } = partition;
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
    this.hidesNothing = this.documentCount === documents.documentCount;
    this.averageLengths = Array.from({ length: RANKED_ZONE_COUNT }, (_, zone) => {
      return sums[TOTALS.words + zone] / sums[TOTALS.withZone + zone] || 1;
    });
  }

  /** For each row of a leaf of link text, its document, or `NOWHERE`. */
  linkTargetsOf({ index }: Leaf): Int32Array {
    return this.partition.linkTargets[index];
  }

  /** For each document of the leaf, its area's index in the scope. */
  areasOf({ index }: Leaf): Int32Array {
    return this.partition.leaves[index].areaOf;
  }

  /** `document` is a number in the corpus, or `NOWHERE`. */
  sees(document: number): boolean {
    const { documents, leaves } = this.partition;
    if (!documents.isLive(document)) return false;
    const { index, base } = documents.leafOf(document);
    return bitAt(this.admitted, leaves[index].classOf[document - base]) === 1;
  }

  keepVisible(leaf: Leaf, matches: Matches): void {
    if (this.hidesNothing) return;
    const { admitted } = this;
    const { classOf } = this.partition.leaves[leaf.index];
    const { documents, scores, count } = matches;
    let kept = 0;
    // Each document is written, and only a visible one moves on. That needs no branch to predict.
    for (let index = 0; index < count; index++) {
      documents[kept] = documents[index];
      scores[kept] = scores[index];
      kept += bitAt(admitted, classOf[documents[index]]);
    }
    matches.count = kept;
  }
}

/** What is remembered for one commit. */
class Remembered {
  readonly byPrincipal = new LRUCache<Principal, Visibility>({
    max: REMEMBERED.callers,
    maxSize: REMEMBERED.bytes,
    sizeCalculation: ({ admitted }) => admitted.length,
  });
  readonly partitions = new LRUCache<string, { withdrawn: Withdrawn; partition: Promise<Partition> }>({
    max: MAX_PARTITIONS,
    // Each visibility holds on to its partition.
    dispose: () => this.byPrincipal.clear(),
  });
}

/** Makes the visibilities of an index's commits, and remembers a bounded number of them. */
export class Visibilities {
  private readonly bySnapshot = new WeakMap<Snapshot, Remembered>();
  private latest: Partition | undefined;

  async of(snapshot: Snapshot, principal: Principal): Promise<Visibility> {
    const remembered = this.bySnapshot.get(snapshot) ?? new Remembered();
    this.bySnapshot.set(snapshot, remembered);
    let visibility = remembered.byPrincipal.get(principal);
    if (!visibility) {
      this.latest = await this.partitionFor(snapshot, principal, remembered);
      visibility = new Visibility(this.latest, principal);
      remembered.byPrincipal.set(principal, visibility);
    }
    return visibility;
  }

  private partitionFor(snapshot: Snapshot, principal: Principal, { partitions }: Remembered) {
    const { areas, withdrawn } = principal;
    const key = prefixesKeyOf(areas);
    const known = partitions.get(key);
    if (known?.withdrawn === withdrawn) return known.partition;
    const partition = Partition.of(snapshot, principal, this.latest);
    partitions.set(key, { withdrawn, partition });
    partition.catch(() => partitions.delete(key));
    return partition;
  }
}
