/**
 * Reads where words stand in the documents that a search visits, in ascending order: for phrases and
 * distances, and for the rescorers and the highlighter above the engine.
 */
import { Sentences } from '../../../analysis/sentences.js';
import { TEXT_ZONE } from '../../../analysis/zones.js';
import type { Word } from '../../../query/tree.js';
import type { DocumentReader, DocumentSummary } from '../../engine.js';
import { wordKey } from '../../matching/words.js';
import { countInZone, END, PostingsCursor } from '../segment/postings.js';
import type { StoredText } from '../segment/store.js';
import { ByteReader } from '../storage/bytes.js';
import type { FoundWord } from './dictionary.js';
import type { LeafContext } from './scorers.js';

/** A prefix can have thousands of terms. Only those that occur this near are looked at for each document. */
const NEARBY_DOCUMENTS = 128;
const FEWEST_POSITIONS = 64;
const NO_POSITIONS: Int32Array = new Int32Array(0);

/** The positions of one word, which may have several terms, in one segment. */
export class PositionCursor {
  private readonly all: PostingsCursor[];
  private nearby: PostingsCursor[];
  private nearbyEnd: number;
  /** The first `presentCount` are the terms that the current document holds. */
  private readonly present: PostingsCursor[] = [];
  private presentCount = 0;
  private document = -1;

  /** One term's positions are read as a stream. Those of several are first merged into `decoded`. */
  private readonly stream = new ByteReader();
  private streamEnd = 0;
  private position = -1;
  private buffer = NO_POSITIONS;
  private decoded: Int32Array | undefined;
  private nextDecoded = 0;

  constructor(
    word: FoundWord,
    private readonly context: LeafContext,
  ) {
    const { index, segment } = context.leaf;
    this.all = word.terms[index].map((term) => new PostingsCursor(segment.file, term));
    this.nearby = this.all;
    this.nearbyEnd = this.all.length > NEARBY_DOCUMENTS ? 0 : END;
  }

  /** It never moves back. */
  moveTo(document: number): void {
    if (document === this.document) return;
    if (document >= this.nearbyEnd) {
      this.nearbyEnd = document + NEARBY_DOCUMENTS;
      this.nearby = this.all.filter((cursor) => cursor.document < this.nearbyEnd);
    }
    this.presentCount = 0;
    for (const cursor of this.nearby) {
      if (cursor.seek(document) === document) this.present[this.presentCount++] = cursor;
    }
    this.document = document;
    this.position = -1;
    this.decoded = undefined;
  }

  countIn(zone: number): number {
    let count = 0;
    for (let term = 0; term < this.presentCount; term++) {
      const cursor = this.present[term];
      count += zone === TEXT_ZONE ? cursor.textCount() : countInZone(cursor.otherCounts(), zone);
    }
    return count;
  }

  /** The first position in the document that is at least `target`, or `END`. It never moves back. */
  seekPosition(target: number): number {
    if (this.presentCount !== 1) return this.seekDecoded(target);
    const { stream } = this;
    let { position } = this;
    if (position < 0) {
      const length = this.present[0].placeOnPositions(stream);
      this.streamEnd = stream.offset + length;
      position = stream.varint();
    }
    while (position < target) position = stream.offset < this.streamEnd ? position + stream.varint() : END;
    this.position = position;
    return position;
  }

  /** All of them, in ascending order. Valid until the next move. Do not mix it with `seekPosition`. */
  positions(): Int32Array {
    if (this.decoded) return this.decoded;
    const { stream } = this;
    let count = 0;
    for (let term = 0; term < this.presentCount; term++) {
      const length = this.present[term].placeOnPositions(stream);
      if (count + length > this.buffer.length) this.grow(count + length);
      count = stream.runningSums(stream.offset + length, this.buffer, count);
    }
    this.decoded = count === 0 ? NO_POSITIONS : this.buffer.subarray(0, count);
    if (this.presentCount > 1) this.decoded.sort();
    this.nextDecoded = 0;
    return this.decoded;
  }

  private seekDecoded(target: number): number {
    const positions = this.positions();
    while (this.nextDecoded < positions.length && positions[this.nextDecoded] < target) this.nextDecoded++;
    return this.nextDecoded < positions.length ? positions[this.nextDecoded] : END;
  }

  private grow(needed: number): void {
    const capacity = Math.max(needed, 2 * this.buffer.length, FEWEST_POSITIONS);
    this.context.spend((capacity - this.buffer.length) * Int32Array.BYTES_PER_ELEMENT);
    // Node cuts small buffers from a pool, which takes a tenth of the time of a new array.
    const { buffer, byteOffset } = Buffer.allocUnsafe(capacity * Int32Array.BYTES_PER_ELEMENT);
    const larger = new Int32Array(buffer, byteOffset, capacity);
    larger.set(this.buffer);
    this.buffer = larger;
  }
}

/** All readers share one table, which spares each search from growing its own. */
const loaded = { owner: undefined as StoredText | undefined, sentences: new Sentences() };

/** Reads the documents of one segment that it visits in ascending order. */
export class LeafReader implements DocumentReader {
  private document = -1;
  private storedText: StoredText | undefined;
  private readonly cursorsByKey = new Map<string, PositionCursor>();
  private readonly cursors = new Map<Word, PositionCursor>();

  /** `words` is by `wordKey`, and has all whose positions will be asked for. */
  constructor(
    private readonly words: ReadonlyMap<string, FoundWord>,
    readonly context: LeafContext,
  ) {}

  visit(document: number): void {
    if (document === this.document) return;
    this.document = document;
    this.storedText = undefined;
  }

  positionsOf(word: Word): Int32Array {
    const cursor = this.cursors.get(word) ?? this.open(word);
    cursor.moveTo(this.document);
    return cursor.positions();
  }

  /** Valid until any reader is asked for those of another document. */
  sentences(): Sentences {
    const stored = this.stored();
    if (loaded.owner !== stored) {
      loaded.owner = undefined;
      stored.sentences(loaded.sentences);
      loaded.owner = stored;
    }
    return loaded.sentences;
  }

  url(): string {
    return this.context.leaf.segment.urlOf(this.document);
  }

  summary(): DocumentSummary {
    return this.context.leaf.segment.summaryOf(this.document);
  }

  textNorm(): number {
    return this.context.norms.zones[TEXT_ZONE].weigh(1, this.document);
  }

  textLength(): number {
    return this.stored().textLength();
  }

  text(start: number, end: number): string {
    return this.stored().text(start, end);
  }

  private stored(): StoredText {
    this.storedText ??= this.context.leaf.segment.storedText(this.document);
    return this.storedText;
  }

  private open(word: Word): PositionCursor {
    const key = wordKey(word);
    const found = this.words.get(key);
    if (!found) throw new Error(`The positions of "${word.form}" were not asked for`);
    const cursor = this.cursorsByKey.get(key) ?? new PositionCursor(found, this.context);
    this.cursorsByKey.set(key, cursor);
    this.cursors.set(word, cursor);
    return cursor;
  }
}
