import type { OpenSearchOptions } from '../../../config/config.js';
import { codeOf } from '../../core/errors.js';
import { entriesOf, type ListChange, type ListKind, type StoredList } from '../lists.js';
import { Cluster } from './client/cluster.js';
import { createSmallIndex, fetchByIds } from './client/requests.js';

const LIST_ID = 'list';
const FRESH_MS = 1000;
const RETRIES_ON_CONFLICT = '50';

interface ListDocument<Entry> {
  readonly changes: readonly ListChange<Entry>[];
}

/** The list is one document in an index of its own, which outlives a rebuild or a restore of the documents. */
export class ListIndex<Entry extends object> implements StoredList<Entry> {
  readonly #cluster: Cluster;
  #asked?: { readonly at: number; readonly answer: Promise<readonly Entry[]> };
  #last = { text: '[]', entries: [] as readonly Entry[] };

  constructor(
    private readonly kind: ListKind<Entry>,
    options: OpenSearchOptions,
    isPatient: boolean,
  ) {
    this.#cluster = new Cluster(options, `${options.index}.${kind.name}`);
    if (isPatient) this.#cluster.bePatient();
  }

  async read(): Promise<readonly Entry[]> {
    const at = performance.now();
    if (!this.#asked || at - this.#asked.at > FRESH_MS) this.#asked = { at, answer: this.#fetch() };
    try {
      return await this.#asked.answer;
    } catch (error) {
      this.#asked = undefined;
      throw error;
    }
  }

  async append(changes: readonly ListChange<Entry>[]): Promise<void> {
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

  async #fetch(): Promise<readonly Entry[]> {
    const options = { fields: ['changes'], realtime: true } as const;
    const [found] = await fetchByIds<ListDocument<Entry>>(this.#cluster, [LIST_ID], options).catch(
      (error) => {
        if (codeOf(error) === 'no-index') return [];
        throw error;
      },
    );
    const changes = found?._source.changes ?? [];
    const text = JSON.stringify(changes);
    if (text !== this.#last.text) this.#last = { text, entries: entriesOf(this.kind, changes) };
    return this.#last.entries;
  }
}
