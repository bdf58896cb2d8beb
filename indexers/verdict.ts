/** What a verdict proves about a document that is already in the index. */
export type Evidence =
  /** Nothing: a timeout, a 5xx, a first temporary redirect, a failed login. The document stays. */
  | 'none'
  /**
   * A demand to log in, or a temporary redirect in a second run in a row. An expired session or an outage
   * looks the same, so it counts as a refusal only if pages that were read earlier still read at the end.
   */
  | 'suspected'
  /** 404 or 410; 301 or 308, unless it leads to a login page; a file that is no longer there. */
  | 'gone'
  /** 401, 403 or no permission. It counts only while the rest of the area reads normally. */
  | 'refused'
  /** The source itself now rules it out: robots.txt, `noindex`, a format that we do not read. */
  | 'forbidden'
  /** The config rules it out. Such a removal is never held back. */
  | 'config';

/** Why a URL gave no document. None of its texts may hold a secret. */
export interface Verdict {
  readonly state: 'skipped' | 'failed' | 'redirect';
  /** Stable and in kebab case, such as `robots`, `not-found` or `timeout`. The summary groups by it. */
  readonly cause: string;
  /** A plain phrase for the operator. */
  readonly reason: string;
  /** The deciding rule, with its file and line. */
  readonly rule?: string;
  /** The HTTP status of the answer, if there was one. */
  readonly status?: number;
  /** Where a redirect leads. */
  readonly target?: string;
  readonly evidence: Evidence;
}
