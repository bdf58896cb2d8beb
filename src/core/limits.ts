export const MEGABYTE = 1024 * 1024;

/** Sizes are in bytes and times in seconds. `config/schema/limits.ts` says what each one bounds. */
export const DEFAULT_LIMITS = {
  documentSize: 100 * MEGABYTE,
  textLength: 20_000_000,
  linksPerPage: 50_000,
  parseTime: 60,
  parseMemory: 700 * MEGABYTE,
  archiveDepth: 5,
  archiveMembers: 10_000,
  unpackedSize: 400 * MEGABYTE,

  urlLength: 2048,
  redirects: 10,
  /** 0 means no limit. */
  linkDepth: 0,
  pathDepth: 32,
  segmentRepeats: 3,
  queryParameters: 32,
  urlsPerPattern: 1_000_000,
  barrenPages: 200,
  retryAfter: 300,
  renderTime: 30,

  /** 0 means no limit. */
  requestsPerSecond: 2000,
  searchTime: 2,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;
