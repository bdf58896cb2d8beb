import type { ParsedDocument } from '../../parsers/document.js';
import type { PageLayout } from '../../parsers/settings.js';
import type { UrlState } from '../../src/catalog/url-row.js';
import type { Verdict } from '../verdict.js';

/** Stands in the catalog for the parser of a rendered page. */
export const RENDERED = 'html, rendered';

/** What a conditional request sends. */
export interface Validators {
  readonly etag?: string;
  readonly lastModified?: string;
}

/** A URL that a source has come across, in normal form. */
export interface Discovery {
  readonly url: string;
  /** The page or sitemap that holds it. Absent for a start URL. */
  readonly referrer?: string;
  /** Links away from a start URL. */
  readonly depth: number;
  /** A sitemap's `lastmod`, in milliseconds since 1970. */
  readonly lastmod?: number;
}

export interface QueuedUrl extends Discovery {
  /** The prefix of its area. */
  readonly prefix: string;
  /** As the last run left it; `queued` if it has never been tried. */
  readonly state: UrlState;
  /** Why it gave no document the last time. */
  readonly previous?: Pick<Verdict, 'cause' | 'reason' | 'rule'>;
  /** Its copy in the index came from the browser. */
  readonly wasRendered?: boolean;
  /** Absent when the body is needed whether or not it has changed. */
  readonly validators?: Validators;
}

/**
 * The URLs of the crawled areas, on disk. In each run it gives out every known URL once, and every
 * added one once: first those never tried, in the order of their discovery. So the links of an
 * unchanged page need not be added again.
 */
export interface CrawlQueue {
  /**
   * Gives those that were new. It drops a URL that no crawled area covers. Add a page's links as soon as
   * it is accepted, so that the page is never committed without them.
   */
  add(discoveries: readonly Discovery[]): Discovery[];
  /** Whether the catalog has this URL, in any state. */
  has(url: string): boolean;
  /**
   * Up to `limit` URLs of one origin. Empty when none waits now; `add` may bring more. Those that the
   * config rules out are recorded and not given.
   */
  take(origin: string, limit: number): QueuedUrl[];
}

/** A whole 2xx answer, with its content encoding undone. */
export interface FetchedPage extends Validators {
  readonly status: number;
  readonly bytes: Uint8Array;
  readonly contentType?: string;
  /** From `Content-Disposition`. */
  readonly fileName?: string;
  /** From the `Link` header, in normal form. The page's own outranks it. */
  readonly canonical?: string;
  /** From the `Refresh` header. The page's own outranks it. */
  readonly refresh?: ParsedDocument['refresh'];
  /** From the preset of its platform. */
  readonly layout?: PageLayout;
  readonly ignoresMetaRobots?: boolean;
  /** Indexed as its keywords. */
  readonly otherNames?: readonly string[];
  /** Its document can change while its own answer does not, so its validators are not kept. */
  readonly isVolatile?: boolean;
  /** From `Content-Location`, in normal form. */
  readonly location?: string;
  /** Its bytes are what the browser has made of it. */
  readonly isRendered?: boolean;
  /** It should have been rendered. */
  readonly lacksBrowser?: boolean;
  /** Its links are not to be followed. */
  readonly isDeadEnd?: boolean;
  /** One string for each `X-Robots-Tag` header. */
  readonly robotsHeaders: readonly string[];
}

/** What a crawler needs to know of a page once it has been parsed. URLs are in normal form. */
export interface PageReading {
  /** Distinct. What `nofollow` or the area's mode forbids is already left out. */
  readonly links: readonly string[];
  /** To be queued like a link. The run decides which of the two is indexed. */
  readonly canonical?: string;
  /** The target of a meta refresh, to be queued like a redirect's. */
  readonly refresh?: string;
  /** A hash of the main text. 0 with no text. */
  readonly textHash: number;
  /** A hash of the main text without its digits, which tells a calendar from real pages. 0 with no text. */
  readonly wordsHash: number;
  readonly isLoginForm: boolean;
}

/** A page that has been parsed, and that the index has not heard of yet. */
export interface ParsedAnswer extends PageReading {
  /** Absent if it forbids indexing, only redirects, or is a file that has not changed. */
  readonly document?: { readonly title: string; readonly text: string };
  /** Hands it to the index; with a verdict, only its links are kept. Queue those in the same turn. */
  accept(verdict?: Verdict): void;
}

/**
 * What the run offers the crawler. Each URL that is taken from the queue gets one call of `accept`,
 * `unchanged` or `record`; one that gets none stays as it was. The run applies the `Update` mode,
 * the controls inside pages, duplicates and removals. A login form never replaces a document.
 */
export interface Crawl {
  /** Once it is aborted, the source gives up its requests, records nothing of them, and returns. */
  readonly signal: AbortSignal;
  /** The prefixes of the crawled areas that this run passes over. */
  readonly prefixes: readonly string[];
  readonly queue: CrawlQueue;
  /** Whether a body of this type would be read. If not, record `unsupported` and do not download it. */
  canRead(url: string, contentType?: string, fileName?: string): boolean;
  /** Await it before the connection's next request: that is the back-pressure. */
  parse(queued: QueuedUrl, page: FetchedPage): Promise<ParsedAnswer>;
  /** The answer was 304. */
  unchanged(queued: QueuedUrl): void;
  record(queued: QueuedUrl, verdict: Verdict): void;
  /**
   * Call it at the end. Where a removal depends on whether the site still answers normally, it asks again
   * for a few pages that were read in this run. `fetch` gives undefined for any answer but a page or 304.
   */
  recheck(fetch: (queued: QueuedUrl) => Promise<FetchedPage | 'unchanged' | undefined>): Promise<void>;
  /** The pass over this area missed something that matters. The run exits with 1 and prints `reason`. */
  incomplete(prefix: string, reason: string): void;
  /** A line for the summary, such as the limit that ended a trap. */
  note(text: string): void;
  /** What outlives a run, such as the last good robots.txt of an origin. */
  recall(key: string): string | undefined;
  remember(key: string, value: string): void;
}
