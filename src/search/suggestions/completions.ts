/**
 * Completes the last word of what is being typed. A completion is a word of a visible document, spelled
 * as it is there, and after other words it continues a phrase if it can: `CREATE TA` gives `CREATE TABLE`.
 */
import { russianLemmas } from '../../analysis/russian.js';
import { type Token, tokenize } from '../../analysis/tokens.js';
import { isBodyZone, PATH_ZONE } from '../../analysis/zones.js';
import type { DocumentReader } from '../../engine/engine.js';
import { allOf } from '../../query/build.js';
import { literalQuery, toWord } from '../../query/compile.js';
import type { Query, Word } from '../../query/tree.js';
import type { Lexicon } from '../lexicon.js';
import type { View } from '../view.js';

const MAX_COMPLETIONS = 4;
/** How many words are tried after the words before them. */
const TRIED_COMPLETIONS = 8;
/** So many documents, and so many places in each, show how a word is spelled. */
const SAMPLES = 2;
const MAX_SENTENCE_LENGTH = 2000;
const LOOKUPS = { first: 16, most: 2048 };

/** For each typed word, the way that a text spells it. It may lack the first ones. */
type Spelling = readonly string[];

function exact(form: string): Word {
  return toWord({ form, match: 'exact' });
}

function commonestFirst(counts: Iterable<readonly [form: string, documents: number]>): string[] {
  const present = [...counts].filter(([, documents]) => documents > 0);
  return present.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map(([form]) => form);
}

/**
 * The commonest visible words that begin so. The lexicon counts hidden documents too, so its words are
 * checked in growing batches until none of the rest can be among the best.
 */
export async function visibleCompletions(
  beginning: string,
  limit: number,
  lexicon: Lexicon,
  view: View,
): Promise<string[]> {
  const counts = new Map<string, number>();
  for (let wanted = LOOKUPS.first; ; wanted *= 2) {
    const words = lexicon.complete(beginning, wanted);
    const unchecked = words.slice(counts.size).map((word) => word.form);
    for (const [form, documents] of await view.countForms(unchecked, 'exact')) counts.set(form, documents);
    const best = commonestFirst(counts).slice(0, limit);
    if (words.length < wanted || wanted >= LOOKUPS.most) return best;
    if ((counts.get(best[limit - 1]) ?? 0) >= words[wanted - 1].documents) return best;
  }
}

/** Each place in a text with the last of these forms, together with as many of the others as stand before it. */
function spellingsIn(text: string, forms: readonly string[]): Spelling[] {
  const tokens = tokenize(text);
  return tokens.flatMap((last, index) => {
    const spelling: string[] = [];
    for (let back = 0; back < forms.length; back++) {
      const token = tokens[index - back];
      if (token?.form !== forms[forms.length - 1 - back] || token.position !== last.position - back) break;
      spelling.unshift(text.slice(token.start, token.end));
    }
    return spelling.length > 0 ? [spelling] : [];
  });
}

/** The first sentences that hold the word, right after `previous` if it stands there anywhere. */
function textsWith(word: Word, previous: Word | undefined, document: DocumentReader): string[] {
  const sentences = document.sentences();
  const before = new Set(previous ? Array.from(document.positionsOf(previous)) : []);
  const anywhere = Array.from(document.positionsOf(word));
  const inPhrase = anywhere.filter((position) => before.has(position - 1));
  const found = inPhrase.length > 0 ? inPhrase : anywhere;
  // File names are often in lower case, whatever the word's own spelling.
  const written = found.filter((position) => sentences.zoneAt(position) !== PATH_ZONE);
  if (written.length === 0) {
    const { path, attributes } = document.summary();
    return [path, ...Object.values(attributes).flat()];
  }
  return written.slice(0, SAMPLES).map((position) => {
    const sentence = sentences.indexAt(position);
    if (!isBodyZone(sentences.zones[sentence])) {
      const { title, description } = document.summary();
      return `${title}\n${description}`;
    }
    const start = sentences.offsets[sentence];
    const end = sentence + 1 < sentences.count ? sentences.offsets[sentence + 1] : document.textLength();
    return document.text(start, Math.min(end, start + MAX_SENTENCE_LENGTH));
  });
}

/** A first capital is the typist's to choose, since a document may have it only to open a sentence. */
function withTypedInitial(spelled: string, typed: string): string {
  const hasInnerCapital = (word: string) => /.\p{Lu}/u.test(word);
  if (hasInnerCapital(spelled) || hasInnerCapital(typed)) return spelled;
  return /^\p{Lu}/u.test(typed) ? spelled[0].toUpperCase() + spelled.slice(1) : spelled.toLowerCase();
}

/** The completions of one typed text. */
export class Completer {
  private readonly before: readonly string[];
  private readonly last: Token;
  private readonly typedLast: string;

  /** `titles` are those that match all the tokens, one on a line. They spare a search where they tell enough. */
  constructor(
    private readonly text: string,
    private readonly tokens: readonly Token[],
    private readonly titles: string,
    private readonly view: View,
  ) {
    this.before = tokens.slice(0, -1).map((token) => token.form);
    this.last = tokens[tokens.length - 1];
    this.typedLast = text.slice(this.last.start, this.last.end);
  }

  /** Whole texts, the likeliest first. */
  async complete(lexicon: Lexicon): Promise<string[]> {
    const hasYo = /ё/i.test(this.typedLast);
    const limit = hasYo ? 2 * TRIED_COMPLETIONS : MAX_COMPLETIONS;
    const queries = await this.findCompletions(limit, lexicon);
    const spellings = await Promise.all(
      [...queries].slice(0, limit).map(([form, query]) => this.spell(form, query)),
    );
    // `объё` is the beginning of `объём`, and not of `объект`.
    const beginning = this.typedLast.toLowerCase();
    const withYo = spellings.filter(
      (spelling) => hasYo && spelling[spelling.length - 1].toLowerCase().startsWith(beginning),
    );
    return (withYo.length > 0 ? withYo : spellings)
      .slice(0, MAX_COMPLETIONS)
      .map((spelling) => this.write(spelling));
  }

  /** Each form with the query for the documents that bear it out. */
  private async findCompletions(limit: number, lexicon: Lexicon): Promise<Map<string, Query>> {
    const { before, last, view } = this;
    const withQueries = (forms: readonly string[], queryOf: (form: string) => Query) =>
      new Map(forms.map((form) => [form, queryOf(form)]));
    if (before.length === 0)
      return withQueries(await visibleCompletions(last.form, limit, lexicon, view), exact);

    const inAnyForm = before.map((form) => toWord({ form, match: 'lemma' }));
    const previous = exact(before[before.length - 1]);
    const inPhrase = (form: string) =>
      allOf([...inAnyForm.slice(0, -1), literalQuery({ words: [previous, exact(form)] })]);
    const inDocument = (form: string) => allOf([...inAnyForm, exact(form)]);

    const titleForms = tokenize(this.titles).map((token) => token.form);
    const inTitles = [...new Set(titleForms.filter((form) => form.startsWith(last.form)))];
    const continuing = inTitles.filter((form) => this.spellingsInTitles(form).length > 0);
    if (continuing.length > 0) return withQueries(continuing, inPhrase);

    const common = await visibleCompletions(last.form, TRIED_COMPLETIONS, lexicon, view);
    const tried = [...new Set([...inTitles.slice(0, MAX_COMPLETIONS), ...common])];
    const phrases = await this.matching(tried, inPhrase);
    if (phrases.length > 0) return withQueries(phrases, inPhrase);
    // A word that only shares a document is a keyword, and in another case would read as bad grammar.
    const keywords = tried.filter((form) => !/[а-я]/.test(form) || isBaseForm(form));
    return withQueries(await this.matching(keywords.slice(0, MAX_COMPLETIONS), inDocument), inDocument);
  }

  private async matching(forms: readonly string[], queryOf: (form: string) => Query): Promise<string[]> {
    const counts = forms.map(async (form) => [form, await this.view.count(queryOf(form))] as const);
    return commonestFirst(await Promise.all(counts));
  }

  private spellingsInTitles(form: string): Spelling[] {
    const leastWords = Math.min(this.tokens.length, 2);
    return spellingsIn(this.titles, [...this.before, form]).filter(({ length }) => length >= leastWords);
  }

  private async spellingsInDocuments(form: string, query: Query): Promise<Spelling[]> {
    const { searcher } = this.view;
    const [word, previous] = [exact(form), ...this.before.slice(-1).map(exact)];
    const { candidates } = await searcher.retrieve({
      query,
      order: 'relevance',
      limit: SAMPLES,
      onlyCandidates: true,
    });
    const words = previous ? [word, previous] : [word];
    const texts = await searcher.read(candidates, words, (document) => textsWith(word, previous, document));
    return spellingsIn(texts.flat().join('\n'), [...this.before, form]);
  }

  /** Of the longest spellings, one that goes on from what was typed if there is such. */
  private async spell(form: string, query: Query): Promise<Spelling> {
    const inTitles = this.spellingsInTitles(form);
    const found = inTitles.length > 0 ? inTitles : await this.spellingsInDocuments(form, query);
    const goesOn = (spelling: Spelling) => Number(spelling[spelling.length - 1].startsWith(this.typedLast));
    return found.sort((a, b) => b.length - a.length || goesOn(b) - goesOn(a))[0] ?? [form];
  }

  /** The typed text with its last words respelled. Its signs stay, since they may be operators. */
  private write(spelling: Spelling): string {
    const written = this.tokens.slice(-spelling.length).reduceRight((text, { start, end }, index) => {
      return (
        text.slice(0, start) + withTypedInitial(spelling[index], text.slice(start, end)) + text.slice(end)
      );
    }, this.text);
    return written.trimStart();
  }
}

function isBaseForm(russian: string): boolean {
  const lemmas = russianLemmas(russian);
  return lemmas.length === 0 || lemmas.includes(russian);
}
