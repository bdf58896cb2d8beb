import { hasCredentials } from '../../config/config.js';
import { list, webUrl } from '../../config/schema/values.js';
import { folderUrlOf, normalizeUrl } from '../../src/core/url.js';
import { defineSource } from '../source.js';

/** A web address from the config, in normal form. */
export const normalWebUrl = webUrl.transform((url) => normalizeUrl(url) ?? url);

export const webPrefix = normalWebUrl.refine(
  (url) => !url.includes('*'),
  'takes no "*"; it covers all that lies below it',
);

/** Sites, which are crawled along their links. */
export const webSource = defineSource({
  name: 'web',
  keys: {
    HttpPrefix: webPrefix.optional().describe('Index the URLs under this prefix.'),
    StartUrls: list(normalWebUrl)
      .optional()
      .describe('Pages to begin at. Without a prefix, the folder of each becomes an area.'),
    Sitemaps: list(normalWebUrl).optional().describe('Sitemaps that robots.txt does not name.'),
  },
  rootsOf({ httpPrefix, startUrls = [], sitemaps }) {
    if (httpPrefix) return [{ prefix: httpPrefix, startUrls: [httpPrefix, ...startUrls], sitemaps }];
    return startUrls.map((url) => ({ prefix: folderUrlOf(url), startUrls: [url], sitemaps }));
  },
  isPublic: true,
  howRead: 'read with credentials',
  signsIn: hasCredentials,
  async scan(sinks) {
    const { CrawlSession } = await import('./session.js');
    const session = new CrawlSession(
      sinks[0].run,
      sinks.map(({ pass }) => pass),
    );
    await session.run();
    return session;
  },
});
