import { isStemmedLanguage } from '../../../analysis/lemmas.js';
import { ZONES } from '../../../analysis/zones.js';
import { compareStrings } from '../../fields.js';
import type { PostingsWriter } from '../segment/postings-writer.js';
import type { SegmentWriter } from '../segment/segment-writer.js';
import type { Lexicon } from './lexicon.js';

const INITIAL_CAPACITY = 1 << 12;
const CHUNK_TOKENS = 1 << 18;

// An occurrence is a position, counted on through all the documents, shifted left to hold its zone.
const ZONE_BITS = 3;
const ZONE_MASK = (1 << ZONE_BITS) - 1;
const MAX_POSITION = 2 ** (32 - ZONE_BITS);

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

  constructor(private readonly lexicon: Lexicon) {}

  /** Adds the document that was just scanned, and gives the number of words in each zone. */
  add(language: string): number[] {
    const { count, formIds, positions, sentences } = this.lexicon.tokenizer;
    const termIds = isStemmedLanguage(language) ? this.lexicon.termIdsIn(language) : formIds;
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
    return zoneLengths;
  }

  writeTo(segment: SegmentWriter): void {
    const { lexicon } = this;
    const orderedIds = lexicon.settle();
    const { occurrences, termStarts } = this.sortByTerm();
    const documentStarts = Int32Array.from([...this.documentStarts, MAX_POSITION]);
    const lemmas: { key: string; entry: number }[] = [];
    for (const id of orderedIds) {
      if (termStarts[id] === termStarts[id + 1]) continue;
      writePostings(segment.postings, occurrences, termStarts[id], termStarts[id + 1], documentStarts);
      const entry = segment.endTerm(lexicon.terms[id]);
      for (const key of lexicon.keysOf(id)) lemmas.push({ key, entry });
    }
    lemmas.sort((first, second) => compareStrings(first.key, second.key));
    for (const { key, entry } of lemmas) segment.addLemma(key, entry);
  }

  private addChunk(): Chunk {
    const size = this.chunks.length === 0 ? INITIAL_CAPACITY : CHUNK_TOKENS;
    const chunk = { termIds: new Int32Array(size), occurrences: new Uint32Array(size), length: 0 };
    this.chunks.push(chunk);
    return chunk;
  }

  /** A counting sort, which keeps each term's occurrences in their order. */
  private sortByTerm(): { occurrences: Uint32Array; termStarts: Int32Array } {
    const termStarts = new Int32Array(this.lexicon.terms.length + 1);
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

function writePostings(
  postings: PostingsWriter,
  occurrences: Uint32Array,
  from: number,
  to: number,
  documentStarts: Int32Array,
): void {
  const { positions, zoneCounts } = postings;
  postings.startTerm();
  let document = 0;
  for (let index = from; index < to; ) {
    document = documentAt(occurrences[index] >>> ZONE_BITS, documentStarts, document);
    const documentEnd = documentStarts[document + 1];
    let previous = documentStarts[document];
    for (; index < to; index++) {
      const position = occurrences[index] >>> ZONE_BITS;
      if (position >= documentEnd) break;
      positions.varint(position - previous);
      previous = position;
      zoneCounts[occurrences[index] & ZONE_MASK]++;
    }
    postings.addDocument(document);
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
