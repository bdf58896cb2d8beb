import { codeOf } from '../../../core/errors.js';
import type { Cluster } from './cluster.js';
import { type ClusterFailure, describeFailure, explainFailure, HTTP } from './failures.js';

export interface Operation {
  readonly id: string;
  /** Absent for a deletion. */
  readonly source?: object;
  /** Skips the operation if the document has changed since it had this version. */
  readonly ifVersion?: { readonly if_seq_no: number; readonly if_primary_term: number };
}

/** Why each refused operation was refused, by its id. */
export type Refusals = Map<string, string>;

interface ItemAnswer {
  readonly status: number;
  readonly error?: ClusterFailure;
}

function linesOf({ id, source, ifVersion }: Operation): string {
  if (!source) return `${JSON.stringify({ delete: { _id: id } })}\n`;
  return `${JSON.stringify({ index: { _id: id, ...ifVersion } })}\n${JSON.stringify(source)}\n`;
}

async function post(cluster: Cluster, operations: readonly Operation[]): Promise<ItemAnswer[]> {
  const { items } = await cluster.sendOnce<{ items: Record<string, ItemAnswer>[] }>({
    method: 'POST',
    path: `/${cluster.index}/_bulk`,
    // Without `require_alias`, writing to a deleted index would create one with guessed mappings.
    querystring: { require_alias: true, filter_path: 'items.*.status,items.*.error' },
    bulkBody: operations.map(linesOf).join(''),
  });
  return items.map((item) => item.index ?? item.delete);
}

async function sendUntilAnswered(cluster: Cluster, operations: readonly Operation[]): Promise<Refusals> {
  const refusals: Refusals = new Map();
  let pending = operations;
  await cluster.retrying(async () => {
    const answers = await post(cluster, pending);
    const failed = answers.flatMap(({ status, error }, at) => {
      return error && status !== HTTP.conflict ? [{ operation: pending[at], status, error }] : [];
    });
    for (const { operation, status, error } of failed) {
      if (status === HTTP.badRequest) refusals.set(operation.id, describeFailure(error));
    }
    const unsettled = failed.filter(({ operation }) => !refusals.has(operation.id));
    pending = unsettled.map(({ operation }) => operation);
    if (unsettled.length > 0) throw explainFailure(unsettled[0].status, unsettled[0].error, cluster.index);
  });
  return refusals;
}

/**
 * Ends when OpenSearch has acknowledged or refused each operation, and throws if neither happens in
 * time. Only what failed is sent again, so no two operations may share an id.
 */
export async function sendBulk(cluster: Cluster, operations: readonly Operation[]): Promise<Refusals> {
  if (operations.length === 0) return new Map();
  try {
    return await sendUntilAnswered(cluster, operations);
  } catch (error) {
    if (codeOf(error) !== 'request-too-large') throw error;
  }
  if (operations.length === 1) return new Map([[operations[0].id, 'larger than http.max_content_length']]);
  const half = Math.ceil(operations.length / 2);
  const first = await sendBulk(cluster, operations.slice(0, half));
  return new Map([...first, ...(await sendBulk(cluster, operations.slice(half)))]);
}

/** For operations that must all succeed. */
export async function sendAll(cluster: Cluster, operations: readonly Operation[]): Promise<void> {
  const [reason] = (await sendBulk(cluster, operations)).values();
  if (reason) throw explainFailure(HTTP.badRequest, { reason }, cluster.index);
}
