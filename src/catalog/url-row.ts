export const URL_STATES = ['indexed', 'skipped', 'failed', 'duplicate', 'redirect', 'queued'] as const;

export type UrlState = (typeof URL_STATES)[number];

/** Why a URL gave no document the last time. A row that is `indexed` all the same has an older copy. */
export interface VerdictColumns {
  readonly cause: string | null;
  readonly reason: string | null;
  readonly rule: string | null;
  /** The HTTP status of the last answer. */
  readonly status: number | null;
  /** Where it redirects, or the page that stands for this duplicate. */
  readonly target: string | null;
}

/** What is known of a URL's content, and how to tell that it has changed. */
export interface ContentColumns {
  /** The settings that it was read with, and a file's size and times. Null when it must be read again. */
  readonly version: string | null;
  readonly etag: string | null;
  readonly lastModified: string | null;
  /** Equal checksums give equal documents, whatever the validators say. */
  readonly checksum: string | null;
  /** Of a crawled page's whole text. Pages that share it are duplicates. */
  readonly textHash: string | null;
  /** Another URL of its area that the page names with `rel="canonical"`. */
  readonly canonical: string | null;
  /** Of its row of outgoing links. Null when it has none. */
  readonly linksHash: number | null;
  readonly mime: string | null;
  readonly parser: string | null;
  readonly charset: string | null;
  /** What is amiss in a document that was indexed, such as a text that was cut short. */
  readonly note: string | null;
}

export interface UrlRow extends VerdictColumns, ContentColumns {
  readonly id: number;
  readonly url: string;
  readonly area: number;
  readonly state: UrlState;
  /** The index holds a document for it, if only its name. */
  readonly searchable: 0 | 1;
  readonly referrer: string | null;
  readonly depth: number;
  /** From a sitemap. */
  readonly lastmod: number | null;
  /** The number of the run that last wrote this row. Runs are counted, because clocks jump. */
  readonly run: number;
  readonly checkedAt: number | null;
  /** That of its document in the index. Empty until a run has stamped it. */
  readonly acl: string;
  /** What a result links to, if that is not `url`. */
  readonly link: string | null;
  /** When the source last confirmed an old copy that is now kept although its check fails. */
  readonly readAt: number | null;
}

/** The cause of a document that stays until its removal or replacement is confirmed. */
export const HELD_BACK = 'held-back';

export const NO_VERDICT: VerdictColumns = {
  cause: null,
  reason: null,
  rule: null,
  status: null,
  target: null,
};

export const NO_CONTENT: ContentColumns = {
  version: null,
  etag: null,
  lastModified: null,
  checksum: null,
  textHash: null,
  canonical: null,
  linksHash: null,
  mime: null,
  parser: null,
  charset: null,
  note: null,
};

/** The row of a URL that has never been tried. */
export function queuedRow(id: number, url: string, area: number): UrlRow {
  return { ...QUEUED, id, url, area };
}

const QUEUED: UrlRow = {
  id: 0,
  url: '',
  area: 0,
  state: 'queued',
  searchable: 0,
  referrer: null,
  depth: 0,
  lastmod: null,
  run: 0,
  checkedAt: null,
  ...NO_VERDICT,
  ...NO_CONTENT,
  acl: '',
  link: null,
  readAt: null,
};

export const URL_COLUMNS = Object.keys(QUEUED) as (keyof UrlRow)[];
