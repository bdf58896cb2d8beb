import { resolvePath } from '../../config/paths.js';
import { path } from '../../config/schema/values.js';
import { prefixOfFolder, withFinalSlash } from '../../src/core/url.js';
import { defineSource } from '../source.js';
import { webSource } from '../web/web-source.js';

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
  scan: async (sinks) => (await import('./walk.js')).walkFolders(sinks),
  open: async (area, url, config) => (await import('./original.js')).openOriginal(area, url, config),
});
