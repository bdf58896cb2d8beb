import { dirname } from 'node:path';
import { encodePath, fileUrlOf, normalizeUrl, prefixOfFolder } from '../src/core/url.js';
import type { Area, BestBet } from './config.js';
import { resolvePath } from './paths.js';
import type { Settings } from './schema/root.js';
import type { ConfigSource } from './source.js';

const HAS_SCHEME = /^[a-z][\w+.-]+:\/\//i;

/** A file may be given as results show it, or by its path, which starts from the config's folder. */
function urlOf(written: string, areas: readonly Area[], configFolder: string): string | undefined {
  const innermostFirst = areas.toSorted((first, second) => second.prefix.length - first.prefix.length);
  for (const { prefix, displayPrefix } of innermostFirst) {
    if (!displayPrefix || !written.toLowerCase().startsWith(displayPrefix.toLowerCase())) continue;
    return normalizeUrl(prefix + encodePath(written.slice(displayPrefix.length).replaceAll('\\', '/')));
  }
  if (HAS_SCHEME.test(written)) return normalizeUrl(written);
  if (written.startsWith('\\\\')) return normalizeUrl(`smb:${encodePath(written.replaceAll('\\', '/'))}`);
  const url = fileUrlOf(resolvePath(configFolder, written));
  const area = innermostFirst.find(({ folder }) => folder && url.startsWith(prefixOfFolder(folder)));
  return area?.folder ? area.prefix + url.slice(prefixOfFolder(area.folder).length) : url;
}

export function resolveBestBets(
  { bestBets }: Settings,
  areas: readonly Area[],
  source: ConfigSource,
): BestBet[] {
  return bestBets.map(({ queries, url: written }, index) => {
    const url = urlOf(written, areas, dirname(source.file));
    // Another machine may index the area, or it may be gone for a while, so only what is no address at all is refused.
    if (url === undefined)
      throw source.error({ path: ['BestBets', index, 'Url'], message: 'is not a URL or a path' });
    return { queries, url };
  });
}
