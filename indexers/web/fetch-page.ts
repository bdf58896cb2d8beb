import { type Area, hasCredentials } from '../../config/config.js';
import { parseRefresh } from '../../parsers/html/head.js';
import { UNKNOWN_TYPE } from '../../parsers/registry.js';
import { withoutFragment } from '../../src/core/route.js';
import { normalizeUrl, readableUrl, splitQuery, targetOf } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';
import type { Crawl, FetchedPage, QueuedUrl, Validators } from './crawl.js';
import {
  type Answer,
  describeStatus,
  escapeHighBytes,
  type Head,
  header,
  headerValues,
  isRefusal,
  locationOf,
  NOT_MODIFIED,
  TOO_MANY_REQUESTS,
} from './http/answer.js';
import { FetchFailure } from './http/failure.js';
import { fileNameOf } from './http/file-name.js';
import type { Site } from './site.js';
import { isLoginUrl } from './url-kinds.js';

export type FetchOutcome =
  | { readonly kind: 'page'; readonly page: FetchedPage }
  | { readonly kind: 'unchanged' }
  | { readonly kind: 'verdict'; readonly verdict: Verdict };

export interface PageRequest {
  readonly queued: QueuedUrl;
  readonly area: Area;
  readonly site: Site;
  readonly canRead: Crawl['canRead'];
  /** Whether the rules allow a request for another URL of the site. */
  readonly mayRequest: (url: string) => boolean;
  readonly maxBytes: number;
  /** Even if it has not changed. */
  readonly needsBody?: boolean;
}

const WHOLE_DOCUMENT = new Set([200, 203]);
const PERMANENT_REDIRECTS = new Set([301, 308]);
const MAX_RETURNS = 2;
const MAX_DETOUR = 4;
const DOWNLOAD_TYPE = /download|attachment|save/i;

type Label = Pick<FetchedPage, 'contentType' | 'fileName'>;

/** Requests one URL, and says what the answer means for the index. */
export async function fetchPage(request: PageRequest): Promise<FetchOutcome> {
  const { queued } = request;
  try {
    const answer = await requestPage(request);
    if (answer.body) return outcomeOf(pageOf(answer, answer.body, request), queued.url);
    if (answer.status === NOT_MODIFIED && queued.validators) return { kind: 'unchanged' };
    return { kind: 'verdict', verdict: { ...verdictOf(answer, request), status: answer.status } };
  } catch (error) {
    if (!(error instanceof FetchFailure)) throw error;
    const state = error.kind === 'too-large' ? 'skipped' : 'failed';
    return {
      kind: 'verdict',
      verdict: { state, cause: error.kind, reason: error.message, evidence: 'none' },
    };
  }
}

/** Some sites let a visitor in only after a detour: to the page itself or to a check, which sets a cookie. */
async function requestPage(request: PageRequest): Promise<Answer> {
  const { queued, site, maxBytes } = request;
  const headers = request.needsBody ? {} : conditionsOf(queued.validators);
  const limit = { bytes: maxBytes, setting: 'Limits.DocumentSize' };
  const isWanted = (head: Head) => WHOLE_DOCUMENT.has(head.status) && labelOf(head, request) !== undefined;
  const bodyLimit = (head: Head) => (isWanted(head) ? limit : undefined);

  for (let url = withoutFragment(queued.url), returns = 0; ; returns++) {
    const answer = await site.request({ url, headers, bodyLimit });
    const wayBack = returns < MAX_RETURNS ? await followDetour(answer, url, request) : undefined;
    if (wayBack === undefined) return answer;
    url = wayBack;
  }
}

/** If redirects lead back to the page, its URL as the last of them spells it: that may hold a session. */
async function followDetour(first: Answer, start: string, request: PageRequest): Promise<string | undefined> {
  const { queued, site, mayRequest } = request;
  let answer = first;
  let url = start;
  for (let hops = 0; ; hops++) {
    const location = locationOf(answer);
    const next = location && URL.parse(location, url);
    if (!next || next.origin !== site.origin) return undefined;
    url = next.origin + next.pathname + next.search;
    const target = normalizeUrl(url) ?? url;
    if (target === withoutFragment(queued.url)) return url;
    const goesOn = hops < MAX_DETOUR && mayBeDetour(first, target, request) && mayRequest(target);
    if (!goesOn) return undefined;
    answer = await site.request({ url, bodyLimit: () => undefined });
  }
}

/** The target of an ordinary redirect waits in the queue, and would be requested twice. */
function mayBeDetour(first: Answer, target: string, { queued, area }: PageRequest): boolean {
  if (isLoginUrl(target, area.http.login)) return false;
  const namesPage = readableUrl(splitQuery(target)[1]).includes(readableUrl(targetOf(queued.url)));
  const isSuspect = header(first, 'set-cookie') !== undefined || namesPage;
  return queued.previous?.cause === 'redirect-loop' || (isSuspect && !PERMANENT_REDIRECTS.has(first.status));
}

/** What a body is to be read as; undefined if no parser would read it. */
function labelOf(head: Head, { queued, area, canRead }: PageRequest): Label | undefined {
  const contentType = header(head, 'content-type');
  const fileName = fileNameOf(head, area.charset);
  if (canRead(queued.url, contentType, fileName)) return { contentType, fileName };
  // Scripts that hand out files give them all one type, to make a browser save them.
  const goesByName = fileName !== undefined || DOWNLOAD_TYPE.test(contentType ?? '');
  return goesByName && canRead(queued.url, UNKNOWN_TYPE, fileName)
    ? { contentType: UNKNOWN_TYPE, fileName }
    : undefined;
}

function conditionsOf({ etag, lastModified }: Validators = {}): Record<string, string> {
  const headers: Record<string, string> = {};
  // Apache adds a suffix to the tag of a compressed page, and then knows only the tag without it.
  const plainTag = etag?.replace(/-(?:gzip|br)"$/, '"');
  if (etag) headers['if-none-match'] = plainTag === etag ? etag : `${etag}, ${plainTag}`;
  if (lastModified) headers['if-modified-since'] = lastModified;
  return headers;
}

/** An empty answer with a `Refresh` header is a redirect, with nothing to parse. */
function outcomeOf(page: FetchedPage, url: string): FetchOutcome {
  const target = page.bytes.length === 0 && page.refresh && normalizeUrl(page.refresh.href, url);
  if (!target || target === url || !target.startsWith('http')) return { kind: 'page', page };
  const reason = `its Refresh header redirects to ${target}`;
  const verdict = { state: 'redirect', cause: 'meta-refresh', reason, target, evidence: 'gone' } as const;
  return { kind: 'verdict', verdict };
}

function pageOf(head: Head, bytes: Buffer, request: PageRequest): FetchedPage {
  const { url } = request.queued;
  const location = header(head, 'content-location');
  const refresh = header(head, 'refresh');
  const canonical = /<([^<>]*)>[^<,]*;\s?rel="?canonical\b/i.exec(headerValues(head, 'link').join(','))?.[1];
  return {
    status: head.status,
    bytes,
    ...labelOf(head, request),
    refresh: refresh === undefined ? undefined : parseRefresh(escapeHighBytes(refresh)),
    etag: header(head, 'etag'),
    lastModified: header(head, 'last-modified'),
    robotsHeaders: headerValues(head, 'x-robots-tag'),
    location: location && normalizeUrl(escapeHighBytes(location), url),
    canonical: canonical && normalizeUrl(canonical, url),
  };
}

function verdictOf(answer: Answer, request: PageRequest): Verdict {
  const { status } = answer;
  const reason = describeStatus(answer);
  const location = locationOf(answer);
  if (location) return redirectVerdict(answer, location, request);
  if (WHOLE_DOCUMENT.has(status)) {
    const type = header(answer, 'content-type') ?? 'its type';
    return {
      state: 'skipped',
      cause: 'unsupported',
      reason: `no parser reads ${type}`,
      evidence: 'forbidden',
    };
  }
  if (status === 404 || status === 410) {
    return { state: 'failed', cause: 'not-found', reason, evidence: 'gone' };
  }
  if (isRefusal(answer)) {
    const detail = hasCredentials(request.area)
      ? 'the credentials were not accepted'
      : 'no credentials are set';
    return { state: 'failed', cause: 'refused', reason: `${reason}: ${detail}`, evidence: 'refused' };
  }
  if (status === 400 && request.site.origin.startsWith('https:') && !request.area.http.certFile) {
    const hint = 'nginx also answers so when it wants a client certificate (CertFile)';
    return { state: 'failed', cause: 'http-error', reason: `${reason}; ${hint}`, evidence: 'none' };
  }
  if (status === TOO_MANY_REQUESTS) return { state: 'failed', cause: 'busy', reason, evidence: 'none' };
  return { state: 'failed', cause: status >= 500 ? 'server-error' : 'http-error', reason, evidence: 'none' };
}

function redirectVerdict(answer: Answer, location: string, { queued, area }: PageRequest): Verdict {
  const target = normalizeUrl(location, queued.url);
  const status = describeStatus(answer);
  if (!target?.startsWith('http')) {
    return { state: 'failed', cause: 'bad-answer', reason: `${status} to no web address`, evidence: 'none' };
  }
  if (target === queued.url) {
    return {
      state: 'failed',
      cause: 'redirect-loop',
      reason: 'it redirects to itself in a loop',
      evidence: 'none',
    };
  }
  if (isLoginUrl(target, area.http.login) && !isLoginUrl(queued.url, area.http.login)) {
    const [loginPage] = target.split('?');
    const reason = `it redirects to a login page, ${loginPage}`;
    return { state: 'failed', cause: 'login', reason, evidence: 'suspected' };
  }
  const evidence = PERMANENT_REDIRECTS.has(answer.status) ? 'gone' : 'none';
  return { state: 'redirect', cause: 'redirect', reason: `${status} to ${target}`, target, evidence };
}
