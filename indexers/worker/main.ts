import { parentPort, workerData } from 'node:worker_threads';
import { codeOf, messageOf, YserverError } from '../../src/core/errors.js';
import { openBatchWriter } from '../../src/engine/open.js';
import { readFile } from './file-reader.js';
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

const { config, dryRun, currentJob }: WorkerSetup = workerData;
const reader = new DocumentReader(config);
// Not awaited, so that the first document is read, and a parser's process starts, while this loads.
const openedWriter = dryRun ? undefined : openBatchWriter(config);

let isStopped = false;
let giveUp = () => {};
let isVerified = false;

/** A parser may take a minute, and Ctrl-C does not wait for it. */
function unlessStopped<Value>(work: () => Promise<Value>): Promise<Value | null> {
  return new Promise((resolve, reject) => {
    giveUp = () => resolve(null);
    if (isStopped) giveUp();
    else work().then(resolve, reject);
  });
}

async function perform(job: Job): Promise<Result> {
  if (job.kind === 'page') return unlessStopped(() => readPage(reader, job));
  if (job.kind === 'write') {
    await (await openedWriter)?.add(job.document);
    return { kind: 'written' };
  }
  const file = await unlessStopped(() => readFile(reader, job, dryRun));
  if (file?.document) await (await openedWriter)?.add(file.document);
  return file?.result ?? null;
}

async function answer({ jobs, flush }: WorkRequest): Promise<Reply> {
  if (!isVerified) await reader.parser.verify();
  isVerified = true;
  const results: Result[] = [];
  for (const job of jobs) {
    currentJob[0] = results.length;
    results.push(await perform(job));
  }
  currentJob[0] = NO_JOB;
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
    giveUp();
  } else {
    lastRequest = lastRequest.then(() => handle(request));
  }
});
