import { type Area, type Config, findArea } from '../../config/config.js';
import { originOf, targetOf } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';
import type { Crawl } from './crawl.js';
import { HostWatch } from './host-watch.js';
import type { Answer, HttpRequest } from './http/answer.js';
import type { OriginClient } from './http/client.js';
import { LoginSession } from './http/login-session.js';
import type { Home, Network } from './http/network.js';
import { fetchRobots, robotsUrlOf } from './robots/fetch.js';
import type { MainMirror } from './robots/parse.js';
import type { RobotsPolicy } from './robots/policy.js';
import { policyOf, recallPolicy, robotsKeyOf, sameDocument } from './robots/verdicts.js';

const ROBOTS_LIFETIME = 24 * 60 * 60 * 1000;
/** From this many seconds on, a `Crawl-delay` is worth telling the operator about. */
const NOTABLE_DELAY = 1;

/** An origin as some areas see it: with their credentials, and under the robots.txt rules for their robot. */
export class Site implements Home {
  readonly origin: string;
  readonly watch: HostWatch;
  /** The rules, once they have been read. */
  knownPolicy?: RobotsPolicy;
  private robotsProblem?: string;
  private readonly client: OriginClient;
  private readonly session?: LoginSession;
  private reading?: { readonly policy: Promise<RobotsPolicy | undefined>; readonly time: number };

  constructor(
    private readonly area: Area,
    private readonly network: Network,
    private readonly crawl: Crawl,
  ) {
    this.origin = originOf(area.prefix);
    this.client = network.client(this.origin, area.http);
    this.watch = new HostWatch(this.client);
    this.session = area.http.login && new LoginSession(this.client, area.http.login, network);
  }

  get options() {
    return this.area.http;
  }

  /** Why every request fails for the rest of this run, if it does. */
  get problem(): string | undefined {
    return this.session?.failure?.message ?? this.robotsProblem ?? this.client.host.endedBy?.message;
  }

  request(request: HttpRequest): Promise<Answer> {
    return (this.session ?? this.client).request(request);
  }

  /** Undefined when robots.txt cannot be read and no earlier copy is known. */
  policy(): Promise<RobotsPolicy | undefined> {
    if (this.reading === undefined || performance.now() - this.reading.time > ROBOTS_LIFETIME) {
      this.reading = { policy: this.readRobots(), time: performance.now() };
    }
    return this.reading.policy;
  }

  private async readRobots(): Promise<RobotsPolicy | undefined> {
    const { area, crawl, origin, options } = this;
    const home = { origin, options, request: (request: HttpRequest) => this.requestBeforeLogin(request) };
    const answer = await fetchRobots(this.network, home, area.robotsDialect);
    if (crawl.signal.aborted) return undefined;
    if ('bytes' in answer) {
      crawl.remember(robotsKeyOf(area), answer.bytes.toString('base64'));
      return this.adopt(policyOf(answer.bytes, area));
    }
    const problem = `${robotsUrlOf(origin)} cannot be read: ${answer.problem}`;
    this.watch.suspect();
    const lastGood = recallPolicy(area, (key) => crawl.recall(key));
    if (lastGood === undefined) this.robotsProblem = problem;
    else crawl.note(`${problem}. Its last good copy applies.`);
    return lastGood && this.adopt(lastGood);
  }

  /** robots.txt comes before anything else, even the login, unless the site hides it behind the login. */
  private async requestBeforeLogin(request: HttpRequest): Promise<Answer> {
    const answer = await this.client.request(request);
    return this.session?.seemsSignedOut(answer, request.url) ? this.session.request(request) : answer;
  }

  private adopt(policy: RobotsPolicy): RobotsPolicy {
    const { crawlDelay } = policy;
    const wish = `${robotsUrlOf(this.origin)} asks for ${crawlDelay} s between requests (Crawl-delay)`;
    this.client.host.obeyDelay(crawlDelay, wish);
    if (crawlDelay >= NOTABLE_DELAY && crawlDelay > this.options.delay) this.crawl.note(`${wish}.`);
    this.knownPolicy = policy;
    return policy;
  }
}

/** The sites behind the crawled areas of a config. */
export class Sites {
  private readonly byArea = new Map<Area, Site>();
  private readonly origins: string[];

  constructor(
    private readonly config: Config,
    network: Network,
    crawl: Crawl,
  ) {
    const areas = config.areas.filter(({ source }) => source === 'web');
    const bySettings = new Map<string, Site>();
    for (const area of areas) {
      const key = JSON.stringify([originOf(area.prefix), area.http, area.robotsDialect]);
      const site = bySettings.get(key) ?? new Site(area, network, crawl);
      bySettings.set(key, site);
      this.byArea.set(area, site);
    }
    this.origins = [...new Set(areas.map(({ prefix }) => originOf(prefix)))];
  }

  /** Undefined for a URL that is in no area, or in one that is read from disk. */
  covering(url: string): Site | undefined {
    const area = findArea(this.config, url);
    return area && this.byArea.get(area);
  }

  /** The URL without the parameters that robots.txt calls meaningless, if its rules are known by now. */
  cleaned(url: string): string {
    const policy = url.includes('?') ? this.covering(url)?.knownPolicy : undefined;
    const cleaned = policy?.clean(url);
    return cleaned && policy?.check(url).allowed ? cleaned.url : url;
  }

  /** Sends a URL to the mirror that `Host` names, if an area covers it there and that host agrees. */
  async mirrorVerdict(url: string, mirror: MainMirror): Promise<Verdict | undefined> {
    const main = this.otherOrigin(mirror, originOf(url));
    if (main === undefined) return undefined;
    const target = main + targetOf(url);
    const policy = await this.covering(target)?.policy();
    if (!policy?.check(target).allowed) return undefined;
    const pointsOnward = policy.mainMirror && this.otherOrigin(policy.mainMirror, main);
    return pointsOnward ? undefined : sameDocument('mirror', target, mirror, url);
  }

  private otherOrigin({ host, protocol }: MainMirror, own: string): string | undefined {
    const isNamed = (origin: string) => origin.endsWith(`${protocol ?? ''}//${host}`);
    return isNamed(own) ? undefined : this.origins.find(isNamed);
  }
}
