import { constants, type Stats } from 'node:fs';
import { type FileHandle, open, realpath, stat } from 'node:fs/promises';
import { sep } from 'node:path';
import type { Area } from '../../config/config.js';
import type { Original } from '../source.js';
import { folderOf, pathOfUrl } from './paths.js';

const NOT_THE_FILE = 'It is no longer a plain file in its folder.';

export async function openOriginal(area: Area, url: string): Promise<Original> {
  const { handle, stats } = await openBelow(folderOf(area), pathOfUrl(area, url));
  return {
    size: stats.size,
    modified: stats.mtimeMs,
    read: (start, end) => handle.createReadStream({ start, end, autoClose: false }),
    close: () => handle.close(),
  };
}

/**
 * Opens the file at `path` only if no link lies between it and the area's folder: a link could by
 * now lead to anything, also to a part of the same share that the caller may not see.
 */
async function openBelow(folder: string, path: Buffer): Promise<{ handle: FileHandle; stats: Stats }> {
  const below = path.subarray(Buffer.byteLength(folder.endsWith(sep) ? folder : folder + sep));
  const root = await realpath(folder);
  const expected = Buffer.concat([Buffer.from(root.endsWith(sep) ? root : root + sep), below]);
  const hasNoLink = async () => expected.equals(await realpath(expected, 'buffer'));
  if (!(await hasNoLink())) throw new Error(NOT_THE_FILE);

  // Without O_NONBLOCK, a pipe put in the file's place would hold a thread for ever.
  const handle = await open(expected, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    // A folder on the way may have been swapped for a link just while the file was being opened.
    const stats = await handle.stat();
    const now = (await hasNoLink()) ? await stat(expected) : undefined;
    if (!stats.isFile() || stats.ino !== now?.ino || stats.dev !== now.dev) throw new Error(NOT_THE_FILE);
    return { handle, stats };
  } catch (error) {
    await handle.close();
    throw error;
  }
}
