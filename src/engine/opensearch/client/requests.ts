import { messageOf } from '../../../core/errors.js';
import type { Clause } from './clauses.js';
import type { Cluster } from './cluster.js';
import { type ClusterFailure, clusterUnavailable, explainFailure, HTTP } from './failures.js';

/** Of ids or references in one request. */
export const PAGE_SIZE = 1000;

export function* inPages<Item>(items: Iterable<Item>): Generator<Item[]> {
  let page: Item[] = [];
  for (const item of items) {
    if (page.push(item) < PAGE_SIZE) continue;
    yield page;
    page = [];
  }
  if (page.length > 0) yield page;
}

export interface SearchHit<Source = undefined> {
  readonly _index: string;
  readonly _id: string;
  readonly _score: number | null;
  readonly _source: Source;
  readonly fields: Readonly<Record<string, readonly (string | number)[]>>;
  readonly sort: readonly (string | number)[];
}

interface ShardReport {
  readonly total: number;
  readonly successful: number;
  readonly failures?: readonly { readonly reason: ClusterFailure }[];
}

export interface SearchAnswer<Aggregations = undefined, Source = undefined> {
  readonly timed_out: boolean;
  readonly _shards: ShardReport;
  readonly hits: { readonly total: { readonly value: number }; readonly hits: readonly SearchHit<Source>[] };
  readonly aggregations: Aggregations;
}

export interface Bucket {
  readonly key: string;
  readonly doc_count: number;
}

export interface Buckets<Inner = unknown> {
  readonly buckets: readonly (Bucket & Inner)[];
}

/** With the version that it had, for a write that must not overtake another. */
export interface Fetched<Source> {
  readonly _source: Source;
  readonly _seq_no: number;
  readonly _primary_term: number;
}

/** An answer from only some of the shards is an error. `preference` keeps a query on the same copies. */
export function search<Aggregations = undefined, Source = undefined>(
  cluster: Cluster,
  body: object,
  preference?: string,
): Promise<SearchAnswer<Aggregations, Source>> {
  const querystring = { allow_partial_search_results: false, ...scoringOptions(preference) };
  return cluster.retrying(async () => {
    const answer = await cluster.sendOnce<SearchAnswer<Aggregations, Source>>({
      method: 'POST',
      path: `/${cluster.index}/_search`,
      querystring,
      body: withDefaults(body, cluster),
    });
    return checkComplete(answer, cluster);
  });
}

/** Scores use the statistics of the whole index, not of one shard. */
function scoringOptions(preference: string | undefined): Record<string, string> {
  return preference ? { preference, search_type: 'dfs_query_then_fetch' } : {};
}

function withDefaults(body: object, cluster: Cluster): object {
  return { _source: false, timeout: `${Math.ceil(cluster.searchMilliseconds)}ms`, ...body };
}

function checkComplete<Answer extends SearchAnswer<unknown, unknown>>(
  answer: Answer,
  cluster: Cluster,
): Answer {
  const { index, deadline, options } = cluster;
  if (answer.timed_out) {
    throw deadline.seconds < options.timeout
      ? deadline.tooCostly()
      : clusterUnavailable('a search timed out');
  }
  const { total, successful, failures } = answer._shards;
  if (successful === total && !failures?.length) return answer;
  const failure = failures?.[0]?.reason ?? { reason: `${successful} of ${total} shards answered` };
  throw explainFailure(HTTP.serverError, failure, index);
}

/** Several searches in one request. */
export async function searchEach(
  cluster: Cluster,
  bodies: readonly object[],
  preference?: string,
): Promise<SearchAnswer[]> {
  if (bodies.length === 0) return [];
  type Item = SearchAnswer & { readonly status: number; readonly error?: ClusterFailure };
  const path = `/${cluster.index}/_msearch`;
  const header = JSON.stringify(scoringOptions(preference));
  return cluster.retrying(async () => {
    const bulkBody = bodies
      .map((body) => `${header}\n${JSON.stringify(withDefaults(body, cluster))}\n`)
      .join('');
    const { responses } = await cluster.sendOnce<{ responses: Item[] }>({ method: 'POST', path, bulkBody });
    return responses.map((answer) => {
      if (answer.error) throw explainFailure(answer.status, answer.error, cluster.index);
      return checkComplete(answer, cluster);
    });
  });
}

/** How many documents each query matches. */
export async function countEach(cluster: Cluster, queries: readonly Clause[]): Promise<number[]> {
  const bodies = queries.map((query) => ({ query, size: 0, track_total_hits: true }));
  return (await searchEach(cluster, bodies)).map(({ hits }) => hits.total.value);
}

export async function count(cluster: Cluster, query: Clause): Promise<number> {
  const [documents] = await countEach(cluster, [query]);
  return documents;
}

/** Every match, a page at a time in the order of URLs. It holds no state on a node, so it outlives one. */
export async function* scan<Source = undefined>(
  cluster: Cluster,
  body: { readonly query: Clause; readonly size: number; readonly [option: string]: unknown },
): AsyncGenerator<readonly SearchHit<Source>[]> {
  let after: SearchHit['sort'] | undefined;
  while (true) {
    const page = { ...body, sort: ['url'], search_after: after, track_total_hits: false };
    const { hits } = (await search<undefined, Source>(cluster, page)).hits;
    if (hits.length > 0) yield hits;
    if (hits.length < body.size) return;
    after = hits[hits.length - 1].sort;
  }
}

/** In the order of `ids`. Without `realtime`, only what searches can see is found. */
export async function fetchByIds<Source>(
  cluster: Cluster,
  ids: readonly string[],
  { fields, realtime }: { readonly fields: readonly (keyof Source)[]; readonly realtime: boolean },
): Promise<(Fetched<Source> | undefined)[]> {
  if (ids.length === 0) return [];
  type Item = Fetched<Source> & { readonly found?: boolean; readonly error?: ClusterFailure };
  const querystring = { realtime, _source: fields.join(',') || false };
  const path = `/${cluster.index}/_mget`;
  return cluster.retrying(async () => {
    const { docs } = await cluster.sendOnce<{ docs: Item[] }>({
      method: 'POST',
      path,
      querystring,
      body: { ids },
    });
    return docs.map((item) => {
      if (item.error) throw explainFailure(HTTP.serverError, item.error, cluster.index);
      return item.found ? item : undefined;
    });
  });
}

/** Lets searches see all that was written. A copy that is out of service catches up by itself. */
export function refresh(cluster: Cluster): Promise<void> {
  return cluster.retrying(async () => {
    const path = `/${cluster.index}/_refresh`;
    const { _shards } = await cluster.sendOnce<{ _shards: ShardReport }>({ method: 'POST', path });
    if (_shards.failures?.length) {
      throw explainFailure(HTTP.serverError, _shards.failures[0].reason, cluster.index);
    }
  });
}

/** Creates an index with a copy on every node, unless it is there already. */
export async function createSmallIndex(cluster: Cluster, mappings: object): Promise<void> {
  const body = { settings: { number_of_shards: 1, auto_expand_replicas: '0-all' }, mappings };
  await cluster.send({ method: 'PUT', path: `/${cluster.index}`, body }).catch((error) => {
    if (!messageOf(error).includes('resource_already_exists_exception')) throw error;
  });
}
