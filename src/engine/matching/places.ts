import type { Sentences } from '../../analysis/sentences.js';
import { isBodyZone, ZONES } from '../../analysis/zones.js';
import type { Near, Phrase, Positional, QueryZone, Word } from '../../query/tree.js';

/** Where words stand in one document. */
export interface WordPositions {
  /** Ascending, in every zone: the word's own zone is not read. */
  positionsOf(word: Word): ArrayLike<number>;
  sentences(): Sentences;
}

/** The positions of the first and the last word of a match. */
export interface Place {
  readonly first: number;
  readonly last: number;
}

/** Whether a query's zone covers a zone of the document. Link text lies outside all of them. */
export function zoneCovers(queryZone: QueryZone | undefined, zone: number): boolean {
  if (queryZone === undefined) return true;
  return queryZone === 'text' ? isBodyZone(zone) : ZONES[zone] === queryZone;
}

/** Every place at which the node matches, in no order. */
export function placesOf(node: Positional, document: WordPositions): Place[] {
  switch (node.kind) {
    case 'word':
      return toPlaces(Array.from(document.positionsOf(node)), 1, node.zone, document);
    case 'phrase':
      return toPlaces(phraseStarts(wordsInPlace(node), document), node.words.length, node.zone, document);
    case 'either':
      return node.alternatives.flatMap((alternative) => placesOf(alternative, document));
    case 'near':
      return nearPlaces(node, document);
  }
}

function toPlaces(starts: number[], length: number, zone: QueryZone | undefined, document: WordPositions) {
  const inZone = zone
    ? starts.filter((start) => zoneCovers(zone, document.sentences().zoneAt(start)))
    : starts;
  return inZone.map((first): Place => ({ first, last: first + length - 1 }));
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

type PartnerTest = (place: Place) => boolean;

function nearPlaces(near: Near, document: WordPositions): Place[] {
  const left = placesOf(near.left, document);
  if (left.length === 0) return left;
  const right = placesOf(near.right, document);
  const partnerTest = near.unit === 'word' ? wordPartnerTest : sentencePartnerTest;
  if (!near.negated) return right.filter(partnerTest(left, -near.max, -near.min, document.sentences()));
  const hasPartner = partnerTest(right, near.min, near.max, document.sentences());
  return left.filter((place) => !hasPartner(place));
}

/** Tests for a partner from `min` to `max` sentences after a place. */
function sentencePartnerTest(partners: Place[], min: number, max: number, sentences: Sentences): PartnerTest {
  const partnerSentences = Int32Array.from(partners, ({ first }) => sentences.indexAt(first)).sort();
  return ({ first }) => {
    const sentence = sentences.indexAt(first);
    return hasValueBetween(partnerSentences, sentence + min, sentence + max);
  };
}

/** Tests for a partner from `min` to `max` words after a place, with both inside one sentence. */
function wordPartnerTest(partners: Place[], min: number, max: number, sentences: Sentences): PartnerTest {
  const whole = partners.filter(({ first, last }) => sentences.indexAt(first) === sentences.indexAt(last));
  const firsts = Int32Array.from(whole, ({ first }) => first).sort();
  const lasts = Int32Array.from(whole, ({ last }) => last).sort();
  return ({ first, last }) => {
    const sentence = sentences.indexAt(first);
    const sentenceFirst = sentences.positions[sentence];
    const isLastSentence = sentence === sentences.count - 1;
    const sentenceLast = isLastSentence ? Number.POSITIVE_INFINITY : sentences.positions[sentence + 1] - 1;
    if (last > sentenceLast) return false;
    return (
      hasValueBetween(firsts, last + Math.max(min, 1), Math.min(last + max, sentenceLast)) ||
      hasValueBetween(lasts, Math.max(first + min, sentenceFirst), first + Math.min(max, -1))
    );
  };
}

function hasValueBetween(ascending: Int32Array, least: number, greatest: number): boolean {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low < ascending.length && ascending[low] <= greatest;
}
