import { ZONES } from '../../../analysis/zones.js';
import type { Pacer } from '../../../core/pacer.js';
import type { QueryZone } from '../../../query/tree.js';
import { zoneCovers } from '../../matching/places.js';
import { fieldNorm, OTHER_FORM_WEIGHT, type RankedZone } from '../../ranking.js';
import type { Accumulator } from './accumulator.js';
import type { Corpus, CorpusPart } from './corpus.js';
import type { Dictionary, FoundWord } from './dictionary.js';
import { indexAtLeast, type Matches } from './matches.js';

/** Seeking to each wanted document pays only when there are this many postings for each. */
const POSTINGS_PER_SEEK = 3;

let nextId = 0;

/**
 * A corpus as one scope sees it. Its statistics come from the visible documents alone, so scores depend
 * neither on hidden areas nor on deleted documents and the layout of segments.
 */
export class WeightedCorpus {
  readonly id = nextId++;
  /** For each zone, each document's `fieldNorm`. It is 0 for a document that is not visible. */
  readonly factors: readonly Float32Array[];
  readonly hidesNothing: boolean;
  private readonly noFactors: Float32Array;

  constructor(
    readonly corpus: Corpus,
    readonly dictionary: Dictionary,
    visible: Uint8Array,
    /** What each zone is ranked as. */
    rankedZones: readonly RankedZone[],
    /** Each document's `staticBoost`, which is part of every score. */
    readonly boosts: Float32Array,
  ) {
    this.hidesNothing = !visible.includes(0);
    this.noFactors = new Float32Array(corpus.size);
    this.factors = ZONES.map((_, zone) => {
      return zone < rankedZones.length ? factorsOf(corpus, visible, zone, rankedZones[zone]) : this.noFactors;
    });
  }

  /**
   * Adds the word's weighted count in each visible document. With `within`, other documents may be
   * left out or counted only in part.
   */
  async addCounts(
    word: FoundWord,
    zone: QueryZone | undefined,
    sums: Accumulator,
    pacer: Pacer,
    within?: Matches,
  ) {
    const factors = zone
      ? this.factors.map((ofZone, index) => (zoneCovers(zone, index) ? ofZone : this.noFactors))
      : this.factors;
    const { parts } = this.corpus;
    for (let index = 0; index < parts.length; index++) {
      const { segment, base, end } = parts[index];
      if (word.termsByPart[index].length === 0) continue;
      const wanted = within?.documents.subarray(indexAtLeast(within, base), indexAtLeast(within, end));
      if (wanted?.length === 0) continue;
      for (const { postings, isAsTyped } of word.termsByPart[index]) {
        const cursor = segment.cursor(postings);
        const weight = isAsTyped ? 1 : OTHER_FORM_WEIGHT;
        if (wanted && wanted.length * POSTINGS_PER_SEEK < postings.documentCount) {
          cursor.addWeightedCountsIn(wanted, factors, base, weight, sums);
        } else cursor.addWeightedCounts(factors, base, weight, sums);
        if (pacer.isDue()) await pacer.pause();
      }
    }
  }
}

/** A zone's average length is taken over the documents that have the zone. */
function factorsOf(corpus: Corpus, visible: Uint8Array, zone: number, rankedAs: RankedZone): Float32Array {
  const factors = new Float32Array(corpus.size);
  for (const part of corpus.parts) copyVisibleLengths(part, visible, zone, factors);
  let totalLength = 0;
  let documentsWithZone = 0;
  for (let document = 0; document < factors.length; document++) {
    totalLength += factors[document];
    if (factors[document] > 0) documentsWithZone++;
  }
  for (let document = 0; document < factors.length; document++) {
    factors[document] = fieldNorm(rankedAs, factors[document], totalLength / documentsWithZone);
  }
  return factors;
}

function copyVisibleLengths(
  part: CorpusPart,
  visible: Uint8Array,
  zone: number,
  lengths: Float32Array,
): void {
  const { zoneLengths } = part.segment.columns;
  for (let document = part.base; document < part.end; document++) {
    if (visible[document]) lengths[document] = zoneLengths[(document - part.base) * ZONES.length + zone];
  }
}
