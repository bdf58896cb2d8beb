/**
 * Link text is stored with its target, and no longer tells which page it came from. So a run notes what it
 * left out of an area's link text. While more than that is hidden, excluded or under an area of its own, a
 * server uses none of that area's link text.
 */
import type { Area } from '../../config/config.js';
import { atFormerPrefixes } from '../../config/former-prefixes.js';
import { PrefixTable } from '../../config/prefix-table.js';
import { prefixCovers } from '../core/url-prefix.js';
import type { ListKind } from './lists.js';

/** The pages that give no link text to the area with this prefix. */
export interface LinkBasis {
  readonly prefix: string;
  /** The hidden prefixes in it or around it, and those of the areas directly inside it. */
  readonly hidden: readonly string[];
  readonly nested: readonly string[];
  readonly excludeKey: string;
}

export const LINK_BASES: ListKind<LinkBasis> = {
  name: 'link-bases',
  subject: 'pages that give no link text',
  keyOf: ({ prefix }) => prefix,
};

/** One for each area, in their order. */
export function linkBasesOf(areas: readonly Area[], hiddenPrefixes: readonly string[]): LinkBasis[] {
  const bases = areas.map(({ prefix, excludeKey }) => {
    return { prefix, hidden: [] as string[], nested: [] as string[], excludeKey };
  });
  const table = new PrefixTable(bases);
  for (const prefix of hiddenPrefixes.toSorted()) {
    const around = table.find(prefix);
    for (const basis of bases) {
      if (basis === around || prefixCovers(prefix, basis.prefix)) basis.hidden.push(prefix);
    }
  }
  const prefixes = [...areas, ...atFormerPrefixes(areas)].map(({ prefix }) => prefix);
  for (const prefix of prefixes.sort()) table.find(prefix.slice(0, -1))?.nested.push(prefix);
  return bases;
}

/** What is left out of an area's link text whichever of the two it follows. */
export function commonBasis(first: LinkBasis, second: LinkBasis): LinkBasis {
  const inBoth = (key: 'hidden' | 'nested') => {
    const others = new Set(second[key]);
    return first[key].filter((prefix) => others.has(prefix));
  };
  const excludeKey = first.excludeKey === second.excludeKey ? first.excludeKey : '';
  return { prefix: first.prefix, hidden: inBoth('hidden'), nested: inBoth('nested'), excludeKey };
}

function isWithin(prefixes: readonly string[], others: readonly string[]): boolean {
  const known = new Set(others);
  return prefixes.every((prefix) => known.has(prefix));
}

/** The prefixes of the areas whose link text may come from a page that is no longer shown with its target. */
export function outdatedLinkPrefixes(
  areas: readonly Area[],
  hiddenPrefixes: readonly string[],
  noted: readonly LinkBasis[],
): string[] {
  const notedByPrefix = new Map(noted.map((basis) => [basis.prefix, basis]));
  const isCurrent = (basis: LinkBasis) => {
    // An index from before these notes has to be taken as following the config.
    const { hidden, nested, excludeKey } = notedByPrefix.get(basis.prefix) ?? { ...basis, hidden: [] };
    const hasNewRules = basis.excludeKey !== '' && basis.excludeKey !== excludeKey;
    return !hasNewRules && isWithin(basis.hidden, hidden) && isWithin(basis.nested, nested);
  };
  return linkBasesOf(areas, hiddenPrefixes).flatMap((basis) => (isCurrent(basis) ? [] : basis.prefix));
}
