import { LRUCache } from 'lru-cache';
import { type Area, type Config, findArea, hasCredentials } from '../../config/config.js';
import { withoutFragment } from '../../src/core/route.js';
import type { Verdict } from '../verdict.js';
import type { Crawl, Discovery, FetchedPage, QueuedUrl } from './crawl.js';
import type { Entrances } from './entrances.js';
import { fetchPage, type PageRequest } from './fetch-page.js';
import type { PageJudge } from './page-judge.js';
import type { Platforms } from './presets/platforms.js';
import { respellingVerdict } from './respelling.js';
import { robotsVerdict } from './robots/verdicts.js';
import type { Site, Sites } from './site.js';
import type { Traps } from './traps/traps.js';
import { findAction } from './url-kinds.js';

const REMEMBERED_REDIRECTS = 10_000;
const LOGIN_FORM: Verdict = {
  state: 'failed',
  cause: 'login',
  reason: 'it shows a login form; set Login in HttpOptions',
  evidence: 'refused',
};

const REFRESH: Verdict = { state: 'redirect', cause: 'refresh', reason: 'a meta refresh', evidence: 'none' };

export interface VisitorContext {
  readonly config: Config;
  readonly crawl: Crawl;
  readonly sites: Sites;
  readonly traps: Traps;
  readonly platforms: Platforms;
  readonly judge: PageJudge;
  readonly entrances: Entrances;
  /** Queues URLs, and gives those that were new. */
  readonly discover: (discoveries: readonly Discovery[]) => Discovery[];
  readonly trySitemap: (site: Site, url: string) => void;
  /** Takes back URLs that had been cut off as a trap. */
  readonly revisit: (urls: readonly QueuedUrl[]) => void;
}

/** Takes one URL from the queue to its verdict or to the parser, and queues what it leads to. */
export class PageVisitor {
  /** How many redirects in a row have led to a URL. */
  private readonly hops = new LRUCache<string, number>({ max: REMEMBERED_REDIRECTS });

  constructor(private readonly context: VisitorContext) {}

  async visit(queued: QueuedUrl, onFetched: (bytes: number) => void): Promise<void> {
    const { config, crawl, sites, entrances } = this.context;
    const area = findArea(config, queued.url);
    const site = sites.covering(queued.url);
    if (area === undefined || site === undefined) return;
    const refusal =
      respellingVerdict(queued.url, area, config.areas) ?? (await this.screen(queued, area, site));
    if (crawl.signal.aborted) return;
    if (refusal && this.context.traps.defer(queued, refusal)) return;
    if (refusal) return this.record(queued, refusal);

    const needsBody =
      queued.validators && Boolean(await this.context.platforms.otherNamesOf(queued.url, area, site));
    const request = { ...this.requestFor(queued, area, site), needsBody };
    const outcome = await fetchPage(request);
    if (crawl.signal.aborted) return;
    const checked = site.watch.observe(queued.url, outcome.kind === 'verdict' ? outcome.verdict : undefined);
    if (outcome.kind === 'page') {
      onFetched(outcome.page.bytes.length);
      await this.read(request, outcome.page);
    } else if (outcome.kind === 'unchanged') {
      crawl.unchanged(queued);
      entrances.noteSuccess(area);
    } else this.record(queued, outcome.verdict);
    await checked;
  }

  /** Asks for a page that has been read in this run, and records nothing. */
  async fetchAgain(queued: QueuedUrl): Promise<FetchedPage | 'unchanged' | undefined> {
    const area = findArea(this.context.config, queued.url);
    const site = this.context.sites.covering(queued.url);
    if (area === undefined || site === undefined) return undefined;
    const request = this.requestFor(queued, area, site);
    const outcome = await fetchPage(request);
    if (outcome.kind === 'page') return this.context.judge.asBefore(request, outcome.page);
    return outcome.kind === 'unchanged' ? 'unchanged' : undefined;
  }

  private requestFor(queued: QueuedUrl, area: Area, site: Site): PageRequest {
    const { config, crawl } = this.context;
    const canRead = crawl.canRead.bind(crawl);
    const mayRequest = (url: string) =>
      Boolean(site.knownPolicy?.check(url).allowed) && !actionVerdict(url, area);
    return { queued, area, site, canRead, mayRequest, maxBytes: config.limits.documentSize };
  }

  /** Why a URL is not to be requested. */
  private async screen(queued: QueuedUrl, area: Area, site: Site): Promise<Verdict | undefined> {
    const { url } = queued;
    const policy = await site.policy();
    if (policy === undefined) {
      return { state: 'failed', cause: 'robots-unreachable', reason: site.problem ?? '', evidence: 'none' };
    }
    const { sites, traps } = this.context;
    const { mainMirror } = policy;
    const byRobots =
      robotsVerdict(policy, withoutFragment(url)) ??
      (mainMirror && (await sites.mirrorVerdict(url, mainMirror)));
    // The operator has asked for a start URL, whatever it looks like.
    if (byRobots || area.startUrls.includes(url)) return byRobots;
    return this.context.platforms.verdict(url, area) ?? actionVerdict(url, area) ?? traps.verdict(queued);
  }

  private async read(request: PageRequest, page: FetchedPage): Promise<void> {
    const { crawl, traps, entrances, discover, revisit } = this.context;
    const { queued, area } = request;
    const { url, depth } = queued;
    const judged = await this.context.judge.judge(request, page);
    if (crawl.signal.aborted) return;
    const { reading, verdict } = judged;
    if (reading === undefined) return verdict && this.record(queued, verdict);
    reading.accept(verdict);
    const { links, canonical, refresh } = reading;
    const stepTo = (target: string) => ({
      url: target,
      referrer: url,
      depth: depth + (target === refresh ? 0 : 1),
    });
    const targets = [...links, canonical, refresh].filter((target) => target !== undefined);
    const newLinks = discover(targets.map(stepTo)).map((discovery) => discovery.url);
    discover(judged.entrances?.map(stepTo) ?? []);
    if (judged.sitemap && request.mayRequest(judged.sitemap))
      this.context.trySitemap(request.site, judged.sitemap);
    revisit(traps.observe(url, reading, newLinks, reading.document?.text));
    if (targets.length === 0 && page.contentType?.includes('html')) entrances.noteDeadEnd(queued);

    const onlyRedirects = refresh !== undefined && refresh !== url && links.every((link) => link === refresh);
    if (reading.isLoginForm) entrances.noteVerdict(queued, LOGIN_FORM);
    else if (verdict?.evidence === 'refused') entrances.noteVerdict(queued, { ...verdict, state: 'failed' });
    else if (verdict?.state === 'failed') entrances.noteVerdict(queued, verdict);
    else if (onlyRedirects) entrances.noteVerdict(queued, { ...REFRESH, target: refresh });
    // A wiki that is closed to the crawler still shows it an empty list of pages.
    else if (verdict === undefined || depth === 0) entrances.noteSuccess(area);
  }

  private record(queued: QueuedUrl, found: Verdict): void {
    const { crawl, traps, entrances, discover } = this.context;
    const { url, depth } = queued;
    const verdict = entrances.noteVerdict(queued, this.withinRedirectLimit(queued, found));
    crawl.record(queued, verdict);
    if (verdict.target === undefined) return;
    if (discover([{ url: verdict.target, referrer: url, depth }]).length === 0) return;
    this.hops.set(verdict.target, (this.hops.get(url) ?? 0) + 1);
    traps.observeRedirect(url, verdict.target);
  }

  private withinRedirectLimit({ url, previous }: QueuedUrl, verdict: Verdict): Verdict {
    const { redirects } = this.context.config.limits;
    const cause = 'too-many-redirects';
    const rule = `Limits.Redirects: ${redirects}`;
    // The chain is known from the last run, so its length is not counted again.
    const wasTooFar = previous?.cause === cause && previous.rule === rule;
    const isTooFar = wasTooFar || (this.hops.get(url) ?? 0) >= redirects;
    if (verdict.target === undefined || !isTooFar) return verdict;
    const reason = `it redirects once more after ${redirects} redirects in a row`;
    return { state: 'failed', cause, reason, rule, status: verdict.status, evidence: 'none' };
  }
}

function actionVerdict(url: string, area: Area): Verdict | undefined {
  const action = !area.followActionLinks && hasCredentials(area) ? findAction(url) : undefined;
  if (action === undefined) return undefined;
  return {
    state: 'skipped',
    cause: 'action-link',
    reason: `"${action}" in the URL suggests that it logs out or changes something, and the crawler is signed in`,
    rule: `FollowActionLinks is off (${area.location.file}, line ${area.location.line})`,
    evidence: 'config',
  };
}
