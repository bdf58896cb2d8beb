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
import { fieldNorm, idfOf } from '../../ranking.js';
import { allOf, type Clause, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { count, countEach, PAGE_SIZE, scan, searchEach } from '../client/requests.js';
import {
  among,
  loadEntries,
  REFERENCES_ONLY,
  type Reference,
  referenceOf,
  type StoredEntry,
  type StoredSource,
} from '../layout/stored.js';
import { FilterTranslator, holdsWord } from '../query/matcher.js';
import { ScoreTranslator, scoredWords } from '../query/scorer.js';
import { listCommonWords } from './aggregations.js';
import { DocumentWords } from './document-words.js';
import { translateExactly } from './exact-check.js';
import { type ClusterCandidate, Retriever } from './retrieval.js';
import type { Revision } from './revision.js';
import type { Visibility } from './visibility.js';

/** A word can take five clauses, and a cluster allows a query 1,024. */
const MAX_FULLY_SCORED_WORDS = 150;
/** Of the documents that rescoring has fetched, so much text is kept for the snippets. */
const MAX_KEPT_CHARACTERS = 8_000_000;
const IDS_PER_SEARCH = 10_000;
const STATIC_BOOST = { field_value_factor: { field: 'boost', missing: 1 } };

export class ClusterSearcher implements IndexSearcher {
  readonly status: EngineStatus;
  readonly #kept = new Map<string, StoredEntry>();
  #keptCharacters = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly revision: Revision,
    private readonly visibility: Visibility,
  ) {
    this.status = revision.status;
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
    return new Retriever(this.cluster, this.visibility, this.status.revision, request).retrieve(clause);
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

  async read<Result>(
    candidates: readonly Candidate[],
    words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<(Result | undefined)[]> {
    const references = (candidates as readonly ClusterCandidate[]).map(({ url, textLength }, index) => ({
      url,
      textLength,
      index,
    }));
    const results = new Array<Result | undefined>(references.length).fill(undefined);
    for await (const [{ index }, entry] of this.#load(references)) {
      results[index] = visit(this.#readerOf(entry, words), index);
      if (this.cluster.deadline.isDue()) await this.cluster.deadline.pause();
    }
    return results;
  }

  async countDocuments(words: readonly Word[]): Promise<number[]> {
    const { visible, counts: remembered } = this.visibility;
    const distinct = new Map(words.map((word) => [wordKey(word), word]));
    const counts = new Map([...distinct.keys()].map((key) => [key, remembered.get(key)]));
    const unknown = [...distinct].filter(([key]) => counts.get(key) === undefined);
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
    for await (const [, { document }] of this.#load([{ url, textLength: 0 }])) return document;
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

  /** Those that still exist and are visible, in any order. */
  async *#load<Item extends Reference>(references: readonly Item[]): AsyncGenerator<[Item, StoredEntry]> {
    const missing: Item[] = [];
    for (const reference of references) {
      const kept = this.#kept.get(reference.url);
      if (kept) yield [reference, kept];
      else missing.push(reference);
    }
    for await (const entry of loadEntries(this.cluster, missing)) {
      const { document } = entry;
      if (!sees(this.visibility.principal, document)) continue;
      this.#keptCharacters += document.text.length;
      if (this.#keptCharacters <= MAX_KEPT_CHARACTERS) this.#kept.set(document.url, entry);
      yield [entry.reference, entry];
    }
  }

  #readerOf(entry: StoredEntry, words: readonly Word[]): DocumentReader {
    const { id: _id, acl: _acl, headings: _headings, text, ...summary } = entry.document;
    let analysed: DocumentWords | undefined;
    const analyse = () => {
      analysed ??= DocumentWords.ofDocument(entry, words);
      return analysed;
    };
    return {
      positionsOf: (word) => analyse().positionsOf(word),
      sentences: () => analyse().sentences(),
      url: () => summary.url,
      summary: () => summary,
      textNorm: () => fieldNorm('text', analyse().textWords, this.revision.averageTextWords),
      textLength: () => text.length,
      text: (start, end) => text.slice(start, end),
    };
  }
}
