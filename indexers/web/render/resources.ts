/**
 * Answers the requests of a page in the browser, under the crawler's rules: robots.txt, the pace and the proxy,
 * credentials only for their own origin, no private address outside the config, and no change while signed in.
 * Nothing from an area with another `Access` is given, since the page would carry it into its own.
 */
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { type Area, type Config, findArea, hasCredentials } from '../../../config/config.js';
import { MEGABYTE } from '../../../src/core/limits.js';
import { normalizeUrl, originOf, splitQuery } from '../../../src/core/url.js';
import {
  type Answer,
  describeStatus,
  header,
  headerValues,
  isRefusal,
  TOO_MANY_REQUESTS,
} from '../http/answer.js';
import { FetchFailure } from '../http/failure.js';
import type { Home, Network } from '../http/network.js';
import { respellingVerdict } from '../respelling.js';
import { fetchRobots } from '../robots/fetch.js';
import type { RobotsPolicy } from '../robots/policy.js';
import { policyOf } from '../robots/verdicts.js';
import type { Site, Sites } from '../site.js';
import { findAction } from '../url-kinds.js';

const CACHED_BYTES = 64 * MEGABYTE;
const MAX_REQUESTS_PER_PAGE = 1000;
/** Pictures, fonts, beacons and endless streams add no text. */
const WANTED_TYPES = new Set(['Script', 'XHR', 'Fetch', 'Other', 'Preflight']);
const READING_METHODS = new Set(['GET', 'HEAD']);
const CRAWLERS_HEADER =
  /^(?:host|user-agent|connection|content-length|accept-encoding|if-.*|sec-.*|proxy-.*)$/;
/** The crawler keeps the cookies, and has undone the framing. A report would be a request of the browser's own. */
const SPENT_HEADER =
  /^(?:set-cookie|content-(?:length|encoding)|transfer-encoding|www-authenticate|report.*|nel)$/;
const KEPT_BY_THE_TAB = { name: 'cache-control', value: 'max-age=86400' };
/** Scripts wait for their styles, but the text does not depend on them. */
const EMPTY_STYLE: Resource = {
  status: 200,
  headers: [
    { name: 'content-type', value: 'text/css' },
    { name: 'access-control-allow-origin', value: '*' },
    KEPT_BY_THE_TAB,
  ],
  body: Buffer.alloc(0),
};

export interface BrowserRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body?: Buffer;
  /** As the DevTools protocol names it, such as `Script` or `XHR`. */
  readonly type: string;
}

export interface Resource {
  readonly status: number;
  readonly headers: { name: string; value: string }[];
  readonly body: Buffer;
}

/** What one page has asked for, and how that went. */
export class PageLoad {
  readonly ending = new AbortController();
  requests = 0;
  /** The pauses that hosts want before these requests, in seconds. */
  pauses = 0;
  /** The first request that was refused or has failed, as a phrase. */
  problem?: string;
  /** The same for a passing failure of the page's own site, after which the page may show only an error. */
  outage?: string;

  constructor(
    readonly area: Area,
    readonly site: Site,
  ) {}
}

interface Destination {
  readonly home: Home;
  /** Undefined if robots.txt cannot be read. */
  readonly policy?: RobotsPolicy;
}

export class Resources {
  private readonly scripts = new Map<string, Promise<Answer>>();
  private readonly cache = new LRUCache<string, Answer>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ body }, key) => (body?.length ?? 0) + key.length,
  });
  private readonly strangers = new Map<string, Promise<Destination>>();

  constructor(
    private readonly config: Config,
    private readonly network: Network,
    private readonly sites: Sites,
  ) {}

  /** Undefined for a request that is refused or has failed. */
  async load(request: BrowserRequest, page: PageLoad): Promise<Resource | undefined> {
    if (request.type === 'Stylesheet') return EMPTY_STYLE;
    const url = normalizeUrl(request.url);
    if (!WANTED_TYPES.has(request.type) || !url?.startsWith('http') || url.endsWith('/favicon.ico'))
      return undefined;
    // A query may hold a token.
    const [address] = splitQuery(url);
    const isOwn = originOf(url) === page.site.origin || this.sites.covering(url) !== undefined;
    try {
      const answer = await this.fetch(url, request, page);
      if (answer.status >= 400) page.problem ??= `${address} answers ${describeStatus(answer)}`;
      if (isOwn && isOutage(answer, page.area))
        page.outage ??= `${address} answers ${describeStatus(answer)}`;
      return resourceOf(answer, request.type === 'Script' && answer.status === 200);
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      if (error.kind === 'withdrawn') return undefined;
      page.problem ??= `${address} was not loaded: ${error.message}`;
      if (isOwn && error.kind !== 'outside') page.outage ??= `${address} was not loaded: ${error.message}`;
      return undefined;
    }
  }

  private async fetch(url: string, request: BrowserRequest, page: PageLoad): Promise<Answer> {
    const objection = this.objectionTo(url, request, page);
    if (objection) throw new FetchFailure('outside', objection);
    const { home, policy } = await this.destinationOf(url, page);
    if (policy === undefined)
      throw new FetchFailure('unreachable', 'the robots.txt of its host cannot be read');
    const { allowed, rule } = policy.check(url);
    if (!allowed) throw new FetchFailure('outside', `robots.txt forbids it with "${rule?.text}"`);

    const { method, body, type } = request;
    const key = `${page.area.prefix} ${request.url}`;
    const cached = method === 'GET' ? this.cache.get(key) : undefined;
    if (cached) return cached;
    page.pauses += this.network.host(home.origin).gapAt(home.options);
    const limit = { bytes: this.config.limits.documentSize, setting: 'Limits.DocumentSize' };
    const { pathname, search } = new URL(request.url);
    const headers = headersFor(request, home, page);
    const outgoing = { url: home.origin + pathname + search, method, headers, body, bodyLimit: () => limit };
    if (type === 'Script') return this.shared(key, () => home.request(outgoing));
    const answer = await home.request({ ...outgoing, signal: page.ending.signal });
    if (method === 'GET' && isStaticFile(answer)) this.cache.set(key, answer);
    return answer;
  }

  /** All tabs ask for the same scripts at once. */
  private async shared(key: string, request: () => Promise<Answer>): Promise<Answer> {
    const underWay = this.scripts.get(key) ?? request().finally(() => this.scripts.delete(key));
    this.scripts.set(key, underWay);
    const answer = await underWay;
    if (answer.status < 500) this.cache.set(key, answer);
    return answer;
  }

  private objectionTo(url: string, { method, type }: BrowserRequest, page: PageLoad): string | undefined {
    if (++page.requests > MAX_REQUESTS_PER_PAGE)
      return `the page makes over ${MAX_REQUESTS_PER_PAGE} requests`;
    const spelledAs = respellingVerdict(
      url,
      findArea(this.config, url) ?? page.area,
      this.config.areas,
    )?.target;
    const area = findArea(this.config, spelledAs ?? url) ?? page.area;
    if (area.access !== 'Everyone' && !isDeepStrictEqual(area.access, page.area.access)) {
      return 'it lies in an area with another Access';
    }
    const isGuarded = [area, page.area].some((each) => hasCredentials(each) && !each.followActionLinks);
    const mayChange = !READING_METHODS.has(method) || (type !== 'Script' && findAction(url) !== undefined);
    return isGuarded && mayChange
      ? `this ${method} may change something, and the crawler is signed in (FollowActionLinks)`
      : undefined;
  }

  private async destinationOf(url: string, page: PageLoad): Promise<Destination> {
    const origin = originOf(url);
    const site = this.sites.covering(url) ?? (origin === page.site.origin ? page.site : undefined);
    if (site) return { home: site, policy: await site.policy() };
    const key = `${page.area.prefix} ${origin}`;
    const stranger = this.strangers.get(key) ?? this.meet(origin, page);
    this.strangers.set(key, stranger);
    return stranger;
  }

  private async meet(origin: string, { area, site }: PageLoad): Promise<Destination> {
    const home = await this.network.anonymousClient(origin, site);
    const robots = await fetchRobots(this.network, home, area.robotsDialect);
    const policy = 'bytes' in robots ? policyOf(robots.bytes, area) : undefined;
    if (policy)
      home.host.obeyDelay(policy.crawlDelay, `${origin} asks for ${policy.crawlDelay} s between requests`);
    return { home, policy };
  }
}

/** A browser shares its cookies between the ports of a host, so those that scripts set go only to the page's origin. */
function headersFor(
  { headers }: BrowserRequest,
  { origin, options }: Home,
  page: PageLoad,
): Record<string, string> {
  const isPassedOn = (name: string) =>
    !CRAWLERS_HEADER.test(name) &&
    !(name in options.headers) &&
    (name !== 'cookie' || origin === page.site.origin);
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return Object.fromEntries(entries.filter(([name]) => isPassedOn(name)));
}

function resourceOf(answer: Answer, isKept: boolean): Resource {
  const isPassedOn = (name: string) => !SPENT_HEADER.test(name) && !(isKept && name === KEPT_BY_THE_TAB.name);
  const names = Object.keys(answer.headers).filter(isPassedOn);
  const headers = names.flatMap((name) => headerValues(answer, name).map((value) => ({ name, value })));
  if (isKept) headers.push(KEPT_BY_THE_TAB);
  return { status: answer.status, headers, body: answer.body ?? Buffer.alloc(0) };
}

/** Applications ask a guest who it is, and are refused every time. */
function isOutage(answer: Answer, area: Area): boolean {
  const isSignedOut = isRefusal(answer) && answer.status !== 403 && hasCredentials(area);
  return answer.status >= 500 || answer.status === TOO_MANY_REQUESTS || isSignedOut;
}

function isStaticFile(answer: Answer): boolean {
  const hasDate = header(answer, 'last-modified') !== undefined;
  return answer.status === 200 && hasDate && !/no-store/.test(header(answer, 'cache-control') ?? '');
}
