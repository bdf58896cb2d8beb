import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Limits } from '../../../src/core/limits.js';
import { originOf, splitQuery } from '../../../src/core/url.js';
import type { Verdict } from '../../verdict.js';
import type { PageReading, QueuedUrl } from '../crawl.js';
import { Novelty } from './novelty.js';
import { type Excess, excessOfShape, patternOf } from './shape.js';
import { isHub, type NewText, SIGNS, type Sign, type VisitedPage } from './signs.js';

const REMEMBERED_URLS = 200_000;
const REMEMBERED_PATTERNS = 10_000;
const MAX_NOTES = 20;

/** The barren pages that descend from pages of one pattern and show one sign. */
interface Family {
  readonly pattern: string;
  barrenPages: number;
}

/** For each of `SIGNS`: how many pages in a row, on the way to a URL, have shown it, and whether the last was barren. */
type Lineage = readonly (
  | { readonly family: Family; readonly streak: number; readonly isBarren: boolean }
  | undefined
)[];

/**
 * Ends the parts of a site that have no end. Size alone is no sign of a trap: a part is cut off only
 * where barren pages lead to more barren pages, so whatever a page with new text links to is fetched,
 * and so is whatever a sitemap or a hub lists.
 */
export class Traps {
  private readonly novelty = new Novelty();
  private readonly lineages = new LRUCache<string, Lineage>({
    maxSize: REMEMBERED_URLS,
    sizeCalculation: () => 1,
  });
  private readonly families = new LRUCache<string, Family>({ max: REMEMBERED_PATTERNS });
  private readonly urlsByPattern = new LRUCache<string, number>({ max: REMEMBERED_PATTERNS });
  private readonly stops = new Map<string, { count: number; example: string }>();

  /** Hashes of the URLs that a sitemap or a hub has listed. */
  private readonly listed = new Set<number>();
  /** The verdicts that a hub may still overturn, until the crawl ends. */
  private readonly cutOff = new Map<string, { queued: QueuedUrl; verdict: Verdict }>();

  constructor(
    private readonly limits: Limits,
    /** An earlier run has cut URLs off, so any link may lead to one. */
    private readonly hasCutBefore = false,
  ) {}

  /** Why a URL is not to be fetched. */
  verdict(queued: QueuedUrl): Verdict | undefined {
    const verdict = this.shapeVerdict(queued) ?? this.trapVerdict(queued);
    if (verdict === undefined) return undefined;
    this.lineages.delete(queued.url);
    const stop = this.stops.get(verdict.reason) ?? { count: 0, example: queued.url };
    stop.count++;
    this.stops.set(verdict.reason, stop);
    return verdict;
  }

  /** Keeps a verdict back if a hub could overturn it, and says whether it has. */
  defer(queued: QueuedUrl, verdict: Verdict): boolean {
    if (verdict.cause !== 'trap' || this.cutOff.size >= REMEMBERED_URLS) return false;
    this.cutOff.set(queued.url, { queued, verdict });
    return true;
  }

  /** The verdicts that still stand at the end of the crawl. */
  deferred(): { queued: QueuedUrl; verdict: Verdict }[] {
    return [...this.cutOff.values()];
  }

  /** These URLs are never cut off. Gives those that already were, to be visited after all. */
  vouchFor(urls: readonly string[]): QueuedUrl[] {
    const freed: QueuedUrl[] = [];
    for (const url of urls) {
      this.listed.add(crc32(url));
      const cut = this.cutOff.get(url);
      if (cut === undefined) continue;
      this.cutOff.delete(url);
      const stop = this.stops.get(cut.verdict.reason);
      if (stop && --stop.count === 0) this.stops.delete(cut.verdict.reason);
      freed.push(cut.queued);
    }
    return freed;
  }

  /** Learns from a page, and from those of its links that were not known before. Gives the URLs that it frees. */
  observe(url: string, reading: PageReading, newLinks: readonly string[], text = ''): QueuedUrl[] {
    const inherited = this.lineages.get(url);
    this.lineages.delete(url);
    const page = this.novelty.describe(url, reading, newLinks);
    const freed = this.vouchFor(this.suspectsListedBy(page, reading.links));
    if (newLinks.length === 0) return freed;
    let newText: NewText | undefined;
    const isExcused = ({ excusedBy }: Sign) => {
      if (excusedBy === undefined) return false;
      newText ??= this.novelty.measure(url, text);
      return newText >= excusedBy;
    };
    const lineage = SIGNS.map((sign, index) => {
      if (!sign.shows(page)) return undefined;
      const { family, streak } = inherited?.[index] ?? { family: this.familyOf(url, index), streak: 0 };
      const isSuspect = streak + 1 >= sign.streak;
      const isBarren = isSuspect && !isExcused(sign);
      // A page with new text makes up for one without, so that a few dull days do not end a long diary.
      if (isSuspect) family.barrenPages = Math.max(family.barrenPages + (isBarren ? 1 : -1), 0);
      return { family, streak: streak + 1, isBarren };
    });
    if (lineage.some(Boolean)) for (const link of newLinks) this.lineages.set(link, lineage);
    return freed;
  }

  /** A redirect neither adds to a streak nor ends one. */
  observeRedirect(url: string, target: string): void {
    const lineage = this.lineages.get(url);
    if (lineage) this.lineages.set(target, lineage);
  }

  /** For the summary: each limit that was met, and where. */
  notes(): string[] {
    const largest = [...this.stops].sort(([, a], [, b]) => b.count - a.count).slice(0, MAX_NOTES);
    return largest.map(([reason, { count, example }]) => {
      const urls = count === 1 ? '1 URL was' : `${count.toLocaleString('en')} URLs were`;
      return `${urls} left out, such as ${example.slice(0, 200)}: ${reason}.`;
    });
  }

  /** A hub speaks for pages of another kind than its own, which someone else has led to first. */
  private suspectsListedBy(page: VisitedPage, links: readonly string[]): string[] {
    const { hasCutBefore, lineages, cutOff, listed } = this;
    if (!hasCutBefore && lineages.size + cutOff.size === 0) return [];
    const suspects = links.filter((link) => hasCutBefore || lineages.has(link) || cutOff.has(link));
    if (suspects.length === 0 || !isHub(page)) return [];
    const newLinks = new Set(page.newLinks);
    const pathPatternOf = (url: string) => patternOf(splitQuery(url)[0]);
    const ownPattern = pathPatternOf(page.url);
    return suspects.filter(
      (link) => !newLinks.has(link) && !listed.has(crc32(link)) && pathPatternOf(link) !== ownPattern,
    );
  }

  private shapeVerdict({ url, depth, state }: QueuedUrl): Verdict | undefined {
    const { linkDepth } = this.limits;
    if (linkDepth > 0 && depth > linkDepth && state !== 'indexed') {
      return this.stop('limit', { setting: 'linkDepth', what: 'it is too many links away from a start URL' });
    }
    const excess = excessOfShape(url, this.limits);
    return excess && { ...this.stop('limit', excess), evidence: 'config' };
  }

  private trapVerdict({ url, state, previous }: QueuedUrl): Verdict | undefined {
    if (this.listed.size > 0 && this.listed.has(crc32(url))) return undefined;
    // Unchanged pages are not read again, so a later run could not tell the trap anew; it would grow.
    const isStillTrap = previous?.cause === 'trap' && this.isInForce(previous);
    if (isStillTrap) return { ...previous, state: 'skipped', evidence: 'none' };
    const excess = this.excessOfPattern(url) ?? this.excessOfLineage(url);
    return excess && state !== 'indexed' ? this.stop('trap', excess) : undefined;
  }

  private excessOfPattern(url: string): Excess | undefined {
    const pattern = originOf(url) + patternOf(url);
    const count = (this.urlsByPattern.get(pattern) ?? 0) + 1;
    this.urlsByPattern.set(pattern, count);
    if (count <= this.limits.urlsPerPattern) return undefined;
    return { setting: 'urlsPerPattern', what: `there are too many URLs like ${pattern}` };
  }

  private excessOfLineage(url: string): Excess | undefined {
    const lineage = this.lineages.get(url) ?? [];
    for (const [index, { allowance, description }] of SIGNS.entries()) {
      const line = lineage[index];
      const allowed = allowance * this.limits.barrenPages;
      if (!line?.isBarren || line.family.barrenPages < allowed) continue;
      const pages = `${allowed.toLocaleString('en')} pages like ${line.family.pattern}`;
      return { setting: 'barrenPages', what: `it looks like a trap: ${pages} ${description}` };
    }
    return undefined;
  }

  private familyOf(url: string, signIndex: number): Family {
    const { scopeOf = patternOf } = SIGNS[signIndex];
    const pattern = originOf(url) + scopeOf(url);
    const key = `${signIndex} ${pattern}`;
    const family = this.families.get(key) ?? { pattern, barrenPages: 0 };
    this.families.set(key, family);
    return family;
  }

  private stop(cause: string, { setting, what }: Excess): Verdict {
    const rule = this.cite(setting);
    return { state: 'skipped', cause, reason: `${what} (${rule})`, rule, evidence: 'none' };
  }

  /** A cut lasts while its limit and its sign do. */
  private isInForce({ rule, reason }: Pick<Verdict, 'rule' | 'reason'>): boolean {
    const hasItsSign = SIGNS.some(({ description }) => reason.includes(description));
    return (rule === this.cite('barrenPages') && hasItsSign) || rule === this.cite('urlsPerPattern');
  }

  private cite(setting: keyof Limits): string {
    return `Limits.${setting[0].toUpperCase()}${setting.slice(1)}: ${this.limits[setting]}`;
  }
}
