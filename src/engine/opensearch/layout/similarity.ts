import { fieldNorm, K1, type RankedZone, ZONE_RANKING } from '../../ranking.js';

// BM25F in one Lucene field. A term's frequency holds two numbers: its count in the plain text, times
// `PACKING`, and below that its weighted count in all other zones. The first dominates the field's length,
// so OpenSearch can weigh the text against the live average. The other zones are weighed when indexed.

const PACKING = 256;
const STEPS_PER_COUNT = 8;
/** The script reads the frequency as a float, which has 24 bits. */
const MAX_TEXT_COUNT = 2 ** 24 / PACKING - 1;

/** In words. They stand in for the averages of the index, which are not known while it is written. */
const TYPICAL_LENGTHS = { heading: 20, title: 9, description: 20, path: 5, anchor: 30 };

export function factorOutsideText(zone: Exclude<RankedZone, 'text'>, length: number): number {
  return fieldNorm(zone, length, TYPICAL_LENGTHS[zone]);
}

export function packFrequency(countInText: number, weightedCountElsewhere: number): number {
  const elsewhere = Math.min(Math.ceil(weightedCountElsewhere * STEPS_PER_COUNT), PACKING - 1);
  return Math.max(1, Math.min(countInText, MAX_TEXT_COUNT) * PACKING + elsewhere);
}

const { weight, b } = ZONE_RANKING.text;

/** `fieldNorm` and `termScore` in Painless. A word's idf comes as the boost of its query. */
export const SIMILARITY = {
  type: 'scripted',
  script: {
    source: `
      int packed = (int) doc.freq;
      double relativeLength = (double) doc.length * field.docCount / field.sumTotalTermFreq;
      double count = (packed / ${PACKING}) * ${weight} / (1.0 - ${b} + ${b} * relativeLength)
        + (double) (packed % ${PACKING}) / ${STEPS_PER_COUNT};
      return query.boost * count * (${K1} + 1) / (count + ${K1});`,
  },
};
