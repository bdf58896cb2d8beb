import { availableParallelism, totalmem } from 'node:os';
import { MEGABYTE } from '../../core/limits.js';

const MAX_THREADS = 4;
/** Each thread holds tables of all documents. The added ones together may hold them for this many. */
const MAX_ADDED_DOCUMENTS = 600_000;
/** A small machine or container keeps its memory for the main thread and for indexing. */
const MEMORY_FOR_EACH_THREAD = 512 * MEGABYTE;

export interface Machine {
  readonly cores: number;
  /** In bytes. */
  readonly memory: number;
}

function thisMachine(): Machine {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return { cores: availableParallelism(), memory };
}

/** How many threads may search, the main one among them, when the config does not say. */
export function defaultThreadLimit(documents: number, { cores, memory } = thisMachine()): number {
  const byIndex = 1 + Math.floor(MAX_ADDED_DOCUMENTS / documents);
  const byMemory = Math.max(1, Math.floor(memory / MEMORY_FOR_EACH_THREAD));
  return Math.min(MAX_THREADS, cores, byIndex, byMemory);
}
