import type { UrlState } from '../../src/catalog/url-row.js';
import type { Caller } from '../../src/core/acl.js';
import type { AreaReport, BrokenLink, CauseCount } from '../report.js';

/** Why a URL is or is not in the index. Times are ISO 8601. */
export interface Explanation {
  readonly url: string;
  /** `unknown` is a URL that no run has come across, and that no rule keeps out. */
  readonly state: UrlState | 'unknown';
  readonly reason: string;
  readonly cause?: string;
  /** What is amiss with an indexed document, such as a text that was cut short. `reason` says it too. */
  readonly note?: string;
  /** A search can find it, if only by its name or by an older copy. */
  readonly searchable: boolean;
  /** Set when `yserver hide` has taken it down. */
  readonly hidden?: true;
  /** Whether the person who was asked about finds it. */
  readonly visible?: boolean;
  /** The rule or the ACL entry that decides `visible`. */
  readonly access?: string;
  readonly area?: string;
  readonly referrer?: string;
  /** The deciding rule, with its file and line. */
  readonly rule?: string;
  /** Where it redirects, or the page that stands for this duplicate. */
  readonly target?: string;
  /** The HTTP status of the last answer. */
  readonly status?: number;
  readonly checkedAt?: string;
  readonly mime?: string;
  readonly parser?: string;
  readonly charset?: string;
  /** The other URLs that a bare file name, or a path in other letter case, may stand for. */
  readonly namesakes?: readonly string[];
}

export interface AreaStatus {
  readonly name: string;
  readonly prefix: string;
  /** A document whose last check failed counts as both `indexed` and `failed`. */
  readonly urls: Readonly<Record<UrlState, number>>;
  /** How many removals and replacements wait for a confirmation. */
  readonly heldBack: number;
  /** A run is passing over it now, whoever started that. */
  readonly isRunning: boolean;
  /** It is `interrupted`, with no counts, while it runs and if it was killed. */
  readonly lastRun?: AreaReport;
}

/** A read-only view of the catalog. It works while an indexer runs, and before the first run. */
export interface Inspector {
  /** Takes a URL in any spelling, a path on disk or as results show it, or a file's name. With a caller, it also says whether that one may see it. */
  explain(urlOrPath: string, caller?: Caller): Explanation;
  /** In byte order. A document whose last check failed is both `indexed` and `failed`. */
  urls(state: UrlState): Iterable<string>;
  areas(): AreaStatus[];
  /** Skips and failures by cause, the commonest first. `offset` passes over that many examples of each. */
  causes(examplesEach?: number, offset?: number): CauseCount[];
  brokenLinks(limit?: number, referrersEach?: number): BrokenLink[];
  close(): void;
}
