import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Client } from 'undici';
import { YSERVER } from './process.js';
import { mean, percentile } from './report.js';

const OK = 200;

export interface RunningServer {
  readonly url: string;
  readonly pid: number;
  stop(): Promise<void>;
}

export async function startYserver(config: string): Promise<RunningServer> {
  const args = [YSERVER, 'serve', '--config', config, '--port', '0'];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  for await (const line of createInterface(child.stdout)) {
    const url = /^Listening on (\S+)/.exec(line)?.[1];
    if (!url) continue;
    const stop = async () => {
      child.kill();
      await exited;
    };
    return { url, pid: child.pid ?? 0, stop };
  }
  throw new Error('yserver serve ended before it listened');
}

/** In milliseconds. */
export interface Latency {
  readonly mean: number;
  readonly p99: number;
}

export function latencyOf(times: readonly number[]): Latency {
  return { mean: mean(times), p99: percentile(times, 0.99) };
}

/** Sends the requests one after another over one connection, and gives the time of each. */
export async function timeRequests(
  origin: string,
  paths: readonly string[],
  headers?: Record<string, string>,
): Promise<number[]> {
  const client = new Client(origin);
  const times: number[] = [];
  for (const path of paths) {
    const start = performance.now();
    const { statusCode, body } = await client.request({ method: 'GET', path, headers });
    const bytes = await body.arrayBuffer();
    times.push(performance.now() - start);
    if (statusCode !== OK) throw new Error(`${path} answered ${statusCode}: ${Buffer.from(bytes)}`);
  }
  await client.close();
  return times;
}

export function searchPath(text: string, route = '/search'): string {
  return `${route}?text=${encodeURIComponent(text)}`;
}
