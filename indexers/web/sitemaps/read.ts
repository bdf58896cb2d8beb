import type { Area } from '../../../config/config.js';
import { MEGABYTE } from '../../../src/core/limits.js';
import { routeOf } from '../../../src/core/route.js';
import { normalizeUrl, originOf } from '../../../src/core/url.js';
import type { Discovery } from '../crawl.js';
import { describeStatus, type Head, header, isSuccess } from '../http/answer.js';
import { decompress } from '../http/decompress.js';
import { FetchFailure } from '../http/failure.js';
import type { Network } from '../http/network.js';
import type { RobotsPolicy } from '../robots/policy.js';
import type { Site } from '../site.js';
import type { Sitemap } from './parse.js';

const SITEMAP_LIMIT = { bytes: 50 * MEGABYTE, setting: 'the most that the sitemap protocol allows' };
const MAX_INDEX_DEPTH = 3;
const MAX_SITEMAPS = 50_000;
const MAX_REDIRECTS = 5;
/** Problems with further sitemaps of a site are only counted. */
const MAX_NOTES = 5;

export interface SitemapSink {
  discover(pages: Discovery[]): void;
  note(text: string): void;
}

/** Reads the sitemaps of one site. A sitemap that fails costs only a line in the summary. */
export class SitemapReader {
  private readonly seen = new Set<string>();
  private problems = 0;

  constructor(
    private readonly site: Site,
    private readonly network: Network,
    private readonly sink: SitemapSink,
  ) {}

  /** Takes those that robots.txt and the areas name. With none, it tries `sitemap.xml` in each area. */
  async readAll(areas: readonly Area[], policy: RobotsPolicy): Promise<void> {
    const written = [...policy.sitemaps, ...areas.flatMap(({ sitemaps }) => sitemaps)];
    const named = written.flatMap((location) => webUrl(location, this.site.origin) ?? []);
    for (const url of named) await this.read(url, 0);
    if (named.length === 0) {
      const guesses = areas
        .filter(isEntrance)
        .map(({ prefix }) => `${prefix.replace(/\/$/, '')}/sitemap.xml`);
      for (const url of guesses.filter((guess) => policy.check(guess).allowed))
        await this.read(url, 0, true, 0);
    }
    if (this.problems > MAX_NOTES) {
      this.sink.note(`${this.problems - MAX_NOTES} more sitemaps of ${this.site.origin} were not read.`);
    }
  }

  /** Reads one that may not exist, and says nothing if it does not. */
  try(url: string): Promise<void> {
    return this.read(url, 0, true);
  }

  private async read(url: string, depth: number, isGuess = false, redirects = MAX_REDIRECTS): Promise<void> {
    if (this.seen.has(url) || this.seen.size >= MAX_SITEMAPS || this.site.problem) return;
    this.seen.add(url);
    let children: string[];
    try {
      children = this.take(await this.fetch(url, isGuess, redirects), url);
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      if (!isGuess) this.report(url, error.message);
      return;
    }
    for (const child of children) {
      const mayBeAsked = originOf(child) === originOf(url) || this.network.isConfigured(originOf(child));
      if (!mayBeAsked) this.report(child, `it is on another host than its index, ${url}`);
      else if (depth === MAX_INDEX_DEPTH) this.report(child, `it lies more than ${depth} indexes deep`);
      else await this.read(child, depth + 1);
    }
  }

  private async fetch(url: string, isGuess: boolean, redirects: number): Promise<Sitemap> {
    const isPage = (head: Head) => /text\/html/i.test(header(head, 'content-type') ?? '');
    const bodyLimit = (head: Head) =>
      isSuccess(head) && !(isGuess && isPage(head)) ? SITEMAP_LIMIT : undefined;
    const { answer } = await this.network.follow(this.site, { url, bodyLimit }, redirects);
    if (answer.body === undefined) throw new FetchFailure('bad-answer', describeStatus(answer));
    const isGzip = answer.body.toString('hex', 0, 2) === '1f8b';
    const { parseSitemap } = await import('./parse.js');
    const sitemap = parseSitemap(isGzip ? await decompress(answer.body, 'gzip', SITEMAP_LIMIT) : answer.body);
    if (sitemap === undefined) {
      throw new FetchFailure('bad-answer', 'it is neither a sitemap nor a list of URLs');
    }
    return sitemap;
  }

  /** Queues the pages, and gives the further sitemaps. */
  private take({ pages, sitemaps }: Sitemap, referrer: string): string[] {
    const discoveries = pages.flatMap(({ location, lastmod }) => {
      const address = webUrl(location, referrer);
      const url = address && address + routeOf(location);
      // MkDocs writes `None` for every page when it has not been told its address.
      if (!url || location === 'None') return [];
      // A site speaks only for its own pages. Those of another are mere links.
      return [{ url, referrer, depth: 0, lastmod: originOf(url) === this.site.origin ? lastmod : undefined }];
    });
    this.sink.discover(discoveries);
    return sitemaps.flatMap(({ location }) => webUrl(location, referrer) ?? []);
  }

  private report(url: string, reason: string): void {
    if (++this.problems <= MAX_NOTES) this.sink.note(`The sitemap ${url} was not read: ${reason}.`);
  }
}

function webUrl(location: string, base: string): string | undefined {
  const url = normalizeUrl(location, base);
  return url?.startsWith('http') ? url : undefined;
}

/** Whether a crawl is meant to spread from this area's folder. */
function isEntrance({ follow, startUrls, prefix }: Area): boolean {
  return follow && startUrls.length > 0 && !prefix.includes('?');
}
