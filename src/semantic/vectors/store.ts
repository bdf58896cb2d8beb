/**
 * Where vectors are kept: beside the catalog, or in the cluster, so that all its servers have them.
 *
 * A store holds one record for each document. Every write takes the next sequence number, and a removal
 * leaves an empty record, so a server keeps up by reading what lies past the last number that it has seen.
 * Only the indexer that holds the lock writes.
 */
import type { Calibration } from '../calibration.js';

export interface VectorHeader {
  /** New whenever the store is emptied. */
  readonly generation: string;
  /** The model's name, and the version of the code that cuts and stores passages. */
  readonly recipe: string;
  readonly calibration: Calibration;
}

export interface VectorRecord {
  /** The catalog's number for the document. */
  readonly id: number;
  readonly sequence: number;
  /** Changes whenever the catalog's document may have. 0 for a removed one. */
  readonly stamp: number;
  /** Of the whole text, by which a copy finds the vectors of its original. */
  readonly textHash: number;
  /** As `PassageVectors` reads them. */
  readonly passages: Uint8Array;
}

export const REMOVED = { stamp: 0, textHash: 0, passages: new Uint8Array() };

export type RecordHead = Pick<VectorRecord, 'id' | 'sequence' | 'stamp'>;

export interface VectorStore {
  /** Undefined while nothing has been embedded. */
  header(): Promise<VectorHeader | undefined>;
  /** The next records past a sequence number, in order. Empty when there are no more. */
  recordsAfter(sequence: number): Promise<VectorRecord[]>;
  /** The same with no vectors, and so much quicker. */
  headsAfter(sequence: number): Promise<RecordHead[]>;
  /** The records of these documents, and one for each of these texts. */
  find(ids: readonly number[], textHashes: readonly number[]): Promise<VectorRecord[]>;
  /** Drops every record. */
  reset(header: VectorHeader): Promise<void>;
  /** Replaces the records with these ids. They are durable and visible to readers when it resolves. */
  put(records: readonly VectorRecord[]): Promise<void>;
  close(): Promise<void>;
}

/** Every record past a sequence number, a few at a time. */
export async function* readRecords(store: VectorStore, after = 0): AsyncIterable<VectorRecord[]> {
  let records = await store.recordsAfter(after);
  while (records.length > 0) {
    yield records;
    records = await store.recordsAfter(records[records.length - 1].sequence);
  }
}

/** Reads every record, and so throws `vectors-damaged` if one is. */
export async function verifyStore(store: VectorStore): Promise<void> {
  if (await store.header()) for await (const _records of readRecords(store));
}
