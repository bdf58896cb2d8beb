import type { Config } from '../../../config/config.js';

const TICK_MS = 1000;

/** The distinct cron lines of the areas. */
export function schedulesOf({ areas }: Config): string[] {
  return [...new Set(areas.flatMap(({ schedule }) => schedule ?? []))];
}

/**
 * Calls `onDue` with the cron lines whose time has passed, and returns the function that stops it.
 * It compares the clock with the last tick and sets no timer for the next run: such a timer would
 * wait for a year if the clock were put back by one.
 */
export function followSchedule(
  currentLines: () => readonly string[],
  onDue: (lines: string[]) => void,
): () => void {
  let lastTick = new Date();
  let isStopped = false;

  async function tick(): Promise<void> {
    const lines = currentLines();
    const since = lastTick;
    const now = new Date();
    lastTick = now;
    const times = await Promise.all(lines.map((line) => nextRun([line], since)));
    const due = lines.filter((_, position) => (times[position] ?? Number.POSITIVE_INFINITY) <= now.getTime());
    if (due.length > 0 && !isStopped) onDue(due);
  }

  const timer = setInterval(tick, TICK_MS).unref();
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}

/** The first time of any of these cron lines, in milliseconds since 1970. */
export async function nextRun(lines: readonly string[], after: Date): Promise<number | undefined> {
  if (lines.length === 0) return undefined;
  const { Cron } = await import('croner');
  const times = lines.flatMap((line) => new Cron(line).nextRun(after)?.getTime() ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}
