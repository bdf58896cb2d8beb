import { type Area, type Config, findArea } from '../../config/config.js';
import { YserverError } from '../../src/core/errors.js';
import { readableUrl, splitQuery } from '../../src/core/url.js';
import { prefixCovers } from '../../src/core/url-prefix.js';
import { locateAll } from '../inspect/locate.js';

/** For each area that a run passes over, the URLs that it is confined to. Undefined stands for the whole area. */
export type Targets = ReadonlyMap<Area, readonly string[] | undefined>;

export function wholeAreas(areas: readonly Area[]): Targets {
  return new Map(areas.map((area) => [area, undefined]));
}

/** What these URLs and paths name among these areas: parts of the areas that they lie in, and all of those inside them. */
export function findTargets(config: Config, areas: readonly Area[], urlsOrPaths: readonly string[]): Targets {
  const targets = new Map<Area, string[] | undefined>();
  for (const url of urlsOrPaths.flatMap((typed) => locateAll(config, typed))) {
    const inside = areas.filter(({ prefix }) => prefixCovers(url, prefix));
    const around = areas.find((area) => area === findArea(config, url));
    if (!around && inside.length === 0) {
      const which = areas.length === config.areas.length ? 'every area of the config' : 'the chosen areas';
      throw new YserverError('usage', 'outside-areas', `${readableUrl(url)} is outside ${which}.`);
    }
    if (around && !targets.has(around)) targets.set(around, []);
    // Outside a crawl, a query names a part of a file, such as a message, and the whole file is read.
    if (around) targets.get(around)?.push(around.startUrls.length > 0 ? url : splitQuery(url)[0]);
    for (const area of inside) targets.set(area, undefined);
  }
  return targets;
}
