import type { DocumentFacts, IndexDocument, Part } from '../core/document.js';
import type { Query, Word } from '../query/tree.js';

export interface ScopeArea {
  readonly name: string;
  readonly prefix: string;
  readonly isVisible: boolean;
}

/**
 * Every configured area. A document belongs to the one with the longest prefix that covers its URL,
 * and exists for a request only if that one is visible. Reuse the object: engines cache by its identity.
 */
export type Scope = readonly ScopeArea[];

export interface Grouping {
  readonly by: 'host' | 'area';
  readonly hitsPerGroup: number;
}

export interface EngineRequest {
  readonly query: Query;
  readonly scope: Scope;
  /** Undated documents come last in both orders by date. Ties go by URL. */
  readonly order: 'relevance' | 'newest' | 'oldest';
  /** With a grouping, `offset` and `limit` count groups. A limit of 0 only counts. */
  readonly offset: number;
  readonly limit: number;
  readonly grouping?: Grouping;
  readonly withFacets?: boolean;
  /** Lets the engine pass over documents that cannot be hits. The total and the facets may then be too low. */
  readonly onlyHits?: boolean;
  /** In typed order. The best documents gain score where these words stand close together or open a sentence. */
  readonly closeWords?: readonly Word[];
  /** The best documents gain this query's score. It changes their order, never the set. */
  readonly rerankBy?: Query;
  /** Each hit tells which of these it matches. */
  readonly probes?: readonly Query[];
  /** Each hit carries the stretches of its text that best hold these words, or else its beginning. */
  readonly excerptWords?: readonly Word[];
  /** At most this many for a hit. The default is 2. */
  readonly excerptCount?: number;
  readonly withScoreParts?: boolean;
}

/** A stored document without its text. */
export interface DocumentSummary extends DocumentFacts {
  readonly title: string;
  readonly description: string;
  readonly parts: readonly Part[];
}

/** Whole sentences of a document's text. Excerpts come in order and do not overlap. */
export interface Excerpt {
  /** Where it starts in the document's text. */
  readonly start: number;
  readonly text: string;
}

export interface ScorePart {
  readonly name: string;
  readonly value: number;
}

export interface Hit {
  readonly document: DocumentSummary;
  readonly score: number;
  /** One for each of the request's probes. */
  readonly matchedProbes: readonly boolean[];
  readonly excerpts: readonly Excerpt[];
  /** They add up to the score. */
  readonly scoreParts?: readonly ScorePart[];
  /** The hits of one group are consecutive. `total` counts its matching documents. */
  readonly group?: { readonly name: string; readonly total: number };
}

export interface FacetValue {
  readonly value: string;
  readonly count: number;
}

export type FacetField = 'area' | 'mime' | 'language' | 'year' | `attribute:${string}`;

/** The commonest values first, ties by value. A field with no value among the matches is left out. */
export type Facets = Partial<Record<FacetField, readonly FacetValue[]>>;

export const MAX_FACET_VALUES = 20;

export interface EngineResult {
  /** Exact, unless the request was for `onlyHits`. */
  readonly total: number;
  readonly totalGroups?: number;
  readonly hits: readonly Hit[];
  readonly facets: Facets;
}

export interface WordCount {
  readonly form: string;
  /** Approximate, and over all areas. */
  readonly documents: number;
}

export interface TitleEntry {
  readonly url: string;
  readonly title: string;
  /** The first few. Empty for a document that allows no snippet. */
  readonly headings: readonly string[];
}

export interface EngineStatus {
  /** Changes with every commit. */
  readonly revision: string;
  readonly documents: number;
  readonly attributeNames: readonly string[];
}

/** The reading side of an index. Every call sees one whole commit, the newest. */
export interface Engine {
  /** Throws an `unavailable` error when there is no index yet or it cannot be reached. */
  status(): Promise<EngineStatus>;
  search(request: EngineRequest): Promise<EngineResult>;
  /** For each word, the number of documents in the scope that hold it. Zones are not read. */
  countDocuments(words: readonly Word[], scope: Scope): Promise<number[]>;
  /** Whatever its area: the caller checks access. */
  fetchDocument(url: string): Promise<IndexDocument | undefined>;
  /** At most `limit` distinct forms, preferring common ones, in no order. */
  listWords(limit: number): Promise<WordCount[]>;
  /** At most `limit` documents of all areas. Other work goes on between the batches. */
  listTitles(limit: number): AsyncIterable<readonly TitleEntry[]>;
  close(): Promise<void>;
}
