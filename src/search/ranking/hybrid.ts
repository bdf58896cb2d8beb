/**
 * Joins search by meaning to search by words, above both engines.
 *
 * The documents nearest in meaning become one more branch of the query, with their similarity as its score.
 * So the engine counts, sorts and pages them with the rest, and `total` and facets agree with the list. The
 * best matches by words get the same kind of score on top of their own.
 */
import type { Span } from '../../core/document.js';
import type { Candidate, DocumentReader } from '../../engine/engine.js';
import { group } from '../../query/build.js';
import type { Documents, Query, Word } from '../../query/tree.js';
import type { EmbeddedQuery } from '../../semantic/semantic-index.js';
import { hashOfText, isTitleSpan } from '../../semantic/vectors/passage-vectors.js';
import type { Comparison, Neighbour, VectorIndex } from '../../semantic/vectors/vector-index.js';
import type { View } from '../view.js';

export const HYBRID = {
  /** Unless some document is this similar, a query has no good answer, and meaning adds no document. */
  goodSimilarity: 0.42,
  /** Among few passages, an unrelated one is less likely to be near by chance. So the bar falls with each halving. */
  fewPassages: { below: 5000, fallByHalving: 0.02, leastGoodSimilarity: 0.32 },
  /** A document that is added is at least this similar, and has this share of the best similarity. */
  leastSimilarity: 0.3,
  leastShareOfBest: 0.75,
  /** At most so many different passages are added, in at most so many documents. */
  passages: 20,
  documents: 100,
  /** How many of the best matches by words are scored by meaning too. */
  window: 50,
  /** A score starts from this similarity. */
  neutralSimilarity: 0.2,
  /** What a similarity of 1 is worth, against the score of a best match that has all the words. */
  weight: { sentence: 2, keywords: 6 },
  /** A document with all the words, or with no vectors, counts as having at least this share of the best similarity. */
  assumedShareOfBest: 0.75,
  /** The less of the query the words can answer, the more meaning is worth, down to this share. */
  leastCoverage: 0.1,
};

/** They tell how many passages a document has on average. */
const SAMPLED_DOCUMENTS = 50;

const EVERYTHING = group({});

/** What the search by words has found. */
export interface WordMatches {
  /** Matches the documents with every word. */
  readonly strict: Query;
  /** The same, or its relaxed form. */
  readonly query: Query;
  readonly keywords: readonly Word[];
  readonly isSentence: boolean;
  /** The best first. Empty in an order by date, where scores play no part. */
  readonly best: readonly Candidate[];
}

/** A document that is near in meaning, and lacks some of the words or all. */
export interface MeaningMatch {
  /** Of the text. Absent if the document has only a title. */
  readonly passage?: Span;
  readonly lacksAllWords: boolean;
}

export interface Meaning {
  /** To be joined to the query by words with "or". */
  readonly branch: Documents;
  /** By the ids of documents. */
  readonly matches: ReadonlyMap<number, MeaningMatch>;
}

/** Only the caller's own documents count, so that hidden ones decide nothing. */
async function isGoodAnswer(similarity: number, index: VectorIndex, { searcher }: View): Promise<boolean> {
  const { below, fallByHalving, leastGoodSimilarity } = HYBRID.fewPassages;
  if (similarity >= HYBRID.goodSimilarity) return true;
  if (similarity < leastGoodSimilarity) return false;
  const everything = { query: EVERYTHING, order: 'relevance', limit: SAMPLED_DOCUMENTS } as const;
  const { total, candidates } = await searcher.retrieve(everything);
  const sampledPassages = candidates.reduce((sum, { id }) => sum + index.passageCountOf(id), 0);
  const passages = (sampledPassages * total) / candidates.length;
  return similarity >= HYBRID.goodSimilarity - fallByHalving * Math.log2(below / passages);
}

/** Those that are worth showing with no word in common. */
async function nearEnough(
  neighbours: readonly Neighbour[],
  index: VectorIndex,
  view: View,
): Promise<Neighbour[]> {
  const best = neighbours[0]?.similarity ?? 0;
  if (!(await isGoodAnswer(best, index, view))) return [];
  return neighbours
    .filter(({ similarity }) => similarity >= best * HYBRID.leastShareOfBest)
    .slice(0, HYBRID.documents);
}

/** Words are committed before vectors, so a vector may be that of a text which its document no longer has. */
function isCurrent({ span, hash }: Neighbour, document: DocumentReader): boolean {
  if (isTitleSpan(span)) return hashOfText(document.summary().title) === hash;
  return span[1] <= document.textLength() && hashOfText(document.text(...span)) === hash;
}

async function matchesAmong(
  neighbours: readonly Neighbour[],
  comparison: Comparison,
  words: WordMatches,
  { searcher }: View,
): Promise<Map<number, MeaningMatch>> {
  const matches = new Map<number, MeaningMatch>();
  if (neighbours.length === 0) return matches;
  const query: Documents = { kind: 'documents', scores: new Map(neighbours.map(({ id }) => [id, 1])) };
  const { candidates } = await searcher.retrieve({ query, order: 'relevance', limit: neighbours.length });
  const [strictScores, scores] = await searcher.score([words.strict, words.query], candidates);
  const lacking = candidates
    .map((candidate, at) => ({ candidate, lacksAllWords: scores[at] === undefined }))
    .filter((_, at) => strictScores[at] === undefined);
  const byId = new Map(neighbours.map((neighbour) => [neighbour.id, neighbour]));
  await searcher.read(
    lacking.map(({ candidate }) => candidate),
    [],
    (document, at) => {
      const { candidate, lacksAllWords } = lacking[at];
      const neighbour = byId.get(candidate.id);
      if (!neighbour || !isCurrent(neighbour, document)) return;
      const inText = isTitleSpan(neighbour.span) ? comparison.nearestInText(candidate.id) : neighbour;
      const passage =
        inText && (inText === neighbour || isCurrent(inText, document)) ? inText.span : undefined;
      matches.set(candidate.id, { passage, lacksAllWords });
    },
  );
  return matches;
}

/**
 * The share of the query that a search by words can answer, by idf. A few keywords belong together, so it is what
 * the best match has. No document has all of a sentence, so there it is what any document has.
 */
async function coverageOf(
  { keywords, isSentence }: WordMatches,
  best: Candidate,
  { searcher }: View,
): Promise<number> {
  const idfs = await searcher.idfsOf(keywords);
  const areFound = isSentence
    ? (await searcher.countDocuments(keywords)).map((count) => count > 0)
    : (await searcher.score(keywords, [best])).map(([score]) => score !== undefined);
  const sumOf = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0);
  return sumOf(idfs.filter((_, word) => areFound[word])) / sumOf(idfs);
}

/**
 * Of the documents that meaning adds, and of the best matches by words. The model may miss what a document
 * plainly says: in a table, in a rare word, or in a text that is not embedded yet. That must not bury it.
 */
async function similaritiesOf(
  added: readonly number[],
  comparison: Comparison,
  words: WordMatches,
  { searcher }: View,
) {
  const window = words.best.slice(0, HYBRID.window);
  const ids = new Set([...added, ...window.map(({ id }) => id)]);
  const measured = [...ids].map((id) => ({ id, similarity: comparison.similarityOf(id) }));
  const least = HYBRID.assumedShareOfBest * Math.max(0, ...measured.map(({ similarity = 0 }) => similarity));
  const [strictScores] = await searcher.score([words.strict], window);
  const withAllWords = new Set(window.filter((_, at) => strictScores[at] !== undefined).map(({ id }) => id));
  return measured.map(({ id, similarity = least }) => ({
    id,
    similarity: withAllWords.has(id) ? Math.max(similarity, least) : similarity,
  }));
}

/** The score that a similarity of 1 earns. */
async function fullScoreOf(words: WordMatches, view: View): Promise<number> {
  const [best] = words.best;
  if (!best) return 1;
  const coverage = Math.max(await coverageOf(words, best, view), HYBRID.leastCoverage);
  const weight = words.isSentence ? HYBRID.weight.sentence : HYBRID.weight.keywords;
  return (weight * best.score) / coverage ** 2;
}

/** The ids of the documents, unless there are more than `limit`. */
async function listMatching(query: Query, limit: number, { searcher }: View): Promise<number[] | undefined> {
  const { total, candidates } = await searcher.retrieve({ query, order: 'relevance', limit });
  return total <= limit ? candidates.map(({ id }) => id) : undefined;
}

/** `filter` is what a document must match to be found by meaning. Undefined if meaning changes nothing. */
export async function findMeaning(
  embedded: EmbeddedQuery,
  filter: Query | undefined,
  words: WordMatches,
  view: View,
): Promise<Meaning | undefined> {
  const comparison = await embedded.index.compare(embedded.vector, view.deadline);
  const nearest = await comparison.nearest({
    count: HYBRID.passages,
    minSimilarity: HYBRID.leastSimilarity,
    allowedAmong: (ids) => view.searcher.matchingIds(ids, filter),
    listAllowed: (limit) => listMatching(filter ?? EVERYTHING, limit, view),
  });
  const matches = await matchesAmong(
    await nearEnough(nearest, embedded.index, view),
    comparison,
    words,
    view,
  );
  const similarities = await similaritiesOf([...matches.keys()], comparison, words, view);
  const similar = similarities.filter(({ similarity }) => similarity > HYBRID.neutralSimilarity);
  if (similar.length === 0) return undefined;

  const scale = (await fullScoreOf(words, view)) / (1 - HYBRID.neutralSimilarity);
  const scores = similar.map(
    ({ id, similarity }) => [id, scale * (similarity - HYBRID.neutralSimilarity)] as const,
  );
  return { branch: { kind: 'documents', scores: new Map(scores) }, matches };
}
