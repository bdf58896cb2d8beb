/**
 * One commit, which never changes, and what all its searchers share: the numbering of its documents, their
 * link text and static boosts, and which of them are copies. Nothing here depends on who is asking.
 */
import type { EngineStatus } from '../../engine.js';
import { attributeNameOf } from '../../fields.js';
import { staticBoost } from '../../ranking.js';
import type { LiveSegment } from '../segment/live-segment.js';
import type { Segment } from '../segment/segment.js';
import { BYTE_BITS, bitAt, setBit } from '../storage/bytes.js';
import { Dictionary } from './dictionary.js';
import { FacetOrdinals } from './facet-ordinals.js';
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

/** How many ids share a page of an `IdTable`. */
const IDS_IN_PAGE = 512;

/**
 * Finds a live document by its id. The catalog gives ids in turn, so neighbouring documents have near ones,
 * and plain arrays take a fifth of a hash table's memory and time.
 */
class IdTable {
  private readonly pages = new Map<number, Int32Array>();
  private lastNumber = NOWHERE;
  private lastPage: Int32Array | undefined;

  constructor({ leaves }: Corpus) {
    for (const leaf of leaves) this.addAll(leaf);
  }

  /** `NOWHERE` if there is none. */
  find(id: number): number {
    const number = Math.floor(id / IDS_IN_PAGE);
    return this.pageAt(number)?.[id - number * IDS_IN_PAGE] ?? NOWHERE;
  }

  private addAll({ live, segment, base }: Leaf): void {
    const ids = segment.columnOnce('ids');
    for (let document = 0; document < ids.length; document++) {
      if (live.isDeleted(document)) continue;
      const number = Math.floor(ids[document] / IDS_IN_PAGE);
      const page = this.pageAt(number) ?? this.addPage(number);
      page[ids[document] - number * IDS_IN_PAGE] = base + document;
    }
  }

  private pageAt(number: number): Int32Array | undefined {
    if (number !== this.lastNumber) {
      this.lastNumber = number;
      this.lastPage = this.pages.get(number);
    }
    return this.lastPage;
  }

  private addPage(number: number): Int32Array {
    this.lastPage = new Int32Array(IDS_IN_PAGE).fill(NOWHERE);
    this.pages.set(number, this.lastPage);
    return this.lastPage;
  }
}

export class Snapshot {
  readonly documents: Corpus;
  /** Its "documents" are rows of link text. */
  readonly links: Corpus;
  readonly status: EngineStatus;
  readonly facetOrdinals = new FacetOrdinals();
  /** If so, it has to be migrated before it is searched. */
  readonly isOutdated: boolean;
  /** The searchers that are reading it. Its files stay open until there are none. */
  users = 0;
  private byId: IdTable | undefined;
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
    const labels = withDocuments.flatMap(({ segment }) => segment.column('labels').sets.labels);
    const fields = new Set(labels.map(([field]) => field));
    this.status = {
      revision,
      documents: withDocuments.reduce((sum, live) => sum + live.liveCount, 0),
      attributeNames: [...fields].flatMap((field) => attributeNameOf(field) ?? []).sort(),
    };
  }

  /** The live document with this `IndexDocument.id`, or `NOWHERE`. */
  documentWithId(id: number): number {
    this.byId ??= new IdTable(this.documents);
    return this.byId.find(id);
  }

  get linked(): JoinedLinks {
    this.joinedLinks ??= this.joinLinks();
    return this.joinedLinks;
  }

  get copySets(): CopySets {
    this.copies ??= findCopySets(this.documents);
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
  /** For each document that has copies, the number of their set, which is below `count`. */
  readonly setOf: Int32Array;
  readonly count: number;
}

/** About one hash in this many shares its bit with another by chance. */
const BITS_PER_HASH = 8;
const NEVER_FOLDED = 0;

function powerOfTwoFrom(least: number): number {
  return 2 ** Math.ceil(Math.log2(least + BYTE_BITS));
}

/** The bits that the low ends of several hashes fall on. It rules most documents out, far sooner than a table. */
function sharedBitsOf(hashesByLeaf: readonly Float64Array[], bitCount: number) {
  const [taken, shared] = [new Uint8Array(bitCount / BYTE_BITS), new Uint8Array(bitCount / BYTE_BITS)];
  let repeats = 0;
  for (const hashes of hashesByLeaf) {
    for (let document = 0; document < hashes.length; document++) {
      if (hashes[document] === NEVER_FOLDED) continue;
      const bit = hashes[document] & (bitCount - 1);
      const isRepeat = bitAt(taken, bit);
      setBit(isRepeat ? shared : taken, bit);
      repeats += isRepeat;
    }
  }
  return { shared, mostHashes: 2 * repeats };
}

function findCopySets({ leaves, size, documentCount }: Corpus): CopySets {
  const hashesByLeaf = leaves.map(({ segment }) => segment.columnOnce('copyHashes'));
  const bitCount = powerOfTwoFrom(documentCount * BITS_PER_HASH);
  const { shared, mostHashes } = sharedBitsOf(hashesByLeaf, bitCount);
  // An open-addressing table from a hash to its first document.
  const slotCount = powerOfTwoFrom(2 * Math.min(mostHashes, documentCount));
  const [slotHashes, firsts] = [new Float64Array(slotCount), new Int32Array(slotCount)];
  const [hasCopies, setOf] = [new Uint8Array(size / BYTE_BITS), new Int32Array(size)];
  let count = 0;
  for (const { live, base, index } of leaves) {
    const hashes = hashesByLeaf[index];
    for (let document = 0; document < hashes.length; document++) {
      const hash = hashes[document];
      if (!bitAt(shared, hash & (bitCount - 1)) || hash === NEVER_FOLDED || live.isDeleted(document))
        continue;
      let slot = hash & (slotCount - 1);
      while (slotHashes[slot] !== hash && slotHashes[slot] !== 0) slot = (slot + 1) & (slotCount - 1);
      if (slotHashes[slot] === hash) {
        const first = firsts[slot];
        if (!bitAt(hasCopies, first)) setOf[first] = count++;
        setOf[base + document] = setOf[first];
        setBit(hasCopies, first);
        setBit(hasCopies, base + document);
      } else {
        slotHashes[slot] = hash;
        firsts[slot] = base + document;
      }
    }
  }
  return { hasCopies, setOf, count };
}

interface JoinedLinks {
  /** For each row of link text, the document that the links lead to, or `NOWHERE`. */
  readonly targets: Int32Array;
  /** For each document, the words in its link text, and its `staticBoost`. */
  readonly lengths: Int32Array;
  readonly boosts: Float32Array;
  readonly greatestBoost: number;
}
