/** Finds the documents of a commit that have the same text, by the hashes that their segments store. */
import { BYTE_BITS, bitAt, setBit } from '../storage/bytes.js';
import type { Corpus } from './corpus.js';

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

export function findCopySets({ leaves, size, documentCount }: Corpus): CopySets {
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
