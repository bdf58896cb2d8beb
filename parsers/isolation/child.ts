// The child process. It does one task at a time, under the eye of its watchdog thread.
import { rmSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../src/core/errors.js';
import { MEGABYTE } from '../../src/core/limits.js';
import { packageFile } from '../../src/core/package.js';
import { toUnreadable } from '../failures.js';
import type { OutlookFile } from '../mail/pst.js';
import { recognizeText } from '../ocr.js';
import { ParseJob } from '../parse-job.js';
import { FormatRegistry } from '../registry.js';
import type { ParseSettings } from '../settings.js';
import { killGroup } from './kill-group.js';
import type { MailboxTask, ParserReply, ParserSetup, ParserTask, WatchdogData } from './protocol.js';
import { scratchFolder } from './scratch.js';

const NANOSECONDS = 1e9;
/** Of the memory limit. WebAssembly never gives memory back, and the next document needs room. */
const BLOATED_SHARE = 0.5;

/** V8 is slow to collect buffers, and those of a few large documents would double the size of the process. */
const LARGE_BYTES = 4 * MEGABYTE;

const deadline = new BigInt64Array(new SharedArrayBuffer(BigInt64Array.BYTES_PER_ELEMENT));

function allow(seconds: number): void {
  Atomics.store(deadline, 0, process.hrtime.bigint() + BigInt(Math.round(seconds * NANOSECONDS)));
}

function startWatchdog({ limits }: ParseSettings): void {
  const workerData: WatchdogData = {
    deadline,
    memoryLimit: limits.parseMemory,
    parentId: Number(process.argv[2]),
    scratchFolder,
  };
  new Worker(packageFile('dist/parsers/isolation/watchdog.js'), { workerData, execArgv: [] });
}

let mailbox: { readonly path: Buffer; readonly file: Promise<OutlookFile> } | undefined;

/** A listing always opens the file afresh, since it may have changed. */
async function readMailbox({ path, key }: MailboxTask, { limits }: ParseSettings): Promise<ParserReply> {
  if (key === undefined || !mailbox?.path.equals(path)) {
    (await mailbox?.file.catch(() => undefined))?.close();
    const { OutlookFile } = await import('../mail/pst.js');
    mailbox = { path: Buffer.from(path), file: OutlookFile.open({ path }, limits) };
  }
  const file = await mailbox.file;
  return key === undefined ? { keys: file.keys } : { message: file.read(key) };
}

async function drawPage(bytes: Uint8Array, page: number): Promise<ParserReply> {
  const { pictureOf } = await import('../office/pdf/picture.js');
  return { picture: await pictureOf(bytes, page) };
}

function failureOf(error: unknown): ParserReply {
  const { status, message: reason } = toUnreadable(error);
  return { failure: { status, reason } };
}

async function perform(
  task: ParserTask,
  settings: ParseSettings,
  registry: FormatRegistry,
): Promise<ParserReply> {
  if (task.kind === 'mailbox') return readMailbox(task, settings).catch(failureOf);
  if (task.kind === 'picture') return drawPage(task.bytes, task.page).catch(failureOf);
  if (task.kind === 'load') {
    try {
      await registry.ofType(task.mime)?.load();
      return {};
    } catch (error) {
      return { problem: messageOf(error) };
    }
  }
  const { ocr, limits } = settings;
  // A scan of many pages takes long by right, so each image has the time limit to itself.
  const recognize =
    ocr &&
    ((image: Uint8Array) => {
      allow(limits.parseTime);
      return recognizeText(image, ocr).finally(() => allow(limits.parseTime));
    });
  return { outcome: await new ParseJob(settings, registry, recognize).run(task.request) };
}

process.once('message', ({ settings }: ParserSetup) => {
  const registry = new FormatRegistry(settings);
  startWatchdog(settings);
  process.on('message', async (task: ParserTask) => {
    allow(settings.limits.parseTime);
    const reply = await perform(task, settings, registry);
    Atomics.store(deadline, 0, 0n);
    const isBloated = process.memoryUsage.rss() > settings.limits.parseMemory * BLOATED_SHARE;
    process.send?.({ ...reply, isBloated } satisfies ParserReply);
    if (task.kind === 'parse' && task.request.bytes.length > LARGE_BYTES)
      setImmediate(() => globalThis.gc?.());
  });
  process.send?.({} satisfies ParserReply);
});

// A service manager signals every process at once. The parent decides when this one ends.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

process.on('disconnect', () => {
  rmSync(scratchFolder, { recursive: true, force: true });
  killGroup(process.pid);
});
