import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Area, Config } from '../../config/config.js';
import { originOf } from '../../src/core/url.js';
import type { Crawl, Discovery, QueuedUrl } from './crawl.js';
import { Entrances } from './entrances.js';
import { Network } from './http/network.js';
import { OriginLoop } from './origin-loop.js';
import { PageJudge } from './page-judge.js';
import { Platforms } from './presets/platforms.js';
import { type Site, Sites } from './site.js';
import { SitemapReader } from './sitemaps/read.js';
import { Traps } from './traps/traps.js';
import { PageVisitor } from './visitor.js';

/** A long run of skipped URLs waits for no network, so it must let timers and signals in by itself. */
const VISITS_PER_TURN = 256;
/** Remembers whether a run has cut a trap off. */
const HAS_CUT_KEY = 'traps';

export function createWebSource(config: Config, crawl: Crawl): WebSource {
  return new WebSource(config, crawl);
}

/** Crawls every origin at its own pace, until none has a URL left. */
class WebSource {
  private readonly areas: readonly Area[];
  private readonly network: Network;
  private readonly sites: Sites;
  private readonly traps: Traps;
  private readonly entrances: Entrances;
  private readonly judge: PageJudge;
  private readonly visitor: PageVisitor;
  private readonly loops = new Map<string, OriginLoop>();
  private readonly sitemaps = new Map<Site, SitemapReader>();
  private readonly tasks = new Set<Promise<void>>();
  private readonly errors: unknown[] = [];
  private visits = 0;

  constructor(
    config: Config,
    private readonly crawl: Crawl,
  ) {
    const crawled = config.areas.filter(({ source }) => source === 'web');
    this.areas = crawled.filter(({ prefix }) => crawl.prefixes.includes(prefix));
    this.network = new Network(crawled, config.limits);
    this.sites = new Sites(config, this.network, crawl);
    this.traps = new Traps(config.limits, Boolean(crawl.recall(HAS_CUT_KEY)));
    this.entrances = new Entrances(config, this.areas);
    const { sites, traps, entrances, discover, revisit } = this;
    const trySitemap = (site: Site, url: string) => this.track(this.sitemapsOf(site).try(url));
    const platforms = new Platforms(config, crawl);
    this.judge = new PageJudge({ config, crawl, network: this.network, sites, platforms });
    this.visitor = new PageVisitor({
      config,
      crawl,
      sites,
      platforms,
      judge: this.judge,
      traps,
      entrances,
      discover,
      revisit,
      trySitemap,
    });
  }

  async run(): Promise<void> {
    const { signal } = this.crawl;
    if (signal.aborted) return;
    signal.addEventListener('abort', this.stop);
    try {
      this.discover(this.areas.flatMap(({ startUrls }) => startUrls.map((url) => ({ url, depth: 0 }))));
      const origins = new Set(this.areas.map(({ prefix }) => originOf(prefix)));
      for (const origin of origins) this.track(this.open(origin));
      while (this.tasks.size > 0) await Promise.all(this.tasks);
      if (this.errors.length > 0) throw this.errors[0];
      if (!signal.aborted) this.recordTraps();
      await Promise.all(this.sitesOf(this.areas).map(({ watch }) => watch.finish()));
      if (signal.aborted) return;
      this.report();
      await this.crawl.recheck((queued) => this.visitor.fetchAgain(queued));
    } finally {
      signal.removeEventListener('abort', this.stop);
      this.stop();
      await this.judge.close();
    }
  }

  /** Sitemaps come before pages, so that a page is fetched with its `lastmod` known. */
  private async open(origin: string): Promise<void> {
    const { crawl, track } = this;
    const areas = this.areas.filter(({ prefix }) => originOf(prefix) === origin);
    const connections = Math.max(...areas.map(({ http }) => http.connections));
    const loop = new OriginLoop(origin, connections, crawl.queue, this.visit, track);
    this.loops.set(origin, loop);
    for (const site of this.sitesOf(areas)) {
      const policy = await site.policy();
      const ownAreas = areas.filter((area) => this.sites.covering(area.prefix) === site);
      if (policy) await this.sitemapsOf(site).readAll(ownAreas, policy);
    }
    loop.start();
  }

  private sitemapsOf(site: Site): SitemapReader {
    const discover = (pages: readonly Discovery[]) => {
      this.revisit(this.traps.vouchFor(pages.map(({ url }) => url)));
      this.discover(pages);
    };
    const note = (text: string) => this.crawl.note(text);
    const reader = this.sitemaps.get(site) ?? new SitemapReader(site, this.network, { discover, note });
    this.sitemaps.set(site, reader);
    return reader;
  }

  private readonly visit = async (queued: QueuedUrl, onFetched: (bytes: number) => void): Promise<void> => {
    if (++this.visits % VISITS_PER_TURN === 0) await nextTurn();
    await this.visitor.visit(queued, onFetched);
    const origin = originOf(queued.url);
    if (this.network.host(origin).endedBy) this.loops.get(origin)?.stop();
  };

  private readonly discover = (discoveries: readonly Discovery[]): Discovery[] => {
    const cleaned = discoveries.map((discovery) => {
      const url = discovery.referrer === undefined ? discovery.url : this.sites.cleaned(discovery.url);
      return url === discovery.url ? discovery : { ...discovery, url };
    });
    const added = this.crawl.queue.add(cleaned);
    for (const origin of new Set(added.map(({ url }) => originOf(url)))) this.loops.get(origin)?.wake();
    return added;
  };

  private readonly revisit = (urls: readonly QueuedUrl[]): void => {
    for (const queued of urls) this.loops.get(originOf(queued.url))?.revisit(queued);
  };

  private recordTraps(): void {
    const deferred = this.traps.deferred();
    for (const { queued, verdict } of deferred) this.crawl.record(queued, verdict);
    if (deferred.length > 0) this.crawl.remember(HAS_CUT_KEY, 'cut');
  }

  private readonly track = (task: Promise<void>): void => {
    const tracked = task
      .catch((error) => {
        this.errors.push(error);
        this.stop();
      })
      .finally(() => this.tasks.delete(tracked));
    this.tasks.add(tracked);
  };

  private readonly stop = (): void => {
    for (const loop of this.loops.values()) loop.stop();
    this.network.close();
    void this.judge.close();
  };

  private report(): void {
    for (const area of this.areas) {
      const siteProblem = this.sites.covering(area.prefix)?.problem;
      const problems = siteProblem ? [siteProblem] : this.entrances.problemsOf(area);
      for (const problem of problems) this.crawl.incomplete(area.prefix, problem);
      if (problems.length === 0) for (const hint of this.entrances.hintsFor(area)) this.crawl.note(hint);
    }
    for (const note of [...this.traps.notes(), ...this.judge.notes()]) this.crawl.note(note);
  }

  private sitesOf(areas: readonly Area[]): Site[] {
    return [...new Set(areas.flatMap(({ prefix }) => this.sites.covering(prefix) ?? []))];
  }
}
