import { lstatSync } from 'node:fs';
import { join, sep } from 'node:path';
import { resolvePath } from '../../config/paths.js';
import { path } from '../../config/schema/values.js';
import { codeOf } from '../../src/core/errors.js';
import { fileUrlOf, prefixOfFolder, withFinalSlash } from '../../src/core/url.js';
import { defineSource } from '../source.js';
import { webSource } from '../web/web-source.js';
import { RightsReader } from './file-rights.js';
import { diskPrefixOf, folderOf, pathOfUrl } from './paths.js';
import { readFailure, realPathOf } from './skips.js';

const filePrefix = path.refine(
  (value) => !/^https?:/i.test(value),
  'must be a folder; a URL goes in HttpPrefix',
);

/** Folders on disk. With an `HttpPrefix` too, their files are known by the URLs that a web server gives them. */
export const folderSource = defineSource({
  name: 'folder',
  keys: {
    ...webSource.keys,
    FilePrefix: filePrefix.optional().describe('Index the files under this folder.'),
  },
  rootsOf({ filePrefix, httpPrefix, startUrls }, { configFolder }) {
    if (!filePrefix) return [];
    const folder = resolvePath(configFolder, filePrefix);
    return [{ prefix: httpPrefix ? withFinalSlash(httpPrefix) : prefixOfFolder(folder), folder, startUrls }];
  },
  howRead: 'read from disk',
  hasOwnRights: ({ fileRights }) => fileRights === 'Obey',
  isWatchable: true,
  hasPaths: true,
  onDisk: {
    pathOf: pathOfUrl,
    diskPrefixesOf: (area) => [
      diskPrefixOf(area),
      fileUrlOf(Buffer.from(join(realPathOf(folderOf(area)), sep), 'latin1')),
    ],
    explainRights: (area, url, config) =>
      new RightsReader(config, { namesFolders: true }).presentRightsOf(area, url),
  },
  warnings: async (areas, config, tables) =>
    (await import('./warnings.js')).folderWarnings(areas, config, tables),
  whyUnlisted(area, url) {
    try {
      const isFolder = lstatSync(pathOfUrl(area, url)).isDirectory();
      return isFolder
        ? 'it is a folder; only the files in it are documents'
        : 'the file exists, but no run has come across it yet';
    } catch (error) {
      const isMissing = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
      return isMissing ? 'the file does not exist' : readFailure(error).reason;
    }
  },
  scan: async (sinks) => (await import('./walk.js')).walkFolders(sinks),
  open: async (area, url, config) => (await import('./original.js')).openOriginal(area, url, config),
});
