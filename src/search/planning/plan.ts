import { allOf } from '../../query/build.js';
import { compile, toWord } from '../../query/compile.js';
import { findStopWords, isQuestionWord } from '../../query/stop-words.js';
import { isPlain, listTerms, type QueryTerm, type Syntax, wordsOf } from '../../query/syntax.js';
import type { Phrase, Query, Word } from '../../query/tree.js';
import type { VariantsByTerm } from '../variants.js';
import type { QueryExpansion } from './expansion.js';
import { type Relaxation, relax } from './relaxation.js';

/** From this many plain words on a query is a sentence, whose stop words documents need not have. */
const SENTENCE_WORDS = 6;
const QUESTION_WORDS = 3;
/** In a paragraph, quotes are always punctuation; in a long sentence or a question, when they leave nothing to find. */
const PARAGRAPH_WORDS = 20;
const LONG_SENTENCE_WORDS = 8;
const MAX_KEYWORDS = 64;

/** How one reading of a query is run. */
export interface Plan {
  readonly text: string;
  readonly root: Syntax;
  /** It is a question or a long text, rather than a few keywords. */
  readonly isSentence: boolean;
  /** Finds the documents with every word. */
  readonly strict: Query;
  /** Undefined if the query has no word to spare. Most queries find enough, so it is made on demand. */
  relaxation(): Relaxation | undefined;
  /** For when even `relaxation` finds nothing. */
  lastResort(): Relaxation | undefined;
  /** The words and phrases to mark. */
  readonly patterns: readonly (Word | Phrase)[];
  /** The terms that documents may have in other spellings, with those spellings. */
  readonly withVariants: VariantsByTerm;
  /** The first words that carry the meaning, in typed order. */
  readonly keywords: readonly Word[];
  /** Their distinct forms, without the stop words that a few keywords still include. */
  readonly tellingForms: readonly string[];
}

export function itemsOf(root: Syntax): readonly Syntax[] {
  return root.kind === 'sequence' ? root.items : [root];
}

function readsAsSentence(text: string, plainTerms: readonly QueryTerm[]): boolean {
  if (plainTerms.length < QUESTION_WORDS) return false;
  const isQuestion = text.trimEnd().endsWith('?') || isQuestionWord(wordsOf(plainTerms[0])[0].form);
  return isQuestion || plainTerms.length >= SENTENCE_WORDS;
}

function withoutRepeats(items: readonly Syntax[]): Syntax[] {
  const keyOf = (item: Syntax) => (item.kind === 'term' && isPlain(item) ? item.text.toLowerCase() : item);
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export function planQuery(text: string, root: Syntax, expansion: QueryExpansion): Plan {
  const plainTerms = itemsOf(root).filter((item): item is QueryTerm => isPlain(item));
  const stopWords: ReadonlySet<Syntax> = findStopWords(plainTerms);
  const isSentence = readsAsSentence(text, plainTerms);
  const leftOut = isSentence ? stopWords : new Set<Syntax>();
  const items = itemsOf(root).filter((item) => !leftOut.has(item));
  const patterns: (Word | Phrase)[] = [];
  const keywords: Word[] = [];
  const tellingForms = new Set<string>();
  for (const { term, role } of listTerms(root)) {
    if (role === 'excluded' || leftOut.has(term)) continue;
    patterns.push(...expansion.patternsOf(term));
    for (const word of wordsOf(term).slice(0, MAX_KEYWORDS - keywords.length)) {
      keywords.push(toWord(word));
      if (!stopWords.has(term)) tellingForms.add(word.form);
    }
  }
  const isParagraph = plainTerms.length >= PARAGRAPH_WORDS;
  const isProse = plainTerms.length >= LONG_SENTENCE_WORDS || (isSentence && text.trimEnd().endsWith('?'));
  const relaxAs = (asProse: boolean) =>
    relax({ items, stopWords, isProse: asProse, queryOf: expansion.queryOf });
  return {
    text,
    root,
    isSentence,
    strict: allOf(withoutRepeats(items).map((item) => compile(item, expansion.queryOf))),
    relaxation: () => relaxAs(isParagraph),
    lastResort: () => (isProse && !isParagraph && !items.every(isPlain) ? relaxAs(true) : undefined),
    patterns,
    withVariants: expansion.variants,
    keywords,
    tellingForms: [...tellingForms],
  };
}
