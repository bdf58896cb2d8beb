import ignore, { type Ignore } from 'ignore';
import type { Area, Location, UrlRule } from '../config/config.js';
import { pathBelow, readableUrl } from '../src/core/url.js';
import type { Verdict } from './verdict.js';

/** The pattern library remembers every path that it is asked about, so it is renewed now and then. */
const QUESTIONS_PER_MATCHER = 50_000;

function placeOf({ file, line }: Location): string {
  return `${file}:${line}`;
}

/** The patterns that were written for one prefix. As in .gitignore, a later `!pattern` undoes earlier ones. */
class PatternGroup {
  #matcher?: Ignore;
  #questions = 0;

  constructor(private readonly rules: readonly UrlRule[]) {}

  match(url: string): UrlRule | undefined {
    const { base, pathToBase = '' } = this.rules[0];
    // A file name may hold a letter and its accent as two characters, as macOS writes й.
    const path = pathBelow('', pathToBase + url.slice(base.length)).normalize();
    if (path === '') return undefined;
    if (!this.#matcher || ++this.#questions % QUESTIONS_PER_MATCHER === 0) this.#matcher = this.#compile();
    const { ignored, rule } = this.#matcher.test(path);
    return ignored ? this.rules[Number(rule?.mark)] : undefined;
  }

  #compile(): Ignore {
    const patterns = this.rules.map(({ text }, position) => ({
      pattern: text.normalize(),
      mark: `${position}`,
    }));
    return ignore({ allowRelativePaths: true }).add(patterns);
  }
}

class RuleList {
  readonly #groups: PatternGroup[];
  readonly #regexes: { rule: UrlRule; regex: RegExp }[];

  constructor(rules: readonly UrlRule[]) {
    const patterns = rules.filter(({ kind }) => kind === 'pattern');
    const originOf = ({ base, pathToBase = '' }: UrlRule) => `${base} ${pathToBase}`;
    const patternsOf = (origin: string) => patterns.filter((rule) => originOf(rule) === origin);
    this.#groups = [...new Set(patterns.map(originOf))].map((origin) => new PatternGroup(patternsOf(origin)));
    this.#regexes = rules
      .filter(({ kind }) => kind === 'regex')
      .map((rule) => ({ rule, regex: new RegExp(rule.text) }));
  }

  matchPattern(url: string): UrlRule | undefined {
    for (const group of this.#groups) {
      const rule = group.match(url);
      if (rule) return rule;
    }
    return undefined;
  }

  match(url: string): UrlRule | undefined {
    const matches = ({ regex }: { regex: RegExp }) => regex.test(url) || regex.test(readableUrl(url));
    return this.matchPattern(url) ?? this.#regexes.find(matches)?.rule;
  }
}

/** What the config says of the URLs of one area: `Include`, `Exclude` and the index and follow mode. */
export class AreaRules {
  readonly #include: RuleList;
  readonly #exclude: RuleList;

  constructor(private readonly area: Area) {
    this.#include = new RuleList(area.include);
    this.#exclude = new RuleList(area.exclude);
  }

  /** Why this URL must not be in the index, if so. */
  forbidIndexing(url: string): Verdict | undefined {
    return excludedBy(this.#exclude.match(url)) ?? this.#notIncluded(url) ?? this.#noindexMode();
  }

  /** Why it must not even be read. A page may be read for its links alone, as a start page always is. */
  forbidReading(url: string): Verdict | undefined {
    const verdict = this.forbidIndexing(url);
    if (!verdict || this.area.folder || !this.area.follow) return verdict;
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
