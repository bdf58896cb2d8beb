import type { Config } from '../../config/config.js';
import type { Caller } from '../core/acl.js';
import type { Place, Span } from '../core/document.js';
import type { EngineStatus, FacetValue, Grouping } from '../engine/engine.js';

export type { Caller };

export interface SearchRequest {
  /** As the person typed it. With no words and no filters, nothing is found. */
  readonly text: string;
  /** Counts from 0. */
  readonly page?: number;
  /** Results on a page, or groups with a `grouping`: 10 unless given, at most 100. */
  readonly numdoc?: number;
  readonly order?: 'relevance' | 'newest' | 'oldest';
  /** Queries such as `mime:pdf` that every result must also match. They are never corrected or relaxed. */
  readonly filters?: readonly string[];
  readonly grouping?: Grouping;
  /** The most snippets of a result: 2 unless given, at most 5. */
  readonly passages?: number;
  /** `all` lists each copy of a text by itself. So does a grouping. */
  readonly copies?: 'fold' | 'all';
  /** The reader's, as a two-letter code. Of a document's translations, the one in it comes first. */
  readonly language?: string;
  /** The most values of a facet: 20 unless given, at most 1,000. */
  readonly facetValues?: number;
  /** Adds the parts of each score. */
  readonly explain?: boolean;
  /** False searches for what was typed, and offers no correction. */
  readonly correct?: boolean;
  /** False searches by words alone, although the config has `Semantic`. */
  readonly semantic?: boolean;
}

export interface ReadOptions {
  /** Stops the work. The call then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** Plain text, never HTML. */
export interface MarkedText {
  readonly text: string;
  /** The matched words, in order and never overlapping. */
  readonly marks: readonly Span[];
}

export interface Snippet extends MarkedText {
  /** Where it begins in the stored text. One from the description has none. */
  readonly start?: number;
  /** Where it is, outermost first, in a document that has pages, sheets, slides or attachments. */
  readonly places?: readonly Place[];
}

export interface ScorePart {
  readonly name: string;
  readonly value: number;
}

export interface SearchResult {
  readonly url: string;
  /** Only for a record that has a link of its own as `url`: the URL by which the index knows it. */
  readonly id?: string;
  /** The URL as people read it: decoded, and for a file its path, under the area's `DisplayPrefix` if it has one. */
  readonly address: string;
  /** The last part of the address for a document that has no title. */
  readonly title: string;
  readonly titleMarks: readonly Span[];
  readonly score: number;
  readonly mime: string;
  /** ISO 8601. */
  readonly modified: string | null;
  readonly area: string;
  /** A list only where an attribute has several values. */
  readonly attributes: Readonly<Record<string, string | readonly string[]>>;
  /** The words of a relaxed query that the document lacks, as they were typed. */
  readonly missing: readonly string[];
  /** Empty for a document that allows no snippet. */
  readonly snippets: readonly Snippet[];
  /** Empty for a document that allows no snippet. */
  readonly description: string;
  /** Where the best match is, outermost first. Empty for a document in one piece. */
  readonly places: readonly Place[];
  /** Append it to a link to the document to open it at the match: `#page=3` in a PDF, otherwise empty. */
  readonly fragment: string;
  /** In bytes. */
  readonly size: number;
  readonly charset: string | null;
  /** A two-letter code. */
  readonly language: string | null;
  /** The stored copy is not shown. */
  readonly noArchive: boolean;
  /** `/file` does not send it, because of the files in it. */
  readonly noOriginal?: boolean;
  /** It has none of the words, and was found by its meaning. Its snippet is the passage that is nearest. */
  readonly semantic?: true;
  /** The first 100 other matches with the same text. */
  readonly copies: readonly { readonly url: string; readonly address: string }[];
  /** The `url` of an earlier result on the same page, of which this is another edition. */
  readonly editionOf?: string;
  /** True for a best bet. */
  readonly pinned: boolean;
  /** With a grouping. The results of a group are consecutive; `total` counts its matching documents. */
  readonly group?: { readonly name: string; readonly total: number };
  /** With `explain`. The parts add up to the score. */
  readonly explanation?: readonly ScorePart[];
}

export interface Correction {
  /** The whole query, corrected. */
  readonly text: string;
  /** True if the results are those of the corrected query; false if it is only offered. */
  readonly applied: boolean;
}

/** The body of `/search`. */
export interface SearchResponse {
  /** Exact. A result counts once, with all its copies. */
  readonly total: number;
  /** With a grouping. */
  readonly totalGroups?: number;
  /** True if documents with only some of the words are among the results. */
  readonly relaxed: boolean;
  readonly correction: Correction | null;
  readonly results: readonly SearchResult[];
  /** By `area`, `folder`, `mime`, `lang`, `year` and each attribute's name. `facetFilter` turns a value into a filter. */
  readonly facets: Readonly<Record<string, readonly FacetValue[]>>;
}

export interface Suggestion {
  readonly text: string;
  /** The document with this title or heading. A completion of the typed words has none. */
  readonly url?: string;
}

/** The stored copy of a document. In `text`, a line feed ends a block. */
export interface MarkedDocument extends MarkedText {
  readonly url: string;
  readonly id?: string;
  readonly address: string;
  readonly title: string;
  readonly titleMarks: readonly Span[];
  readonly mime: string;
  readonly modified: string | null;
  readonly area: string;
  readonly language: string | null;
  /** Whole blocks of `text`. */
  readonly headings: readonly Span[];
  /** Where each page, sheet, slide or attachment starts in `text`. */
  readonly parts: readonly { readonly start: number; readonly places: readonly Place[] }[];
}

export interface IndexedFile {
  readonly url: string;
  /** What its result links to, if that is not `url`. */
  readonly link?: string;
  readonly mime: string;
  readonly charset: string | null;
  readonly area: string;
  readonly size: number;
  /** For an archive or a message, when its file was written. */
  readonly modified?: number;
  readonly noOriginal?: boolean;
  /** It was read before the last change of `Exclude`. */
  readonly predatesExclude?: boolean;
}

/**
 * The one search service. A caller that is left out has no groups, and so sees the `Everyone` areas.
 * Methods throw a `YserverError`: of kind `usage` past a limit, and `unavailable` with no index.
 */
export interface Searcher {
  search(request: SearchRequest, caller?: Caller, options?: ReadOptions): Promise<SearchResponse>;
  /** The first call waits for the suggestion index, unless `warmUp` has built it. */
  suggest(text: string, caller?: Caller): Promise<Suggestion[]>;
  /** Marks the words of the query `text`. Undefined if the document is absent, hidden or `noarchive`. */
  markedDocument(
    url: string,
    text: string,
    caller?: Caller,
    options?: ReadOptions,
  ): Promise<MarkedDocument | undefined>;
  /** Undefined unless the URL is indexed and visible to the caller, and for a mailbox with a hidden message. */
  findIndexed(url: string, caller?: Caller): Promise<IndexedFile | undefined>;
  /** Counts all areas, so it is not for callers' eyes. */
  status(): Promise<EngineStatus>;
  /**
   * Why search by meaning does not work now, if it is on and does not. It may name files and hosts. With
   * `probe: false` the model is not tried, so it tells only of a failure that the last search has met.
   */
  semanticProblem(options?: { readonly probe?: boolean }): Promise<string | undefined>;
  /** Builds what suggestions and correction need, in the background. For a server; it never rejects. */
  warmUp(): Promise<void>;
  /** Areas, access, weights, synonyms and best bets follow this config from now on. The index stays the same. */
  useConfig(config: Config): void;
  close(): Promise<void>;
}
