import { type Area, type Config, findArea } from '../../config/config.js';
import { originOf, targetOf } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';
import type { Crawl } from './crawl.js';
import type { Network } from './http/network.js';
import type { MainMirror } from './robots/parse.js';
import { sameDocument } from './robots/verdicts.js';
import { Site } from './site.js';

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
