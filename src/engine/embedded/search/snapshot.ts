/**
 * One commit, which never changes, and what all its searchers share: the numbering of its documents, their
 * link text and static boosts, and which of them are copies. Nothing here depends on who is asking.
 */
import type { EngineStatus } from '../../engine.js';
import { attributeNameOf } from '../../fields.js';
import { staticBoost } from '../../ranking.js';
import type { LiveSegment } from '../segment/live-segment.js';
import type { Segment } from '../segment/segment.js';
import { BYTE_BITS, setBit } from '../storage/bytes.js';
import { Dictionary } from './dictionary.js';
import { WINDOW_BITS, WINDOW_SIZE } from './matches.js';

export const NOWHERE = -1;

/** A segment in a corpus. Its documents have the numbers from `base` on there. */
export interface Leaf {
  readonly live: LiveSegment;
  readonly segment: Segment;
  readonly index: number;
  readonly base: number;
}

/** Numbers the documents of several segments in one run. Each segment starts a new window, which leaves gaps. */
export class Corpus {
  readonly leaves: Leaf[] = [];
  readonly dictionary: Dictionary;
  /** Deleted documents count too. */
  readonly documentCount: number = 0;
  private readonly leavesByWindow: Leaf[] = [];

  constructor(segments: readonly LiveSegment[]) {
    for (const [index, live] of segments.entries()) {
      const leaf = { live, segment: live.segment, index, base: this.size };
      this.leaves.push(leaf);
      this.documentCount += live.segment.documentCount;
      while (this.size < leaf.base + live.segment.documentCount) this.leavesByWindow.push(leaf);
    }
    this.dictionary = new Dictionary(segments.map((live) => live.segment));
  }

  /** Greater than every number. */
  get size(): number {
    return this.leavesByWindow.length * WINDOW_SIZE;
  }

  leafOf(document: number): Leaf {
    return this.leavesByWindow[document >>> WINDOW_BITS];
  }
}

/** 2³² over the golden ratio. Multiplying by it stirs all the bits of a number into its highest. */
const STIR = 0x9e3779b1;

/** Finds a live document by its value in a column. A `Map` would take several times the memory and the time. */
class ColumnIndex {
  private readonly values: Float64Array;
  /** An open-addressing hash table of documents. */
  private readonly slots: Int32Array;
  private readonly shift: number;

  /** `onRepeat` gets each document whose value an earlier one has, and that one. A value of 0 is left out. */
  constructor(
    corpus: Corpus,
    name: 'ids' | 'copyHashes',
    onRepeat?: (document: number, first: number) => void,
  ) {
    this.values = new Float64Array(corpus.size);
    this.shift = Math.clz32(2 * corpus.documentCount + 1);
    this.slots = new Int32Array((-1 >>> this.shift) + 1).fill(NOWHERE);
    for (const { live, segment, base } of corpus.leaves) {
      const column = segment.columnOnce(name);
      this.values.set(column, base);
      for (let document = 0; document < column.length; document++) {
        if (live.isDeleted(document) || (onRepeat && column[document] === 0)) continue;
        const slot = this.slotOf(column[document]);
        if (this.slots[slot] === NOWHERE) this.slots[slot] = base + document;
        else onRepeat?.(base + document, this.slots[slot]);
      }
    }
  }

  /** `NOWHERE` if there is none. */
  find(value: number): number {
    return this.slots[this.slotOf(value)];
  }

  private slotOf(value: number): number {
    const { slots, values } = this;
    let slot = Math.imul(value, STIR) >>> this.shift;
    while (slots[slot] !== NOWHERE && values[slots[slot]] !== value) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }
}

export class Snapshot {
  readonly documents: Corpus;
  /** Its "documents" are rows of link text. */
  readonly links: Corpus;
  readonly status: EngineStatus;
  /** If so, it has to be migrated before it is searched. */
  readonly isOutdated: boolean;
  /** The searchers that are reading it. Its files stay open until there are none. */
  users = 0;
  private byId: ColumnIndex | undefined;
  private joinedLinks: JoinedLinks | undefined;
  private copies: CopySets | undefined;

  constructor(
    readonly revision: string,
    readonly segments: readonly LiveSegment[],
  ) {
    const withDocuments = segments.filter((live) => !live.holdsLinkText);
    this.documents = new Corpus(withDocuments);
    this.links = new Corpus(segments.filter((live) => live.holdsLinkText));
    this.isOutdated = segments.some((live) => live.segment.isOutdated);
    const labels = withDocuments.flatMap(({ segment }) => segment.column('labels').labels);
    const fields = new Set(labels.map(([field]) => field));
    this.status = {
      revision,
      documents: withDocuments.reduce((sum, live) => sum + live.liveCount, 0),
      attributeNames: [...fields].flatMap((field) => attributeNameOf(field) ?? []).sort(),
    };
  }

  /** The live document with this `IndexDocument.id`, or `NOWHERE`. */
  documentWithId(id: number): number {
    this.byId ??= new ColumnIndex(this.documents, 'ids');
    return this.byId.find(id);
  }

  get linked(): JoinedLinks {
    this.joinedLinks ??= this.joinLinks();
    return this.joinedLinks;
  }

  get copySets(): CopySets {
    if (this.copies) return this.copies;
    const firstOf = new Int32Array(this.documents.size);
    const hasCopies = new Uint8Array(this.documents.size / BYTE_BITS);
    new ColumnIndex(this.documents, 'copyHashes', (document, first) => {
      for (const member of [document, first]) {
        firstOf[member] = first;
        setBit(hasCopies, member);
      }
    });
    this.copies = { hasCopies, firstOf };
    return this.copies;
  }

  private joinLinks(): JoinedLinks {
    const targets = new Int32Array(this.links.size).fill(NOWHERE);
    const lengths = new Int32Array(this.documents.size);
    const counts = new Int32Array(this.documents.size);
    for (const { live, segment, base } of this.links.leaves) {
      const ids = segment.columnOnce('ids');
      const linkCounts = segment.columnOnce('linkCounts');
      const textLengths = segment.column('textLengths');
      for (let row = 0; row < ids.length; row++) {
        const target = live.isDeleted(row) ? NOWHERE : this.documentWithId(ids[row]);
        if (target === NOWHERE) continue;
        targets[base + row] = target;
        lengths[target] = textLengths[row];
        counts[target] = linkCounts[row];
      }
    }
    const boosts = new Float32Array(this.documents.size);
    let greatestBoost = 1;
    for (const { segment, base } of this.documents.leaves) {
      const depths = segment.columnOnce('depths');
      for (let document = 0; document < depths.length; document++) {
        boosts[base + document] = staticBoost(counts[base + document], depths[document]);
        greatestBoost = Math.max(greatestBoost, boosts[base + document]);
      }
    }
    return { targets, lengths, boosts, greatestBoost };
  }
}

export interface CopySets {
  /** A bit for each document. Every match is tested, and bits stay in the processor's cache. */
  readonly hasCopies: Uint8Array;
  /** For each document that has copies, the first of them all. */
  readonly firstOf: Int32Array;
}

interface JoinedLinks {
  /** For each row of link text, the document that the links lead to, or `NOWHERE`. */
  readonly targets: Int32Array;
  /** For each document, the words in its link text, and its `staticBoost`. */
  readonly lengths: Int32Array;
  readonly boosts: Float32Array;
  readonly greatestBoost: number;
}
