/**
 * Finds the query that was probably meant. A correction replaces the typed query only if that finds
 * nothing and the change is very likely right; any other is only offered. So `отпск` is searched for as
 * `отпуск`, while `ЭДО` finds nothing, and asks whether `ЭТО` was meant.
 */
import { MAX_QUERY_LENGTH } from '../../query/limits.js';
import { listTerms, type QueryTerm, type Syntax, type TypedWord, wordsOf } from '../../query/syntax.js';
import type { Lexicon } from '../lexicon.js';
import type { Correction } from '../types.js';
import type { VariantsByTerm } from '../variants.js';
import type { View } from '../view.js';
import { applyEdits, type Edit } from './edit.js';
import { isRealWord, lookUpWords, type Presence, RARE_WORD_DOCUMENTS } from './known-words.js';
import type { Suspect } from './spelling.js';

/** Numbers and codes are never guessed at. */
const CORRECTABLE_FORM = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{3,}$/u;
const MAX_TYPOS = 8;
/** A longer text was pasted, not typed. */
const MAX_TYPED_WORDS = 64;

/** In a query this short that finds nothing, a rare word is suspected too. */
const SHORT_QUERY_WORDS = 4;

export interface CorrectionTask {
  readonly text: string;
  readonly root: Syntax;
  readonly withVariants: VariantsByTerm;
  readonly view: View;
  readonly lexicon: () => Promise<Lexicon>;
  /** How many documents the query finds as it was typed. */
  readonly total: number;
  /** The same for another text. */
  readonly count: (text: string) => Promise<number>;
}

/** `+word`, `-word`, `!word`, `word*` and addresses are meant as they are typed. */
function correctableTerms(root: Syntax): QueryTerm[] {
  return listTerms(root).flatMap(({ term, role }) => {
    const wanted = term.isQuoted ? 'exact' : 'lemma';
    const isOpen = role === 'wanted' && !term.address && wordsOf(term).every(({ match }) => match === wanted);
    return isOpen ? term : [];
  });
}

function findSuspects(
  { text, total, withVariants }: CorrectionTask,
  words: readonly TypedWord[],
  presenceOf: (form: string) => Presence,
): Suspect[] {
  const ifPresent = (word?: TypedWord) =>
    word && presenceOf(word.form).documents > 0 ? word.form : undefined;
  const all = words.map((word, index) => ({
    word,
    typed: text.slice(word.start, word.end),
    presence: presenceOf(word.form),
    variants: [...withVariants].flatMap(([term, variants]) => (term.words.includes(word) ? variants : [])),
    opensSentence: /^\p{Lu}\P{Lu}*$/u.test(text),
    before: ifPresent(words[index - 1]),
    after: ifPresent(words[index + 1]),
  }));
  const open = all.filter(({ word, presence }) => {
    // A real or quoted word that occurs only in other forms was chosen for its form.
    const isOtherForm = presence.isFound && presence.documents === 0;
    return (
      CORRECTABLE_FORM.test(word.form) &&
      !(word.match === 'exact' ? presence.isFound : isOtherForm && isRealWord(word.form))
    );
  });
  const absent = open.filter(({ presence }) => presence.documents === 0);
  if (absent.length > 0 || total > 0 || words.length > SHORT_QUERY_WORDS) return absent.slice(0, MAX_TYPOS);
  const rare = open.filter(({ presence }) => presence.documents <= RARE_WORD_DOCUMENTS);
  return rare.sort((a, b) => a.presence.documents - b.presence.documents).slice(0, 1);
}

async function findEdits(task: CorrectionTask): Promise<Edit[]> {
  const { text, view, total } = task;
  const terms = correctableTerms(task.root);
  const words = terms.flatMap(wordsOf);
  if (words.length > MAX_TYPED_WORDS) return [];
  const presenceOf = await lookUpWords(
    words.map((word) => word.form),
    view,
  );
  if (total > 0 && words.every((word) => presenceOf(word.form).documents > 0)) return [];

  const { correctLayout } = await import('./layout.js');
  const mayBeSwitched = total === 0 || words.some((word) => !presenceOf(word.form).isFound);
  const switched = mayBeSwitched ? await correctLayout(text, terms, presenceOf, view) : [];
  const isSwitched = (word: TypedWord) =>
    switched.some(({ span }) => span[0] <= word.start && word.end <= span[1]);
  const suspects = findSuspects(task, words, presenceOf).filter(({ word }) => !isSwitched(word));
  if (suspects.length === 0) return switched;

  const { correctSpelling } = await import('./spelling.js');
  const lexicon = await task.lexicon();
  const typos = await Promise.all(suspects.map((suspect) => correctSpelling(suspect, lexicon, view)));
  return [...switched, ...typos.filter((edit) => edit !== undefined)];
}

export async function correctQuery(task: CorrectionTask): Promise<Correction | null> {
  const { text, total } = task;
  const edits = await findEdits(task);
  const corrected = applyEdits(text, edits);
  if (edits.length === 0 || corrected.length > MAX_QUERY_LENGTH) return null;
  if ((await task.count(corrected)) >= Math.max(total, 1)) {
    const losesNothing = total === 0 || edits.every((edit) => edit.isSplit);
    return {
      text: corrected,
      applied: losesNothing && edits.every((edit) => edit.confidence !== 'doubtful'),
    };
  }
  const sure = edits.filter((edit) => edit.confidence === 'sure');
  return total === 0 && sure.length > 0 ? { text: applyEdits(text, sure), applied: true } : null;
}
