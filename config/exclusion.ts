/**
 * What the config keeps out of every answer, even while the index still holds it: what `Exclude` matches,
 * and other spellings of a closed area's pages. An area's `excludeKey` stands for all of this that can bear
 * on its URLs. ACLs record it, so a server tests URLs only between an edit and the next run.
 */
import { createHash } from 'node:crypto';
import { RuleList } from '../src/core/rule-list.js';
import { type Area, type Config, findArea } from './config.js';
import { closedSpellingOf, siteOf } from './respelling.js';

const KEY_LENGTH = 11;

function isCrawled({ startUrls }: Area): boolean {
  return startUrls.length > 0;
}

function append<Key>(lists: Map<Key, string[]>, key: Key, item: string): void {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  list.push(item);
}

/** `outerOf` gives the area around one. A rule of an inner area counts for the outer too, which may still hold its URLs. */
export function withExcludeKeys(areas: readonly Area[], outerOf: (area: Area) => Area | undefined): Area[] {
  const rulesUnder = new Map<Area, string[]>();
  const closedBySite = new Map<string, string[]>();
  for (const area of areas) {
    const { prefix, exclude, access } = area;
    if (isCrawled(area) && access !== 'Everyone') append(closedBySite, siteOf(prefix), prefix);
    if (exclude.length === 0) continue;
    const rules = JSON.stringify([prefix, exclude.map(({ kind, text, base }) => [kind, text, base])]);
    for (let outer: Area | undefined = area; outer; outer = outerOf(outer)) append(rulesUnder, outer, rules);
  }
  return areas.map((area) => {
    const closed = isCrawled(area) ? (closedBySite.get(siteOf(area.prefix)) ?? []) : [];
    const parts = [...(rulesUnder.get(area) ?? []), ...closed.filter((prefix) => prefix !== area.prefix)];
    if (parts.length === 0) return area;
    const excludeKey = createHash('sha256')
      .update(parts.sort().join())
      .digest('base64url')
      .slice(0, KEY_LENGTH);
    return { ...area, excludeKey };
  });
}

/** Undefined when the config excludes nothing. */
export function exclusionOf(config: Pick<Config, 'areas'>): ((url: string) => boolean) | undefined {
  if (config.areas.every(({ excludeKey }) => excludeKey === '')) return undefined;
  const ruleLists = new Map<Area, RuleList>();
  return (url) => {
    const area = findArea(config, url);
    if (!area || area.excludeKey === '') return false;
    const rules = ruleLists.get(area) ?? new RuleList(area.exclude);
    ruleLists.set(area, rules);
    if (rules.match(url)) return true;
    return isCrawled(area) && closedSpellingOf(url, area, config.areas) !== undefined;
  };
}
