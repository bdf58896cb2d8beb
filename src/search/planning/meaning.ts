/** Decides whether a query is searched for by meaning too, and what must then still match word for word. */
import { isRussianName } from '../../analysis/russian.js';
import { allOf } from '../../query/build.js';
import { compile } from '../../query/compile.js';
import { isStopWord } from '../../query/stop-words.js';
import { isPlain, type QueryTerm, type Syntax, wordsOf } from '../../query/syntax.js';
import type { Query } from '../../query/tree.js';
import { isRealWord } from '../correction/known-words.js';
import { itemsOf, type Plan } from './plan.js';
import type { Relaxation } from './relaxation.js';

/** The letters that the dictionaries cover. A word with others may be an ordinary one of its own language. */
const RUSSIAN_OR_ENGLISH = /^[a-zа-яё]+$/;
/** Such as `IT`, which spells an ordinary word. */
const SHORT_ABBREVIATION = /^\p{Lu}{2,3}$/u;

export interface MeaningPlan {
  /** What the model is given. */
  readonly text: string;
  /** The query's quotes, operators, filters, codes and names. A document found by meaning must match them. */
  readonly demands?: Query;
}

function isCodeOrName(term: QueryTerm): boolean {
  if (/\p{N}/u.test(term.text)) return true;
  const isCapitalised = /^\p{Lu}\p{Ll}/u.test(term.text);
  const isIdentifier = /\p{Ll}\p{Lu}|_|\p{L}[.@]\p{L}/u.test(term.text);
  const isName = (form: string) => isRussianName(form) || (isCapitalised && isUnknown(form));
  return isIdentifier || wordsOf(term).some(({ form }) => isName(form));
}

function isUnknown(form: string): boolean {
  return RUSSIAN_OR_ENGLISH.test(form) && !isRealWord(form);
}

/** One unknown word is more likely an abbreviation or a name than a word of a third language. */
function hasMeaning(terms: readonly QueryTerm[]): boolean {
  const forms = terms
    .flatMap((term) => wordsOf(term).map(({ form }) => form))
    .filter((form) => !isStopWord(form));
  return forms.length > 1 || forms.some((form) => !isUnknown(form));
}

/**
 * A model knows a word best as it stands inside a sentence, and may make nothing of `Зарплата`, which is how a phone
 * types it. Names and abbreviations keep their capitals.
 */
function asInRunningText(term: QueryTerm): string {
  const { text } = term;
  const lower = text.toLowerCase();
  if (lower === text || SHORT_ABBREVIATION.test(text) || isCodeOrName(term)) return text;
  return wordsOf(term).every(({ form }) => isRealWord(form)) ? lower : text;
}

/** Undefined if the query has no ordinary word that a document may lack. */
export function planMeaning({ root, isSentence }: Plan, relaxation?: Relaxation): MeaningPlan | undefined {
  // These have the query of each term with its other spellings. In a long text they include quoted ones.
  const spared = new Map(relaxation?.spared.map(({ text, query }) => [text, query]));
  const isFree = (item: Syntax): boolean => {
    if (item.kind !== 'term') return false;
    return isSentence ? isPlain(item) || spared.has(item.text) : isPlain(item) && !isCodeOrName(item);
  };
  const items = itemsOf(root);
  const terms = items.filter((item) => item.kind === 'term');
  if (!hasMeaning(terms.filter(isFree))) return undefined;
  const demands = items
    .filter((item) => !isFree(item))
    .map((item) => (item.kind === 'term' && spared.get(item.text)) || compile(item));
  return {
    text: terms.map(asInRunningText).join(' '),
    demands: demands.length > 0 ? allOf(demands) : undefined,
  };
}
