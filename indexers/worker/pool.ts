import { availableParallelism } from 'node:os';
import { FormatRegistry } from '../../parsers/registry.js';
import { parseSettingsOf } from '../../parsers/settings.js';
import { YserverError } from '../../src/core/errors.js';
import type { Batch, BatchWriter } from '../../src/engine/writing.js';
import type { Job, Results, WorkerSetup } from './jobs.js';
import { TaskQueue } from './task-queue.js';
import { isOnDisk, type Task, type ThreadListener, urlOf, WorkerThread } from './thread.js';

const MAX_DEFAULT_WORKERS = 4;
const KILOBYTE = 1024;
/** What any job costs, however small its document. It also bounds the number of jobs in a request. */
const JOB_COST = 16 * KILOBYTE;
const REQUEST_COST = 1024 * KILOBYTE;
const LONG_BACKLOG = 64 * REQUEST_COST;
const REQUESTS_DURING_COMMIT = 12;
/** A worker takes about a second to warm up, so a short run is quicker with one. */
const WORTH_A_WORKER = { cost: LONG_BACKLOG, secondsLeft: 2, secondsBehind: 5 };
/** With two cores, the first worker and the main thread that writes for it already use most of both. */
const WORTH_A_THIRD_THREAD = { cost: 3 * LONG_BACKLOG, secondsLeft: 4, secondsBehind: 5 };
const SECONDS_TO_LEARN_PACE = 1;
const MAX_WAITING_FILES = 50_000;
/** Of content that a source has handed over. A file on disk takes no memory while it waits. */
const MAX_WAITING_BYTES = 16 * REQUEST_COST;
const MAX_WAITING_PAGES = 256;

export interface PoolListener {
  flushed(batch: Batch): void;
  failed(error: unknown): void;
}

/** Hands jobs to worker threads, which it starts only as they are needed. */
export class WorkerPool implements ThreadListener {
  readonly #maxThreads: number;
  #threads: WorkerThread[] = [];
  readonly #files = new TaskQueue();
  /** These go first, because connections wait for them. */
  readonly #pages = new TaskQueue();
  /** When the newest thread started, and the work that has been done since. */
  #sinceStart = { tick: 0, cost: 0 };
  /** When the workers last had room for all that waited, or the newest one started. */
  #caughtUpTick = 0;
  #isDispatchDue = false;
  #isStopped = false;
  #error?: { cause: unknown };
  #waiters: (() => void)[] = [];
  #lastUrl = '';
  readonly #cores = availableParallelism();
  readonly #formats: FormatRegistry;
  readonly #costByParser = { isolated: 0, inThread: 0 };

  constructor(
    private readonly setup: Omit<WorkerSetup, 'currentJob'>,
    private readonly listener: PoolListener,
    private readonly openLocalWriter?: () => Promise<BatchWriter>,
  ) {
    this.#maxThreads = setup.config.workers ?? Math.min(this.#cores, MAX_DEFAULT_WORKERS);
    this.#formats = new FormatRegistry(parseSettingsOf(setup.config));
  }

  /** `settle` gets null if the run stops first. For a job that writes, it waits for the flush. */
  add<Kind extends Job['kind']>(
    job: Job & { kind: Kind },
    bytes: number,
    settle: (result: Results[Kind] | null, rejection?: string) => void,
  ): void {
    const task: Task = { job, cost: JOB_COST + bytes, settle };
    if (this.#error || (this.#isStopped && job.kind !== 'write')) {
      task.settle(null);
      return;
    }
    if (this.#threads.length < 2 && isOnDisk(job)) {
      const isIsolated = this.#formats.formatOf({ url: urlOf(job) })?.isolated;
      this.#costByParser[isIsolated ? 'isolated' : 'inThread'] += task.cost;
    }
    this.#enqueue(task);
  }

  /** Files that wait to be read, and documents that are read and wait for a flush. */
  get progress(): { unread: number; unsettled: number; lastUrl: string } {
    const unsettled = this.#threads.reduce((sum, thread) => sum + thread.unflushedJobs, 0);
    const unread = this.#threads.reduce((sum, thread) => sum + thread.openJobs, this.#files.length);
    return { unread, unsettled, lastUrl: this.#lastUrl };
  }

  hasRoomFor(kind: 'file' | 'page'): boolean {
    if (kind === 'page') return this.#pages.length < MAX_WAITING_PAGES;
    return this.#files.length < MAX_WAITING_FILES && this.#files.heldBytes < MAX_WAITING_BYTES;
  }

  /** Resolves when the queue for this kind of job can take more. */
  roomFor(kind: 'file' | 'page'): Promise<void> {
    return this.#until(() => this.hasRoomFor(kind));
  }

  /** Starts a worker ahead of its first job. */
  warmUp(): void {
    if (this.#threads.length === 0) this.#startThread();
  }

  /** Asks every worker to make its work so far durable. */
  flush(): void {
    for (const thread of this.#threads) thread.flush();
  }

  /** Resolves when every job is settled. */
  drain(): Promise<void> {
    return this.#until(() => {
      if (this.#files.length + this.#pages.length > 0) return false;
      this.flush();
      return this.#threads.every((thread) => thread.isSettled);
    });
  }

  /** Gives up all reading. Pages that are already parsed are still written. */
  stop(): void {
    this.#isStopped = true;
    for (const thread of this.#threads) thread.stop();
    for (const task of [...this.#files.take(Infinity), ...this.#pages.take(Infinity)]) {
      if (task.job.kind === 'write' && !this.#error) this.#enqueue(task);
      else task.settle(null);
    }
    this.#wakeWaiters();
  }

  async close(): Promise<void> {
    this.#error ??= { cause: new Error('The workers are closed.') };
    this.stop();
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  answered(tasks: readonly Task[]): void {
    for (const { cost } of tasks) this.#sinceStart.cost += cost;
    if (tasks.length > 0) this.#lastUrl = urlOf(tasks[tasks.length - 1].job);
    this.dispatch();
  }

  flushed(batch: Batch): void {
    this.#stockUp();
    this.listener.flushed(batch);
  }

  ranOutOfMemory(thread: WorkerThread, culprit: Task, lost: readonly Task[]): void {
    const { job } = culprit;
    if (job.kind === 'write' || job.isTooHeavy) {
      const message = `A worker ran out of memory on ${urlOf(job)}. Raise Limits.ParseMemory, or exclude it.`;
      this.failed(new YserverError('failure', 'out-of-memory', message));
      return;
    }
    this.#threads = this.#threads.filter((other) => other !== thread);
    for (const task of [{ ...culprit, job: { ...job, isTooHeavy: true } }, ...lost]) this.#enqueue(task);
    if (this.#isStopped) this.stop();
  }

  failed(error: unknown): void {
    this.#error ??= { cause: error };
    this.listener.failed(error);
    this.stop();
  }

  /** Sends waiting jobs to the workers that have room. */
  dispatch(): void {
    this.#isDispatchDue = false;
    while (!this.#error && this.#files.length + this.#pages.length > 0) {
      const thread = this.#chooseThread();
      if (!thread) break;
      thread.send((this.#pages.length > 0 ? this.#pages : this.#files).take(REQUEST_COST));
    }
    if (this.#files.length + this.#pages.length === 0) this.#caughtUpTick = performance.now();
    this.#wakeWaiters();
  }

  /** A commit is about to hold up this thread, and the workers are not to run dry meanwhile. */
  #stockUp(): void {
    // Content that is handed over would be in memory twice, and the source would hand over more.
    const backlogOnDisk = () => this.#files.cost - this.#files.heldBytes;
    for (const thread of this.#threads) {
      while (backlogOnDisk() >= LONG_BACKLOG && thread.openRequests < REQUESTS_DURING_COMMIT) {
        thread.send(this.#files.take(REQUEST_COST));
      }
    }
  }

  /** The jobs of one turn of the event loop travel together. */
  #enqueue(task: Task): void {
    (task.job.kind === 'file' ? this.#files : this.#pages).push(task);
    if (!this.#isDispatchDue) setImmediate(() => this.dispatch());
    this.#isDispatchDue = true;
  }

  #chooseThread(): WorkerThread | undefined {
    const [idlest] = this.#threads.toSorted((a, b) => a.openRequests - b.openRequests);
    if (!idlest) return this.#startThread();
    if (idlest.hasRoom) return idlest;
    const isNeeded = this.#threads.length < this.#maxThreads && this.#isWorthAnotherThread();
    return isNeeded ? this.#startThread() : undefined;
  }

  /** A crawl never queues much, so for it a backlog that lasts is the only sign. */
  #isWorthAnotherThread(): boolean {
    const worth = this.#keepsBothCoresBusy() ? WORTH_A_THIRD_THREAD : WORTH_A_WORKER;
    const waiting = this.#files.cost + this.#pages.cost;
    const seconds = (performance.now() - this.#sinceStart.tick) / 1000;
    const secondsBehind = (performance.now() - this.#caughtUpTick) / 1000;
    if (waiting >= worth.cost || secondsBehind >= worth.secondsBehind) return true;
    const { cost } = this.#sinceStart;
    const knowsPace = cost > 0 && seconds >= SECONDS_TO_LEARN_PACE;
    return knowsPace && (waiting / cost) * seconds >= worth.secondsLeft;
  }

  /** With office files, nearly all the work is the parser's, and the main thread has little to write. */
  #keepsBothCoresBusy(): boolean {
    const { isolated, inThread } = this.#costByParser;
    return this.#cores <= 2 && this.#threads[0].handsBack && inThread > isolated;
  }

  #startThread(): WorkerThread {
    const mayHandBack = this.#threads.length === 0 && this.#maxThreads > 1;
    for (const earlier of this.#threads) earlier.stopHandingBack();
    const thread = new WorkerThread(this.setup, this, mayHandBack ? this.openLocalWriter : undefined);
    this.#threads.push(thread);
    this.#sinceStart = { tick: performance.now(), cost: 0 };
    this.#caughtUpTick = performance.now();
    return thread;
  }

  async #until(isMet: () => boolean): Promise<void> {
    while (!this.#error && !isMet()) await new Promise<void>((resolve) => this.#waiters.push(resolve));
    if (this.#error) throw this.#error.cause;
  }

  #wakeWaiters(): void {
    for (const wake of this.#waiters.splice(0)) wake();
  }
}
