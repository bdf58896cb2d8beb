import { NOWHERE } from './corpus.js';

const KEYS_IN_PAGE = 2048;

/**
 * Maps keys that mostly lie near each other, such as ids, to numbers. Plain arrays take a fifth of a hash
 * table's memory and time. A copy shares each of them with its original until it writes there.
 */
export class NumberTable {
  private readonly pages: Map<number, Int32Array>;
  private readonly ownPages = new Set<Int32Array>();
  private lastNumber = NOWHERE;
  private lastPage: Int32Array | undefined;
  private isLastOwn = false;

  /** The original must not change afterwards. */
  constructor(original?: NumberTable) {
    this.pages = new Map(original?.pages);
  }

  /** `NOWHERE` if it was never set. */
  get(key: number): number {
    const slot = this.turnTo(key);
    return this.lastPage ? this.lastPage[slot] : NOWHERE;
  }

  set(key: number, value: number): void {
    const slot = this.turnTo(key);
    if (!this.lastPage || !this.isLastOwn) {
      this.lastPage = this.lastPage?.slice() ?? new Int32Array(KEYS_IN_PAGE).fill(NOWHERE);
      this.isLastOwn = true;
      this.pages.set(this.lastNumber, this.lastPage);
      this.ownPages.add(this.lastPage);
    }
    this.lastPage[slot] = value;
  }

  /** Makes the key's page the last one, and gives its slot there. */
  private turnTo(key: number): number {
    const number = Math.floor(key / KEYS_IN_PAGE);
    if (number !== this.lastNumber) {
      this.lastNumber = number;
      this.lastPage = this.pages.get(number);
      this.isLastOwn = this.lastPage !== undefined && this.ownPages.has(this.lastPage);
    }
    return key - number * KEYS_IN_PAGE;
  }
}
