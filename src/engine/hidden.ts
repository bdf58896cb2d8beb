import type { Area } from '../../config/config.js';
import { prefixOfFolder } from '../core/url.js';
import { prefixCovers } from '../core/url-prefix.js';
import type { ListKind } from './lists.js';

/** A document, or all under a prefix, that is shown to no one. */
export interface HiddenEntry {
  readonly url: string;
  /** The `file:` URL of its place on disk, so that it stays hidden when its area gets another address. */
  readonly file?: string;
  /** In ISO 8601. */
  readonly since: string;
}

/** What `yserver hide` has taken down. */
export const HIDDEN: ListKind<HiddenEntry> = {
  name: 'hidden',
  subject: 'hidden documents',
  keyOf: ({ url }) => url,
};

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
