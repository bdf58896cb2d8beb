import { join, sep } from 'node:path';
import type { Area } from '../../config/config.js';
import { filePathOf, fileUrlOf } from '../../src/core/url.js';

type FolderArea = Pick<Area, 'prefix' | 'folder'>;

export function folderOf({ prefix, folder }: FolderArea): string {
  if (folder === undefined) throw new Error(`${prefix} is not read from a folder.`);
  return folder;
}

/** The `file:` URL of an area's folder. It differs from the prefix when the area has an `HttpPrefix` too. */
export function diskPrefixOf({ prefix, folder }: FolderArea): string {
  return folder === undefined || prefix.startsWith('file:') ? prefix : fileUrlOf(join(folder, sep));
}

/** Where a URL of an area with a folder lies on disk. It is bytes, because not every name is UTF-8. */
export function pathOfUrl(area: FolderArea, url: string): Buffer {
  // No name holds a slash, and an escaped one could smuggle in a step to the parent folder.
  const below = url.slice(area.prefix.length).replace(/%2F/gi, '%252F');
  return filePathOf(diskPrefixOf(area) + below);
}
