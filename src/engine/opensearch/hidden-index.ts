import type { OpenSearchOptions } from '../../../config/config.js';
import { codeOf } from '../../core/errors.js';
import { entriesOf, type HiddenChange, type HiddenEntry, type HiddenList } from '../hidden.js';
import { Cluster } from './client/cluster.js';
import { createSmallIndex, fetchByIds } from './client/requests.js';

const LIST_ID = 'list';
const FRESH_MS = 1000;
const RETRIES_ON_CONFLICT = '50';

interface StoredList {
  readonly changes: readonly HiddenChange[];
}

/** The list is one document in an index of its own, which outlives a rebuild or a restore of the documents. */
export class HiddenIndex implements HiddenList {
  readonly #cluster: Cluster;
  #asked?: { readonly at: number; readonly answer: Promise<readonly HiddenEntry[]> };
  #last = { text: '[]', entries: entriesOf([]) };

  constructor(options: OpenSearchOptions, isPatient: boolean) {
    this.#cluster = new Cluster(options, `${options.index}.hidden`);
    if (isPatient) this.#cluster.bePatient();
  }

  async read(): Promise<readonly HiddenEntry[]> {
    const at = performance.now();
    if (!this.#asked || at - this.#asked.at > FRESH_MS) this.#asked = { at, answer: this.#fetch() };
    try {
      return await this.#asked.answer;
    } catch (error) {
      this.#asked = undefined;
      throw error;
    }
  }

  async append(changes: readonly HiddenChange[]): Promise<void> {
    await createSmallIndex(this.#cluster, { enabled: false });
    await this.#cluster.send({
      method: 'POST',
      path: `/${this.#cluster.index}/_update/${LIST_ID}`,
      querystring: { retry_on_conflict: RETRIES_ON_CONFLICT },
      body: {
        script: { source: 'ctx._source.changes.addAll(params.changes)', params: { changes } },
        upsert: { changes },
      },
    });
    this.#asked = undefined;
  }

  close(): Promise<void> {
    return this.#cluster.close();
  }

  async #fetch(): Promise<readonly HiddenEntry[]> {
    const options = { fields: ['changes'], realtime: true } as const;
    const [found] = await fetchByIds<StoredList>(this.#cluster, [LIST_ID], options).catch((error) => {
      if (codeOf(error) === 'no-index') return [];
      throw error;
    });
    const changes = found?._source.changes ?? [];
    const text = JSON.stringify(changes);
    if (text !== this.#last.text) this.#last = { text, entries: entriesOf(changes) };
    return this.#last.entries;
  }
}
