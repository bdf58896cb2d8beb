// V8's flags bind the whole process, so only a command may set them, and never the library.
import { setFlagsFromString } from 'node:v8';
import { MEGABYTE } from '../core/limits.js';
import { HAS_SLOW_OPTIMISER, LATE_OPTIMISATION_FLAGS } from '../core/v8-flags.js';

const CHECK_MILLISECONDS = 250;
const PLENTIFUL_MEMORY = 750 * MEGABYTE;

/** Call it before any worker starts: V8 reads its flags without a lock, also while it sets a thread up. */
export function tuneV8ForIndexing(): void {
  if (!HAS_SLOW_OPTIMISER) return;
  for (const flag of LATE_OPTIMISATION_FLAGS) setFlagsFromString(flag);
  collectLessWhileSmall();
}

/** Lets heaps grow fourfold between full collections, until the process is large. Then V8 decides again. */
function collectLessWhileSmall(): void {
  setFlagsFromString('--heap-growing-percent=300');
  const timer = setInterval(() => {
    if (process.memoryUsage.rss() < PLENTIFUL_MEMORY) return;
    setFlagsFromString('--heap-growing-percent=0');
    clearInterval(timer);
  }, CHECK_MILLISECONDS).unref();
}

/**
 * Left alone, a busy server's heap grows to four times what it needs, all of it garbage from finished requests.
 * Doubling saves a fifth of the memory. Less than that would cost throughput, since full collections come too often.
 */
export function tuneV8ForServing(): void {
  setFlagsFromString('--heap-growing-percent=100');
}
