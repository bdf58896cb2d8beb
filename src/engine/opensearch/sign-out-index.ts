import { LRUCache } from 'lru-cache';
import type { OpenSearchOptions } from '../../../config/config.js';
import { codeOf } from '../../core/errors.js';
import { Cluster } from './client/cluster.js';
import { createSmallIndex, fetchByIds } from './client/requests.js';

const REMEMBERED_ANSWERS = 100_000;
const FRESH_MS = 1000;

/** The sessions that were signed out, in an index of their own, since servers on OpenSearch share no disk. */
export class SignOutIndex {
  readonly #cluster: Cluster;
  readonly #answers = new LRUCache<string, boolean>({
    max: REMEMBERED_ANSWERS,
    ttl: FRESH_MS,
    fetchMethod: (id) => this.#isStored(id),
  });

  constructor(options: OpenSearchOptions) {
    this.#cluster = new Cluster(options, `${options.index}.sign-outs`);
  }

  async add({ id, expiry }: { readonly id: string; readonly expiry: number }): Promise<void> {
    const cluster = this.#cluster;
    await createSmallIndex(cluster, { properties: { expiry: { type: 'long' } } });
    await cluster.send({ method: 'PUT', path: `/${cluster.index}/_doc/${id}`, body: { expiry } });
    await cluster.send({
      method: 'POST',
      path: `/${cluster.index}/_delete_by_query`,
      querystring: { conflicts: 'proceed' },
      body: { query: { range: { expiry: { lt: Date.now() } } } },
    });
  }

  async has({ id }: { readonly id: string }): Promise<boolean> {
    return (await this.#answers.fetch(id)) !== false;
  }

  close(): Promise<void> {
    return this.#cluster.close();
  }

  async #isStored(id: string): Promise<boolean> {
    try {
      const [stored] = await fetchByIds(this.#cluster, [id], { fields: [], realtime: true });
      return stored !== undefined;
    } catch (error) {
      if (codeOf(error) === 'no-index') return false;
      throw error;
    }
  }
}
