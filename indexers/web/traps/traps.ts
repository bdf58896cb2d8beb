import { LRUCache } from 'lru-cache';
import type { Limits } from '../../../src/core/limits.js';
import { originOf } from '../../../src/core/url.js';
import type { Verdict } from '../../verdict.js';
import type { PageReading, QueuedUrl } from '../crawl.js';
import { Novelty } from './novelty.js';
import { type Excess, excessOfShape, patternOf } from './shape.js';
import { SIGNS } from './signs.js';

const REMEMBERED_URLS = 200_000;
const REMEMBERED_PATTERNS = 10_000;
const MAX_NOTES = 20;

/** The barren pages that descend from pages of one pattern and show one sign. */
interface Family {
  readonly pattern: string;
  barrenPages: number;
}

/** For each of `SIGNS`: how many pages in a row, on the way to a URL, have shown it. */
type Lineage = readonly ({ readonly family: Family; readonly streak: number } | undefined)[];

/**
 * Ends the parts of a site that have no end. Size alone is no sign of a trap: a part is cut off only
 * where barren pages lead to more barren pages, so whatever a page with content links to is fetched.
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

  constructor(private readonly limits: Limits) {}

  /** Why a URL is not to be fetched. Call it once for each. */
  verdict(queued: QueuedUrl): Verdict | undefined {
    const verdict = this.shapeVerdict(queued) ?? this.trapVerdict(queued);
    if (verdict === undefined) return undefined;
    this.lineages.delete(queued.url);
    const stop = this.stops.get(verdict.reason) ?? { count: 0, example: queued.url };
    stop.count++;
    this.stops.set(verdict.reason, stop);
    return verdict;
  }

  /** Learns from a page, and from those of its links that were not known before. */
  observe(url: string, reading: PageReading, newLinks: readonly string[]): void {
    const inherited = this.lineages.get(url);
    this.lineages.delete(url);
    const page = this.novelty.describe(url, reading, newLinks);
    if (newLinks.length === 0) return;
    const lineage = SIGNS.map((sign, index) => {
      if (!sign.shows(page)) return undefined;
      const { family, streak } = inherited?.[index] ?? { family: this.familyOf(url, index), streak: 0 };
      if (streak + 1 >= sign.streak) family.barrenPages++;
      return { family, streak: streak + 1 };
    });
    if (lineage.some(Boolean)) for (const link of newLinks) this.lineages.set(link, lineage);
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

  private shapeVerdict({ url, depth, state }: QueuedUrl): Verdict | undefined {
    const { linkDepth } = this.limits;
    if (linkDepth > 0 && depth > linkDepth && state !== 'indexed') {
      return this.stop('limit', { setting: 'linkDepth', what: 'it is too many links away from a start URL' });
    }
    const excess = excessOfShape(url, this.limits);
    return excess && { ...this.stop('limit', excess), evidence: 'config' };
  }

  private trapVerdict({ url, state, previous }: QueuedUrl): Verdict | undefined {
    // Unchanged pages are not read again, so a later run could not tell the trap anew; it would grow.
    const isStillTrap = previous?.cause === 'trap' && this.isInForce(previous.rule);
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
    for (const [index, { allowance, streak, description }] of SIGNS.entries()) {
      const line = lineage[index];
      const allowed = allowance * this.limits.barrenPages;
      if (line === undefined || line.streak < streak || line.family.barrenPages < allowed) continue;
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

  private isInForce(rule?: string): boolean {
    return rule === this.cite('barrenPages') || rule === this.cite('urlsPerPattern');
  }

  private cite(setting: keyof Limits): string {
    return `Limits.${setting[0].toUpperCase()}${setting.slice(1)}: ${this.limits[setting]}`;
  }
}
