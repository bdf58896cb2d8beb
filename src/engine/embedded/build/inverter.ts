/**
 * Inverts documents: takes their tokens in the order of the text, and writes them out in the order of the
 * terms. It keeps no object for a token or a term's postings, only flat arrays and one counting sort.
 */
import { withCapacity } from '../../../analysis/growth.js';
import { isStemmedLanguage } from '../../../analysis/lemmas.js';
import { lemmaKeysOf, termIn, variantKeysOf } from '../../../analysis/terms.js';
import { Tokenizer } from '../../../analysis/tokenizer.js';
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import { MAX_OCCURRENCES, packOtherCounts } from '../segment/postings.js';
import type { SegmentWriter } from '../segment/segment-writer.js';
import { sortNewItems } from './text-sort.js';

/** The entry of a term that the thread has met, but not in this segment. */
const ABSENT = -1;
const INITIAL_CAPACITY = 1 << 12;
const CHUNK_TOKENS = 1 << 18;

// An occurrence is a position, counted on through all the documents, shifted left to hold its zone.
const ZONE_BITS = 3;
const ZONE_MASK = (1 << ZONE_BITS) - 1;
const MAX_POSITION = 2 ** (32 - ZONE_BITS);

/** About 100 MB. */
const MAX_TERMS = 600_000;

/**
 * The terms that one thread has met. It outlives a segment, so each word is normalised, stemmed and
 * put in order only once. Terms have the ids of the tokenizer's vocabulary.
 */
export class TermTable {
  readonly tokenizer = new Tokenizer();
  readonly terms = this.tokenizer.vocabulary.terms;
  /** For each language, the id of each form's term plus 1, or 0 while it is not known. */
  private readonly termIdsByLanguage = new Map<string, Int32Array<ArrayBuffer>>();
  /** The ids of the terms, in the order of their spellings as of the last `sort`. */
  readonly orderedIds: number[] = [];
  /** A listing is a lemma or variant key with one of the terms that it leads to. */
  readonly listingKeys: string[] = [];
  readonly listingTerms: number[] = [];
  readonly orderedListings: number[] = [];

  private sortedCounts = { terms: 0, listings: 0 };

  get isFull(): boolean {
    return this.terms.length >= MAX_TERMS;
  }

  /** The terms of the tokens that were just scanned, in a document of a language with its own stems. */
  termIdsIn(language: string): Int32Array {
    const { count, formIds, vocabulary } = this.tokenizer;
    const known = withCapacity(this.termIdsByLanguage.get(language) ?? new Int32Array(), this.terms.length);
    this.termIdsByLanguage.set(language, known);
    return formIds.subarray(0, count).map((formId) => {
      known[formId] ||= vocabulary.idOfTerm(termIn(this.terms[formId], language)) + 1;
      return known[formId] - 1;
    });
  }

  /** Finds the keys of the terms that are new. */
  analyse(): void {
    const { terms, orderedIds, listingKeys, listingTerms, orderedListings } = this;
    for (let id = orderedIds.length; id < terms.length; id++) {
      orderedIds.push(id);
      for (const key of listedKeysOf(terms[id])) {
        orderedListings.push(listingKeys.length);
        listingKeys.push(key);
        listingTerms.push(id);
      }
    }
  }

  sort(): void {
    sortNewItems(this.orderedIds, this.sortedCounts.terms, this.terms);
    sortNewItems(this.orderedListings, this.sortedCounts.listings, this.listingKeys);
    this.sortedCounts = { terms: this.orderedIds.length, listings: this.orderedListings.length };
  }
}

function listedKeysOf(term: string): string[] {
  const lemmas = lemmaKeysOf(term);
  return [...lemmas.filter((key) => key !== term), ...variantKeysOf(term, lemmas)];
}

interface Chunk {
  readonly termIds: Int32Array;
  readonly occurrences: Uint32Array;
  length: number;
}

/** Collects the tokens of many documents in flat arrays, and sorts them by term when the segment ends. */
export class Inverter {
  tokenCount = 0;
  positionCount = 0;
  private readonly chunks: Chunk[] = [];
  /** The position at which each document starts. */
  private readonly documentStarts: number[] = [];

  constructor(readonly table: TermTable) {}

  /** Adds the document that was just scanned, and gives the number of words in each zone. */
  add(language: string): number[] {
    const { count, formIds, positions, sentences } = this.table.tokenizer;
    const termIds = isStemmedLanguage(language) ? this.table.termIdsIn(language) : formIds;
    const start = this.positionCount;
    this.positionCount += count === 0 ? 0 : positions[count - 1] + 1;
    if (this.positionCount >= MAX_POSITION) throw new RangeError('A document has too many words to index');
    this.documentStarts.push(start);

    const zoneLengths = ZONES.map(() => 0);
    let chunk = this.chunks.at(-1) ?? this.addChunk();
    let token = 0;
    for (let sentence = 0; sentence < sentences.count; sentence++) {
      const zone = sentences.zones[sentence];
      const end = sentence + 1 < sentences.count ? sentences.positions[sentence + 1] : MAX_POSITION;
      const firstToken = token;
      for (; token < count && positions[token] < end; token++) {
        if (chunk.length === chunk.termIds.length) chunk = this.addChunk();
        chunk.termIds[chunk.length] = termIds[token];
        chunk.occurrences[chunk.length++] = ((start + positions[token]) << ZONE_BITS) | zone;
      }
      zoneLengths[zone] += token - firstToken;
    }
    this.tokenCount += count;
    this.table.analyse();
    return zoneLengths;
  }

  writeTo(segment: SegmentWriter): void {
    const { table } = this;
    table.sort();
    const { occurrences, termStarts } = this.sortByTerm();
    const documentStarts = Int32Array.from([...this.documentStarts, MAX_POSITION]);
    const entries = new Int32Array(table.terms.length).fill(ABSENT);
    for (const id of table.orderedIds) {
      if (termStarts[id] === termStarts[id + 1]) continue;
      writePostings(segment, occurrences, termStarts[id], termStarts[id + 1], documentStarts);
      entries[id] = segment.endTerm(table.terms[id]);
    }
    for (const listing of table.orderedListings) {
      const entry = entries[table.listingTerms[listing]];
      if (entry !== ABSENT) segment.addKey(table.listingKeys[listing], entry);
    }
  }

  private addChunk(): Chunk {
    const size = this.chunks.length === 0 ? INITIAL_CAPACITY : CHUNK_TOKENS;
    const chunk = { termIds: new Int32Array(size), occurrences: new Uint32Array(size), length: 0 };
    this.chunks.push(chunk);
    return chunk;
  }

  /** A counting sort, which keeps each term's occurrences in their order. */
  private sortByTerm(): { occurrences: Uint32Array; termStarts: Int32Array } {
    const termStarts = new Int32Array(this.table.terms.length + 1);
    for (const chunk of this.chunks) countTerms(chunk, termStarts);
    for (let id = 1; id < termStarts.length; id++) termStarts[id] += termStarts[id - 1];
    const occurrences = new Uint32Array(this.tokenCount);
    const nextOfTerm = termStarts.slice();
    for (const chunk of this.chunks.splice(0)) distribute(chunk, nextOfTerm, occurrences);
    return { occurrences, termStarts };
  }
}

/** Counts each term one place after its id, so that running sums give where it starts. */
function countTerms({ termIds, length }: Chunk, counts: Int32Array): void {
  for (let token = 0; token < length; token++) counts[termIds[token] + 1]++;
}

function distribute(
  { termIds, occurrences, length }: Chunk,
  nextOfTerm: Int32Array,
  sorted: Uint32Array,
): void {
  for (let token = 0; token < length; token++) sorted[nextOfTerm[termIds[token]]++] = occurrences[token];
}

const zoneCounts = new Int32Array(ZONES.length);

function writePostings(
  { output: positions, postings }: SegmentWriter,
  occurrences: Uint32Array,
  from: number,
  to: number,
  documentStarts: Int32Array,
): void {
  let document = 0;
  for (let index = from; index < to; ) {
    document = documentAt(occurrences[index] >>> ZONE_BITS, documentStarts, document);
    const documentEnd = documentStarts[document + 1];
    let previous = documentStarts[document];
    const positionsStart = positions.length;
    const firstDropped = index + MAX_OCCURRENCES;
    for (; index < to; index++) {
      const position = occurrences[index] >>> ZONE_BITS;
      if (position >= documentEnd) break;
      if (index >= firstDropped) continue;
      positions.varint(position - previous);
      previous = position;
      zoneCounts[occurrences[index] & ZONE_MASK]++;
    }
    postings.add(
      document,
      zoneCounts[TEXT_ZONE],
      packOtherCounts(zoneCounts),
      positions.length - positionsStart,
    );
    for (let zone = 0; zone < ZONES.length; zone++) zoneCounts[zone] = 0;
  }
}

/** Searches in doubling steps, since the next document with a common term is close by. */
function documentAt(position: number, documentStarts: Int32Array, earliest: number): number {
  let document = earliest;
  let step = 1;
  while (document + step < documentStarts.length && documentStarts[document + step] <= position) {
    document += step;
    step *= 2;
  }
  for (step >>>= 1; step > 0; step >>>= 1) {
    if (document + step < documentStarts.length && documentStarts[document + step] <= position)
      document += step;
  }
  return document;
}
