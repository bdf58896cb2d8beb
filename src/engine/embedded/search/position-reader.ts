import { Sentences } from '../../../analysis/sentences.js';
import { ZONES } from '../../../analysis/zones.js';
import type { Word } from '../../../query/tree.js';
import type { WordPositions } from '../../matching/places.js';
import { Heap } from '../heap.js';
import type { PostingsCursor } from '../segment/postings-cursor.js';
import type { StoredDocument } from '../segment/stored-document.js';
import type { Corpus, CorpusPart } from './corpus.js';
import type { Dictionary } from './dictionary.js';
import { allocateIntegers } from './matches.js';

const NO_POSITIONS: Int32Array = new Int32Array(0);
const FIRST_CAPACITY = 256;

/** The cursors of one word's terms in one segment. */
class WordCursor {
  /** Valid until the next move. */
  positions = NO_POSITIONS;
  readonly zoneCounts = new Int32Array(ZONES.length);
  private document = -1;
  private buffer = allocateIntegers(FIRST_CAPACITY);
  /** Of the buffer's beginning, by length. Making one costs as much as reading a document's positions. */
  private views = new Array<Int32Array>(FIRST_CAPACITY);
  private readonly cursors = new Heap<PostingsCursor>((first, second) => first.document < second.document);

  /** Starts again, in another segment. */
  open(cursors: readonly PostingsCursor[]): void {
    this.document = -1;
    this.cursors.items.length = 0;
    for (const cursor of cursors) this.cursors.push(cursor);
  }

  moveTo(document: number): void {
    if (document === this.document) return;
    this.document = document;
    for (let zone = 0; zone < ZONES.length; zone++) this.zoneCounts[zone] = 0;
    const { cursors } = this;
    let count = 0;
    let termCount = 0;
    while (cursors.size > 0 && cursors.top.document <= document) {
      const cursor = cursors.top;
      cursor.seek(document);
      if (cursor.document === document) {
        cursor.addZoneCounts(this.zoneCounts);
        if (count + cursor.positionsLength > this.buffer.length) this.grow(count + cursor.positionsLength);
        count = cursor.readPositions(this.buffer, count);
        termCount++;
        cursor.next();
      }
      cursors.replaceTop(cursor);
    }
    this.positions = this.viewOf(count);
    if (termCount > 1) this.positions.sort();
  }

  private viewOf(length: number): Int32Array {
    if (length >= FIRST_CAPACITY) return this.buffer.subarray(0, length);
    this.views[length] ??= this.buffer.subarray(0, length);
    return this.views[length];
  }

  private grow(capacity: number): void {
    const larger = allocateIntegers(2 * capacity);
    larger.set(this.buffer);
    this.buffer = larger;
    this.views = new Array(FIRST_CAPACITY);
  }
}

/** All readers share one table, which spares each search from growing its own. */
const loaded = { segment: '', document: 0, sentences: new Sentences() };

/** Gives the positions of words in documents that it visits in ascending order. */
export class PositionReader implements WordPositions {
  private part: CorpusPart | undefined;
  private local = 0;
  private readonly cursors = new Map<Word, { readonly cursor: WordCursor; part?: CorpusPart }>();

  constructor(
    private readonly corpus: Corpus,
    private readonly dictionary: Dictionary,
  ) {}

  visit(document: number): void {
    if (!this.part || document >= this.part.end) this.part = this.corpus.partOf(document);
    this.local = document - this.part.base;
  }

  positionsOf(word: Word): Int32Array {
    return this.cursorOf(word).positions;
  }

  zoneCountsOf(word: Word): Int32Array {
    return this.cursorOf(word).zoneCounts;
  }

  /** Valid until any reader is asked for those of another document. */
  sentences(): Sentences {
    const part = this.visitedPart();
    if (loaded.segment !== part.segment.file.path || loaded.document !== this.local) {
      loaded.segment = '';
      this.stored().sentences(loaded.sentences);
      loaded.segment = part.segment.file.path;
      loaded.document = this.local;
    }
    return loaded.sentences;
  }

  stored(): StoredDocument {
    return this.visitedPart().segment.stored(this.local);
  }

  private cursorOf(word: Word): WordCursor {
    let opened = this.cursors.get(word);
    if (!opened) {
      opened = { cursor: new WordCursor(), part: undefined };
      this.cursors.set(word, opened);
    }
    if (opened.part !== this.part) {
      const part = this.visitedPart();
      const terms = this.dictionary.lookUp(word).termsByPart[this.corpus.parts.indexOf(part)];
      opened.cursor.open(terms.map(({ postings }) => part.segment.cursor(postings, this.local)));
      opened.part = part;
    }
    opened.cursor.moveTo(this.local);
    return opened.cursor;
  }

  private visitedPart(): CorpusPart {
    if (!this.part) throw new Error('No document has been visited');
    return this.part;
  }
}
