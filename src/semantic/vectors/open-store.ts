import type { Config } from '../../../config/config.js';
import type { VectorStore } from './store.js';

export async function openVectorStore({
  indexDir,
  openSearch,
}: Pick<Config, 'indexDir' | 'openSearch'>): Promise<VectorStore> {
  if (openSearch) return new (await import('./cluster-store.js')).ClusterVectorStore(openSearch);
  return new (await import('./file-store.js')).FileVectorStore(indexDir);
}
