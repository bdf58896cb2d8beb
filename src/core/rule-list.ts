import ignore, { type Ignore } from 'ignore';
import { mailboxUrlOf, pathBelow, readableUrl } from './url.js';

/** One item of `Include` or `Exclude`. */
export interface PathRule {
  /** A `pattern` is as in .gitignore, on the decoded path below `base`. A `regex` is on the whole URL. */
  readonly kind: 'pattern' | 'regex';
  readonly text: string;
  /** The prefix of the area that set the rule, which a nested area inherits it from. */
  readonly base: string;
  /** Where `base` stands for a subfolder with URLs of its own: the path down to it, as in a URL. */
  readonly pathToBase?: string;
}

/** The pattern library remembers every path that it is asked about, so it is renewed now and then. */
const QUESTIONS_PER_MATCHER = 50_000;

/** The patterns that were written for one prefix. As in .gitignore, a later `!pattern` undoes earlier ones. */
class PatternGroup<Rule extends PathRule> {
  #matcher?: Ignore;
  #questions = 0;

  constructor(private readonly rules: readonly Rule[]) {}

  match(url: string): Rule | undefined {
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
export class RuleList<Rule extends PathRule = PathRule> {
  readonly #groups: PatternGroup<Rule>[];
  readonly #regexes: { rule: Rule; regex: RegExp }[];

  constructor(rules: readonly Rule[]) {
    const patterns = rules.filter(({ kind }) => kind === 'pattern');
    const originOf = ({ base, pathToBase = '' }: Rule) => `${base} ${pathToBase}`;
    const patternsOf = (origin: string) => patterns.filter((rule) => originOf(rule) === origin);
    this.#groups = [...new Set(patterns.map(originOf))].map((origin) => new PatternGroup(patternsOf(origin)));
    this.#regexes = rules
      .filter(({ kind }) => kind === 'regex')
      .map((rule) => ({ rule, regex: new RegExp(rule.text) }));
  }

  matchPattern(url: string): Rule | undefined {
    for (const group of this.#groups) {
      const rule = group.match(url);
      if (rule) return rule;
    }
    return undefined;
  }

  match(url: string): Rule | undefined {
    const matches = ({ regex }: { regex: RegExp }) => regex.test(url) || regex.test(readableUrl(url));
    const rule = this.matchPattern(url) ?? this.#regexes.find(matches)?.rule;
    // What is said of a mailbox holds for its messages.
    const mailbox = rule || this.#regexes.length === 0 ? undefined : mailboxUrlOf(url);
    return mailbox === undefined ? rule : this.match(mailbox);
  }
}
