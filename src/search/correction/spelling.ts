/**
 * Corrects one word by a noisy channel: of the visible words within one or two edits, it takes the one
 * with the best product of frequency, likelihood of the error, and fit with its neighbours. `foem` alone
 * may be `foam`, while `request foem` is `request form`.
 */
import { allOf, anyOf } from '../../query/build.js';
import { toWord } from '../../query/compile.js';
import type { TypedWord } from '../../query/syntax.js';
import type { Query, Word } from '../../query/tree.js';
import type { Lexicon } from '../lexicon.js';
import type { Variant } from '../variants.js';
import type { View } from '../view.js';
import { type Edit, respell } from './edit.js';
import { COMMON_ERROR_COST, editCost } from './edit-costs.js';
import { isRealWord, type Presence } from './known-words.js';

const MIN_LENGTH_FOR_TWO_EDITS = 7;
const MIN_LENGTH_TO_REPLACE = { commonError: 4, rareError: 7, name: 9, twoEdits: 11 };
/** A word that no dictionary has may replace a short one only if this many documents use it. */
const ESTABLISHED_WORD_DOCUMENTS = 20;
const MIN_LENGTH_TO_BE_SURE = 5;
const MIN_LENGTH_OF_A_HALF = 3;
const MAX_TRIED_IN_CONTEXT = 4;

/** A word that the index has is taken for a misspelling only beside one this many times commoner. */
const COMMONER_FACTOR = 10;

/** Likelihoods are natural logarithms. These are the gains for standing beside or near the other words. */
const BESIDE_GAIN = 6;
const TOGETHER_GAIN = 4;

interface Respelling {
  readonly form: string;
  readonly edits: 1 | 2;
  readonly cost: number;
  readonly documents: number;
  readonly likelihood: number;
  /** A document has it right beside a word that was typed beside it. */
  readonly isBeside?: boolean;
}

export interface Suspect {
  readonly word: TypedWord;
  readonly typed: string;
  readonly presence: Presence;
  readonly variants: readonly Variant[];
  /** Its capital is the only one in the query, and may be that of a sentence. */
  readonly opensSentence: boolean;
  /** The forms typed before and after it, where the index has them. */
  readonly before?: string;
  readonly after?: string;
}

function exact(form: string): Word {
  return toWord({ form, match: 'exact' });
}

function phraseOf(...forms: string[]): Query {
  return { kind: 'phrase', words: forms.map(exact) };
}

/** `tables` is no misspelling of `table`, even where only the latter occurs. */
function differsInEnding(typed: string, other: string): boolean {
  const ending = /[sdnrmа-я]$/;
  const stems = [typed, typed.replace(ending, '')];
  return stems.includes(other) || stems.includes(other.replace(ending, ''));
}

function likeliestFirst(a: Respelling, b: Respelling): number {
  return b.likelihood - a.likelihood || (a.form < b.form ? -1 : 1);
}

/** Every close word is counted, so that hidden ones take no visible one's place. */
async function candidatesFor(
  { word, presence }: Suspect,
  edits: 1 | 2,
  lexicon: Lexicon,
  view: View,
): Promise<Respelling[]> {
  const close = lexicon.roughlyLike(word.form, edits).flatMap(({ form }) => {
    const cost = editCost(word.form, form, edits);
    return cost === undefined || /\d/.test(form) ? [] : { form, cost };
  });
  const counts = await view.countForms(
    close.map(({ form }) => form),
    'exact',
  );
  const visible = close.flatMap(({ form, cost }) => {
    const documents = counts.get(form) ?? 0;
    return documents > 0 ? { form, edits, cost, documents, likelihood: Math.log(documents) - cost } : [];
  });
  const isOtherForm = presence.isFound && presence.documents === 0;
  if (isOtherForm && visible.some(({ form }) => differsInEnding(word.form, form))) return [];
  return visible
    .filter(({ documents }) => documents >= presence.documents * COMMONER_FACTOR)
    .sort(likeliestFirst);
}

async function inContext(candidate: Respelling, { before, after }: Suspect, view: View): Promise<Respelling> {
  const { form, likelihood } = candidate;
  const pairs = [...(before ? [phraseOf(before, form)] : []), ...(after ? [phraseOf(form, after)] : [])];
  const beside = await view.count(anyOf(pairs));
  if (beside > 0)
    return { ...candidate, likelihood: likelihood + BESIDE_GAIN + Math.log(beside), isBeside: true };
  const together = await view.count(
    allOf([before, form, after].flatMap((other) => (other ? exact(other) : []))),
  );
  return { ...candidate, likelihood: likelihood + (together > 0 ? TOGETHER_GAIN : 0) };
}

async function bestInContext(
  candidates: readonly Respelling[],
  suspect: Suspect,
  view: View,
): Promise<Respelling> {
  if (!(suspect.before || suspect.after)) return candidates[0];
  const tried = candidates
    .slice(0, MAX_TRIED_IN_CONTEXT)
    .map((candidate) => inContext(candidate, suspect, view));
  return (await Promise.all(tried)).sort(likeliestFirst)[0];
}

/** Finds the space that is missing from `annualreport`. */
async function splitInTwo(
  { word: { form } }: Suspect,
  lexicon: Lexicon,
  view: View,
): Promise<string | undefined> {
  for (let at = MIN_LENGTH_OF_A_HALF; at <= form.length - MIN_LENGTH_OF_A_HALF; at++) {
    const halves = [form.slice(0, at), form.slice(at)];
    if (halves.every((half) => lexicon.has(half)) && (await view.count(phraseOf(...halves)))) {
      return halves.join(' ');
    }
  }
  return undefined;
}

/**
 * An error in a word that is typed as a name or an abbreviation cannot be told from another name, and a
 * short word is one edit away from many. So the less a word looks like a misspelling, the longer it must be.
 */
function minLengthToReplace({ word, typed, opensSentence }: Suspect, candidate: Respelling): number {
  const { form, edits, cost, isBeside } = candidate;
  const isName = typed !== typed.toLowerCase() && !(opensSentence && isBeside);
  // `xstream` and `preallocated` are other words than `stream` and `deallocated`.
  const hasOtherPrefix =
    edits > 1 ? form[1] !== word.form[1] : word.form.endsWith(form) && word.form[0] !== form[0];
  if ((hasOtherPrefix && !isBeside) || (edits > 1 && isName)) return Number.POSITIVE_INFINITY;
  if (edits > 1)
    return isBeside || isRealWord(form) ? MIN_LENGTH_TO_REPLACE.twoEdits : Number.POSITIVE_INFINITY;
  if (isName) return MIN_LENGTH_TO_REPLACE.name;
  return cost <= COMMON_ERROR_COST || isBeside
    ? MIN_LENGTH_TO_REPLACE.commonError
    : MIN_LENGTH_TO_REPLACE.rareError;
}

function confidenceIn(suspect: Suspect, candidate: Respelling): Edit['confidence'] {
  const { word, presence } = suspect;
  if (word.match === 'exact' || presence.isFound || isRealWord(word.form)) return 'doubtful';
  if (word.form.length < minLengthToReplace(suspect, candidate)) return 'doubtful';
  const isEstablished =
    candidate.isBeside || candidate.documents >= ESTABLISHED_WORD_DOCUMENTS || isRealWord(candidate.form);
  if (!isEstablished && word.form.length < MIN_LENGTH_TO_REPLACE.name) return 'doubtful';
  return candidate.edits === 1 && word.form.length >= MIN_LENGTH_TO_BE_SURE ? 'sure' : 'likely';
}

/** The likeliest word that was meant, among those that the caller may see. */
export async function correctSpelling(
  suspect: Suspect,
  lexicon: Lexicon,
  view: View,
): Promise<Edit | undefined> {
  const { word, typed, presence, variants } = suspect;
  // What documents have in another spelling is no misspelling. The words of a variant may exist while its phrase does not.
  const hasVariants =
    variants.length > 0 && (await view.count(anyOf(variants.map(({ pattern }) => pattern)))) > 0;
  const editTo = (form: string) => ({
    span: [word.start, word.end] as const,
    replacement: respell(typed, word.form, form),
  });
  let candidates = hasVariants ? [] : await candidatesFor(suspect, 1, lexicon, view);
  if (candidates.length === 0 && !presence.isFound && !isRealWord(word.form)) {
    const isName = typed !== typed.toLowerCase();
    const split = isName && hasVariants ? undefined : await splitInTwo(suspect, lexicon, view);
    if (split)
      return {
        ...editTo(split),
        confidence: isName || word.match === 'exact' ? 'doubtful' : 'sure',
        isSplit: true,
      };
    if (!hasVariants && word.form.length >= MIN_LENGTH_FOR_TWO_EDITS) {
      candidates = await candidatesFor(suspect, 2, lexicon, view);
    }
  }
  if (candidates.length === 0) return undefined;
  const best = await bestInContext(candidates, suspect, view);
  return { ...editTo(best.form), confidence: confidenceIn(suspect, best) };
}
