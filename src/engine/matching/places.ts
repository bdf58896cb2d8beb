/**
 * Matches phrases and distances in one document, given the positions of its words. A place is where a node
 * matches: the positions of its first and last word. Places are streamed and never listed, so memory is
 * two bits a position for each distance operator, however often the words occur.
 *
 *     hasPlace(near, reader, deadline) // true if `night /2 train` matches the reader's document
 */
import type { Sentences } from '../../analysis/sentences.js';
import { BLOCK_GAP, MAX_SENTENCE_WORDS } from '../../analysis/tokenizer.js';
import { isBodyZone, ZONES } from '../../analysis/zones.js';
import type { Deadline } from '../../core/deadline.js';
import type { Near, Phrase, Positional, QueryZone, Word } from '../../query/tree.js';

/** Where words stand in one document. */
export interface WordPositions {
  /** Ascending, in every zone: the word's own zone is not read. */
  positionsOf(word: Word): ArrayLike<number>;
  sentences(): Sentences;
}

/** Whether a query's zone covers a zone of the document. Link text lies outside all of them. */
export function zoneCovers(queryZone: QueryZone | undefined, zone: number): boolean {
  if (queryZone === undefined) return true;
  return queryZone === 'text' ? isBodyZone(zone) : ZONES[zone] === queryZone;
}

/** True if the phrase has so many stars that they could stand for the gap between two blocks. */
export function mayCrossBlocks({ words }: Phrase): boolean {
  return words.length > BLOCK_GAP && words.includes(null);
}

/** Whether the words at these two positions lie in one block. */
export function isInOneBlock(sentences: Sentences, first: number, last: number): boolean {
  for (
    let next = sentences.indexAt(first) + 1;
    next < sentences.count && sentences.positions[next] <= last;
    next++
  ) {
    if (sentences.followsGap[next]) return false;
  }
  return true;
}

export interface PhraseWord {
  readonly word: Word;
  /** From the start of the phrase. */
  readonly offset: number;
}

export function wordsInPlace({ words }: Phrase): PhraseWord[] {
  return words.flatMap((word, offset) => (word ? { word, offset } : []));
}

/** Ascending, in every zone. The words may come in any order, and each is read only if those before it fit. */
export function phraseStarts(words: readonly PhraseWord[], document: WordPositions): number[] {
  const lead = words[0];
  const leadPositions = document.positionsOf(lead.word);
  let places: number[] | undefined;
  for (let index = 1; index < words.length && places?.length !== 0; index++) {
    const { word, offset } = words[index];
    places = keepFollowed(places ?? leadPositions, document.positionsOf(word), offset - lead.offset);
  }
  places ??= Array.from(leadPositions);
  for (let index = 0; index < places.length; index++) places[index] -= lead.offset;
  return places;
}

/** A 1 at each start that is in question. Between calls it is all zeros. */
let startMarks = new Uint8Array(0);

/**
 * The starts that have one of the positions exactly `offset` after them. Marking the starts is quicker than
 * merging the two lists, whose every step is a branch that the processor cannot foresee.
 */
export function keepFollowed(
  starts: ArrayLike<number>,
  positions: ArrayLike<number>,
  offset: number,
): number[] {
  const kept: number[] = [];
  if (starts.length === 0) return kept;
  const lastStart = starts[starts.length - 1];
  if (lastStart >= startMarks.length) startMarks = new Uint8Array(2 * lastStart + 1);
  const marks = startMarks;
  for (let index = 0; index < starts.length; index++) marks[starts[index]] = 1;
  for (let index = 0; index < positions.length; index++) {
    const start = positions[index] - offset;
    if (start > lastStart) break;
    if (start >= 0 && marks[start] === 1) kept.push(start);
  }
  for (let index = 0; index < starts.length; index++) marks[starts[index]] = 0;
  return kept;
}

/** Whether the node matches anywhere in the document. */
export function hasPlace(node: Positional, document: WordPositions, deadline: Deadline): boolean {
  return new PlaceFinder(document, deadline).some(node, 0, () => true);
}

type PlaceTest = (first: number, last: number) => boolean;

const BITS = 32;
const BIT_SHIFT = 5;

/** A set of positions, or of the numbers of sentences. */
class BitSet {
  private words = new Int32Array(0);
  private size = 0;

  /** Leaves it empty, with room for the numbers below `size`. */
  reset(size: number): this {
    const length = (size >>> BIT_SHIFT) + 1;
    if (length > this.words.length) this.words = new Int32Array(length);
    else this.words.fill(0, 0, length);
    this.size = size;
    return this;
  }

  add(value: number): void {
    this.words[value >>> BIT_SHIFT] |= 1 << value;
  }

  hasBetween(least: number, greatest: number): boolean {
    const end = Math.min(greatest + 1, this.size);
    let from = Math.max(least, 0);
    while (from < end) {
      const width = Math.min(end - from, BITS - (from % BITS));
      // Shifts count modulo 32: the first drops the bits below `from`, and the second those past the width.
      if ((this.words[from >>> BIT_SHIFT] >>> from) << (BITS - width) !== 0) return true;
      from += width;
    }
    return false;
  }
}

/** A pair for each depth of nesting, used again for every document. */
const partnerSets: { readonly firsts: BitSet; readonly lasts: BitSet }[] = [];

const POSITIONS_BETWEEN_CHECKS = 250_000;
/** No other request runs while one document is matched, so it may take only this share of the time limit. */
export const DOCUMENT_SHARE = 0.25;

class PlaceFinder {
  private positionsToCheck = POSITIONS_BETWEEN_CHECKS;
  private reserve: number | undefined;

  constructor(
    private readonly document: WordPositions,
    private readonly deadline: Deadline,
  ) {}

  /** Offers the node's places to the test, in no order and perhaps twice, until it accepts one. */
  some(node: Positional, depth: number, test: PlaceTest): boolean {
    switch (node.kind) {
      case 'word':
        return this.someStart(this.positionsOf(node), 1, node.zone, test);
      case 'phrase':
        return this.somePhrase(node, test);
      case 'either':
        return node.alternatives.some((alternative) => this.some(alternative, depth, test));
      case 'near': {
        const isPartnered = this.partnerTest(node, depth);
        const operand = node.negated ? node.left : node.right;
        return this.some(
          operand,
          depth + 1,
          (first, last) => isPartnered(first, last) !== node.negated && test(first, last),
        );
      }
    }
  }

  positionsOf(word: Word): ArrayLike<number> {
    const positions = this.document.positionsOf(word);
    this.positionsToCheck -= positions.length;
    if (this.positionsToCheck < 0) this.checkTime();
    return positions;
  }

  sentences(): Sentences {
    return this.document.sentences();
  }

  private checkTime(): void {
    const { deadline } = this;
    this.positionsToCheck = POSITIONS_BETWEEN_CHECKS;
    this.reserve ??= deadline.reserveAfter(DOCUMENT_SHARE);
    deadline.check(this.reserve);
  }

  private somePhrase(phrase: Phrase, test: PlaceTest): boolean {
    const starts = phraseStarts(wordsInPlace(phrase), this);
    const testInBlock: PlaceTest = (first, last) =>
      isInOneBlock(this.sentences(), first, last) && test(first, last);
    return this.someStart(
      starts,
      phrase.words.length,
      phrase.zone,
      mayCrossBlocks(phrase) ? testInBlock : test,
    );
  }

  private someStart(
    starts: ArrayLike<number>,
    length: number,
    zone: QueryZone | undefined,
    test: PlaceTest,
  ): boolean {
    for (let index = 0; index < starts.length; index++) {
      const first = starts[index];
      if (zone && !zoneCovers(zone, this.sentences().zoneAt(first))) continue;
      if (test(first, first + length - 1)) return true;
    }
    return false;
  }

  /** Marks the places of one operand, and tests those of the other for one of them at the right distance. */
  private partnerTest(near: Near, depth: number): PlaceTest {
    const partner = near.negated ? near.right : near.left;
    const [min, max] = near.negated ? [near.min, near.max] : [-near.max, -near.min];
    const forEachPartner = (mark: (first: number, last: number) => void) =>
      this.some(partner, depth + 1, (first, last) => {
        mark(first, last);
        return false;
      });
    const sentences = this.sentences();
    partnerSets[depth] ??= { firsts: new BitSet(), lasts: new BitSet() };
    const { firsts, lasts } = partnerSets[depth];

    if (near.unit === 'sentence') {
      firsts.reset(sentences.count);
      forEachPartner((first) => firsts.add(sentences.indexAt(first)));
      return (first) => {
        const sentence = sentences.indexAt(first);
        return firsts.hasBetween(sentence + min, sentence + max);
      };
    }

    // In words, both places must lie inside one sentence.
    const endOf = (sentence: number) =>
      sentence + 1 < sentences.count
        ? sentences.positions[sentence + 1]
        : sentences.positions[sentence] + MAX_SENTENCE_WORDS;
    const size = sentences.count > 0 ? endOf(sentences.count - 1) : 0;
    firsts.reset(size);
    lasts.reset(size);
    forEachPartner((first, last) => {
      if (first !== last && last >= endOf(sentences.indexAt(first))) return;
      firsts.add(first);
      lasts.add(last);
    });
    return (first, last) => {
      const sentence = sentences.indexAt(first);
      const end = endOf(sentence);
      if (last >= end) return false;
      return (
        firsts.hasBetween(last + Math.max(min, 1), Math.min(last + max, end - 1)) ||
        lasts.hasBetween(Math.max(first + min, sentences.positions[sentence]), first + Math.min(max, -1))
      );
    };
  }
}
