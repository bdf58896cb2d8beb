import { type Area, type Config, findArea } from '../../config/config.js';
import type { Verdict } from '../verdict.js';
import type { QueuedUrl } from './crawl.js';

/** Start URLs come first in a run; the rest of these may be the many entries of a sitemap. */
const MAX_VERDICTS = 10_000;

/** Follows what becomes of the start URLs, since an area that cannot be entered is not a finished pass. */
export class Entrances {
  private readonly startUrls: ReadonlySet<string>;
  /** Of the URLs that no link is needed to reach. They may come in any order. */
  private readonly verdicts = new Map<string, Verdict>();
  private readonly pagesRead = new Map<Area, number>();
  private readonly deadEnds = new Set<string>();

  constructor(
    private readonly config: Config,
    areas: readonly Area[],
  ) {
    this.startUrls = new Set(areas.flatMap(({ startUrls }) => startUrls));
  }

  /** A page of this area could be read. */
  noteSuccess(area: Area): void {
    this.pagesRead.set(area, (this.pagesRead.get(area) ?? 0) + 1);
  }

  /** A web page has given no link to follow. */
  noteDeadEnd(queued: QueuedUrl): void {
    if (this.isNearStart(queued)) this.deadEnds.add(queued.url);
  }

  /** Gives the verdict to record: a start URL that leads out of the areas proves nothing. */
  noteVerdict(queued: QueuedUrl, verdict: Verdict): Verdict {
    const { url, depth } = queued;
    const isNearStart = this.isNearStart(queued);
    if (isNearStart || (depth === 0 && this.verdicts.size < MAX_VERDICTS)) this.verdicts.set(url, verdict);
    const leadsOut = verdict.target !== undefined && !findArea(this.config, verdict.target);
    return isNearStart && leadsOut ? { ...verdict, evidence: 'none' } : verdict;
  }

  problemsOf(area: Area): string[] {
    return area.startUrls.flatMap((url) => {
      const trouble = this.troubleWith(url, area);
      return trouble ? [`the start URL ${url} ${trouble}`] : [];
    });
  }

  /** Tells the operator why a crawl may have ended at its first page. */
  hintsFor(area: Area): string[] {
    if (!area.follow || this.pagesRead.get(area) !== 1) return [];
    const ownDeadEnds = [...this.deadEnds].filter((url) => findArea(this.config, url) === area);
    return ownDeadEnds.map(
      (url) =>
        `${url} gave no link to follow. If it says nofollow, add "Options: [IgnoreMetaRobots]" to its area; ` +
        'if it wants a login, set HttpOptions; if scripts make its links, set "Render: Always" or name a sitemap in Sitemaps.',
    );
  }

  private isNearStart({ url, depth, referrer = '' }: QueuedUrl): boolean {
    return this.startUrls.has(url) || (depth === 0 && this.startUrls.has(referrer));
  }

  private troubleWith(startUrl: string, area: Area): string | undefined {
    const trail = new Set([startUrl]);
    let verdict = this.verdicts.get(startUrl);
    while (verdict?.target !== undefined) {
      const { target } = verdict;
      if (trail.has(target)) return 'redirects in a loop';
      if (!findArea(this.config, target)) {
        return `redirects to ${target}, which is in no area; change the prefix, or add an area for it`;
      }
      trail.add(target);
      verdict = this.verdicts.get(target);
    }
    if (verdict?.state !== 'failed') return undefined;
    // A missing or refused start URL is only a broken link, if the area has other ways in.
    const isHarmless =
      verdict.evidence !== 'none' && verdict.evidence !== 'suspected' && this.pagesRead.has(area);
    return isHarmless ? undefined : `failed: ${verdict.reason}`;
  }
}
