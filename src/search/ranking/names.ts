/**
 * People often type what a document is called, so one whose title or file name says just that is lifted.
 * A name counts by how few other words it has: for `cursors`, `Cursors` is a better title than `Cursors in PL/Tcl`.
 */
import { lemmaKeys } from '../../analysis/lemmas.js';
import { tokenize } from '../../analysis/tokens.js';
import { readableUrl, splitQuery } from '../../core/url.js';
import type { DocumentSummary } from '../../engine/engine.js';
import { isAnyStopWord } from '../../query/stop-words.js';
import type { Plan } from '../planning/plan.js';
import { titleOf } from '../results/address.js';
import { DocumentCache } from './document-cache.js';
import { candidatesOf, type Gains, type Hit, type Rescorer } from './rescoring.js';

/** Gains are shares of the score so far. */
const NAMES = {
  window: 20,
  /** For a title that is the query, or a file name with no word but the query's. */
  gain: 0.9,
  /** On top of that, for a file name that also has all the query's words. */
  wholeFileNameGain: 0.6,
  /** And for a title that is the query in the very forms that were typed. */
  exactTitleGain: 1.2,
};
const EXACT_TITLE = 'exact title';
const MAX_KEPT_NAMES = 10_000;
const MAX_NAME_LENGTH = 300;

/** Forms of one word nearly always begin alike, so only those that do are looked up. */
const SHARED_BEGINNING = 3;
/** File names shorten words and run them together, as in `createdb`. So many first letters stand for a word. */
const ABBREVIATION_LENGTH = 4;
/** What sets a page's own title apart from the name of its site or section, or from a remark. */
const TITLE_SEPARATOR = / [-–—|·] |: | \(/;
const PLAIN_LETTERS = /^[ -~\u00a0–—·]*$/;
const NUMBER = /^\d+$/;

interface NameWords {
  readonly titleParts: readonly (readonly string[])[];
  readonly fileName: readonly string[];
}

/** What a document is called. */
export class Names {
  /** As it is shown. */
  readonly title: string;
  readonly path: string;
  private readonly hasOwnTitle: boolean;
  private readonly fileName: string;
  /** Both names with their letters as forms have them. Undefined if it takes the tokenizer to tell those. */
  private readonly letters: string | undefined;
  private tokenized: NameWords | undefined;

  constructor(document: DocumentSummary) {
    this.title = titleOf(document).slice(0, MAX_NAME_LENGTH);
    this.path = document.path;
    this.hasOwnTitle = document.title !== '';
    this.fileName = fileNameOf(document.url).slice(0, MAX_NAME_LENGTH);
    const both = `${this.title}/${this.fileName}`;
    this.letters = PLAIN_LETTERS.test(both) ? both.toLowerCase() : undefined;
  }

  /** Most names have nothing of a query, and need never be cut into words. */
  mayHold(text: string): boolean {
    return this.letters?.includes(text) ?? true;
  }

  get words(): NameWords {
    this.tokenized ??= {
      titleParts: this.hasOwnTitle ? this.title.split(TITLE_SEPARATOR).map(formsOf) : [],
      fileName: formsOf(this.fileName),
    };
    return this.tokenized;
  }
}

export const documentNames = new DocumentCache(MAX_KEPT_NAMES, (candidates, { searcher }) =>
  searcher.read(candidates, [], (document) => new Names(document.summary())),
);

/** Without its extension. A folder's own page goes by the folder's name. */
function fileNameOf(url: string): string {
  const path = splitQuery(url)[0].replace(/\/(index\.\w+)?$/, '');
  return readableUrl(path.slice(path.lastIndexOf('/') + 1)).replace(/\.\w+$/, '');
}

/** A stop word or a number that was not typed does not make a name any less like the query. */
function isTelling(form: string): boolean {
  return !isAnyStopWord(form) && !NUMBER.test(form);
}

function formsOf(text: string): string[] {
  return tokenize(text).map(({ form }) => form);
}

/** One word of the query, as it is sought in names. */
class SoughtWord {
  readonly beginning: string;
  private readonly abbreviation: string;
  private keys: readonly string[] | undefined;
  private readonly verdicts = new Map<string, boolean>();

  constructor(readonly form: string) {
    this.beginning = form.slice(0, SHARED_BEGINNING);
    const mayBeInside = form.length >= SHARED_BEGINNING && !NUMBER.test(form);
    this.abbreviation = mayBeInside ? form.slice(0, ABBREVIATION_LENGTH) : '';
  }

  /** In any grammatical form. */
  is(word: string): boolean {
    if (word === this.form) return true;
    if (!word.startsWith(this.beginning)) return false;
    let verdict = this.verdicts.get(word);
    if (verdict === undefined) {
      this.keys ??= lemmaKeys(this.form, []);
      verdict = lemmaKeys(word, []).some((key) => this.keys?.includes(key));
      this.verdicts.set(word, verdict);
    }
    return verdict;
  }

  /** How many of its first letters stand together inside another word. */
  lettersIn(word: string): number {
    const start = this.abbreviation ? word.indexOf(this.abbreviation) : -1;
    if (start < 0) return 0;
    let length = this.abbreviation.length;
    while (length < this.form.length && word[start + length] === this.form[length]) length++;
    return length;
  }
}

/** The share of a name that the query accounts for, and the share of the query that the name has. */
interface Overlap {
  readonly ofName: number;
  readonly ofQuery: number;
}

function overlapOf(
  name: readonly string[],
  sought: readonly SoughtWord[],
  { isFileName }: { isFileName: boolean },
): Overlap {
  const found = new Set<SoughtWord>();
  let shared = 0;
  let counted = 0;
  for (const word of name) {
    let letters = 0;
    for (const each of sought) {
      const own = each.is(word) ? word.length : isFileName && each.lettersIn(word);
      if (!own) continue;
      found.add(each);
      letters += own;
    }
    // Squared, since `port` is most of `report` by chance.
    shared += Math.min(1, letters / word.length) ** 2;
    if (letters > 0 || isTelling(word)) counted++;
  }
  return { ofName: shared && shared / counted, ofQuery: found.size / sought.length };
}

function gainsByNames(
  score: number,
  { titleParts, fileName }: NameWords,
  sought: readonly SoughtWord[],
  isSentence: boolean,
): Gains {
  const file = overlapOf(fileName, sought, { isFileName: true });
  const wholeFileName = file.ofName * file.ofQuery;
  // One word of a sentence says little of what it asks, and the first pass has done enough for a long title.
  let likeness = isSentence ? wholeFileName : file.ofName;
  let isExact = false;
  for (const part of isSentence ? [] : titleParts) {
    const title = overlapOf(part, sought, { isFileName: false });
    likeness = Math.max(likeness, (title.ofName * title.ofQuery) ** 2);
    isExact ||= title.ofName === 1 && sought.every(({ form }) => part.includes(form));
  }
  const lifted = score * (1 + NAMES.gain * likeness) * (1 + NAMES.wholeFileNameGain * wholeFileName);
  const gains = [{ name: 'title or file name', value: lifted - score }];
  return isExact ? [...gains, { name: EXACT_TITLE, value: lifted * NAMES.exactTitleGain }] : gains;
}

export function hasExactTitle({ gains }: Hit): boolean {
  return gains.some(({ name }) => name === EXACT_TITLE);
}

export function naming({ tellingForms, isSentence }: Plan): Rescorer {
  return {
    window: NAMES.window,
    async gainsOf(hits, view) {
      const sought = tellingForms.map((form) => new SoughtWord(form));
      return (await documentNames.of(candidatesOf(hits), view)).map((names, index) => {
        if (!names || !sought.some(({ beginning }) => names.mayHold(beginning))) return undefined;
        return gainsByNames(hits[index].score, names.words, sought, isSentence);
      });
    },
  };
}
