/**
 * The threads that search beside the main one. They are not run by tinypool, which makes a search wait
 * while a thread starts, and cancels one by terminating its thread: inside SQLite that aborts the process.
 */
import { availableParallelism, totalmem } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { messageOf } from '../../core/errors.js';
import { MEGABYTE } from '../../core/limits.js';
import { packageFile } from '../../core/package.js';
import type { SearchConfig } from '../searcher.js';
import type { Caller, Searcher, SearchRequest } from '../types.js';
import type { SearchOutcome, ThreadMessage, ThreadRequest } from './messages.js';

/**
 * What the machine must have for each thread. That is about four times what a thread takes, with its tables of
 * all documents, so indexing and the system's file cache keep the rest.
 */
const MEMORY_FOR_EACH = { thread: 512 * MEGABYTE, document: 400 };

export interface Machine {
  readonly cores: number;
  /** In bytes. */
  readonly memory: number;
}

function thisMachine(): Machine {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return { cores: availableParallelism(), memory };
}

/** How many threads may search, the main one among them, when the config does not say. */
export function defaultThreadLimit(documents: number, { cores, memory } = thisMachine()): number {
  const needed = MEMORY_FOR_EACH.thread + documents * MEMORY_FOR_EACH.document;
  return Math.min(cores, Math.max(1, Math.floor(memory / needed)));
}

/** Leaves out the passwords and tokens of the server. */
function threadConfigOf({
  file,
  digest,
  areas,
  editedAt,
  indexDir,
  synonyms,
  bestBets,
  limits,
}: SearchConfig): SearchConfig {
  return { file, digest, areas, editedAt, indexDir, synonyms, bestBets, limits };
}

/** One search thread, as the main thread sees it. */
export class SearchThread {
  /** Resolves when the thread is gone: with the cause, unless it ended as it was asked to. */
  readonly ended: Promise<string | undefined>;
  private readonly worker: Worker;
  private readonly unanswered = new Map<number, (outcome: SearchOutcome) => void>();
  private state: 'starting' | 'open' | 'closing' = 'starting';
  private nextId = 0;
  private workedBefore = 0;

  constructor(config: SearchConfig) {
    this.worker = new Worker(packageFile('dist/src/search/threads/main.js'), {
      workerData: threadConfigOf(config),
      execArgv: [],
    });
    this.worker.on('message', (report: ThreadMessage) => this.receive(report));
    this.ended = this.watch();
  }

  get isOpen(): boolean {
    return this.state === 'open';
  }

  /** The searches that wait or run. */
  get load(): number {
    return this.unanswered.size;
  }

  /** It never rejects: a thread that dies returns its searches. */
  search(request: SearchRequest, caller: Caller, signal?: AbortSignal): Promise<SearchOutcome> {
    const id = this.nextId++;
    const abort = () => this.send({ kind: 'abort', id });
    this.send({ kind: 'search', id, request, caller });
    signal?.addEventListener('abort', abort);
    const outcome = new Promise<SearchOutcome>((resolve) => this.unanswered.set(id, resolve));
    return outcome.finally(() => signal?.removeEventListener('abort', abort));
  }

  useConfig(config: SearchConfig): void {
    this.send({ kind: 'config', config: threadConfigOf(config) });
  }

  /** The milliseconds that it has worked since the last call. */
  takeWorkTime(): number {
    const { active } = this.worker.performance.eventLoopUtilization();
    const worked = active - this.workedBefore;
    this.workedBefore = active;
    return worked;
  }

  /** It is only ever asked, never terminated. */
  close(): void {
    if (this.state !== 'closing') this.send({ kind: 'close' });
    this.state = 'closing';
  }

  private send(order: ThreadRequest): void {
    this.worker.postMessage(order);
  }

  private receive(report: ThreadMessage): void {
    if (report !== 'ready') {
      this.unanswered.get(report.id)?.(report.outcome);
      this.unanswered.delete(report.id);
    } else if (this.state === 'starting') {
      this.state = 'open';
    }
  }

  private async watch(): Promise<string | undefined> {
    let fault: string | undefined;
    this.worker.on('error', (error) => {
      fault = messageOf(error);
    });
    const status = await new Promise((resolve) => this.worker.once('exit', resolve));
    if (this.state !== 'closing') fault ??= `It exited with status ${status}.`;
    this.state = 'closing';
    for (const resolve of this.unanswered.values()) resolve({ kind: 'returned' });
    return fault;
  }
}

export const REVIEW_MILLISECONDS = 2 * 60_000;
/** A thread that works less than this between two reviews is not worth its memory. */
const MIN_WORK_MILLISECONDS = REVIEW_MILLISECONDS / 20;

/** Starts and ends the threads that search beside the main one. */
export class ThreadPool {
  /** Also those that are starting or closing. */
  private readonly threads = new Set<SearchThread>();
  private readonly reviews = setInterval(() => this.review(), REVIEW_MILLISECONDS).unref();
  /** After a fault, no thread is started until the next review. */
  private isResting = false;
  private isClosed = false;

  constructor(
    private config: Config,
    private readonly index: Pick<Searcher, 'status'>,
    private readonly log: Logger,
  ) {}

  get open(): SearchThread[] {
    return [...this.threads].filter((thread) => thread.isOpen);
  }

  /** Starts one more thread if the limit allows it. It never rejects. */
  async grow(): Promise<void> {
    const room = await this.room();
    const isSettled = this.open.length === this.threads.size;
    if (this.threads.size >= room || !isSettled || this.isResting || this.isClosed) return;
    try {
      await this.run(new SearchThread(this.config));
    } catch (error) {
      this.noteFault(messageOf(error));
    }
  }

  useConfig(config: Config): void {
    this.config = config;
    for (const thread of this.threads) thread.useConfig(config);
    void this.closeSurplus();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.reviews);
    for (const thread of this.threads) thread.close();
    await Promise.all([...this.threads].map((thread) => thread.ended));
  }

  private async run(thread: SearchThread): Promise<void> {
    this.threads.add(thread);
    this.log.info('Searches are queueing; starting a search thread');
    const fault = await thread.ended;
    this.threads.delete(thread);
    if (fault === undefined) this.log.info('A search thread has ended');
    else this.noteFault(fault);
  }

  private noteFault(detail: string): void {
    this.isResting = true;
    this.log.error({ detail }, 'A search thread failed; the main thread takes its searches');
  }

  /** How many threads there may be beside the main one. */
  private async room(): Promise<number> {
    // With OpenSearch, the cluster does the work.
    if (this.config.openSearch) return 0;
    // The model and the vectors are on the main thread.
    if (this.config.semantic) return 0;
    const status = await this.index.status().catch(() => undefined);
    if (!status) return 0;
    return (this.config.server.searchThreads ?? defaultThreadLimit(status.documents)) - 1;
  }

  private review(): void {
    this.isResting = false;
    for (const thread of this.open) if (thread.takeWorkTime() < MIN_WORK_MILLISECONDS) thread.close();
    void this.closeSurplus();
  }

  /** The limit falls with a new config, or as the index grows. */
  private async closeSurplus(): Promise<void> {
    if (this.threads.size === 0) return;
    const room = await this.room();
    for (const thread of [...this.threads].slice(room)) thread.close();
  }
}
