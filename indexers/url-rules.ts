import type { Area, Location, UrlRule } from '../config/config.js';
import { RuleList } from '../src/core/rule-list.js';
import type { Verdict } from './verdict.js';

function placeOf({ file, line }: Location): string {
  return `${file}:${line}`;
}

/** What the config says of the URLs of one area: `Include`, `Exclude` and the index and follow mode. */
export class AreaRules {
  readonly #include: RuleList<UrlRule>;
  readonly #exclude: RuleList<UrlRule>;

  constructor(private readonly area: Area) {
    this.#include = new RuleList(area.include);
    this.#exclude = new RuleList(area.exclude);
  }

  /** Why this URL must not be in the index, if so. */
  forbidIndexing(url: string): Verdict | undefined {
    return excludedBy(this.#exclude.match(url)) ?? this.#notIncluded(url) ?? this.#noindexMode();
  }

  /** Why a page must not even be fetched. It may be read for its links alone, as a start page always is. */
  forbidReading(url: string): Verdict | undefined {
    const verdict = this.forbidIndexing(url);
    if (!verdict || !this.area.follow) return verdict;
    const isStartPage = verdict.cause === 'not-included' && this.area.startUrls.includes(url);
    return isStartPage || verdict.cause === 'noindex-area' ? undefined : verdict;
  }

  /** Why nothing in this folder need be looked at. */
  forbidFolder(url: string): Verdict | undefined {
    return excludedBy(this.#exclude.matchPattern(url)) ?? this.#noindexMode();
  }

  #notIncluded(url: string): Verdict | undefined {
    const { include } = this.area;
    if (include.length === 0 || this.#include.match(url)) return undefined;
    const rule = `Include: ${include.map(({ text }) => text).join(', ')} (${placeOf(include[0].location)})`;
    return configVerdict('not-included', 'it matches no Include rule', rule);
  }

  #noindexMode(): Verdict | undefined {
    const { index, follow, location } = this.area;
    if (index) return undefined;
    const mode = follow ? 'NoindexFollow' : 'NoindexNofollow';
    return configVerdict('noindex-area', `its area is ${mode}`, `Options: ${mode} (${placeOf(location)})`);
  }
}

function excludedBy(rule: UrlRule | undefined): Verdict | undefined {
  if (!rule) return undefined;
  const reason = `it matches the Exclude rule ${rule.text}`;
  return configVerdict('excluded', reason, `Exclude: ${rule.text} (${placeOf(rule.location)})`);
}

function configVerdict(cause: string, reason: string, rule: string): Verdict {
  return { state: 'skipped', cause, reason, rule, evidence: 'config' };
}
