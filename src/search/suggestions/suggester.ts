import { type Token, tokenize } from '../../analysis/tokens.js';
import type { IndexSearcher } from '../../engine/engine.js';
import { allOf } from '../../query/build.js';
import { toWord } from '../../query/compile.js';
import { checkLimit } from '../../query/limits.js';
import type { Derived } from '../derived.js';
import { switchLayout } from '../keyboard.js';
import { type Lexicon, MIN_BEGINNING } from '../lexicon.js';
import { titleOf } from '../results/address.js';
import type { Suggestion } from '../types.js';
import type { View } from '../view.js';
import { Completer, visibleCompletions } from './completions.js';
import { type SuggestedTitle, TitleIndex } from './title-index.js';

const MAX_SUGGESTIONS = 10;
/** How many completions of the last word are sought in titles. */
const TITLE_COMPLETIONS = 12;
const MAX_TYPED_WORDS = 10;

function distinct(suggestions: readonly Suggestion[]): Suggestion[] {
  const keyOf = ({ text, url }: Suggestion) => `${url ? 'title' : 'words'} ${text.toLowerCase()}`;
  const keys = suggestions.map(keyOf);
  return suggestions.filter((_suggestion, index) => keys.indexOf(keys[index]) === index);
}

/** Search as you type, under one config. */
export class Suggester {
  private readonly titles: Derived<TitleIndex>;

  constructor(
    derive: <Value>(
      build: (searcher: IndexSearcher, signal: AbortSignal) => Promise<Value>,
    ) => Derived<Value>,
    private readonly lexicon: Derived<Lexicon>,
  ) {
    this.titles = derive(TitleIndex.read);
  }

  async warmUp(): Promise<void> {
    await this.titles.get();
  }

  /** What the typed text gives, and in the room that is left, what the same keys give in the other layout. */
  async suggest(text: string, view: View): Promise<Suggestion[]> {
    checkLimit('characters', text.length);
    const typed = await this.suggestFor(text, view);
    const isEnough = typed.length >= MAX_SUGGESTIONS / 2;
    const switched = isEnough ? [] : await this.suggestFor(switchLayout(text), view);
    return distinct([...typed, ...switched]).slice(0, MAX_SUGGESTIONS);
  }

  private async suggestFor(text: string, view: View): Promise<Suggestion[]> {
    const tokens = tokenize(text);
    const letters = tokens.reduce((count, token) => count + token.form.length, 0);
    if (letters < MIN_BEGINNING || tokens.length > MAX_TYPED_WORDS) return [];
    const titles = await this.findTitles(text, tokens, view);
    const last = tokens[tokens.length - 1];
    if (last.end < text.length || last.form.length < MIN_BEGINNING) return titles;
    const { value: lexicon } = await view.deadline.uncounted(() => this.lexicon.get());
    const completer = new Completer(text, tokens, titles.map((title) => title.text).join('\n'), view);
    const completions = await completer.complete(lexicon);
    return [...completions.map((completion) => ({ text: completion })), ...titles];
  }

  private async findTitles(text: string, tokens: readonly Token[], view: View): Promise<SuggestedTitle[]> {
    const { value: titles, isCurrent } = await view.deadline.uncounted(() => this.titles.get());
    const remembered = titles.find(text, view.principal, MAX_SUGGESTIONS);
    const entries = isCurrent ? remembered : await this.withoutOutdated(remembered, view);
    const isAll = entries.length >= MAX_SUGGESTIONS / 2 || (isCurrent && titles.isComplete);
    return isAll ? entries : [...entries, ...(await this.searchTitles(tokens, view))];
  }

  private async withoutOutdated(entries: readonly SuggestedTitle[], view: View): Promise<SuggestedTitle[]> {
    const documents = await Promise.all(entries.map(({ url }) => view.searcher.fetchDocument(url)));
    return entries.filter(({ text }, index) => {
      const document = documents[index];
      return (
        document && (titleOf(document) === text || (!document.noSnippet && document.text.includes(text)))
      );
    });
  }

  /** Reaches the titles that are too many or too new to be remembered. */
  private async searchTitles(tokens: readonly Token[], view: View): Promise<SuggestedTitle[]> {
    const { value: lexicon } = await view.deadline.uncounted(() => this.lexicon.get());
    const whole = tokens.slice(0, -1).map(({ form }) => toWord({ form, match: 'exact' }, 'title'));
    const beginning = tokens[tokens.length - 1].form;
    const endings = new Set([
      beginning,
      ...(await visibleCompletions(beginning, TITLE_COMPLETIONS, lexicon, view)),
    ]);
    const alternatives = [...endings].map((form) => toWord({ form, match: 'exact' }, 'title'));
    const best = await view.best(allOf([...whole, { kind: 'either', alternatives }]), MAX_SUGGESTIONS);
    return best.map(({ title, url }) => ({ text: title, url }));
  }
}
