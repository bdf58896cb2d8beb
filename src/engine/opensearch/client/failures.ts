import { errors } from '@opensearch-project/opensearch';
import { messageOf, YserverError } from '../../../core/errors.js';

/** How OpenSearch describes a failed request, shard or bulk item. */
export interface ClusterFailure {
  readonly type?: string;
  readonly reason?: string;
  readonly caused_by?: ClusterFailure;
  readonly root_cause?: readonly ClusterFailure[];
}

export const HTTP = {
  badRequest: 400,
  unauthorized: 401,
  forbidden: 403,
  notFound: 404,
  conflict: 409,
  tooLarge: 413,
  tooManyRequests: 429,
  serverError: 500,
} as const;

export function describeFailure(failure: ClusterFailure): string {
  const deepest = failure.root_cause?.[0] ?? failure.caused_by;
  if (deepest) return describeFailure(deepest);
  return [failure.type, failure.reason].filter(Boolean).join(': ');
}

/** The only error that is worth another try. */
export function clusterUnavailable(detail: string): YserverError {
  return new YserverError('unavailable', 'cluster-unavailable', `OpenSearch is unavailable: ${detail}.`);
}

export function noIndex(index: string): YserverError {
  const message = `There is no index "${index}" in OpenSearch yet. Run "yserver index" to build it.`;
  return new YserverError('unavailable', 'no-index', message);
}

export function queryTooComplex(detail: string): YserverError {
  return new YserverError('usage', 'query-too-complex', detail);
}

export function explainFailure(status: number, failure: ClusterFailure, index: string): YserverError {
  const detail = describeFailure(failure) || `HTTP ${status}`;
  if (/too_many_(nested_)?clauses|maxClauseCount/.test(detail)) {
    return queryTooComplex('The query has too many words, or a word with * stands for too many.');
  }
  if (detail.startsWith('index_not_found_exception')) return noIndex(index);
  if (detail.includes('index write (api)')) {
    const message = `The index "${index}" is being rebuilt. If no "yserver rebuild" is running, run it again.`;
    return new YserverError('unavailable', 'index-rebuilding', message);
  }
  if (status === HTTP.unauthorized || status === HTTP.forbidden) {
    const message = `OpenSearch denied access (${detail}). Check UserName and UserPassword, and that user's rights.`;
    return new YserverError('unavailable', 'cluster-denied', message);
  }
  if (status === HTTP.tooManyRequests || status >= HTTP.serverError) return clusterUnavailable(detail);
  const code = status === HTTP.tooLarge ? 'request-too-large' : 'cluster-refused';
  return new YserverError('failure', code, `OpenSearch refused a request: ${detail}.`);
}

export function explainClientError(error: unknown, index: string): unknown {
  if (error instanceof errors.ResponseError) {
    const failure: ClusterFailure | string = error.body?.error ?? {};
    return explainFailure(
      error.statusCode,
      typeof failure === 'string' ? { reason: failure } : failure,
      index,
    );
  }
  return error instanceof errors.OpenSearchClientError ? clusterUnavailable(messageOf(error)) : error;
}
