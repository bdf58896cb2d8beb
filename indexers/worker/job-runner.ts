/** A worker's end of the pool: it reads and writes the documents that it is sent, one request after another. */
import type { MessagePort } from 'node:worker_threads';
import type { IndexDocument } from '../../src/core/document.js';
import { codeOf, messageOf, YserverError } from '../../src/core/errors.js';
import { openBatchWriter } from '../../src/engine/open.js';
import type { BatchWriter } from '../../src/engine/writing.js';
import { labelOf, readFile } from './file-reader.js';
import {
  type Job,
  NO_JOB,
  type Result,
  type WorkerMessage,
  type WorkerReply,
  type WorkerSetup,
  type WorkRequest,
} from './jobs.js';
import { readPage } from './page-reader.js';
import { JobReader } from './reader.js';
import { keepsOldText } from './retries.js';

/** What a job has to report, and the document that it has for the batch. */
interface Done {
  readonly result: Result;
  readonly document?: IndexDocument;
}

class JobRunner {
  readonly #reader: JobReader;
  #openedWriter?: Promise<BatchWriter>;
  readonly #waysToGiveUp = new Set<() => void>();
  #isStopped = false;
  #isVerified = false;

  constructor(private readonly setup: WorkerSetup) {
    this.#reader = new JobReader(setup.config);
  }

  stop(): void {
    this.#isStopped = true;
    for (const giveUp of this.#waysToGiveUp) giveUp();
  }

  async close(): Promise<void> {
    await Promise.allSettled([
      this.#reader.parser.close(),
      this.#openedWriter?.then((writer) => writer.close()),
    ]);
  }

  /** A parser may take a minute, and Ctrl-C does not wait for it. */
  #unlessStopped(work: () => Promise<Done>): Promise<Done> {
    return new Promise((resolve, reject) => {
      const giveUp = () => resolve({ result: null });
      if (this.#isStopped) return giveUp();
      this.#waysToGiveUp.add(giveUp);
      work()
        .then(resolve, reject)
        .finally(() => this.#waysToGiveUp.delete(giveUp));
    });
  }

  async #read(job: Job): Promise<Done> {
    if (job.kind === 'write') return { result: { kind: 'written' }, document: job.document };
    if (job.kind === 'page')
      return this.#unlessStopped(async () => ({ result: await readPage(this.#reader, job) }));
    return this.#unlessStopped(async () => {
      const { result, document } = await readFile(this.#reader, job, this.setup.dryRun);
      return result.kind === 'read' && keepsOldText(job.last, result) ? { result } : { result, document };
    });
  }

  /**
   * The parser's process can read the next file while this thread indexes the last one. What this thread
   * parses itself must wait for its turn, so that the right job is blamed if memory runs out.
   */
  #readAhead(job: Job | undefined): Promise<Done> | undefined {
    if (job?.kind !== 'file' || !this.#reader.parser.isIsolated(labelOf(job))) return undefined;
    const reading = this.#read(job);
    // A failure is thrown in its turn.
    reading.catch(() => {});
    return reading;
  }

  async #perform(jobs: readonly Job[], write: (document: IndexDocument) => unknown): Promise<Result[]> {
    const results: Result[] = [];
    let nextReading: Promise<Done> | undefined;
    for (const [position, job] of jobs.entries()) {
      this.setup.currentJob[0] = position;
      const reading = nextReading ?? this.#read(job);
      nextReading = this.#readAhead(jobs[position + 1]);
      const { result, document } = await reading;
      if (document) await write(document);
      results.push(result);
    }
    this.setup.currentJob[0] = NO_JOB;
    return results;
  }

  async answer({ jobs, flush, handsBack }: WorkRequest): Promise<WorkerReply> {
    const { config, dryRun } = this.setup;
    // Not awaited, so that the first document is read, and a parser's process starts, while this loads.
    if (!handsBack && !dryRun) this.#openedWriter ??= openBatchWriter(config);
    if (!this.#isVerified) await this.#reader.parser.verify();
    this.#isVerified = true;
    if (handsBack) {
      const documents: IndexDocument[] = [];
      const results = await this.#perform(jobs, (document) => documents.push(document));
      return { results, handedBack: { documents, flush } };
    }
    const results = await this.#perform(jobs, async (document) => (await this.#openedWriter)?.add(document));
    const writer = await this.#openedWriter;
    if (!flush && !writer?.isFull) return { results };
    return { results, batch: (await writer?.flush()) ?? { rejected: [] } };
  }
}

function describe(error: unknown): WorkerReply {
  const kind = error instanceof YserverError ? error.kind : 'failure';
  const stack = error instanceof Error ? error.stack : undefined;
  return { error: { kind, code: codeOf(error), message: messageOf(error), stack } };
}

/** Resolves once it has been told to close, and has. */
export function answerRequests(port: MessagePort, setup: WorkerSetup): Promise<void> {
  const runner = new JobRunner(setup);
  let lastRequest = Promise.resolve();
  return new Promise((resolve) => {
    const handle = async (request: WorkRequest | 'close') => {
      if (request === 'close') resolve(runner.close());
      else port.postMessage(await runner.answer(request).catch(describe));
    };
    port.on('message', (request: WorkerMessage) => {
      if (request === 'stop') runner.stop();
      else lastRequest = lastRequest.then(() => handle(request));
    });
  });
}
