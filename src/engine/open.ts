/** Opens the engine that a config asks for. Each side loads lazily, so a command loads only what it uses. */
import type { Config } from '../../config/config.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Engine } from './engine.js';
import type { BatchWriter, EngineWriter } from './writing.js';

export type EngineConfig = Pick<Config, 'areas' | 'indexDir' | 'openSearch'>;

/** An embedded index of an earlier release is migrated first. `cacheShare` scales that engine's caches. */
export async function openEngine(
  { indexDir, openSearch }: EngineConfig,
  { cacheShare = 1 } = {},
): Promise<Engine> {
  if (openSearch) {
    const { openOpenSearchEngine } = await import('./opensearch/engine.js');
    return openOpenSearchEngine(openSearch);
  }
  const { EmbeddedEngine } = await import('./embedded/engine.js');
  return EmbeddedEngine.open(indexDir, cacheShare);
}

/** The catalog must be open for writing, and so hold the lock. */
export async function openEngineWriter(
  { areas, indexDir, openSearch }: EngineConfig,
  catalog: Catalog,
): Promise<EngineWriter> {
  if (openSearch) {
    const { openOpenSearchWriter } = await import('./opensearch/engine-writer.js');
    return openOpenSearchWriter({ areas, indexDir, openSearch }, catalog);
  }
  const { EmbeddedEngineWriter } = await import('./embedded/engine-writer.js');
  return new EmbeddedEngineWriter(catalog);
}

/** Open the engine writer first. */
export async function openBatchWriter({ areas, indexDir, openSearch }: EngineConfig): Promise<BatchWriter> {
  if (openSearch) {
    const { openOpenSearchBatchWriter } = await import('./opensearch/batch-writer.js');
    return openOpenSearchBatchWriter({ areas, indexDir, openSearch });
  }
  const { SegmentBuilder } = await import('./embedded/build/segment-builder.js');
  return new SegmentBuilder(indexDir);
}
