import type { Area } from '../../config/config.js';
import { prefixOfFolder } from '../core/url.js';
import { prefixCovers } from '../core/url-prefix.js';

/** A document, or all under a prefix, that is shown to no one. */
export interface HiddenEntry {
  readonly url: string;
  /** The `file:` URL of its place on disk, so that it stays hidden when its area gets another address. */
  readonly file?: string;
  /** In ISO 8601. */
  readonly since: string;
}

export type HiddenChange = HiddenEntry | { readonly undo: string };

export interface HiddenList {
  /** At most a second old. It gives the same array for as long as nothing changes. */
  read(): Promise<readonly HiddenEntry[]>;
  /** Resolves once the changes are durable. Any number of processes may append at once. */
  append(changes: readonly HiddenChange[]): Promise<void>;
  close(): Promise<void>;
}

/** What is hidden after these changes, the oldest first. */
export function entriesOf(changes: readonly HiddenChange[]): readonly HiddenEntry[] {
  const entries = new Map<string, HiddenEntry>();
  for (const change of changes) {
    if ('undo' in change) entries.delete(change.undo);
    else entries.set(change.url, change);
  }
  return [...entries.values()];
}

/** All the prefixes that an entry hides: a folder may have several addresses, and so may the areas inside it. */
export function prefixesOf(
  entry: HiddenEntry,
  areas: readonly Pick<Area, 'prefix' | 'folder'>[],
  { withInner = true } = {},
): string[] {
  const { url, file } = entry;
  if (file === undefined) return [url];
  const addresses = areas.flatMap(({ prefix, folder }) => {
    if (folder === undefined) return [];
    const onDisk = prefixOfFolder(folder);
    if (file.startsWith(onDisk)) return prefix + file.slice(onDisk.length);
    return withInner && prefixCovers(file, onDisk) ? prefix : [];
  });
  return [url, file, ...addresses];
}
