import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../../src/core/package.js';

export const YSERVER = packageFile('dist/src/cli/main.js');

const SAMPLE_MILLISECONDS = 100;
const KILOBYTES_IN_MEGABYTE = 1024;
const TICKS_IN_SECOND = 100;
/** Where a line of `/proc/PID/stat`, after the program's name, has the user and system time. */
const TIME_FIELDS = { own: [11, 12], endedChildren: [13, 14] };

export interface Measurement {
  readonly seconds: number;
  /** Of all its threads and descendants. It is right only if no other child ends meanwhile. Linux only. */
  readonly processorSeconds: number;
  /** The greatest resident memory of the process and all its descendants together. Linux only. */
  readonly peakMegabytes: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Linux only. */
export function processorSecondsOf(pid: number, whose: keyof typeof TIME_FIELDS = 'own'): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return TIME_FIELDS[whose].reduce((ticks, field) => ticks + Number(fields[field]), 0) / TICKS_IN_SECOND;
}

/** Runs a program to its end. Any exit status but 0 is an error. */
export function measure(command: string, args: readonly string[], cwd?: string): Promise<Measurement> {
  const start = performance.now();
  const processorBefore = processorSecondsOf(process.pid, 'endedChildren');
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      output[stream] += text;
    });
  }
  const stopWatching = watchMemory(child.pid ?? 0);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Error(`Cannot run ${command}: ${error.message}`)));
    child.on('close', (status, signal) => {
      const result = {
        seconds: (performance.now() - start) / 1000,
        processorSeconds: processorSecondsOf(process.pid, 'endedChildren') - processorBefore,
        peakMegabytes: stopWatching(),
        ...output,
      };
      if (status === 0) resolve(result);
      else reject(new Error(`${command} ended with ${status ?? signal}:\n${output.stderr}`));
    });
  });
}

export function measureYserver(args: readonly string[], cwd?: string): Promise<Measurement> {
  return measure(process.execPath, [YSERVER, ...args], cwd);
}

/** Samples a process and its descendants until the returned function is called, which gives the peak. */
export function watchMemory(pid: number): () => number {
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, residentMegabytes(pid));
  }, SAMPLE_MILLISECONDS).unref();
  return () => {
    clearInterval(timer);
    return peak;
  };
}

/** Of a process and its descendants. It is 0 for one that has ended. */
export function residentMegabytes(pid: number): number {
  try {
    const kilobytes = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0;
    const children = readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' '))
      .filter(Boolean);
    const own = Number(kilobytes) / KILOBYTES_IN_MEGABYTE;
    return children.reduce((sum, child) => sum + residentMegabytes(Number(child)), own);
  } catch {
    return 0;
  }
}
