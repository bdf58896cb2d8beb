import { type Area, type Config, findArea } from '../../config/config.js';
import { prefixOfFolder } from '../core/url.js';
import { prefixCovers } from '../core/url-prefix.js';
import type { Scope } from '../engine/engine.js';
import type { Caller } from './types.js';

export function maySee(caller: Caller, { access }: Pick<Area, 'access'>): boolean {
  return caller === 'all' || access === 'Everyone' || access.some((group) => caller.includes(group));
}

/**
 * A subfolder with an address of its own may still be indexed under that of the folder around it, until
 * the next run. This gives its area once more under each such address.
 */
function formerPlacesOf(areas: readonly Area[]): Area[] {
  const onDisk = areas.flatMap((area) => {
    return area.folder ? { area, folder: prefixOfFolder(area.folder) } : [];
  });
  return onDisk.flatMap((inner) =>
    onDisk
      .filter((outer) => inner.folder !== outer.folder && inner.folder.startsWith(outer.folder))
      .map((outer) => ({
        ...inner.area,
        prefix: outer.area.prefix + inner.folder.slice(outer.folder.length),
      }))
      .filter(({ prefix }) => !areas.some((area) => area.prefix === prefix)),
  );
}

/** What each caller may see under one config. */
export class Access {
  /** By which areas are visible, so that callers who see the same share an engine's work. */
  private readonly scopes = new Map<string, Scope>();

  private readonly formerPlaces: readonly Area[];

  constructor(private readonly config: Pick<Config, 'areas'>) {
    this.formerPlaces = formerPlacesOf(config.areas);
  }

  scopeOf(caller: Caller): Scope {
    const visibility = this.config.areas.map((area) => maySee(caller, area));
    const key = visibility.map(Number).join('');
    let scope = this.scopes.get(key);
    if (!scope) {
      scope = this.config.areas.map(({ name, prefix }, index) => ({
        name,
        prefix,
        isVisible: visibility[index],
      }));
      const closed = this.closedTo(caller).map(({ name, prefix }) => ({ name, prefix, isVisible: false }));
      scope = [...scope, ...closed];
      this.scopes.set(key, scope);
    }
    return scope;
  }

  areaOf(url: string): Area | undefined {
    return findArea(this.config, url);
  }

  visibleAreaOf(url: string, caller: Caller): Area | undefined {
    const area = this.areaOf(url);
    if (!area || !maySee(caller, area)) return undefined;
    const isClosed = this.closedTo(caller).some(({ prefix }) => {
      return prefix.length > area.prefix.length && prefixCovers(prefix, url);
    });
    return isClosed ? undefined : area;
  }

  private closedTo(caller: Caller): Area[] {
    return this.formerPlaces.filter((place) => !maySee(caller, place));
  }
}
