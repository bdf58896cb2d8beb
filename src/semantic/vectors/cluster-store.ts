/**
 * Vectors in an OpenSearch index beside the documents' own. The cluster only keeps them: each server searches
 * them in its memory, so it needs no plug-in, and the ranking is the embedded engine's.
 */
import type { OpenSearchOptions } from '../../../config/config.js';
import { codeOf } from '../../core/errors.js';
import { sendAll } from '../../engine/opensearch/client/bulk.js';
import { Cluster } from '../../engine/opensearch/client/cluster.js';
import { refresh, search } from '../../engine/opensearch/client/requests.js';
import { resolveNames } from '../../engine/opensearch/layout/index-names.js';
import type { RecordHead, VectorHeader, VectorRecord, VectorStore } from './store.js';

const RECORDS_AT_ONCE = 200;
const HEADS_AT_ONCE = 10_000;
const HEADER_ID = 'header';

const LONG = { type: 'long' };
const MAPPINGS = { dynamic: false, properties: { id: LONG, sequence: LONG, textHash: LONG } };

type StoredRecord = Omit<VectorRecord, 'passages'> & { readonly passages: string };

function decode(stored: StoredRecord): VectorRecord {
  return { ...stored, passages: Buffer.from(stored.passages, 'base64') };
}

export class ClusterVectorStore implements VectorStore {
  readonly #cluster: Cluster;
  #header?: VectorHeader;

  constructor(options: OpenSearchOptions) {
    this.#cluster = new Cluster(options, `${options.index}-vectors`);
  }

  async header(): Promise<VectorHeader | undefined> {
    const query = { ids: { values: [HEADER_ID] } };
    try {
      const [current] = await this.#search<Pick<VectorHeader, 'generation'>>({
        query,
        _source: ['generation'],
      });
      if (current?.generation !== this.#header?.generation) {
        [this.#header] = await this.#search<VectorHeader>({ query });
      }
      return this.#header;
    } catch (error) {
      if (codeOf(error) === 'no-index') return undefined;
      throw error;
    }
  }

  async recordsAfter(sequence: number): Promise<VectorRecord[]> {
    return (await this.#searchAfter<StoredRecord>(sequence, { size: RECORDS_AT_ONCE })).map(decode);
  }

  headsAfter(sequence: number): Promise<RecordHead[]> {
    return this.#searchAfter(sequence, { size: HEADS_AT_ONCE, _source: { excludes: ['passages'] } });
  }

  async find(ids: readonly number[], textHashes: readonly number[]): Promise<VectorRecord[]> {
    const oneForEach = (field: string, values: readonly number[]) =>
      this.#search<StoredRecord>({
        query: { terms: { [field]: values } },
        collapse: { field },
        size: values.length,
      });
    const found = await Promise.all([oneForEach('id', ids), oneForEach('textHash', textHashes)]);
    return found.flat().map(decode);
  }

  async reset(header: VectorHeader): Promise<void> {
    const cluster = this.#cluster.bePatient();
    const alias = cluster.index;
    for (const name of await resolveNames(cluster, alias)) {
      await cluster.send({ method: 'DELETE', path: `/${name}` });
    }
    // With one shard, readers see the records in the order of their sequence numbers.
    const settings = { number_of_shards: 1, number_of_replicas: cluster.options.replicas };
    const body = { settings, mappings: MAPPINGS, aliases: { [alias]: {} } };
    await cluster.send({ method: 'PUT', path: `/${alias}-${header.generation}`, body });
    await sendAll(cluster, [{ id: HEADER_ID, source: header }]);
    await refresh(cluster);
  }

  async put(records: readonly VectorRecord[]): Promise<void> {
    const cluster = this.#cluster.bePatient();
    const operations = records.map((record) => ({
      id: String(record.id),
      source: { ...record, passages: Buffer.from(record.passages).toString('base64') },
    }));
    await sendAll(cluster, operations);
    await refresh(cluster);
  }

  close(): Promise<void> {
    return this.#cluster.close();
  }

  #searchAfter<Source>(sequence: number, options: object): Promise<Source[]> {
    return this.#search({ query: { range: { sequence: { gt: sequence } } }, sort: ['sequence'], ...options });
  }

  async #search<Source>(body: object): Promise<Source[]> {
    const answer = await search<undefined, Source>(this.#cluster, {
      _source: true,
      track_total_hits: false,
      ...body,
    });
    return answer.hits.hits.map((hit) => hit._source);
  }
}
