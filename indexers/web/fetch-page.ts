import { type Area, hasCredentials } from '../../config/config.js';
import { normalizeUrl, originOf, readableUrl } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';
import type { Crawl, FetchedPage, QueuedUrl, Validators } from './crawl.js';
import {
  type Answer,
  describeStatus,
  type Head,
  header,
  headerValues,
  isRefusal,
  locationOf,
  NOT_MODIFIED,
  TOO_MANY_REQUESTS,
} from './http/answer.js';
import { FetchFailure } from './http/failure.js';
import type { Site } from './site.js';
import { isLoginUrl } from './url-kinds.js';

export type Outcome =
  | { readonly kind: 'page'; readonly page: FetchedPage }
  | { readonly kind: 'unchanged' }
  | { readonly kind: 'verdict'; readonly verdict: Verdict };

export interface PageRequest {
  readonly queued: QueuedUrl;
  readonly area: Area;
  readonly site: Site;
  readonly canRead: Crawl['canRead'];
  readonly maxBytes: number;
}

const WHOLE_DOCUMENT = new Set([200, 203]);
const PERMANENT_REDIRECTS = new Set([301, 308]);
const MAX_SELF_REDIRECTS = 2;

/** Requests one URL, and says what the answer means for the index. */
export async function fetchPage(request: PageRequest): Promise<Outcome> {
  const { queued } = request;
  try {
    const answer = await requestPage(request);
    if (answer.body) return { kind: 'page', page: pageOf(answer, answer.body, queued.url) };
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

/** Some sites send a page to itself first, with a new cookie or a session parameter. */
async function requestPage({ queued, site, canRead, maxBytes }: PageRequest): Promise<Answer> {
  const headers = conditionsOf(queued.validators);
  const limit = { bytes: maxBytes, setting: 'Limits.DocumentSize' };
  const isWanted = (head: Head) =>
    WHOLE_DOCUMENT.has(head.status) && canRead(queued.url, header(head, 'content-type'), fileNameOf(head));
  const bodyLimit = (head: Head) => (isWanted(head) ? limit : undefined);

  for (let { url } = queued, hops = 0; ; hops++) {
    const answer = await site.request({ url, headers, bodyLimit });
    const location = locationOf(answer);
    if (!location || normalizeUrl(location, url) !== queued.url || hops === MAX_SELF_REDIRECTS) return answer;
    const { pathname, search } = new URL(location, url);
    url = originOf(url) + pathname + search;
  }
}

function conditionsOf({ etag, lastModified }: Validators = {}): Record<string, string> {
  const headers: Record<string, string> = {};
  // Apache adds a suffix to the tag of a compressed page, and then knows only the tag without it.
  const plainTag = etag?.replace(/-(?:gzip|br)"$/, '"');
  if (etag) headers['if-none-match'] = plainTag === etag ? etag : `${etag}, ${plainTag}`;
  if (lastModified) headers['if-modified-since'] = lastModified;
  return headers;
}

function pageOf(head: Head, bytes: Buffer, url: string): FetchedPage {
  const canonical = /<([^<>]*)>[^<,]*;\s?rel="?canonical\b/i.exec(headerValues(head, 'link').join(','))?.[1];
  return {
    status: head.status,
    bytes,
    contentType: header(head, 'content-type'),
    fileName: fileNameOf(head),
    etag: header(head, 'etag'),
    lastModified: header(head, 'last-modified'),
    robotsHeaders: headerValues(head, 'x-robots-tag'),
    canonical: canonical && normalizeUrl(canonical, url),
  };
}

/** Servers write a name that is not ASCII in the way of RFC 6266, with bare escapes, or as raw UTF-8. */
function fileNameOf(head: Head): string | undefined {
  const disposition = header(head, 'content-disposition');
  if (disposition === undefined) return undefined;
  const [, quoted, bare] = /filename ?= ?(?:"([^"]*)"|([^;]*))/i.exec(disposition) ?? [];
  const written = /filename\* ?= ?"?utf-8'[\w-]*'([^;"]+)/i.exec(disposition)?.[1] ?? quoted ?? bare;
  return written && readableUrl(Buffer.from(written.trim(), 'latin1').toString());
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
    return { state: 'failed', cause: 'login', reason, evidence: 'none' };
  }
  const evidence = PERMANENT_REDIRECTS.has(answer.status) ? 'gone' : 'none';
  return { state: 'redirect', cause: 'redirect', reason: `${status} to ${target}`, target, evidence };
}
