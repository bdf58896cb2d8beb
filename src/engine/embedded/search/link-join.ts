/**
 * Joins rows of link text to the documents that the links lead to, and works out each document's static
 * boost. It starts from the join of an earlier commit, and shares each segment's arrays until they change.
 */
import { staticBoost } from '../../ranking.js';
import type { NumberColumnName } from '../segment/columns.js';
import { BYTE_BITS, bitAt, setBit } from '../storage/bytes.js';
import { type Corpus, type Leaf, NOWHERE } from './corpus.js';

interface Joined {
  readonly documents: Corpus;
  readonly links: Corpus;
  /** The live document with this id, or `NOWHERE`. */
  documentWithId(id: number): number;
}

/** A new segment needs all of a column, and a known one only a few of its numbers. */
function columnReader({ segment }: Leaf, name: NumberColumnName, isNew: boolean): (row: number) => number {
  const column = isNew ? segment.columnOnce(name) : undefined;
  return (row) => (column ? column[row] : segment.numberAt(name, row));
}

export class LinkJoin {
  readonly documents: Corpus;
  readonly links: Corpus;
  /** By the index of a leaf of link text: for each row, the document that it leads to, or `NOWHERE`. */
  readonly targets: Int32Array[];
  /** By the index of a leaf of documents: for each, the words in its link text, and its `staticBoost`. */
  readonly lengths: Int32Array[] = [];
  readonly boosts: Float32Array[] = [];
  /** No boost is greater. */
  greatestBoost: number;
  /** While it is being made: for each leaf of documents whose arrays are its own, their depths. */
  private depths: (Int32Array | undefined)[] = [];

  constructor(joined: Joined, latest?: LinkJoin) {
    const { documents, links } = joined;
    const earlier =
      latest?.documents.isNumberedAs(documents) && latest.links.isNumberedAs(links) ? latest : undefined;
    this.documents = documents;
    this.links = links;
    this.greatestBoost = earlier?.greatestBoost ?? 1;
    for (const leaf of documents.leaves) {
      const known = earlier?.documents.counterpartOf(leaf);
      if (earlier && known) this.inherit(leaf, earlier, known);
      else this.addUnlinked(leaf);
    }
    const outdated = new Uint8Array(documents.size / BYTE_BITS);
    if (earlier) {
      this.markGoneDocuments(earlier.documents, outdated);
      this.unlinkGoneRows(earlier, outdated);
    }
    this.targets = links.leaves.map((leaf) => {
      const known = earlier?.links.counterpartOf(leaf);
      return this.joinRows(leaf, known && earlier?.targets[known.index], outdated, joined);
    });
    this.depths = [];
  }

  private inherit({ index }: Leaf, earlier: LinkJoin, known: Leaf): void {
    this.lengths[index] = earlier.lengths[known.index];
    this.boosts[index] = earlier.boosts[known.index];
  }

  private addUnlinked({ segment, index }: Leaf): void {
    const depths = segment.columnOnce('depths');
    const boosts = new Float32Array(depths.length);
    for (let document = 0; document < depths.length; document++)
      boosts[document] = staticBoost(0, depths[document]);
    this.greatestBoost = Math.max(this.greatestBoost, staticBoost(0, 0));
    this.lengths[index] = new Int32Array(depths.length);
    this.boosts[index] = boosts;
    this.depths[index] = depths;
  }

  /** Their rows may now lead to a new version of the document, or to where a merge has put it. */
  private markGoneDocuments(earlier: Corpus, outdated: Uint8Array): void {
    for (const leaf of earlier.leaves) {
      for (const document of goneFrom(leaf, this.documents)) setBit(outdated, leaf.base + document);
    }
  }

  /** Their documents are marked, since another row may still lead there. */
  private unlinkGoneRows({ links, targets }: LinkJoin, outdated: Uint8Array): void {
    for (const leaf of links.leaves) {
      for (const row of goneFrom(leaf, this.links)) {
        const target = targets[leaf.index][row];
        if (!this.documents.isLive(target)) continue;
        this.setLinks(target, 0, 0);
        setBit(outdated, target);
      }
    }
  }

  /** Gives the targets of the leaf's rows. Of the known ones, only those that are outdated or absent are sought. */
  private joinRows(leaf: Leaf, known: Int32Array | undefined, outdated: Uint8Array, joined: Joined) {
    const { live, segment } = leaf;
    const [idAt, countAt] = [columnReader(leaf, 'ids', !known), columnReader(leaf, 'linkCounts', !known)];
    const lengths = segment.column('textLengths');
    let targets = known ?? new Int32Array(segment.documentCount).fill(NOWHERE);
    for (let row = 0; row < targets.length; row++) {
      if (targets[row] !== NOWHERE && !bitAt(outdated, targets[row])) continue;
      const target = live.isDeleted(row) ? NOWHERE : joined.documentWithId(idAt(row));
      if (target !== NOWHERE) this.setLinks(target, lengths[row], countAt(row));
      if (target === targets[row]) continue;
      if (targets === known) targets = known.slice();
      targets[row] = target;
    }
    return targets;
  }

  private setLinks(target: number, length: number, count: number): void {
    const leaf = this.documents.leafOf(target);
    const depths = this.depths[leaf.index] ?? this.takeOver(leaf);
    const document = target - leaf.base;
    const boost = staticBoost(count, depths[document]);
    this.lengths[leaf.index][document] = length;
    this.boosts[leaf.index][document] = boost;
    if (boost > this.greatestBoost) this.greatestBoost = boost;
  }

  /** Searches of the earlier commit may still be reading the shared arrays. */
  private takeOver({ segment, index }: Leaf): Int32Array {
    const depths = segment.columnOnce('depths');
    this.lengths[index] = this.lengths[index].slice();
    this.boosts[index] = this.boosts[index].slice();
    this.depths[index] = depths;
    return depths;
  }
}

/** The documents of an earlier leaf that are no longer live in the corpus. */
function goneFrom(leaf: Leaf, corpus: Corpus): Iterable<number> {
  const live = corpus.counterpartOf(leaf)?.live;
  if (!live) return leaf.live.liveDocuments();
  return live.differencesFrom(leaf.live).filter((document) => live.isDeleted(document));
}
