import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 has no quick optimising compiler, and in a run of a few seconds its slow one takes a third of
 * the processor from the workers. This makes it start later. Newer versions have a quick one, and other flags.
 */
const NODE_20_FLAG = '--interrupt-budget=600000';

/** It binds the whole process, so only a command may call it, and never the library. */
export function tuneCompilerForIndexing(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString(NODE_20_FLAG);
}
