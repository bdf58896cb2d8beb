/**
 * Turns the outgoing links of an area's pages into the incoming links of its documents. A small area is summed
 * anew whenever a link changes. A large one keeps its sums in the catalog, so that a changed page costs only the
 * links that it has gained or lost.
 */
import type { AreaRow } from '../../src/catalog/area-table.js';
import type { LinkingPage } from '../../src/catalog/link-table.js';
import type { Tables } from '../../src/catalog/tables.js';
import type { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import type { EngineWriter, IncomingLinks } from '../../src/engine/writing.js';
import { IdSet } from '../id-set.js';
import { Addresses, folderServing, type LinkedDocument } from './addresses.js';
import { BacklinkSorter } from './backlink-sorter.js';
import { Backlinks, NO_DOCUMENT, type PackedBacklinks } from './backlinks.js';
import { LinkRow, linkKey } from './link-row.js';

export const LINK_LIMITS = {
  /** The documents of the largest area that is summed anew each time. That takes a fifth of a second. */
  smallArea: 5000,
  keysInMemory: 100_000,
  /** With more of its pages changed, an area is summed anew sooner than page by page. */
  changedShare: 0.1,
};
const CHANGES_AT_ONCE = 500;
const NO_ROW = new LinkRow(new Uint8Array());

/** Whether the links of a page count. */
export type PageTest = (page: Omit<LinkingPage, 'outgoing'>) => boolean;
type Sums = (key: number) => Backlinks | undefined;

export interface LinkStores {
  readonly catalog: WritableCatalog;
  readonly tables: Tables;
  readonly engine: Pick<EngineWriter, 'replaceIncomingLinks' | 'updateIncomingLinks'>;
}

/** Gives the engine what has changed. While that is under way, the area stands as due to be summed anew. */
export async function publishLinks(
  stores: LinkStores,
  area: AreaRow,
  counts: PageTest,
  limits = LINK_LIMITS,
): Promise<void> {
  const { catalog, tables, engine } = stores;
  const changes = tables.linkChanges.count(area.id);
  if (!area.linksChanged && changes === 0) return;
  const markChanged = (value: 0 | 1) =>
    catalog.quickTransaction(() => tables.areas.set(area.id, 'linksChanged', value));
  if (!area.linksChanged) markChanged(1);
  const links = new AreaLinks(stores, area, counts);
  if (area.linksChanged || changes > (area.summedDocuments ?? 0) * limits.changedShare) {
    await engine.replaceIncomingLinks(area.prefix, links.sumAnew(limits));
  } else {
    await engine.updateIncomingLinks(area.prefix, links.applyChanges());
  }
  markChanged(0);
}

class AreaLinks {
  readonly #catalog: WritableCatalog;
  readonly #tables: Tables;
  readonly #addresses: Addresses;

  constructor(
    { catalog, tables }: LinkStores,
    private readonly area: AreaRow,
    private readonly counts: PageTest,
  ) {
    this.#catalog = catalog;
    this.#tables = tables;
    this.#addresses = new Addresses(tables.urls, area.id);
  }

  /** Gives the links of every document that has any. */
  *sumAnew({ smallArea, keysInMemory }: typeof LINK_LIMITS): Iterable<IncomingLinks> {
    const { area } = this;
    const { areas, urls, links, backlinks, linkChanges } = this.#tables;
    const documents = links.hasPagesIn(area.id) ? urls.countSearchable(area.id) : 0;
    const isLarge = documents > smallArea;
    if (isLarge || area.summedDocuments !== null) {
      this.#catalog.quickTransaction(() => {
        backlinks.clear(area.id);
        linkChanges.clear(area.id);
        areas.set(area.id, 'summedDocuments', isLarge ? documents : null);
      });
    }
    if (documents === 0) return;
    const sums = isLarge ? this.#sumAndStore(keysInMemory) : this.#sumInMemory();
    for (const document of urls.documentsIn(area.id)) {
      const incoming = this.#linksTo(document, sums);
      if (incoming.count > 0) yield incoming;
    }
  }

  /** Gives the links of each document that the changed pages touch, also if it now has none. */
  *applyChanges(): Iterable<IncomingLinks> {
    const { urls, linkChanges } = this.#tables;
    const touched = new IdSet();
    const applySome = () => {
      const changed = linkChanges.take(this.area.id, CHANGES_AT_ONCE);
      const sums = new ChangedSums(this.#stored, touched);
      for (const before of changed) this.#applyChange(before, sums);
      for (const [key, sum] of sums.byKey) this.#store(key, sum);
      return changed.length;
    };
    while (this.#catalog.quickTransaction(applySome) > 0);
    for (const id of touched) {
      const row = urls.byId(id);
      if (row?.searchable && row.area === this.area.id) yield this.#linksTo(row, this.#stored);
    }
  }

  #sumInMemory(): Sums {
    const byKey = new Map<number, Backlinks>();
    for (const document of this.#tables.urls.documentsIn(this.area.id)) {
      for (const key of this.#addresses.keysOf(document)) byKey.set(key, new Backlinks());
    }
    const sums: Sums = (key) => byKey.get(key);
    this.#addAllLinks(sums);
    return sums;
  }

  /** It also sums the links to addresses that have no document, since one may come. */
  #sumAndStore(keysInMemory: number): Sums {
    const sorter = new BacklinkSorter(this.#catalog, keysInMemory);
    for (const document of this.#tables.urls.documentsIn(this.area.id)) {
      for (const key of this.#addresses.keysOf(document)) sorter.at(key).document = document.id;
    }
    this.#addAllLinks((key) => sorter.at(key));
    for (const part of sorter.sorted()) {
      this.#catalog.quickTransaction(() => {
        for (const [key, sum] of part) this.#store(key, sum);
      });
    }
    const { whole } = sorter;
    return whole ? (key) => whole.get(key) : this.#stored;
  }

  #addAllLinks(sums: Sums): void {
    for (const page of this.#tables.links.pagesByUrl(this.area.id, this.area.prefix)) {
      const row = this.#countedRow(page);
      const ownKey = linkKey(page.url);
      for (let position = 0; position < row.count; position++) {
        const key = row.keyAt(position);
        if (key !== ownKey) sums(key)?.add(row, position);
      }
    }
  }

  #applyChange(before: LinkingPage, sums: ChangedSums): void {
    const { url } = before;
    const [oldRow, newRow] = [this.#countedRow(before), this.#presentRow(url)];
    const [lost, gained] = [oldRow.positionsByKey(), newRow.positionsByKey()];
    for (const [key, position] of gained) {
      const oldPosition = lost.get(key);
      const isAsBefore =
        oldPosition !== undefined && oldRow.textsHashAt(oldPosition) === newRow.textsHashAt(position);
      if (isAsBefore) for (const links of [lost, gained]) links.delete(key);
    }
    for (const links of [lost, gained]) links.delete(linkKey(url));
    for (const [key, position] of lost) sums.change(key).subtract(oldRow, position);
    for (const [key, position] of gained) sums.change(key).add(newRow, position);

    // The page may have come, gone or turned into a redirect, so that its addresses lead elsewhere.
    for (const address of [url, folderServing(url) ?? []].flat()) {
      sums.lead(linkKey(address), NO_DOCUMENT);
      const document = this.#addresses.documentAt(address);
      if (document) for (const key of this.#addresses.keysOf(document)) sums.lead(key, document.id);
    }
  }

  #linksTo(document: LinkedDocument, sums: Sums): IncomingLinks {
    const { id, url } = document;
    const [ownKey, ...otherKeys] = this.#addresses.keysOf(document);
    const own = sums(ownKey) ?? new Backlinks();
    const total = otherKeys.length === 0 ? own : this.#withOtherAddresses(url, own, otherKeys, sums);
    return { id, url, count: total.count, texts: total.weightedTexts() };
  }

  /** A page's links to itself do not count, under whichever address. */
  #withOtherAddresses(url: string, own: Backlinks, otherKeys: readonly number[], sums: Sums): Backlinks {
    const total = new Backlinks();
    total.merge(own);
    for (const key of otherKeys) total.merge(sums(key) ?? new Backlinks());
    if (total.count === own.count) return total;
    const row = this.#presentRow(url);
    const positions = row.positionsByKey();
    for (const key of otherKeys) {
      const position = positions.get(key);
      if (position !== undefined) total.subtract(row, position);
    }
    return total;
  }

  #presentRow(url: string): LinkRow {
    const row = this.#tables.urls.get(url);
    return row?.area === this.area.id ? this.#countedRow(this.#tables.links.pageOf(row)) : NO_ROW;
  }

  #countedRow(page: LinkingPage): LinkRow {
    return page.state !== 'duplicate' && this.counts(page) ? new LinkRow(page.outgoing) : NO_ROW;
  }

  readonly #stored: Sums = (key) => {
    const json = this.#tables.backlinks.get(this.area.id, key);
    return json === undefined ? undefined : new Backlinks(...(JSON.parse(json) as PackedBacklinks));
  };

  #store(key: number, sum: Backlinks): void {
    const { backlinks } = this.#tables;
    if (sum.count === 0 && sum.document === NO_DOCUMENT) backlinks.delete(this.area.id, key);
    else backlinks.set(this.area.id, key, JSON.stringify(sum));
  }
}

/** The stored sums that some changes touch. It notes the documents that they lead to, or did. */
class ChangedSums {
  readonly byKey = new Map<number, Backlinks>();

  constructor(
    private readonly stored: Sums,
    private readonly touched: IdSet,
  ) {}

  change(key: number): Backlinks {
    const sum = this.byKey.get(key) ?? this.stored(key) ?? new Backlinks();
    this.byKey.set(key, sum);
    this.touched.add(sum.document);
    return sum;
  }

  lead(key: number, document: number): void {
    this.change(key).document = document;
    this.touched.add(document);
  }
}
