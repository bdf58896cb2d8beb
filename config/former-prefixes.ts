import { prefixOfFolder } from '../src/core/url.js';
import type { Area } from './config.js';

/**
 * A subfolder with an address of its own may still be indexed under that of the folder around it, until
 * the next run. This gives its area once more under each such address.
 */
export function atFormerPrefixes(areas: readonly Area[]): Area[] {
  const onDisk = areas.flatMap((area) => (area.folder ? [[prefixOfFolder(area.folder), area] as const] : []));
  const byFolder = new Map(onDisk);
  const prefixes = new Set(areas.map(({ prefix }) => prefix));
  return onDisk.flatMap(([folder, inner]) => {
    const former: Area[] = [];
    for (let end = folder.indexOf('/') + 1; end < folder.length; end = folder.indexOf('/', end) + 1) {
      const outer = byFolder.get(folder.slice(0, end));
      const prefix = outer && outer.prefix + folder.slice(end);
      if (prefix && !prefixes.has(prefix)) former.push({ ...inner, prefix });
    }
    return former;
  });
}
