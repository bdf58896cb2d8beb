import { prefixOfFolder } from '../src/core/url.js';
import type { Root } from './area-roots.js';
import { PrefixTable } from './prefix-table.js';

/** The root that another lies in. */
export interface Nesting {
  readonly outer: Root;
  /** The prefix that the inner root has, or would have, among the outer one's URLs. */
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
 * Roots nest by their URLs, or else by their folders: a subfolder that is published under an address
 * of its own must not lose the `Access` and `Exclude` of its share.
 */
export function findNestings(roots: readonly Root[]): Map<Root, Nesting> {
  const nestings = new Map<Root, Nesting>();
  const liesIn = (inner: Root | undefined, outer: Root): boolean =>
    inner !== undefined && (inner === outer || liesIn(nestings.get(inner)?.outer, outer));

  for (const [root, outer] of withOuters(roots)) nestings.set(root, { outer, prefixInside: root.prefix });

  const folders = roots.flatMap((root) =>
    root.folder ? [{ prefix: prefixOfFolder(root.folder), root }] : [],
  );
  for (const [folder, { prefix, root: outer }] of withOuters(folders)) {
    if (nestings.has(folder.root) || liesIn(outer, folder.root)) continue;
    nestings.set(folder.root, { outer, prefixInside: outer.prefix + folder.prefix.slice(prefix.length) });
  }
  return nestings;
}
