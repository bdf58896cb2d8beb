/** The sum of the links to one address. Links can be added to it and taken from it, in any order. */
import type { LinkRow } from './link-row.js';

const MAX_DISTINCT_TEXTS = 16;
/** A text that a menu repeats on every page says no more than one that is used a few times. */
const MAX_REPEATS = 3;
export const NO_DOCUMENT = 0;

type CountedText = [text: string, links: number];
export type PackedBacklinks = [document: number, count: number, texts: CountedText[]];

/**
 * Once it is full of texts, further links add only to `count`. So a text may be counted less often than it
 * stands, but never more often: none outlives its last link.
 */
export class Backlinks {
  /** Most links are a menu's and say the same again, so the last texts are known by their hash. */
  #last?: { readonly hash: number; readonly texts: readonly CountedText[] };

  constructor(
    /** The id of the document that the address led to when that was last looked up. */
    public document = NO_DOCUMENT,
    public count = 0,
    private texts: CountedText[] = [],
  ) {}

  add(row: LinkRow, position: number): void {
    this.count++;
    if (this.#isFull) return;
    const hash = row.textsHashAt(position);
    if (this.#last?.hash !== hash)
      this.#last = { hash, texts: row.textsAt(position).map((text) => this.#entryOf(text)) };
    for (const counted of this.#last.texts) counted[1]++;
  }

  subtract(row: LinkRow, position: number): void {
    this.count--;
    for (const text of row.textsAt(position)) this.#entryOf(text)[1]--;
    this.texts = this.texts.filter(([, links]) => links > 0);
    this.#last = undefined;
  }

  merge(other: Backlinks): void {
    this.document ||= other.document;
    this.count += other.count;
    for (const [text, links] of other.texts) {
      if (!this.#isFull) this.#entryOf(text)[1] += links;
    }
  }

  /** A text that is used more often stands more often, and so weighs more. */
  weightedTexts(): string[] {
    const weighted: string[] = [];
    for (const [text, links] of this.texts) {
      for (let repeat = 0; repeat < Math.min(links, MAX_REPEATS); repeat++) weighted.push(text);
    }
    return weighted;
  }

  toJSON(): PackedBacklinks {
    return [this.document, this.count, this.texts];
  }

  get #isFull(): boolean {
    return this.texts.length >= MAX_DISTINCT_TEXTS;
  }

  #entryOf(text: string): CountedText {
    const known = this.texts.find((counted) => counted[0] === text);
    if (known) return known;
    const added: CountedText = [text, 0];
    this.texts.push(added);
    return added;
  }
}

export function backlinksIn(sums: Map<number, Backlinks>, key: number): Backlinks {
  let backlinks = sums.get(key);
  if (!backlinks) {
    backlinks = new Backlinks();
    sums.set(key, backlinks);
  }
  return backlinks;
}
