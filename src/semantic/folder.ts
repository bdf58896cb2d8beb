import { join } from 'node:path';

/** Holds the vectors of the embedded engine, the lock of whoever embeds, and downloaded models. */
export function semanticFolderOf(indexDir: string): string {
  return join(indexDir, 'semantic');
}
