import { Worker } from 'node:worker_threads';
import { messageOf } from '../../core/errors.js';
import { packageFile } from '../../core/package.js';
import type { Caller, SearchRequest } from '../types.js';
import type { Order, Outcome, Report, ThreadConfig } from './messages.js';

/** Leaves out the passwords and tokens of the server. */
function threadConfigOf({ areas, editedAt, indexDir, synonyms }: ThreadConfig): ThreadConfig {
  return { areas, editedAt, indexDir, synonyms };
}

/** One search thread, as the main thread sees it. */
export class SearchThread {
  /** Resolves when the thread is gone: with the cause, unless it ended as it was asked to. */
  readonly ended: Promise<string | undefined>;
  private readonly worker: Worker;
  private readonly unanswered = new Map<number, (outcome: Outcome) => void>();
  private state: 'starting' | 'open' | 'closing' = 'starting';
  private nextId = 0;
  private workedBefore = 0;

  constructor(config: ThreadConfig) {
    this.worker = new Worker(packageFile('dist/src/search/threads/main.js'), {
      workerData: threadConfigOf(config),
      execArgv: [],
    });
    this.worker.on('message', (report: Report) => this.receive(report));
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
  search(request: SearchRequest, caller: Caller): Promise<Outcome> {
    const id = this.nextId++;
    this.send({ kind: 'search', id, request, caller });
    return new Promise((resolve) => this.unanswered.set(id, resolve));
  }

  useConfig(config: ThreadConfig): void {
    this.send({ kind: 'config', config: threadConfigOf(config) });
  }

  /** The milliseconds that it has worked since the last call. */
  takeWorkTime(): number {
    const { active } = this.worker.performance.eventLoopUtilization();
    const worked = active - this.workedBefore;
    this.workedBefore = active;
    return worked;
  }

  /** It is only ever asked: terminating a thread that is inside SQLite aborts the whole process. */
  close(): void {
    if (this.state !== 'closing') this.send({ kind: 'close' });
    this.state = 'closing';
  }

  private send(order: Order): void {
    this.worker.postMessage(order);
  }

  private receive(report: Report): void {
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
