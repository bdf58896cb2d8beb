/**
 * Connections to file servers for one account, each in a child process, since the library's calls block.
 * A further one starts only while all are busy. An idle one does not keep its parent alive, and ends in a minute.
 *
 * @example const entries = await new SmbPool(options).next().call('listRoot', 'smb://files/docs/');
 */
import { type ChildProcess, fork } from 'node:child_process';
import { YserverError } from '../../src/core/errors.js';
import { packageFile } from '../../src/core/package.js';
import type { SmbAccount } from './libsmbclient.js';
import type { Operations } from './operations.js';

export interface SmbOptions extends SmbAccount {
  readonly connections: number;
  readonly findLinks: boolean;
}

export interface SmbRequest {
  readonly account: SmbAccount;
  readonly operation: keyof Operations;
  readonly parameters: readonly unknown[];
}

export type SmbReply = { readonly result: unknown } | { readonly error: string };

const IDLE_MS = 60_000;
/** A start costs as much as reading some hundred files, so a short run is quicker with few connections. */
const START_EVERY_MS = 300;

const NO_LIBRARY =
  process.platform === 'linux'
    ? 'the system library libsmbclient is missing; run "apt install libsmbclient" or "dnf install libsmbclient"'
    : 'SmbPrefix works on Linux only; here, mount the share and use FilePrefix';

const REASONS: Partial<Record<string, string>> = {
  'library-missing': NO_LIBRARY,
  EACCES: 'the server refuses the account of SmbOptions, or does not let it into this share',
  EPERM: 'the server refuses the account of SmbOptions, or does not let it into this share',
  ENOENT: 'the server has no such share or folder',
  ENOTDIR: 'it is not a folder',
  EINVAL: 'the name of the server is unknown, or it does not speak SMB 2 or 3',
  ECONNREFUSED: 'the server refuses connections',
  ECONNRESET: 'the connection was lost',
  ECONNABORTED: 'the connection was lost',
  ENETRESET: 'the connection was lost',
  ENOTCONN: 'the connection was lost',
  EPIPE: 'the connection was lost',
  EHOSTUNREACH: 'the server is out of reach',
  ENETUNREACH: 'the server is out of reach',
  ETIMEDOUT: 'the server did not answer within SmbOptions.Timeout',
  EBUSY: 'another program keeps it locked',
};

/** What an `errno` of the library means, as a phrase. */
export function reasonFor(code: string): string {
  return REASONS[code] ?? `the error ${code}`;
}

function unavailable(reason: string): YserverError {
  return new YserverError('unavailable', 'share-unavailable', reason);
}

/** One child process. It answers its calls in the order in which they were made. */
export class SmbConnection {
  isAlive = true;
  private readonly child: ChildProcess;
  private readonly waiting: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  private readonly idleTimer = setTimeout(() => this.load === 0 && this.end(), IDLE_MS).unref();
  /** Files that are open in it. */
  private holders = 0;

  constructor(private readonly account: SmbAccount) {
    // The account goes in messages, where other users of the machine cannot see it.
    this.child = fork(packageFile('dist/indexers/smb/child.js'), {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.child.on('message', (reply: SmbReply) => this.receive(reply));
    this.child.on('error', (error) => this.fail(`its process failed: ${error.message}`));
    this.child.on('exit', (status, signal) => this.fail(`its process ended with ${signal ?? status}`));
  }

  get load(): number {
    return this.waiting.length + this.holders;
  }

  /** Rejects with `share-unavailable`, whose message is a phrase that tells why. */
  call<Name extends keyof Operations>(operation: Name, ...parameters: Parameters<Operations[Name]>) {
    return new Promise<ReturnType<Operations[Name]>>((resolve, reject) => {
      if (!this.isAlive) return reject(unavailable('the connection was closed'));
      this.waiting.push({ resolve, reject });
      this.child.channel?.ref();
      this.child.ref();
      this.child.send({ account: this.account, operation, parameters } satisfies SmbRequest);
    });
  }

  /** Keeps it from ending as idle, until the returned function is called. */
  hold(): () => void {
    this.holders++;
    return () => {
      this.holders--;
      this.idleTimer.refresh();
    };
  }

  end(): void {
    this.fail('the connection was closed');
  }

  private receive(reply: SmbReply): void {
    const caller = this.waiting.shift();
    if ('error' in reply) caller?.reject(unavailable(reasonFor(reply.error)));
    else caller?.resolve(reply.result);
    if (this.waiting.length > 0) return;
    this.idleTimer.refresh();
    this.child.channel?.unref();
    this.child.unref();
  }

  private fail(reason: string): void {
    this.isAlive = false;
    clearTimeout(this.idleTimer);
    this.child.kill('SIGKILL');
    for (const { reject } of this.waiting.splice(0)) reject(unavailable(reason));
  }
}

export class SmbPool {
  private connections: SmbConnection[] = [];
  private lastStartedAt = 0;

  constructor(private readonly options: SmbOptions) {}

  /** The connection with the least to do. */
  next(): SmbConnection {
    this.connections = this.connections.filter(({ isAlive }) => isAlive).sort((a, b) => a.load - b.load);
    const [leastLoaded] = this.connections;
    const isTooSoon = performance.now() - this.lastStartedAt < START_EVERY_MS * this.connections.length;
    const isEnough = leastLoaded?.load === 0 || this.connections.length >= this.options.connections;
    if (leastLoaded && (isEnough || isTooSoon)) return leastLoaded;
    this.lastStartedAt = performance.now();
    const started = new SmbConnection(this.options);
    this.connections.push(started);
    return started;
  }

  /** Calls that are under way reject. */
  end(): void {
    for (const connection of this.connections.splice(0)) connection.end();
  }
}
