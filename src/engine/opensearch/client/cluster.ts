import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@opensearch-project/opensearch';
import type { OpenSearchOptions } from '../../../../config/config.js';
import { Deadline } from '../../../core/deadline.js';
import { codeOf, messageOf, YserverError } from '../../../core/errors.js';
import { explainClientError } from './failures.js';

export interface ClusterRequest {
  readonly method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  readonly path: string;
  readonly querystring?: Record<string, string | boolean>;
  readonly body?: object;
  /** Lines of JSON. */
  readonly bulkBody?: string;
}

/** Long enough to get past one node's death, and short enough for a caller who waits for a 503. */
const READER_PATIENCE_MS = 500;
const WRITER_PATIENCE_IN_TIMEOUTS = 3;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

function readPem(file: string | undefined): Buffer | undefined {
  try {
    return file === undefined ? undefined : readFileSync(file);
  } catch (error) {
    throw new YserverError('usage', 'invalid-config', `Engine.OpenSearch: ${messageOf(error)}`);
  }
}

/** What `WatchedConnection` needs to know of a request. The client passes it on with the rest. */
interface Watch {
  readonly timeout: number;
  /** When the node has been silent for so many milliseconds, and yet answers other requests, `onLate` is called. */
  readonly lateAfter: number;
  onLate(): void;
}

type RequestArguments = Parameters<Connection['request']>;

/**
 * The client's own timer ends at the headers. This one also gives up on a body that stalls, so that the
 * next node is tried, and tells a node that works on a costly search from one that hangs.
 */
class WatchedConnection extends Connection {
  override request(params: RequestArguments[0] & { watch?: Watch }, callback: RequestArguments[1]) {
    const { watch, ...options } = params;
    if (!watch) return super.request(options, callback);
    let isWaiting = true;
    const probe = () =>
      super.request({ method: 'HEAD', path: '/', timeout: watch.timeout }, (_error, response) => {
        if (response?.resume() && isWaiting) watch.onLate();
      });
    const lateness = watch.lateAfter < watch.timeout ? setTimeout(probe, watch.lateAfter) : undefined;
    return super.request(options, (error, response) => {
      isWaiting = false;
      clearTimeout(lateness);
      if (response) {
        // Given an error, the client would print it on standard output.
        const stall = setTimeout(() => response.destroy(), watch.timeout);
        response.once('close', () => clearTimeout(stall));
      }
      callback(error, response);
    });
  }
}

function connect({ urls, userName, userPassword = '', ...options }: OpenSearchOptions): Client {
  return new Client({
    nodes: [...urls],
    Connection: WatchedConnection,
    auth: userName === undefined ? undefined : { username: userName, password: userPassword },
    ssl: { ca: readPem(options.caFile), cert: readPem(options.certFile), key: readPem(options.keyFile) },
    requestTimeout: options.timeout * 1000,
    // It would search each answer for two keys, and no key in an answer comes from a document.
    disablePrototypePoisoningProtection: true,
    // The client tries each other node at once. Pausing and trying again is done here.
    maxRetries: urls.length - 1,
  });
}

/** The connection to one index of a cluster. Whatever fails comes out as a `YserverError`. */
export class Cluster {
  #patienceMs = READER_PATIENCE_MS;

  /** `index` is always an alias. */
  constructor(
    readonly options: OpenSearchOptions,
    readonly index = options.index,
    readonly deadline = new Deadline(),
    private readonly client = connect(options),
  ) {}

  /** The same connections, for requests that end with the deadline. Do not close it. */
  within(deadline: Deadline): Cluster {
    return new Cluster(this.options, this.index, deadline, this.client);
  }

  /** How long the cluster may work on a search that is sent now. */
  get searchMilliseconds(): number {
    return Math.max(1, Math.min(this.options.timeout * 1000, this.deadline.remainingMilliseconds));
  }

  /** From now on, waits out a restart or an overload. */
  bePatient(): this {
    this.#patienceMs = WRITER_PATIENCE_IN_TIMEOUTS * this.options.timeout * 1000;
    return this;
  }

  send<Answer>(request: ClusterRequest): Promise<Answer> {
    return this.retrying(() => this.sendOnce<Answer>(request));
  }

  /** OpenSearch cancels a search whose connection closes. Of the wait, what counts is the time that it says it took. */
  async sendOnce<Answer>(request: ClusterRequest): Promise<Answer> {
    const { deadline } = this;
    deadline.check();
    const remaining = deadline.remainingMilliseconds;
    let isAborted = false;
    const abort = () => {
      isAborted = true;
      pending.abort();
    };
    const watch: Watch = { timeout: this.options.timeout * 1000, lateAfter: remaining, onLate: abort };
    // A copy, because the client writes into what it is given.
    const watched = { ...request, watch };
    const pending = this.client.transport.request(watched);
    deadline.signal?.addEventListener('abort', abort);
    try {
      const { body } = await pending;
      deadline.remainingMilliseconds = remaining - (body.took ?? 0);
      return body as Answer;
    } catch (error) {
      if (isAborted) throw deadline.signal?.reason ?? deadline.tooCostly();
      deadline.remainingMilliseconds = remaining;
      throw explainClientError(error, this.index);
    } finally {
      deadline.signal?.removeEventListener('abort', abort);
    }
  }

  /** Repeats `attempt`, with growing pauses, for as long as the cluster is unavailable and patience lasts. */
  async retrying<Result>(attempt: () => Promise<Result>): Promise<Result> {
    // Patience counts from the first failure, unless that alone took a whole timeout.
    let end = performance.now() + Math.max(this.#patienceMs, this.options.timeout * 1000);
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        return await attempt();
      } catch (error) {
        end = Math.min(end, performance.now() + this.#patienceMs);
        if (codeOf(error) !== 'cluster-unavailable' || performance.now() + pause > end) throw error;
      }
      await sleep(pause);
    }
  }

  close(): Promise<void> {
    return this.client.close();
  }
}

/** Says what the cluster holds, for `yserver check`. Throws if it does not answer, or refuses the user. */
export async function checkCluster(options: OpenSearchOptions): Promise<string> {
  const cluster = new Cluster(options);
  try {
    await cluster.send({ method: 'GET', path: `/${cluster.index}/_count` });
    return `The cluster answers, and has the index "${cluster.index}".`;
  } catch (error) {
    if (codeOf(error) !== 'no-index') throw error;
    return `The cluster answers, and has no index "${cluster.index}" yet.`;
  } finally {
    await cluster.close();
  }
}
