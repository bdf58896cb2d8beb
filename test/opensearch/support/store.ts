import { WritableCatalog } from '../../../src/catalog/writable-catalog.js';
import { openBatchWriter, openEngine, openEngineWriter } from '../../../src/engine/open.js';
import { SITE } from '../../engine/contract/builders.js';
import { makeConfig } from '../../support/folders.js';
import { deleteIndex, newIndexName, URLS } from './engine-settings.js';

/** An `IndexStore` in OpenSearch. `settings` go under `Engine.OpenSearch`. */
export async function createOpenSearchStore(settings: object = {}, areaPrefixes = [SITE]) {
  const config = await makeConfig({
    IndexedArea: areaPrefixes.map((HttpPrefix) => ({ HttpPrefix })),
    Engine: { OpenSearch: { Url: URLS, Index: newIndexName(), Shards: 2, Replicas: 0, ...settings } },
  });
  const catalog = WritableCatalog.open(config.indexDir);
  return {
    config,
    catalog,
    index: config.openSearch.index,
    openEngine: () => openEngine(config),
    openWriter: () => openEngineWriter(config, catalog),
    openBatchWriter: () => openBatchWriter(config),
    async destroy() {
      catalog.close();
      await deleteIndex(config.openSearch.index);
    },
  };
}
