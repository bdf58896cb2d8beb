import ignore, { type Ignore } from 'ignore';
import { pathBelow, readableUrl } from '../src/core/url.js';
import type { UrlRule } from './config.js';

/** The pattern library remembers every path that it is asked about, so it is renewed now and then. */
const QUESTIONS_PER_MATCHER = 50_000;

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

/** Matches URLs against the items of an `Include` or an `Exclude`. */
export class RuleList {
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
