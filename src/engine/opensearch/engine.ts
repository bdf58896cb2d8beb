import type { OpenSearchOptions } from '../../../config/config.js';
import { Deadline } from '../../core/deadline.js';
import { codeOf } from '../../core/errors.js';
import type { Engine, EngineStatus, IndexSearcher } from '../engine.js';
import type { Principal } from '../principal.js';
import { Cluster } from './client/cluster.js';
import { readRevisionName } from './layout/commits.js';
import { Revision } from './search/revision.js';
import { ClusterSearcher } from './search/searcher.js';

class OpenSearchEngine implements Engine {
  #latest?: { readonly name: string; readonly revision: Promise<Revision> };
  #lastRead?: Revision;
  #migration?: Promise<void>;
  readonly #closing = new AbortController();

  constructor(private readonly cluster: Cluster) {}

  async status(): Promise<EngineStatus> {
    return (await this.#revision()).status;
  }

  acquire(principal: Principal, deadline = new Deadline()): Promise<IndexSearcher> {
    return deadline.uncounted(async () => {
      const revision = await this.#revision();
      return new ClusterSearcher(
        this.cluster.within(deadline),
        revision,
        await revision.visibilityOf(principal),
      );
    });
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.cluster.close();
  }

  async #revisionName(): Promise<string> {
    try {
      return await readRevisionName(this.cluster);
    } catch (error) {
      if (codeOf(error) !== 'older-index') throw error;
    }
    const { migrateIfOlder } = await import('./rebuild.js');
    this.#migration ??= migrateIfOlder(this.cluster.options, this.#closing.signal).finally(() => {
      this.#migration = undefined;
    });
    await this.#migration;
    return readRevisionName(this.cluster);
  }

  /** Asks the cluster each time, and reads the rest once for each revision. */
  async #revision(): Promise<Revision> {
    const name = await this.#revisionName();
    if (this.#latest?.name !== name)
      this.#latest = { name, revision: Revision.read(this.cluster, name, this.#lastRead) };
    try {
      this.#lastRead = await this.#latest.revision;
      return this.#lastRead;
    } catch (error) {
      this.#latest = undefined;
      throw error;
    }
  }
}

/** Needs no local file, and no cluster until it is first asked. */
export function openOpenSearchEngine(options: OpenSearchOptions): Engine {
  return new OpenSearchEngine(new Cluster(options));
}
