import { type Config, findArea } from '../../config/config.js';
import { PrefixTable } from '../../config/prefix-table.js';
import type { AreaRow } from '../../src/catalog/area-table.js';
import type { Tables } from '../../src/catalog/tables.js';
import { hasOwnRights } from '../../src/core/acl.js';
import { type HiddenEntry, prefixesOf } from '../../src/engine/hidden.js';
import type { IncomingLinks } from '../../src/engine/writing.js';
import { sourceOf } from '../registry.js';
import { LinkRow, linkKey } from './link-row.js';

/** A larger area is gone through in several rounds, so that memory stays bounded. */
const TARGETS_PER_ROUND = 200_000;
const MAX_DISTINCT_TEXTS = 16;
/** A text that a menu repeats on every page says no more than one that is used a few times. */
const MAX_REPEATS = 3;
const MAX_ALIAS_HOPS = 5;
const FOLDER_INDEX = /(?<=\/)index\.html?$/;

type PageTest = (url: string) => boolean;

/** Gathers the links to one document. */
class Target {
  count = 0;
  #repeats?: Map<string, number>;
  /** Stands for the last texts that can add no more. Most links are a menu's, and say the same again. */
  #spentTexts?: number;

  constructor(
    readonly id: number,
    readonly url: string,
  ) {}

  add(row: LinkRow, position: number): void {
    this.count++;
    this.#repeats ??= new Map();
    if (this.#repeats.size >= MAX_DISTINCT_TEXTS) return;
    const textsHash = row.textsHashAt(position);
    if (textsHash === this.#spentTexts) return;
    let isSpent = true;
    for (const text of row.textsAt(position)) {
      const repeats = Math.min((this.#repeats.get(text) ?? 0) + 1, MAX_REPEATS);
      this.#repeats.set(text, repeats);
      isSpent &&= repeats === MAX_REPEATS;
    }
    if (isSpent) this.#spentTexts = textsHash;
  }

  toLinks(): IncomingLinks {
    const texts: string[] = [];
    for (const [text, repeats] of this.#repeats ?? []) {
      for (let repeat = 0; repeat < repeats; repeat++) texts.push(text);
    }
    return { id: this.id, url: this.url, count: this.count, texts };
  }
}

/** All who see a document can search the text of links to it. So a page that some of them may not see gives none. */
export function publicPageTestOf(config: Config, tables: Tables, hidden: readonly HiddenEntry[]): PageTest {
  const hiddenPrefixes = new PrefixTable(
    hidden.flatMap((entry) => prefixesOf(entry, config.areas)).map((prefix) => ({ prefix })),
  );
  return (url) => {
    if (hiddenPrefixes.find(url)) return false;
    const area = findArea(config, url);
    if (!area || !sourceOf(area).hasOwnRights?.(area)) return true;
    const acl = tables.urls.aclOfDocument(url);
    return acl !== undefined && !hasOwnRights(acl);
  };
}

/** Turns the outgoing links of an area's pages into the incoming links of its documents. */
export function* incomingLinks(
  tables: Tables,
  area: AreaRow,
  isPublicPage: PageTest,
): Iterable<IncomingLinks> {
  if (!tables.links.hasPagesIn(area.id)) return;
  for (const documents of tables.urls.searchableInPages(area.id, TARGETS_PER_ROUND)) {
    const targets = documents.map(([id, url]) => new Target(id, url));
    gather(tables, area, targetsByKey(tables, area, targets), isPublicPage);
    for (const target of targets) {
      if (target.count > 0) yield target.toLinks();
    }
  }
}

function gather(
  tables: Tables,
  area: AreaRow,
  targets: ReadonlyMap<number, Target>,
  isPublicPage: PageTest,
): void {
  for (const { url, isDuplicate, outgoing } of tables.links.pagesByUrl(area.id, area.prefix)) {
    if (isDuplicate || !isPublicPage(url)) continue;
    const self = targets.get(linkKey(url));
    const row = new LinkRow(outgoing);
    for (let position = 0; position < row.count; position++) {
      const target = targets.get(row.keyAt(position));
      if (target && target !== self) target.add(row, position);
    }
  }
}

/** A link also counts when it leads to a redirect, to a duplicate, or to the folder of an index page. */
function targetsByKey(tables: Tables, area: AreaRow, targets: readonly Target[]): Map<number, Target> {
  const byKey = new Map<number, Target>();
  for (const target of targets) {
    const folder = target.url.replace(FOLDER_INDEX, '');
    if (folder !== target.url && !tables.urls.get(folder)?.searchable) byKey.set(linkKey(folder), target);
    byKey.set(linkKey(target.url), target);
  }
  for (const alias of tables.urls.aliases(area.id)) {
    const target = byKey.get(linkKey(destinationOf(tables, alias.url)));
    if (target) byKey.set(linkKey(alias.url), target);
  }
  return byKey;
}

function destinationOf({ urls }: Tables, alias: string): string {
  let url = alias;
  for (let hops = 0; hops < MAX_ALIAS_HOPS; hops++) {
    const row = urls.get(url);
    if (!row?.target || row.searchable) break;
    url = row.target;
  }
  return url;
}
