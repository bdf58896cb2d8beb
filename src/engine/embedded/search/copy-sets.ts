/**
 * Finds the documents of a commit that have the same text, by the hashes that their segments store. It starts
 * from the sets of an earlier commit, so a document whose copies have gone may be left in a set by itself.
 */
import { BYTE_BITS, bitAt, setBit } from '../storage/bytes.js';
import type { Corpus, Leaf } from './corpus.js';
import { NOWHERE } from './corpus.js';
import { NumberTable } from './number-table.js';

/** About one hash in this many shares its bit with another by chance. The bits are kept until they are fewer. */
const BITS_PER_HASH = { atFirst: 16, least: 8 };
const NEVER_FOLDED = 0;

function powerOfTwoFrom(least: number): number {
  return 2 ** Math.ceil(Math.log2(least + BYTE_BITS));
}

/** An open-addressing table from each of some hashes to the first document that has it. */
class FirstHolders {
  readonly documents: Int32Array;
  private readonly hashes: Float64Array;

  constructor(hashes: readonly number[]) {
    this.hashes = new Float64Array(powerOfTwoFrom(2 * hashes.length));
    this.documents = new Int32Array(this.hashes.length).fill(NOWHERE);
    for (const hash of hashes) this.hashes[this.probe(hash)] = hash;
  }

  /** `NOWHERE` for any other hash. */
  slotOf(hash: number): number {
    const slot = this.probe(hash);
    return this.hashes[slot] === NEVER_FOLDED ? NOWHERE : slot;
  }

  private probe(hash: number): number {
    const { hashes } = this;
    const mask = hashes.length - 1;
    let slot = hash & mask;
    while (hashes[slot] !== hash && hashes[slot] !== NEVER_FOLDED) slot = (slot + 1) & mask;
    return slot;
  }
}

export class CopySets {
  /** A bit for each document that is in a set. Every match is tested, and bits stay in the processor's cache. */
  readonly hasCopies: Uint8Array;
  /** For each of those, the number of its set, which is below `count`. */
  readonly setOf: NumberTable;
  count: number;
  /** The bits that the low ends of the hashes fall on. Later commits add theirs, which does no harm. */
  private readonly taken: Uint8Array;

  constructor(
    private readonly corpus: Corpus,
    latest?: CopySets,
  ) {
    const earlier = latest?.canGrowInto(corpus) ? latest : undefined;
    this.hasCopies = new Uint8Array(corpus.size / BYTE_BITS);
    this.hasCopies.set(earlier?.hasCopies ?? []);
    this.setOf = new NumberTable(earlier?.setOf);
    this.count = earlier?.count ?? 0;
    this.taken =
      earlier?.taken ??
      new Uint8Array(powerOfTwoFrom(corpus.documentCount * BITS_PER_HASH.atFirst) / BYTE_BITS);

    // The bits rule most documents out far sooner than a table would. If they rule out all, nothing is scanned.
    const suspects: number[] = [];
    for (const leaf of corpus.leavesNotIn(earlier?.corpus)) this.takeBits(leaf, suspects);
    if (suspects.length === 0) return;
    const firsts = new FirstHolders(suspects);
    for (const leaf of corpus.leaves) this.gather(leaf, firsts);
  }

  private canGrowInto(corpus: Corpus): boolean {
    const hasRoom = this.taken.length * BYTE_BITS >= corpus.documentCount * BITS_PER_HASH.least;
    return hasRoom && this.corpus.isNumberedAs(corpus);
  }

  /** A hash whose bit is taken already may be that of another document. */
  private takeBits({ segment }: Leaf, suspects: number[]): void {
    const { taken } = this;
    const hashes = segment.columnOnce('copyHashes');
    const mask = taken.length * BYTE_BITS - 1;
    for (let document = 0; document < hashes.length; document++) {
      const hash = hashes[document];
      if (hash !== NEVER_FOLDED && bitAt(taken, hash & mask)) suspects.push(hash);
      setBit(taken, hash & mask);
    }
  }

  /** The newest leaves come last, so a new document joins the set that its older copies have. */
  private gather({ live, segment, base }: Leaf, firsts: FirstHolders): void {
    const hashes = segment.columnOnce('copyHashes');
    for (let document = 0; document < hashes.length; document++) {
      const slot = firsts.slotOf(hashes[document]);
      if (slot === NOWHERE || live.isDeleted(document)) continue;
      if (firsts.documents[slot] === NOWHERE) firsts.documents[slot] = base + document;
      else this.join(base + document, firsts.documents[slot]);
    }
  }

  private join(document: number, first: number): void {
    const { hasCopies, setOf } = this;
    if (!bitAt(hasCopies, first)) setOf.set(first, this.count++);
    setOf.set(document, setOf.get(first));
    setBit(hasCopies, first);
    setBit(hasCopies, document);
  }
}
