/**
 * One request's reads of the cluster. OpenSearch holds no commit still for it, so a document may change
 * between two calls: each one that is fetched is therefore checked against the principal again.
 */
import type { IndexDocument } from '../../../core/document.js';
import type { Query, Word } from '../../../query/tree.js';
import type {
  Candidate,
  DocumentReader,
  EngineStatus,
  IndexSearcher,
  Retrieval,
  Retrieved,
  TitleEntry,
  WordCount,
} from '../../engine.js';
import { wordKey } from '../../matching/words.js';
import { sees } from '../../principal.js';
import { idfOf } from '../../ranking.js';
import { allOf, type Clause, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { count, countEach, PAGE_SIZE, scan, searchEach } from '../client/requests.js';
import { among, loadEntries, REFERENCES_ONLY, referenceOf, type StoredSource } from '../layout/stored.js';
import { FilterTranslator, holdsWord } from '../query/matcher.js';
import { ScoreTranslator, scoredWords } from '../query/scorer.js';
import { listCommonWords } from './aggregations.js';
import { DocumentFetcher } from './document-fetcher.js';
import { translateExactly } from './exact-check.js';
import { type ClusterCandidate, Retriever } from './retrieval.js';
import type { Revision } from './revision.js';
import type { Visibility } from './visibility.js';

/** A word can take five clauses, and a cluster allows a query 1,024. */
const MAX_FULLY_SCORED_WORDS = 150;
const MAX_COUNTED_AHEAD = 6;
const IDS_PER_SEARCH = 10_000;
const STATIC_BOOST = { field_value_factor: { field: 'boost', missing: 1 } };

export class ClusterSearcher implements IndexSearcher {
  readonly status: EngineStatus;
  readonly #documents: DocumentFetcher;

  constructor(
    private readonly cluster: Cluster,
    private readonly revision: Revision,
    private readonly visibility: Visibility,
  ) {
    this.status = revision.status;
    this.#documents = new DocumentFetcher(cluster, revision, visibility.principal);
  }

  async retrieve(request: Retrieval): Promise<Retrieved> {
    const { query, limit, grouping } = request;
    const { visible, areas, weights } = this.visibility;
    if (areas.size === 0)
      return { total: 0, candidates: [], facets: {}, ...(grouping && { groups: [], totalGroups: 0 }) };
    const clause =
      limit === 0
        ? await this.#matching(query, visible)
        : {
            function_score: {
              query: await this.#scored(query, visible),
              functions: [STATIC_BOOST, ...weights],
            },
          };
    const retrieved = await new Retriever(
      this.cluster,
      this.visibility,
      this.status.revision,
      request,
    ).retrieve(clause);
    if (limit > 0) this.#documents.expect(retrieved.candidates as ClusterCandidate[], scoredWords(query));
    return retrieved;
  }

  async score(
    queries: readonly Query[],
    candidates: readonly Candidate[],
  ): Promise<(number | undefined)[][]> {
    const references = candidates as readonly ClusterCandidate[];
    // One request counts the words of all the queries.
    await this.countDocuments(queries.flatMap(scoredWords));
    const bodies: object[] = [];
    for (const query of queries) {
      bodies.push({
        query: await this.#scored(query, among(references)),
        size: references.length,
        ...REFERENCES_ONLY,
      });
    }
    return (await searchEach(this.cluster, bodies, this.status.revision)).map(({ hits }) => {
      const scores = new Map(hits.hits.map((hit) => [referenceOf(hit).url, hit._score ?? 0]));
      return references.map(({ url }) => scores.get(url));
    });
  }

  read<Result>(
    candidates: readonly Candidate[],
    words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<(Result | undefined)[]> {
    return this.#documents.read(candidates as readonly ClusterCandidate[], words, visit);
  }

  async countDocuments(words: readonly Word[]): Promise<number[]> {
    const { visible, counts: remembered } = this.visibility;
    const distinct = new Map(words.map((word) => [wordKey(word), word]));
    const counts = new Map([...distinct.keys()].map((key) => [key, remembered.get(key)]));
    const unknown = [...distinct].filter(([key]) => counts.get(key) === undefined);
    // Correction goes on to ask for the typed forms, and a request costs more than a count.
    for (const [, word] of unknown.length <= MAX_COUNTED_AHEAD ? [...unknown] : []) {
      const typed: Word = { ...word, match: 'exact' };
      const key = wordKey(typed);
      if (word.match === 'lemma' && !distinct.has(key) && !remembered.has(key)) unknown.push([key, typed]);
    }
    const queries = unknown.map(([, word]) => allOf([visible, holdsWord(word, this.revision.languages)]));
    for (const [at, documents] of (await countEach(this.cluster, queries)).entries()) {
      counts.set(unknown[at][0], documents);
      remembered.set(unknown[at][0], documents);
    }
    return words.map((word) => counts.get(wordKey(word)) ?? 0);
  }

  /** Lucene's own would count hidden documents, and each lemma of a word by itself. */
  async idfsOf(words: readonly Word[]): Promise<number[]> {
    this.visibility.documents ??= await count(this.cluster, this.visibility.visible);
    const { documents } = this.visibility;
    return (await this.countDocuments(words)).map((holding) =>
      idfOf(Math.min(holding, documents), documents),
    );
  }

  async matchingIds(ids: Uint32Array, filter?: Query): Promise<Uint32Array> {
    const { visible } = this.visibility;
    const matching = filter ? await this.#matching(filter, visible) : visible;
    const bodies: object[] = [];
    for (let from = 0; from < ids.length; from += IDS_PER_SEARCH) {
      const query = allOf([matching, terms('id', [...ids.subarray(from, from + IDS_PER_SEARCH)])]);
      bodies.push({
        query,
        size: IDS_PER_SEARCH,
        sort: ['_doc'],
        ...REFERENCES_ONLY,
        docvalue_fields: ['id'],
      });
    }
    const hits = (await searchEach(this.cluster, bodies)).flatMap((answer) => answer.hits.hits);
    return Uint32Array.from(hits, ({ fields }) => Number(fields.id[0]));
  }

  async fetchDocument(url: string): Promise<IndexDocument | undefined> {
    for await (const { document } of loadEntries(this.cluster, [{ url, textLength: 0 }]))
      if (sees(this.visibility.principal, document)) return document;
    return undefined;
  }

  listWords(limit: number): Promise<WordCount[]> {
    return listCommonWords(this.cluster, limit);
  }

  async *listTitles(limit: number): AsyncIterable<readonly TitleEntry[]> {
    let wanted = limit;
    const body = { query: this.visibility.visible, size: PAGE_SIZE, _source: ['outline'] };
    for await (const hits of scan<StoredSource>(this.cluster, body)) {
      yield hits.slice(0, wanted).map((hit) => JSON.parse(hit._source.outline));
      wanted -= hits.length;
      if (wanted <= 0) return;
    }
  }

  release(): void {}

  #newMatcher(): FilterTranslator {
    const { areas, withoutLinkText } = this.visibility;
    return new FilterTranslator(areas, this.revision.languages, withoutLinkText);
  }

  #matching(query: Query, filter: Clause): Promise<Clause> {
    const matcher = this.#newMatcher();
    return translateExactly(this.cluster, matcher, () => allOf([filter, matcher.matches(query)]));
  }

  async #scored(query: Query, filter: Clause): Promise<Clause> {
    const words = scoredWords(query);
    const idfs = await this.idfsOf(words);
    const idfByWord = new Map(words.map((word, at) => [word, idfs[at]]));
    const matcher = this.#newMatcher();
    const scorer = new ScoreTranslator(
      matcher,
      (word) => idfByWord.get(word) ?? 0,
      words.length > MAX_FULLY_SCORED_WORDS,
    );
    return translateExactly(this.cluster, matcher, () => scorer.scored(query, filter));
  }
}
