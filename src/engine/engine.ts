/**
 * The reading side of an index. An engine retrieves candidates with their aggregations, and gives their
 * positions and text. Rescoring and highlighting stand above it, in `src/search`, once for both engines.
 *
 * Every read goes through a searcher, which is bound to one principal. A document that the principal
 * may not see does not exist for it: in no candidate, count or facet.
 *
 *     const searcher = await engine.acquire(principal, deadline);
 *     try {
 *       const { candidates } = await searcher.retrieve({ query, order: 'relevance', limit: 10 });
 *       return await searcher.read(candidates, [], (document) => document.summary().title);
 *     } finally {
 *       searcher.release();
 *     }
 */
import type { Deadline } from '../core/deadline.js';
import type { DocumentFacts, IndexDocument, Part } from '../core/document.js';
import type { Query, Word } from '../query/tree.js';
import type { WordPositions } from './matching/places.js';
import type { Principal } from './principal.js';

export interface Engine {
  /** Throws an `unavailable` error when there is no index yet or it cannot be reached. */
  status(): Promise<EngineStatus>;
  /** A searcher over the newest commit. Its calls throw once the deadline has passed or is aborted. */
  acquire(principal: Principal, deadline?: Deadline): Promise<IndexSearcher>;
  close(): Promise<void>;
}

/** It counts all documents, so it is not for callers' eyes. */
export interface EngineStatus {
  /** Changes with every commit. */
  readonly revision: string;
  readonly documents: number;
  readonly attributeNames: readonly string[];
}

/** One commit as one principal sees it. Calls may overlap. */
export interface IndexSearcher {
  readonly status: EngineStatus;
  retrieve(request: Retrieval): Promise<Retrieved>;
  /**
   * For each query, the score of each candidate, or undefined where it does not match. These scores
   * leave out the static boost and the area's weight.
   */
  score(queries: readonly Query[], candidates: readonly Candidate[]): Promise<(number | undefined)[][]>;
  /**
   * Calls `visit` for each candidate, in any order, and gives the results in the candidates' order. The
   * reader knows the positions of `words` alone, and is valid only during the call. An engine that cannot
   * hold a commit still gives undefined for a document that has gone since. One that has to fetch text gives
   * an empty one at first, and then visits that candidate again: only the last visit counts.
   */
  read<Result>(
    candidates: readonly Candidate[],
    words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<(Result | undefined)[]>;
  /**
   * For each word, the number of documents that hold it. Zones are not read. Counting may stop at any
   * number that is `enough` or more.
   */
  countDocuments(words: readonly Word[], enough?: number): Promise<number[]>;
  /** For each word, the inverse document frequency that scores use. Zones are not read. */
  idfsOf(words: readonly Word[]): Promise<number[]>;
  /** Those of the `IndexDocument.id`s whose documents exist and match the filter, in any order. */
  matchingIds(ids: Uint32Array, filter?: Query): Promise<Uint32Array>;
  fetchDocument(url: string): Promise<IndexDocument | undefined>;
  /**
   * At most `limit` distinct forms, preferring common ones, in no order. They may come from hidden
   * documents too, so show none before `countDocuments` has found it.
   */
  listWords(limit: number): Promise<WordCount[]>;
  /** At most `limit` documents. Other work goes on between the batches. */
  listTitles(limit: number): AsyncIterable<readonly TitleEntry[]>;
  /** Lets go of the commit. Call it once. */
  release(): void;
}

/** Undated documents come last in both orders by date. Ties go by URL. */
export type Order = 'relevance' | 'newest' | 'oldest';

export interface Grouping {
  readonly by: 'host' | 'area';
  readonly hitsPerGroup: number;
}

export interface Retrieval {
  readonly query: Query;
  readonly order: Order;
  /** How many candidates are wanted, from the first on, and as many groups. A limit of 0 only counts. */
  readonly limit: number;
  /** Matches with the same `copyKeyOf` count once, and the first in the order stands for them. Never with a grouping. */
  readonly foldsCopies?: boolean;
  readonly grouping?: Grouping;
  readonly withFacets?: boolean;
  /** How many values of each facet are needed, if not `MAX_FACET_VALUES`. An engine may give more. */
  readonly facetValues?: number;
  /**
   * URLs that end in a slash. The `folder` facet counts the matches under each folder that lies directly in
   * one of them. Its values are those folders' URLs, which also end in a slash.
   */
  readonly parentFolders?: readonly string[];
  /** Lets the engine skip documents that cannot be candidates. The total and the facets may then be too low. */
  readonly onlyCandidates?: boolean;
}

/** A match. It means something only to the searcher that gave it. */
export interface Candidate {
  /** The searcher's own name for the document: equal for the same document, whichever call gave it. */
  readonly key: number | string;
  /** Given only by an engine that knows it without reading the document. */
  readonly url?: string;
  /** `IndexDocument.id`. */
  readonly id: number;
  /** The query's score, times the document's static boost and its area's weight. */
  readonly score: number;
  /** Its area's index in the principal's `areas`. */
  readonly area: number;
  readonly modified?: number;
  /** With `foldsCopies`, the first `MAX_COPIES` of the other matches that it stands for, if there are any. */
  readonly copies?: readonly Candidate[];
  /** With a grouping, the name of its group. */
  readonly group?: string;
}

export const MAX_COPIES = 100;

export interface CandidateGroup {
  readonly name: string;
  /** Of its matches. */
  readonly total: number;
  /** Its first `hitsPerGroup` matches. */
  readonly candidates: readonly Candidate[];
}

export interface Retrieved {
  /** Exact, unless `onlyCandidates` was asked for. */
  readonly total: number;
  /** The first matches in the order, whatever their groups. */
  readonly candidates: readonly Candidate[];
  readonly facets: Facets;
  /** With a grouping, the first groups in the order of their first matches. */
  readonly groups?: readonly CandidateGroup[];
  readonly totalGroups?: number;
}

export interface FacetValue {
  readonly value: string;
  /** With `foldsCopies`, copies count once under each value that any of them has. */
  readonly count: number;
}

export type FacetField = 'area' | 'folder' | 'mime' | 'language' | 'year' | `attribute:${string}`;

/** The commonest values first, ties by value. A field with no value among the matches is left out. */
export type Facets = Partial<Record<FacetField, readonly FacetValue[]>>;

export const MAX_FACET_VALUES = 1000;

/** A stored document without its text. */
export interface DocumentSummary extends DocumentFacts {
  readonly title: string;
  readonly description: string;
  readonly parts: readonly Part[];
}

/** One document. Each part is read only when it is asked for. */
export interface DocumentReader extends WordPositions {
  url(): string;
  summary(): DocumentSummary;
  /** The `fieldNorm` of its text zone. */
  textNorm(): number;
  textLength(): number;
  text(start: number, end: number): string;
}

export interface WordCount {
  readonly form: string;
  /** Approximate. */
  readonly documents: number;
}

export interface TitleEntry {
  readonly url: string;
  readonly acl: string;
  readonly title: string;
  /** The first few. Empty for a document that allows no snippet. */
  readonly headings: readonly string[];
}
