import type { IndexDocument } from '../core/document.js';

/** What a `BatchWriter` has made durable. It is plain data, so it can cross threads. */
export interface Batch {
  /** The embedded engine's new segment file, if any document was added. */
  readonly segment?: string;
  /** Documents that the engine refused. All others that were added are in the batch. */
  readonly rejected: readonly { readonly url: string; readonly cause: string }[];
}

/** Analyses and writes documents. Each worker thread has its own. */
export interface BatchWriter {
  /** A document replaces any earlier one with its URL. Await each call: that is the back-pressure. */
  add(document: IndexDocument): Promise<void>;
  /** True when memory asks for a flush. */
  readonly isFull: boolean;
  /** Makes all that was added since the last flush durable. The writer can be used again. */
  flush(): Promise<Batch>;
  close(): Promise<void>;
}

export interface IncomingLinks {
  readonly id: number;
  readonly url: string;
  /** How many pages link to the document. */
  readonly count: number;
  /** The texts of those links. A text may repeat, and then weighs more. */
  readonly texts: readonly string[];
}

export interface AclUpdate {
  readonly url: string;
  readonly acl: string;
}

export interface Changes {
  /** In the order in which they were flushed. */
  readonly batches: readonly Batch[];
  /** Applied after the batches. URLs that are not in the index are ignored. */
  readonly removedUrls: readonly string[];
  /** New rights for unchanged documents. Applied last and in order. URLs that are not in the index are ignored. */
  readonly aclUpdates?: readonly AclUpdate[];
}

/** The writing side of an index. There is one, on the thread that holds the catalog and its lock. */
export interface EngineWriter {
  /**
   * Publishes the changes and calls `updateCatalog` inside one catalog transaction, so that the catalog
   * never claims more than the index holds. Await one commit before starting the next.
   */
  commit(changes: Changes, updateCatalog: () => void): Promise<void>;
  /** For an engine that analyses text itself: a batch writer on this thread, which waits for no network. */
  openBatchWriter?(): Promise<BatchWriter>;
  /** Replaces all that is known of the links within the area with this prefix. */
  replaceIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void>;
  /** The same for these documents alone. One with a count of 0 loses its links. */
  updateIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void>;
  /**
   * Holds the index against the URLs that the catalog calls indexed, and gives those that it lacks and
   * that must be read again. It is cheap when nothing is wrong, and then does not call `indexedUrls`.
   * With `repair`, it verifies every checksum and drops what is damaged; without, damage is an error.
   */
  findMissing(expected: ExpectedDocuments, options: { readonly repair: boolean }): Promise<string[]>;
  /**
   * For an index that outlives its catalog: removes the area's documents that the catalog does not know.
   * Call it only after a complete and healthy pass over the area.
   */
  dropStrays?(areaPrefix: string, known: KnownDocuments): Promise<void>;
  /** Ends a run that was not interrupted: waits for upkeep such as merges. */
  finish(): Promise<void>;
  /** Stops all upkeep and deletes what was written but not committed. Close the batch writers first. */
  close(): Promise<void>;
}

export interface ExpectedDocuments {
  readonly count: number;
  indexedUrls(): Iterable<string>;
}

export interface KnownDocuments {
  /** In the area. */
  readonly count: number;
  /** In any area. */
  isIndexed(url: string): boolean;
}
