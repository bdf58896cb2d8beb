import { readFileSync } from 'node:fs';
import { watchMemory } from '../../../bench/support/process.js';
import { startCli } from '../../support/cli.js';

const TICKS_PER_SECOND = 100;

/** Of a process itself, and of the processes that it has waited for, with theirs. */
export function cpuSecondsOf(pid: number): { own: number; children: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const [user, system, childrenUser, childrenSystem] = fields
    .slice(11, 15)
    .map((ticks) => Number(ticks) / TICKS_PER_SECOND);
  return { own: user + system, children: childrenUser + childrenSystem };
}

const childrenCpuSeconds = () => cpuSecondsOf(process.pid).children;

/** Runs a command. Processor time, unlike the clock, hardly depends on what else the machine does. */
export async function costOf(args: readonly string[], cwd: string) {
  const before = childrenCpuSeconds();
  const { child, ended } = startCli(args, { cwd });
  const stopWatching = watchMemory(child.pid ?? 0);
  const result = await ended;
  return { ...result, cpuSeconds: childrenCpuSeconds() - before, megabytes: stopWatching() };
}
