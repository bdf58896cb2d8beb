import { prefixOfFolder } from '../src/core/url.js';
import type { Place } from './area-places.js';
import { PrefixTable } from './prefix-table.js';

/** The place that another lies in. */
export interface Nesting {
  readonly outer: Place;
  /** The prefix that the inner place has, or would have, among the outer one's URLs. */
  readonly prefixInside: string;
}

/** Pairs each item with the nearest one whose prefix covers its own. */
function withOuters<Item extends { readonly prefix: string }>(items: readonly Item[]): [Item, Item][] {
  const table = new PrefixTable<Item>();
  return items
    .toSorted((a, b) => a.prefix.length - b.prefix.length)
    .flatMap((item): [Item, Item][] => {
      const outer = table.find(item.prefix);
      table.add(item);
      return outer && outer.prefix !== item.prefix ? [[item, outer]] : [];
    });
}

/**
 * Places nest by their URLs, or else by their folders: a subfolder that is published under an address
 * of its own must not lose the `Access` and `Exclude` of its share.
 */
export function findNestings(places: readonly Place[]): Map<Place, Nesting> {
  const nestings = new Map<Place, Nesting>();
  const liesIn = (inner: Place | undefined, outer: Place): boolean =>
    inner !== undefined && (inner === outer || liesIn(nestings.get(inner)?.outer, outer));

  for (const [place, outer] of withOuters(places)) nestings.set(place, { outer, prefixInside: place.prefix });

  const folders = places.flatMap((place) =>
    place.folder ? [{ prefix: prefixOfFolder(place.folder), place }] : [],
  );
  for (const [folder, { prefix, place: outer }] of withOuters(folders)) {
    if (nestings.has(folder.place) || liesIn(outer, folder.place)) continue;
    nestings.set(folder.place, { outer, prefixInside: outer.prefix + folder.prefix.slice(prefix.length) });
  }
  return nestings;
}
