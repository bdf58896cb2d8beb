/** Corrects a query that was typed in the wrong keyboard layout: `jngecr` is `отпуск`. */
import { tokenize } from '../../analysis/tokens.js';
import type { Span } from '../../core/document.js';
import { type QueryTerm, wordsOf } from '../../query/syntax.js';
import { switchLayout } from '../keyboard.js';
import type { View } from '../view.js';
import type { Edit } from './edit.js';
import { isRealWord, type Presence } from './known-words.js';

/** Fewer keys make a word in the other layout by chance, and so do a few more in an abbreviation. */
const MIN_LENGTH_TO_REPLACE = 4;
const ABBREVIATION = /^\p{Lu}{1,5}$/u;

/** Russian letters that give signs at the edge of a word, as `без` gives `,tp`, were meant as letters. */
const EDGE_SIGNS = /^[[\]{};:'"`~<>,.]|[[\]{};:'"`~<>]$/;

interface KeyRun {
  readonly span: Span;
  readonly typed: string;
  /** It has a word that is neither in the index nor in the dictionary. */
  readonly isUnknown: boolean;
  readonly isQuoted: boolean;
}

interface Reading {
  readonly text: string;
  readonly forms: readonly string[];
}

/** Whole runs are switched, since `[];',.` are letters in the other layout. */
function runsOf(text: string, terms: readonly QueryTerm[], presenceOf: (form: string) => Presence): KeyRun[] {
  const runs = new Map<number, KeyRun>();
  for (const term of terms) {
    const hasUnknown = wordsOf(term).some(({ form }) => !presenceOf(form).isFound && !isRealWord(form));
    const isUnknown = hasUnknown || Boolean(runs.get(term.source[0])?.isUnknown);
    runs.set(term.source[0], {
      span: term.source,
      typed: text.slice(...term.source),
      isUnknown,
      isQuoted: term.isQuoted,
    });
  }
  return [...runs.values()].filter((run) => /\p{L}/u.test(run.typed));
}

/** A final comma or full stop is read first as a letter, then as punctuation. */
function readingsOf({ typed }: KeyRun): Reading[] {
  const bare = typed.replace(/[,.?]$/, '');
  const texts = new Set([switchLayout(typed), switchLayout(bare) + typed.slice(bare.length)]);
  return [...texts]
    .filter((text) => text !== typed && !EDGE_SIGNS.test(text))
    .map((text) => ({ text, forms: tokenize(text).map((token) => token.form) }));
}

function lengthOf(runs: readonly KeyRun[]): number {
  return runs.reduce((length, run) => length + run.typed.length, 0);
}

function confidenceIn(runs: readonly (KeyRun & { readonly reading: Reading })[]): Edit['confidence'] {
  if (runs.some((run) => run.isQuoted)) return 'doubtful';
  const open = runs.filter(({ typed }) => !ABBREVIATION.test(typed));
  const isSure = open.some(({ typed, isUnknown, reading }) => {
    return isUnknown && typed.length >= MIN_LENGTH_TO_REPLACE && reading.forms.length === 1;
  });
  if (isSure) return 'sure';
  // `,.l;tn` has only short pieces, which any index may hold, but it is not typed as words are.
  const isGarbled = open.some(({ typed, isUnknown }) => isUnknown || /[^\p{L}\d-]\p{L}/u.test(typed));
  return isGarbled && lengthOf(open) >= MIN_LENGTH_TO_REPLACE ? 'likely' : 'doubtful';
}

/**
 * Switches the unknown runs that make words in the other layout. Where they are most of the query, or
 * where it finds nothing and all of it makes words, the runs that happen to be words already go too.
 */
export async function correctLayout(
  text: string,
  terms: readonly QueryTerm[],
  presenceOf: (form: string) => Presence,
  view: View,
): Promise<Edit[]> {
  const runs = runsOf(text, terms, presenceOf).map((run) => ({ ...run, readings: readingsOf(run) }));
  const forms = runs.flatMap((run) => run.readings.flatMap((reading) => reading.forms));
  const counts = await view.countForms(forms, 'lemma');
  const switchable = runs.flatMap((run) => {
    const reading = run.readings.find(({ forms }) => forms[0] && forms.every((form) => counts.get(form)));
    return reading ? { ...run, reading } : [];
  });
  const unknown = switchable.filter((run) => run.isUnknown);
  const isWholeQuery = switchable.length === runs.length || lengthOf(unknown) * 2 > lengthOf(runs);
  const switched = isWholeQuery ? switchable : unknown;
  const confidence = confidenceIn(switched);
  return switched.map(({ span, reading }) => ({ span, replacement: reading.text, confidence }));
}
