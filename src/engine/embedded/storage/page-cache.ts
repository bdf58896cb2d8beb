import { MEGABYTE } from '../../../core/limits.js';
import { PAGE_SIZE } from './file-format.js';

/** Enough for the pages that one request reads of its documents. */
const BRIEF_MEGABYTES = 1;

/** A file's verified pages by number. The cache empties entries to make room. */
export type PageTable = (Buffer | undefined)[];

/** The oldest page goes first: reading a hot one again now and then costs less than tracking every use of it. */
export class PageRing {
  private readonly tables: PageTable[] = [];
  private readonly pageNumbers: number[] = [];
  private readonly capacity: number;
  private next = 0;

  constructor(megabytes: number) {
    this.capacity = (megabytes * MEGABYTE) / PAGE_SIZE;
  }

  admit(table: PageTable, pageNumber: number, page: Buffer): void {
    const slot = this.next;
    this.next = (slot + 1) % this.capacity;
    if (slot < this.tables.length) this.tables[slot][this.pageNumbers[slot]] = undefined;
    this.tables[slot] = table;
    this.pageNumbers[slot] = pageNumber;
    table[pageNumber] = page;
  }
}

/** Bounds the memory that the pages of many files take. */
export class PageCache {
  readonly lasting: PageRing;
  /** For stored text, which the next request seldom needs, and which would push out all the rest. */
  readonly brief = new PageRing(BRIEF_MEGABYTES);

  constructor(megabytes: number) {
    this.lasting = new PageRing(megabytes);
  }
}
