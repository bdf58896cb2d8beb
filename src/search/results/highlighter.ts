/**
 * The highlighter, for both engines. It analyses a text as the indexer does, so it marks exactly what matches.
 *
 *     Highlighter.of([word]).marksIn('Two trains', 'en') // [[4, 10]] for the word `train`
 */
import { NO_FORM, type Tokenizer } from '../../analysis/tokenizer.js';
import { sharedTokenizer } from '../../analysis/tokens.js';
import type { Deadline } from '../../core/deadline.js';
import type { Span } from '../../core/document.js';
import { FormMatcher, rulesOf, unwantedInitialsFor } from '../../engine/matching/form-matcher.js';
import type { Phrase, Word } from '../../query/tree.js';

/** A long text is marked in pieces of about so many characters, and only up to so many marks. */
const PIECE_LENGTH = 16_384;
const MAX_MARKS = 100_000;

/** One occurrence of a word or phrase. */
export interface Match {
  /** An index into the highlighter's patterns. */
  readonly pattern: number;
  readonly start: number;
  readonly end: number;
  /** One for each word, but words with no blank between them, as in `AB-1234`, share one. */
  readonly marks: readonly Span[];
}

export interface TextMatches {
  /** In order of their start. They may overlap. */
  readonly matches: readonly Match[];
  /** Where the first word of each sentence starts. */
  readonly sentenceStarts: readonly number[];
}

/** The marks of these matches, in order and with overlaps joined, counted from `origin`. */
export function mergeMarks(matches: readonly Match[], origin = 0): Span[] {
  const merged: [number, number][] = [];
  const marks: Span[] = [];
  for (const match of matches) marks.push(...match.marks);
  for (const [start, end] of marks.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start - origin < last[1]) last[1] = Math.max(last[1], end - origin);
    else merged.push([start - origin, end - origin]);
  }
  return merged;
}

/** A piece ends with a block, or in a very long block with a word. */
function endOfPiece(text: string, start: number): number {
  if (start + PIECE_LENGTH >= text.length) return text.length;
  const piece = text.slice(start, start + PIECE_LENGTH);
  return start + (piece.lastIndexOf('\n') + 1 || piece.lastIndexOf(' ') + 1 || PIECE_LENGTH);
}

function withoutRepeats(patterns: readonly (Word | Phrase)[]): (Word | Phrase)[] {
  return [...new Map(patterns.map((pattern) => [JSON.stringify(pattern), pattern])).values()];
}

/** Finds a query's words and phrases in a text, in every form that an engine would match. */
export class Highlighter {
  /** The words of all the patterns. */
  readonly words: Word[] = [];
  /** The words of each pattern, as indexes into `words`. */
  private readonly sequences: readonly (readonly (number | null)[])[];
  private readonly patternByFirstWord: ReadonlyMap<number | null, number>;
  private readonly unwantedInitials: Uint8Array;
  /** The same for a text with none of the variant keys. */
  private readonly unwantedWithoutKeys: Uint8Array;
  private readonly keys: readonly Word[];
  private readonly matchers = new Map<string, FormMatcher>();

  static of(patterns: readonly (Word | Phrase)[]): Highlighter {
    return new Highlighter(withoutRepeats(patterns));
  }

  private constructor(readonly patterns: readonly (Word | Phrase)[]) {
    this.sequences = patterns.map((pattern) =>
      (pattern.kind === 'word' ? [pattern] : pattern.words).map((word) => word && this.words.push(word) - 1),
    );
    this.patternByFirstWord = new Map(this.sequences.map(([first], pattern) => [first, pattern]));
    this.unwantedInitials = unwantedInitialsFor(this.words);
    this.keys = this.words.filter(({ match }) => match === 'key');
    this.unwantedWithoutKeys = unwantedInitialsFor(this.words.filter(({ match }) => match !== 'key'));
  }

  marksIn(text: string, language: string, lacks?: readonly Word[]): Span[] {
    return mergeMarks(this.scan(text, language, lacks).matches);
  }

  /** For a text of any length: other requests are answered in between. */
  async marksInLongText(text: string, language: string, deadline: Deadline): Promise<Span[]> {
    const marks: Span[] = [];
    let start = this.patterns.length > 0 ? 0 : text.length;
    while (start < text.length && marks.length < MAX_MARKS) {
      const end = endOfPiece(text, start);
      marks.push(...mergeMarks(this.scan(text.slice(start, end), language).matches, -start));
      start = end;
      if (deadline.isDue()) await deadline.pause();
    }
    return marks.slice(0, MAX_MARKS);
  }

  /** A variant key may stand for any word of a text, so it saves much to know that the text `lacks` it. */
  scan(text: string, language: string, lacks: readonly Word[] = []): TextMatches {
    const tokenizer = sharedTokenizer();
    const mayHoldKey = this.keys.some((key) => !lacks.includes(key));
    tokenizer.scanText(text, mayHoldKey ? this.unwantedInitials : this.unwantedWithoutKeys);
    const { count, formIds, sentences } = tokenizer;
    const matcher = this.matcherFor(tokenizer, rulesOf(language));
    const matches: Match[] = [];
    for (let token = 0; token < count; token++) {
      if (formIds[token] === NO_FORM) continue;
      const words = matcher.wordsOf(formIds[token]);
      if (words.length === 0) continue;
      for (const word of words) {
        const pattern = this.patternByFirstWord.get(word);
        if (pattern !== undefined && this.standsAt(pattern, token, tokenizer, matcher)) {
          matches.push(this.matchAt(pattern, token, tokenizer, text));
        }
      }
    }
    const sentenceStarts: number[] = [];
    for (let sentence = 0; sentence < sentences.count; sentence++)
      sentenceStarts.push(sentences.offsets[sentence]);
    return { matches, sentenceStarts };
  }

  private matcherFor({ vocabulary }: Tokenizer, language: string): FormMatcher {
    const known = this.matchers.get(language);
    if (known?.vocabulary === vocabulary) return known;
    const matcher = new FormMatcher(this.words, vocabulary, language);
    this.matchers.set(language, matcher);
    return matcher;
  }

  private standsAt(pattern: number, first: number, tokens: Tokenizer, matcher: FormMatcher): boolean {
    return this.sequences[pattern].every((word, offset) => {
      const token = first + offset;
      const follows = token < tokens.count && tokens.positions[token] === tokens.positions[first] + offset;
      return follows && (word === null || matcher.wordsOf(tokens.formIds[token]).includes(word));
    });
  }

  private matchAt(pattern: number, first: number, { starts, ends }: Tokenizer, text: string): Match {
    const marks: [number, number][] = [];
    for (const [offset, word] of this.sequences[pattern].entries()) {
      if (word === null) continue;
      const token = first + offset;
      const last = marks.at(-1);
      if (last && !/\s/.test(text.slice(last[1], starts[token]))) last[1] = ends[token];
      else marks.push([starts[token], ends[token]]);
    }
    return { pattern, start: marks[0][0], end: marks[marks.length - 1][1], marks };
  }
}
