/** Lists the words and the titles of an index, for correction and suggestions. */
import { formOf } from '../../../analysis/terms.js';
import { Pacer } from '../../../core/pacer.js';
import type { TitleEntry, WordCount } from '../../engine.js';
import type { Segment } from '../segment/segment.js';
import type { Corpus } from './corpus.js';
import type { Visibility } from './visibility.js';

const TERMS_BETWEEN_PAUSES = 1024;
const TITLES_PER_BATCH = 200;

/** Takes the commonest terms of each segment, so memory grows with the limit and not with the index. */
export async function listWords(corpus: Corpus, limit: number): Promise<WordCount[]> {
  const pacer = new Pacer();
  let counts = new Map<string, number>();
  for (const { segment } of corpus.leaves) {
    const documentCounts = await documentCountsOf(segment, pacer);
    const least =
      documentCounts.length > limit ? documentCounts.toSorted()[documentCounts.length - limit] : 0;
    for (let entry = 0; entry < documentCounts.length; entry++) {
      if (entry % TERMS_BETWEEN_PAUSES === 0 && pacer.isDue()) await pacer.pause();
      if (documentCounts[entry] < least) continue;
      const form = formOf(segment.terms.keyAt(entry));
      counts.set(form, (counts.get(form) ?? 0) + documentCounts[entry]);
    }
    if (counts.size > 2 * limit) counts = await commonest(counts, limit, pacer);
  }
  return Array.from(await commonest(counts, limit, pacer), ([form, documents]) => ({ form, documents }));
}

async function documentCountsOf(segment: Segment, pacer: Pacer): Promise<Int32Array> {
  const counts = new Int32Array(segment.terms.count);
  for (let entry = 0; entry < counts.length; entry++) {
    if (entry % TERMS_BETWEEN_PAUSES === 0 && pacer.isDue()) await pacer.pause();
    counts[entry] = segment.termInfoAt(entry).documentFrequency;
  }
  return counts;
}

async function commonest(
  counts: Map<string, number>,
  limit: number,
  pacer: Pacer,
): Promise<Map<string, number>> {
  if (counts.size <= limit) return counts;
  const ascending = Int32Array.from(counts.values()).sort();
  const least = ascending[counts.size - limit];
  let placesForLeast = ascending.lastIndexOf(least) + 1 - (counts.size - limit);
  const kept = new Map<string, number>();
  for (const [form, count] of counts) {
    if (count < least || (count === least && placesForLeast-- <= 0)) continue;
    kept.set(form, count);
    if (kept.size % TERMS_BETWEEN_PAUSES === 0 && pacer.isDue()) await pacer.pause();
  }
  return kept;
}

/** When there are more documents than the limit, an even sample of all the segments. */
export async function* listTitles(
  corpus: Corpus,
  visibility: Visibility,
  limit: number,
): AsyncGenerator<TitleEntry[]> {
  const visibleCount = visibility.documentCount;
  const pacer = new Pacer();
  let batch: TitleEntry[] = [];
  let credit = 0;
  for (const { live, segment, base } of corpus.leaves) {
    for (let document = 0; document < segment.documentCount; document++) {
      if (!visibility.sees(base + document)) continue;
      credit += Math.min(limit, visibleCount);
      if (credit < visibleCount) continue;
      credit -= visibleCount;
      const { url, title } = segment.summaryOf(document);
      const headings = segment.leadingHeadingsOf(document);
      if (batch.push({ url, acl: live.aclOf(document), title, headings }) < TITLES_PER_BATCH) continue;
      yield batch;
      batch = [];
      await pacer.pause();
    }
  }
  if (batch.length > 0) yield batch;
}
