import { constants, type Stats, statSync } from 'node:fs';
import { type FileHandle, open, realpath, stat } from 'node:fs/promises';
import { sep } from 'node:path';
import type { Area, Config } from '../../config/config.js';
import { openExistingCatalog } from '../../src/catalog/catalog.js';
import { tablesOf } from '../../src/catalog/tables.js';
import type { Original } from '../source.js';
import { ClosedFolders } from './closed-folders.js';
import { RightsReader } from './file-rights.js';
import { versionOf } from './folder-listing.js';
import { folderOf, pathOfUrl } from './paths.js';

const CHUNK_BYTES = 256 * 1024;
const NOT_THE_FILE = 'It is no longer a plain file in its folder.';

/** For the indexer, which has the file's rights from its walk. */
export async function openFile(area: Area, url: string): Promise<Original> {
  const path = pathOfUrl(area, url);
  const { handle, stats } = await openBelow(folderOf(area), path);
  return { ...originalOf(handle, stats), path };
}

function originalOf(handle: FileHandle, stats: Stats): Original {
  return {
    size: stats.size,
    modified: stats.mtimeMs,
    read: (start, end) =>
      handle.createReadStream({ start, end, autoClose: false, highWaterMark: CHUNK_BYTES }),
    close: () => handle.close(),
  };
}

export async function openOriginal(area: Area, url: string, config: Config): Promise<Original> {
  const { handle, stats } = await openBelow(folderOf(area), pathOfUrl(area, url));
  try {
    if (mayBeOfClosedFolder(config, area, url, stats))
      throw new Error('It may have come from a closed folder.');
    return {
      ...originalOf(handle, stats),
      rights:
        area.fileRights === 'Obey' ? new RightsReader(config).presentRightsOf(area, url, stats) : undefined,
    };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** While a closed folder is missing or replaced, one of its files may lie where an open one was indexed. */
function mayBeOfClosedFolder(config: Config, area: Area, url: string, stats: Stats): boolean {
  if (!ClosedFolders.existIn(config)) return false;
  const catalog = openExistingCatalog(config.indexDir);
  try {
    const tables = catalog && tablesOf(catalog);
    const version = versionOf({ size: stats.size, modified: stats.mtimeMs, changed: stats.ctimeMs });
    const isAsIndexed = tables?.urls.get(url)?.version?.endsWith(`:${version}`);
    const closedFolders = new ClosedFolders(config, tables);
    if (!isAsIndexed && closedFolders.mayExpose(area)) return true;
    // Files that were unpacked together can have the same size and times.
    for (let end = url.indexOf('/', area.prefix.length); end >= 0; end = url.indexOf('/', end + 1)) {
      if (closedFolders.movedHere(statSync(pathOfUrl(area, url.slice(0, end))), area)) return true;
    }
    return false;
  } finally {
    catalog?.close();
  }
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
