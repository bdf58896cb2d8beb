import { parentPort, workerData } from 'node:worker_threads';
import type { IndexDocument } from '../../src/core/document.js';
import { codeOf, messageOf, YserverError } from '../../src/core/errors.js';
import { openBatchWriter } from '../../src/engine/open.js';
import { labelOf, readFile } from './file-reader.js';
import {
  type Job,
  NO_JOB,
  type Reply,
  type Request,
  type Result,
  type WorkerSetup,
  type WorkRequest,
} from './jobs.js';
import { readPage } from './page-reader.js';
import { DocumentReader } from './reader.js';
import { keepsOldText } from './retries.js';

const { config, dryRun, currentJob }: WorkerSetup = workerData;
const reader = new DocumentReader(config);
// Not awaited, so that the first document is read, and a parser's process starts, while this loads.
const openedWriter = dryRun ? undefined : openBatchWriter(config);

let isStopped = false;
const waysToGiveUp = new Set<() => void>();
let isVerified = false;

/** What a job has to report, and the document that it has for the batch. */
interface Done {
  readonly result: Result;
  readonly document?: IndexDocument;
}

/** A parser may take a minute, and Ctrl-C does not wait for it. */
function unlessStopped(work: () => Promise<Done>): Promise<Done> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve({ result: null });
    if (isStopped) return giveUp();
    waysToGiveUp.add(giveUp);
    work()
      .then(resolve, reject)
      .finally(() => waysToGiveUp.delete(giveUp));
  });
}

async function read(job: Job): Promise<Done> {
  if (job.kind === 'write') return { result: { kind: 'written' }, document: job.document };
  if (job.kind === 'page') return unlessStopped(async () => ({ result: await readPage(reader, job) }));
  return unlessStopped(async () => {
    const { result, document } = await readFile(reader, job, dryRun);
    return result.kind === 'read' && keepsOldText(job.last, result) ? { result } : { result, document };
  });
}

/**
 * The parser's process can read the next file while this thread indexes the last one. What this thread
 * parses itself must wait for its turn, so that the right job is blamed if memory runs out.
 */
function readAhead(job: Job | undefined): Promise<Done> | undefined {
  if (job?.kind !== 'file' || !reader.parser.isIsolated(labelOf(job))) return undefined;
  const reading = read(job);
  // A failure is thrown in its turn.
  reading.catch(() => {});
  return reading;
}

async function perform(jobs: readonly Job[]): Promise<Result[]> {
  const results: Result[] = [];
  let nextReading: Promise<Done> | undefined;
  for (const [position, job] of jobs.entries()) {
    currentJob[0] = position;
    const reading = nextReading ?? read(job);
    nextReading = readAhead(jobs[position + 1]);
    const { result, document } = await reading;
    if (document) await (await openedWriter)?.add(document);
    results.push(result);
  }
  currentJob[0] = NO_JOB;
  return results;
}

async function answer({ jobs, flush }: WorkRequest): Promise<Reply> {
  if (!isVerified) await reader.parser.verify();
  isVerified = true;
  const results = await perform(jobs);
  const writer = await openedWriter;
  if (!flush && !writer?.isFull) return { results };
  return { results, batch: (await writer?.flush()) ?? { rejected: [] } };
}

function describe(error: unknown): Reply {
  const kind = error instanceof YserverError ? error.kind : 'failure';
  const stack = error instanceof Error ? error.stack : undefined;
  return { error: { kind, code: codeOf(error), message: messageOf(error), stack } };
}

async function handle(request: WorkRequest | 'close'): Promise<void> {
  if (request !== 'close') return parentPort?.postMessage(await answer(request).catch(describe));
  await Promise.allSettled([reader.parser.close(), openedWriter?.then((writer) => writer.close())]);
  // This ends the thread alone, even if a user's parser has left a timer behind.
  process.exit();
}

let lastRequest = Promise.resolve();
parentPort?.on('message', (request: Request) => {
  if (request === 'stop') {
    isStopped = true;
    for (const giveUp of waysToGiveUp) giveUp();
  } else {
    lastRequest = lastRequest.then(() => handle(request));
  }
});
