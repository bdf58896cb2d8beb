/** The vector search at a large size, on vectors that are blended from those of a real index. */
import type { Config } from '../../config/config.js';
import { Pacer } from '../../src/core/pacer.js';
import { HYBRID } from '../../src/search/ranking/hybrid.js';
import { SemanticIndex } from '../../src/semantic/semantic-index.js';
import { openVectorStore } from '../../src/semantic/vectors/open-store.js';
import { encodePassages, PassageVectors, quantize } from '../../src/semantic/vectors/passage-vectors.js';
import { VectorIndex } from '../../src/semantic/vectors/vector-index.js';
import { seededRandom } from '../support/random.js';
import { mean, printTable } from '../support/report.js';

const PASSAGES_PER_DOCUMENT = 5;
/** The weight of the second vector in a blend. The first weighs 1. */
const BLEND = 0.8;
const DEPTH = 10;
const MEGABYTE = 1_000_000;

async function readVectors(config: Config): Promise<Float32Array[]> {
  const store = await openVectorStore(config);
  const dimensions = (await store.header())?.calibration.centre.length ?? 0;
  const vectors: Float32Array[] = [];
  for (let records = await store.recordsAfter(0); records.length > 0; ) {
    for (const record of records) {
      const stored = new PassageVectors(record.passages, dimensions);
      for (let passage = 0; passage < stored.count; passage++) {
        const { scale, values } = stored.vectorOf(passage);
        vectors.push(Float32Array.from(values, (value) => value * scale));
      }
    }
    records = await store.recordsAfter(records[records.length - 1].sequence);
  }
  await store.close();
  return vectors;
}

function blendDocuments(real: readonly Float32Array[], passages: number): Buffer[] {
  const random = seededRandom(1);
  const pick = () => real[Math.floor(random() * real.length)];
  const blend = new Float32Array(real[0].length);
  function blended() {
    const [first, second] = [pick(), pick()];
    let squares = 0;
    for (let index = 0; index < blend.length; index++) {
      blend[index] = first[index] + BLEND * second[index];
      squares += blend[index] ** 2;
    }
    const { scale, values } = quantize(blend);
    return { span: [0, 1] as const, hash: 0, vector: { values, scale: scale / Math.sqrt(squares) } };
  }
  return Array.from({ length: passages / PASSAGES_PER_DOCUMENT }, () =>
    encodePassages(Array.from({ length: PASSAGES_PER_DOCUMENT }, blended)),
  );
}

/** Of each document, whose id is its position plus 1. */
function exactSimilarities(documents: readonly Buffer[], query: Float32Array) {
  return documents.map((bytes, position) => {
    const vectors = new PassageVectors(bytes, query.length);
    let similarity = -1;
    for (let passage = 0; passage < vectors.count; passage++) {
      similarity = Math.max(similarity, vectors.similarity(passage, query));
    }
    return { id: position + 1, similarity };
  });
}

/** `config` names an index that has been embedded, and `texts` are queries to it. */
export async function measureScale(
  config: Config,
  texts: readonly string[],
  passages: number,
): Promise<void> {
  const semantic = new SemanticIndex(config, config.semantic ?? {});
  const queries: Float32Array[] = [];
  for (const text of texts) queries.push((await semantic.embedQuery(text))?.vector ?? new Float32Array());
  await semantic.close();
  const real = await readVectors(config);

  const memoryBefore = process.memoryUsage.rss();
  const documents = blendDocuments(real, passages);
  const index = new VectorIndex(real[0].length);
  for (const [position, bytes] of documents.entries()) {
    index.apply({ id: position + 1, sequence: position + 1, stamp: 0, textHash: 0, passages: bytes });
  }
  const megabytes = Math.round((process.memoryUsage.rss() - memoryBefore) / MEGABYTE);

  const callers = [1, 100].map((oneIn) => ({ oneIn, times: [] as number[], recalls: [] as number[] }));
  for (const query of queries) {
    const exact = exactSimilarities(documents, query)
      .filter(({ similarity }) => similarity >= HYBRID.leastSimilarity)
      .sort((first, second) => second.similarity - first.similarity);
    for (const { oneIn, times, recalls } of callers) {
      const isAllowed = (id: number) => id % oneIn === 0;
      const start = performance.now();
      const found = await index.nearest({
        query,
        minSimilarity: HYBRID.leastSimilarity,
        allowedAmong: async (ids) => ids.filter(isAllowed),
        pacer: new Pacer(),
      });
      times.push(performance.now() - start);
      const foundIds = new Set(found.slice(0, DEPTH).map(({ id }) => id));
      const wanted = exact.filter(({ id }) => isAllowed(id)).slice(0, DEPTH);
      if (wanted.length > 0) recalls.push(mean(wanted.map(({ id }) => Number(foundIds.has(id)))));
    }
  }
  printTable(
    ['Passages', 'Caller sees', 'Recall@10', 'Mean, ms', 'Memory, MB'],
    callers.map(({ oneIn, times, recalls }) => [
      passages,
      `1 in ${oneIn}`,
      mean(recalls).toFixed(3),
      mean(times).toFixed(1),
      megabytes,
    ]),
  );
}
