import { IDEOGRAPH, kindOf } from '../analysis/characters.js';
import { tokenize } from '../analysis/tokens.js';
import type { Span } from '../core/document.js';
import { checkLimit } from './limits.js';
import type { QueryTerm, TypedWord } from './syntax.js';
import type { QueryZone } from './tree.js';

/** What the operators around a term say of it. */
export interface TermContext {
  readonly match: 'lemma' | 'exact';
  readonly zone?: QueryZone;
  readonly ignoresStar?: boolean;
}

const ADDRESS = /^(?:(?:https?|file):\/\/|[\w-]+(?:\.[\w-]+)+(?::\d+)?\/).*?(?=[.,;]?$)/is;
const STAR_THAT_ENDS_A_WORD = /^\*(?![*\p{L}\p{N}])/u;
const STAR_THAT_STARTS_A_WORD = /(?<![*\p{L}\p{N}])\*$/u;
/** Shorter endings are those of too many words, and `*p` is mostly pasted code. */
const MIN_SUFFIX_LENGTH = 3;
const LONE_STAR = /(?<=\s)\*(?=\s)/g;
/** Punctuation that people leave without a space between separate words, unlike that in `a.b` or `a-b`. */
const SEPARATOR = /[,;<>[\]{}—…、。，；！？]|--|\.\./;
const POSSESSIVE = /^['’ʼ]s$/i;

let segmenter: Intl.Segmenter | undefined;

function readWords(text: string, [start, end]: Span, { match, ignoresStar }: TermContext): TypedWord[] {
  const source = text.slice(start, end);
  return tokenize(source).map((token) => {
    const isPrefix = !ignoresStar && STAR_THAT_ENDS_A_WORD.test(source.slice(token.end, token.end + 2));
    const followsStar = STAR_THAT_STARTS_A_WORD.test(source.slice(Math.max(0, token.start - 2), token.start));
    const isSuffix = !ignoresStar && followsStar && token.form.length >= MIN_SUFFIX_LENGTH;
    return {
      form: token.form,
      match: isPrefix ? 'prefix' : isSuffix ? 'suffix' : match,
      start: start + token.start,
      end: start + token.end,
    };
  });
}

/** Where words begin in a script without spaces, whose every character is indexed by itself. */
function ideographicWordStarts(text: string, [start, end]: Span, words: readonly TypedWord[]): Set<number> {
  const isIdeograph = (offset: number) => kindOf(text.charCodeAt(offset)) === IDEOGRAPH;
  if (!words.some((word) => isIdeograph(word.start))) return new Set();
  segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
  const starts = [...segmenter.segment(text.slice(start, end))].map((segment) => start + segment.index);
  return new Set(starts.filter((offset) => isIdeograph(offset) || (offset > 0 && isIdeograph(offset - 1))));
}

function splitIntoTerms(text: string, source: Span, words: readonly TypedWord[]): TypedWord[][] {
  const wordStarts = ideographicWordStarts(text, source, words);
  const terms: TypedWord[][] = [];
  for (const [index, word] of words.entries()) {
    const previousEnd = words[index - 1]?.end ?? word.start;
    if (POSSESSIVE.test(text.slice(previousEnd, word.end))) continue;
    const gap = text.slice(previousEnd, word.start);
    const isDecimalComma = /^\d,\d$/.test(text.slice(previousEnd - 1, word.start + 1));
    const isApart = index === 0 || wordStarts.has(word.start) || (SEPARATOR.test(gap) && !isDecimalComma);
    // A possessive that was left out leaves a hole, which no phrase may span.
    if (isApart || terms.at(-1)?.at(-1) !== words[index - 1]) terms.push([word]);
    else terms.at(-1)?.push(word);
  }
  return terms;
}

function termOf(text: string, source: Span, words: readonly TypedWord[], { zone }: TermContext): QueryTerm {
  const typed = text.slice(words[0].start, words[words.length - 1].end);
  return { kind: 'term', words, text: typed, source, isQuoted: false, zone };
}

/** Reads a run of characters with no blank in it. */
export function readTerms(text: string, source: Span, context: TermContext): QueryTerm[] {
  const words = readWords(text, source, context);
  if (words.length === 0) return [];
  const address = ADDRESS.exec(text.slice(...source))?.[0];
  if (address) return [{ ...termOf(text, source, words, context), address }];
  return splitIntoTerms(text, source, words).map((term) => termOf(text, source, term, context));
}

/** Reads a number or a date as one term, whatever parts its words. */
export function readSpacedTerm(text: string, source: Span, context: TermContext): QueryTerm {
  return termOf(text, source, readWords(text, source, context), context);
}

/** Reads a phrase together with its quotes. */
export function readPhrase(text: string, [start, end]: Span, context: TermContext): QueryTerm | undefined {
  const source: Span = [start + 1, end - 1];
  const words = readWords(text, source, { match: 'exact' });
  if (words.length === 0) return undefined;
  const withStars = words.flatMap((word, index) => {
    const gap = index === 0 ? '' : text.slice(words[index - 1].end, word.start);
    return [...(gap.match(LONE_STAR) ?? []).map(() => null), word];
  });
  checkLimit('stars', withStars.length - words.length);
  return { ...termOf(text, source, words, context), words: withStars, isQuoted: true };
}
