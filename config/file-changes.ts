import { statSync } from 'node:fs';
import type { Config } from './config.js';

const POLL_MS = 200;
/** An editor may save in several steps, and half a config can be a valid one that closes less. */
const SETTLE_MS = 800;

/** Undefined while the file is away. A link is followed, so a swap of its target is a change too. */
function versionOf(file: string): string | undefined {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return `${Math.floor(mtimeMs)} ${ino} ${size} ${ctimeMs}`;
  } catch {
    return undefined;
  }
}

/** Whether the file has been written since this config was read from it. */
export function hasFileChanged({ file, editedAt }: Config): boolean {
  const version = versionOf(file);
  return version !== undefined && !version.startsWith(`${editedAt} `);
}

/**
 * Calls back each time that a config's file has changed and then stayed as it is for a moment. It polls,
 * since the system's notices miss network drives and replaced files. Gives the function that stops it.
 */
export function followConfigFile(config: Config, onSettled: () => void): () => void {
  let seen = versionOf(config.file);
  let changedAt = hasFileChanged(config) ? performance.now() : undefined;
  const timer = setInterval(() => {
    const version = versionOf(config.file);
    if (version !== seen) {
      seen = version;
      changedAt = performance.now();
    } else if (
      version !== undefined &&
      changedAt !== undefined &&
      performance.now() - changedAt >= SETTLE_MS
    ) {
      changedAt = undefined;
      onSettled();
    }
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
