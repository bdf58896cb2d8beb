/**
 * What the last complete pass of embedding worked from. It spares the next pass the loading of a model whose
 * files are the same, and the look at every document of an index that is the same. Losing it costs only that time.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { OWNER_ONLY_FILE } from '../catalog/database.js';
import { semanticFolderOf } from './folder.js';
import type { VectorStore } from './vectors/store.js';

const checkpointSchema = z.object({
  /** The store's, and its last sequence number. */
  generation: z.string(),
  sequence: z.int(),
  /** `EmbeddingModel.stamp`. */
  modelStamp: z.string().optional(),
  /** Of the words. */
  revision: z.string().optional(),
});

export type Checkpoint = z.output<typeof checkpointSchema>;

const fileIn = (indexDir: string) => join(semanticFolderOf(indexDir), 'checkpoint.json');

function readFile(indexDir: string): Checkpoint | undefined {
  try {
    return checkpointSchema.parse(JSON.parse(readFileSync(fileIn(indexDir), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Undefined unless the store is just as that pass left it. It is not after a kill, or a restored backup. */
export async function readCheckpoint(indexDir: string, store: VectorStore): Promise<Checkpoint | undefined> {
  const checkpoint = readFile(indexDir);
  if (!checkpoint || checkpoint.generation !== (await store.header())?.generation) return undefined;
  const heads = await store.headsAfter(checkpoint.sequence - 1);
  return (heads.at(-1)?.sequence ?? 0) === checkpoint.sequence ? checkpoint : undefined;
}

export function writeCheckpoint(indexDir: string, checkpoint: Checkpoint): void {
  writeFileSync(fileIn(indexDir), JSON.stringify(checkpoint), { mode: OWNER_ONLY_FILE });
}
