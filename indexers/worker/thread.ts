import { Worker } from 'node:worker_threads';
import { codeOf, YserverError } from '../../src/core/errors.js';
import { MEGABYTE } from '../../src/core/limits.js';
import { packageFile } from '../../src/core/package.js';
import type { Batch, BatchWriter } from '../../src/engine/writing.js';
import {
  type HandedBack,
  type Job,
  NO_JOB,
  type Result,
  type WorkerMessage,
  type WorkerReply,
  type WorkerSetup,
} from './jobs.js';

/** What a worker needs for its batch and its dictionaries, besides the document that it parses. */
export const BASE_HEAP_MEGABYTES = 512;
const YOUNG_HEAP_MEGABYTES = 48;
/** One request is worked on while the next one waits, so the worker never waits for the main thread. */
const MAX_OPEN_REQUESTS = 2;
/** While the main thread writes, the worker reads further ahead, since the two seldom keep the same pace. */
const MAX_OPEN_WHILE_HANDING_BACK = 6;
/** Other flags of the host program, such as `--input-type`, would break a worker. */
const PROFILER_FLAGS = process.execArgv.filter((flag) => /^--(?:cpu|heap)-prof(?:$|.*=)/.test(flag));
const MAX_UNFLUSHED_JOBS = 10_000;
/** A job is kept until its flush, in case its worker dies, and so are the bytes that a source handed over. */
const MAX_UNFLUSHED_BYTES = 24 * MEGABYTE;

export interface Task {
  readonly job: Job;
  /** A rough measure of the work, in bytes. */
  readonly cost: number;
  /** Called once what the job has written is durable. `rejection` is why the engine refused it. */
  settle(result: Result, rejection?: string): void;
}

export interface ThreadListener {
  answered(tasks: readonly Task[]): void;
  /** The tasks in the batch are settled right after this call. */
  flushed(batch: Batch): void;
  /** The thread is gone, and so is its unflushed work. */
  ranOutOfMemory(thread: WorkerThread, culprit: Task, lost: readonly Task[]): void;
  failed(error: unknown): void;
}

/**
 * The main thread's end of one worker.
 *
 * A worker takes a second of the processor to load and compile its code and to learn a site's words. So the
 * first one only reads files, and hands the documents back for this thread to write. A short run then has
 * two cores at work, and warms up each half of the code once.
 */
export class WorkerThread {
  readonly #worker: Worker;
  readonly #exited: Promise<void>;
  readonly #currentJob = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)).fill(NO_JOB);
  readonly #openRequests: (readonly Task[])[] = [];
  #unflushed: { task: Task; result: Result }[] = [];
  #unflushedBytes = 0;
  #handsBack: boolean;
  #localWriter?: Promise<BatchWriter>;
  /** Replies are taken in one after another, and a crash after them. */
  #lastEvent = Promise.resolve();

  constructor(
    setup: Omit<WorkerSetup, 'currentJob'>,
    private readonly listener: ThreadListener,
    private readonly openLocalWriter?: () => Promise<BatchWriter>,
  ) {
    this.#handsBack = openLocalWriter !== undefined;
    const workerData: WorkerSetup = { ...setup, currentJob: this.#currentJob };
    const resourceLimits = {
      maxOldGenerationSizeMb: BASE_HEAP_MEGABYTES + setup.config.limits.parseMemory / MEGABYTE,
      maxYoungGenerationSizeMb: YOUNG_HEAP_MEGABYTES,
    };
    this.#worker = new Worker(packageFile('dist/indexers/worker/main.js'), {
      workerData,
      resourceLimits,
      execArgv: PROFILER_FLAGS,
    });
    this.#exited = new Promise((resolve) => this.#worker.once('exit', () => resolve()));
    this.#worker.on('error', (error) => this.#inTurn(() => this.#crashed(error)));
    this.#worker.on('message', (reply: WorkerReply) => this.#inTurn(() => this.#receive(reply)));
  }

  get handsBack(): boolean {
    return this.#handsBack;
  }

  get openRequests(): number {
    return this.#openRequests.length;
  }

  get openJobs(): number {
    return this.#openRequests.reduce((sum, tasks) => sum + tasks.length, 0);
  }

  get unflushedJobs(): number {
    return this.#unflushed.length;
  }

  get hasRoom(): boolean {
    return this.#openRequests.length < (this.#handsBack ? MAX_OPEN_WHILE_HANDING_BACK : MAX_OPEN_REQUESTS);
  }

  get isSettled(): boolean {
    return this.#openRequests.length === 0 && this.#unflushed.length === 0;
  }

  send(tasks: readonly Task[], flush = false): void {
    // Any other source keeps the main thread busy.
    if (!tasks.every(({ job }) => isOnDisk(job))) this.stopHandingBack();
    if (this.#handsBack && !this.#localWriter) {
      // It loads while the worker starts.
      this.#localWriter = this.openLocalWriter?.();
      this.#localWriter?.catch((error) => this.listener.failed(error));
    }
    this.#openRequests.push(tasks);
    this.#post({ jobs: tasks.map(({ job }) => job), flush, handsBack: this.#handsBack });
  }

  /** From now on the worker writes what it reads. */
  stopHandingBack(): void {
    if (this.#handsBack && !this.isSettled) this.send([], true);
    this.#handsBack = false;
  }

  /** Asks the worker to make all that it has been sent durable. */
  flush(): void {
    const isAsked = this.#openRequests.some((tasks) => tasks.length === 0);
    if (!this.isSettled && !isAsked) this.send([], true);
  }

  stop(): void {
    this.#post('stop');
  }

  async close(): Promise<void> {
    this.stop();
    this.#post('close');
    await this.#exited;
    this.#inTurn(() => this.#closeLocalWriter());
    await this.#lastEvent;
  }

  #inTurn(handle: () => unknown): void {
    this.#lastEvent = this.#lastEvent.then(handle).then(
      () => {},
      (error) => this.listener.failed(error),
    );
  }

  #post(request: WorkerMessage): void {
    this.#worker.postMessage(request);
  }

  async #receive(reply: WorkerReply): Promise<void> {
    if ('error' in reply) {
      const { kind, code, message, stack } = reply.error;
      throw code ? new YserverError(kind, code, message) : Object.assign(new Error(message), { stack });
    }
    const batch = reply.handedBack ? await this.#write(reply.handedBack) : reply.batch;
    const tasks = this.#openRequests.shift() ?? [];
    tasks.forEach((task, position) => {
      const result = reply.results[position];
      if (task.job.kind === 'file' && task.job.content.kind === 'bytes')
        this.#unflushedBytes += task.job.content.bytes?.length ?? 0;
      if (task.job.kind === 'page') task.settle(result);
      else this.#unflushed.push({ task, result });
    });
    if (batch) this.#settle(batch);
    if (this.#unflushed.length >= MAX_UNFLUSHED_JOBS || this.#unflushedBytes >= MAX_UNFLUSHED_BYTES)
      this.flush();
    this.listener.answered(tasks);
  }

  async #write({ documents, flush }: HandedBack): Promise<Batch | undefined> {
    const writer = await this.#localWriter;
    for (const document of documents) await writer?.add(document);
    return flush || writer?.isFull ? writer?.flush() : undefined;
  }

  async #closeLocalWriter(): Promise<void> {
    await (await this.#localWriter)?.close();
  }

  #settle(batch: Batch): void {
    const rejections = new Map(batch.rejected.map(({ url, cause }) => [url, cause]));
    const settled = this.#unflushed;
    this.#unflushed = [];
    this.#unflushedBytes = 0;
    this.listener.flushed(batch);
    for (const { task, result } of settled) task.settle(result, rejections.get(urlOf(task.job)));
  }

  async #crashed(error: Error): Promise<void> {
    await this.#closeLocalWriter();
    const culprit = this.#openRequests[0]?.[this.#currentJob[0]];
    if (!culprit || codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') {
      this.listener.failed(error);
      return;
    }
    const lost = [...this.#unflushed.map(({ task }) => task), ...this.#openRequests.flat()];
    this.listener.ranOutOfMemory(
      this,
      culprit,
      lost.filter((task) => task !== culprit),
    );
  }
}

export function isOnDisk(job: Job): boolean {
  return job.kind === 'file' && job.content.kind === 'file';
}

export function urlOf(job: Job): string {
  return job.kind === 'write' ? job.document.url : job.url;
}
