/**
 * The first step towards snippets. By the positions of the query's words, it chooses the few stretches of a
 * document that are worth reading, so that a long text is never loaded or analysed whole.
 */
import { withCapacity } from '../../analysis/growth.js';
import type { Sentences } from '../../analysis/sentences.js';
import { isBodyZone } from '../../analysis/zones.js';
import type { Span } from '../../core/document.js';
import type { Candidate, DocumentSummary, IndexSearcher } from '../../engine/engine.js';
import type { Word } from '../../query/tree.js';

/** A set of words is kept as the bits of an integer, so only this many, the rarest, choose excerpts. */
const MAX_EXCERPT_WORDS = 16;

/** Of one word. A text with more is a log or a table, whose first part shows the word as well as any. */
const MAX_OCCURRENCES = 20_000;

/** In positions, where the gap between two blocks counts too. */
const WINDOW = 28;
/** In characters. A shorter excerpt takes in the sentences after it. */
const MIN_EXCERPT_LENGTH = 240;
/** What a word is worth when an earlier excerpt already shows it. */
const REPEAT_WORTH = 0.25;
/** What a word gains for directly following the one typed before it. */
const SEQUENCE_WORTH = 0.5;
/** Breaks ties in favour of running text over lists of short items, such as a table of contents. */
const PROSE_WORTH = 0.15;
const PROSE_LENGTH = 80;

/** Whole sentences of a document's text. */
export interface Excerpt {
  /** Where it starts in the document's text. */
  readonly start: number;
  readonly text: string;
}

export interface Excerpted {
  readonly document: DocumentSummary;
  /** In order, and never overlapping. */
  readonly excerpts: readonly Excerpt[];
  /** The one excerpt was chosen by its meaning, and is shown whole. */
  readonly isPassage?: boolean;
  /** Sought words that the document is known not to hold. */
  readonly lacked?: readonly Word[];
}

interface ExcerptWord {
  /** Ascending. */
  readonly positions: ArrayLike<number>;
  readonly idf: number;
}

/** The query words in the body, in the order in which they stand there. Valid up to `count`. */
class Occurrences {
  count = 0;
  positions = new Int32Array(0);
  words = new Int32Array(0);
  sentences = new Int32Array(0);

  clear(capacity: number): void {
    this.count = 0;
    this.positions = withCapacity(this.positions, capacity);
    this.words = withCapacity(this.words, capacity);
    this.sentences = withCapacity(this.sentences, capacity);
  }

  add(position: number, word: number, sentence: number): void {
    this.positions[this.count] = position;
    this.words[this.count] = word;
    this.sentences[this.count++] = sentence;
  }
}

/** One document is excerpted at a time, so all share these. */
const occurrences = new Occurrences();

interface Window {
  readonly firstSentence: number;
  readonly lastSentence: number;
  readonly wordBits: number;
}

/** Each candidate with at most `count` excerpts, or with the one that is `given`. Undefined for one that has gone. */
export async function readExcerpts(
  searcher: IndexSearcher,
  candidates: readonly Candidate[],
  words: readonly Word[],
  count: number,
  given?: (candidate: Candidate) => Span | undefined,
): Promise<(Excerpted | undefined)[]> {
  if (candidates.length === 0) return [];
  const chosen = count > 0 ? await rarestWords(searcher, words) : [];
  const sought = chosen.map(({ word }) => word);
  return searcher.read(candidates, sought, (reader, index) => {
    const document = reader.summary();
    if (count === 0 || document.noSnippet) return { document, excerpts: [] };
    const passage = given?.(candidates[index]);
    if (passage)
      return { document, excerpts: [{ start: passage[0], text: reader.text(...passage) }], isPassage: true };
    const placed = chosen.map(({ word, idf }) => ({ positions: reader.positionsOf(word), idf }));
    const spans = chooseExcerpts(placed, reader.sentences(), reader.textLength(), count);
    const excerpts = spans.map(([start, end]) => ({ start, text: reader.text(start, end) }));
    return { document, excerpts, lacked: sought.filter((_, word) => placed[word].positions.length === 0) };
  });
}

/** In typed order. */
async function rarestWords(searcher: IndexSearcher, words: readonly Word[]) {
  const idfs = await searcher.idfsOf(words);
  const rated = words.map((word, index) => ({ word, idf: idfs[index] }));
  if (rated.length <= MAX_EXCERPT_WORDS) return rated;
  const counts = await searcher.countDocuments(words, 1);
  const present = rated.filter((_, index) => counts[index] > 0);
  const rarest = present.toSorted((first, second) => second.idf - first.idf).slice(0, MAX_EXCERPT_WORDS);
  return present.filter((each) => rarest.includes(each));
}

/**
 * The spans of a body, in order and of whole sentences, that best show the words, which come in typed
 * order. If it holds none of them, its beginning.
 */
function chooseExcerpts(
  words: readonly ExcerptWord[],
  sentences: Sentences,
  textLength: number,
  count: number,
): Span[] {
  let firstInBody = 0;
  while (firstInBody < sentences.count && !isBodyZone(sentences.zones[firstInBody])) firstInBody++;
  if (firstInBody === sentences.count) return [];

  const chooser = new ExcerptChooser(words, sentences, textLength);
  findOccurrences(words, sentences, firstInBody);
  for (let chosen = 0; chosen < count; chosen++) {
    const window = chooser.bestWindow(occurrences);
    if (!window) break;
    chooser.take(window);
  }
  if (occurrences.count === 0) {
    chooser.take({ firstSentence: firstInBody, lastSentence: firstInBody, wordBits: 0 });
  }
  return chooser.spans(firstInBody);
}

function findOccurrences(words: readonly ExcerptWord[], sentences: Sentences, firstInBody: number): void {
  occurrences.clear(
    words.reduce((sum, { positions }) => sum + Math.min(positions.length, MAX_OCCURRENCES), 0),
  );
  const nextOfWord = words.map(() => 0);
  let sentence = firstInBody;
  for (;;) {
    let earliest = -1;
    let position = 0;
    for (let word = 0; word < words.length; word++) {
      const { positions } = words[word];
      const hasNext = nextOfWord[word] < Math.min(positions.length, MAX_OCCURRENCES);
      if (hasNext && (earliest < 0 || positions[nextOfWord[word]] < position)) {
        earliest = word;
        position = positions[nextOfWord[word]];
      }
    }
    if (earliest < 0) return;
    nextOfWord[earliest]++;
    if (position < sentences.positions[firstInBody]) continue;
    while (sentence + 1 < sentences.count && sentences.positions[sentence + 1] <= position) sentence++;
    occurrences.add(position, earliest, sentence);
  }
}

class ExcerptChooser {
  /** The first and last sentence of each excerpt. */
  private readonly taken: [number, number][] = [];
  private shownBits = 0;

  constructor(
    private readonly words: readonly ExcerptWord[],
    private readonly sentences: Sentences,
    private readonly textLength: number,
  ) {}

  bestWindow({ positions, words, sentences, count }: Occurrences): Window | undefined {
    let best: Window | undefined;
    let bestWorth = 0;
    for (let first = 0; first < count; first++) {
      if (this.isTaken(sentences[first])) continue;
      let wordBits = 0;
      let sequenceBits = 0;
      let last = first;
      for (let next = first; next < count && positions[next] < positions[first] + WINDOW; next++) {
        if (sentences[next] !== sentences[first] && this.isTaken(sentences[next])) break;
        const bit = 1 << words[next];
        const follows = next > first && positions[next] === positions[next - 1] + 1;
        const isSequence = follows && words[next] === words[next - 1] + 1;
        if (!(wordBits & bit) || (isSequence && !(sequenceBits & bit))) last = next;
        if (isSequence) sequenceBits |= bit;
        wordBits |= bit;
      }
      const worth = this.worthOf(wordBits, sequenceBits) * this.proseFactor(sentences[first]);
      if (worth > bestWorth) {
        bestWorth = worth;
        best = { firstSentence: sentences[first], lastSentence: sentences[last], wordBits };
      }
    }
    return best;
  }

  take({ firstSentence, lastSentence, wordBits }: Window): void {
    const wantedEnd = this.sentences.offsets[firstSentence] + MIN_EXCERPT_LENGTH;
    let last = lastSentence;
    while (last + 1 < this.sentences.count && this.endOf(last) < wantedEnd && !this.isTaken(last + 1)) last++;
    this.taken.push([firstSentence, last]);
    this.shownBits |= wordBits;
  }

  spans(firstInBody: number): Span[] {
    return this.taken
      .sort(([first], [second]) => first - second)
      .map(([first, last]) => [first === firstInBody ? 0 : this.sentences.offsets[first], this.endOf(last)]);
  }

  private worthOf(wordBits: number, sequenceBits: number): number {
    let worth = 0;
    for (let word = 0; word < this.words.length; word++) {
      const bit = 1 << word;
      if (!(wordBits & bit)) continue;
      const novelty = this.shownBits & bit ? REPEAT_WORTH : 1;
      worth += this.words[word].idf * novelty * (sequenceBits & bit ? 1 + SEQUENCE_WORTH : 1);
    }
    return worth;
  }

  private proseFactor(sentence: number): number {
    const length = this.endOf(sentence) - this.sentences.offsets[sentence];
    return 1 + PROSE_WORTH * Math.min(1, length / PROSE_LENGTH);
  }

  private endOf(sentence: number): number {
    return sentence + 1 < this.sentences.count ? this.sentences.offsets[sentence + 1] : this.textLength;
  }

  private isTaken(sentence: number): boolean {
    for (const range of this.taken) {
      if (sentence >= range[0] && sentence <= range[1]) return true;
    }
    return false;
  }
}
