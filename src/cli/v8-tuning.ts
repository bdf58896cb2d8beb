import { setFlagsFromString } from 'node:v8';
import { MEGABYTE } from '../core/limits.js';

/** A new flag voids the compiled code of Node's own modules, so the first workers get to load them first. */
const START_MILLISECONDS = 150;
const CHECK_MILLISECONDS = 250;
const PLENTIFUL_MEMORY = 750 * MEGABYTE;

/**
 * It binds the whole process, so only a command may call it, and never the library. Newer versions of Node
 * have another compiler, and other flags.
 */
export function tuneV8ForIndexing(): void {
  if (!process.versions.node.startsWith('20.')) return;
  setTimeout(() => {
    optimiseLater();
    collectLessWhileSmall();
  }, START_MILLISECONDS).unref();
}

/** Node 20 has only a slow optimising compiler, which takes a third of the processor in a short run. */
function optimiseLater(): void {
  setFlagsFromString('--interrupt-budget=600000');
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
