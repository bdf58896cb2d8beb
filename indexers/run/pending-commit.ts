import { NO_LINKS } from '../../src/catalog/link-bundle.js';
import type { Tables } from '../../src/catalog/tables.js';
import { queuedRow, type UrlRow } from '../../src/catalog/url-row.js';
import { hasOwnRights } from '../../src/core/acl.js';
import type { AclUpdate, Batch, EngineWriter } from '../../src/engine/writing.js';

const MAX_PENDING_UPDATES = 20_000;

interface Update {
  readonly previous: UrlRow;
  /** Absent when the URL is forgotten. */
  readonly row?: UrlRow;
  readonly links?: Uint8Array;
}

/**
 * Changes that wait for the next commit. A batch and the rows of its documents are added in one turn of
 * the event loop, and one transaction publishes both: the catalog and the index never disagree.
 */
export class PendingCommit {
  readonly #batches: Batch[] = [];
  readonly #updates: Update[] = [];
  readonly #callbacks: (() => void)[] = [];
  #lastCommit = Promise.resolve();
  #isClosed = false;
  /** Some ACLs may have fallen out of use. */
  hasChangedAcls = false;

  constructor(
    private readonly tables: Tables,
    private readonly engine: EngineWriter,
  ) {}

  addBatch(batch: Batch): void {
    this.#batches.push(batch);
  }

  /** The document follows its row: it leaves the index, or gets a new ACL. `links` go with `row.linksHash`. */
  save(previous: UrlRow, row: UrlRow, links?: Uint8Array): void {
    this.#updates.push({ previous, row, links: row.linksHash === previous.linksHash ? undefined : links });
  }

  forget(previous: UrlRow): void {
    this.#updates.push({ previous });
  }

  /** Calls back once all that has been added so far is committed. */
  afterCommit(callback: () => void): void {
    this.#callbacks.push(callback);
  }

  get isFull(): boolean {
    return this.#updates.length >= MAX_PENDING_UPDATES;
  }

  /** Commits all that has been added. Once a commit has failed, every later one fails with it. */
  commit(): Promise<void> {
    this.#lastCommit = this.#lastCommit.then(() => this.#publish());
    return this.#lastCommit;
  }

  /** Drops what waits, lets no more be committed, and waits for a commit that is under way. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#lastCommit.catch(() => {});
  }

  async #publish(): Promise<void> {
    const batches = this.#batches.splice(0);
    const updates = this.#updates.splice(0);
    if (this.#isClosed || batches.length + updates.length === 0) return;
    const callbacks = this.#callbacks.splice(0);
    const removed = updates.filter(({ previous, row }) => previous.searchable && !row?.searchable);
    const removedUrls = removed.map(({ previous }) => previous.url);
    const aclUpdates = aclUpdatesOf(updates);
    this.hasChangedAcls ||= aclUpdates.length > 0;
    await this.engine.commit({ batches, removedUrls, aclUpdates }, () => this.#write(updates));
    for (const callback of callbacks) callback();
  }

  #write(updates: readonly Update[]): void {
    const { urls, links } = this.tables;
    this.#noteLinkChanges(updates.filter(changesLinks));
    const newLinks = new Map<number, Uint8Array>();
    for (const update of updates) {
      const { previous, row } = update;
      if (row) urls.save(row);
      else urls.delete(previous.id);
      if (update.links) newLinks.set(previous.id, update.links);
      else if (previous.linksHash !== null && (!row || row.linksHash === null))
        newLinks.set(previous.id, NO_LINKS);
    }
    links.save(newLinks);
  }

  /** An area that keeps the sums of its links is told what each page was. Any other is to be summed anew. */
  #noteLinkChanges(updates: readonly Update[]): void {
    const { urls, links, areas, linkChanges } = this.tables;
    const summed = areas.all().filter((area) => area.summedDocuments !== null && !area.linksChanged);
    const summedIds = new Set(summed.map(({ id }) => id));
    const outdated = new Set<number>();
    for (const { previous, row = previous } of updates) {
      if (row.area === previous.area && summedIds.has(row.area)) {
        const stored = urls.get(row.url) ?? queuedRow(row.id, row.url, row.area);
        linkChanges.add(row.area, links.pageOf(stored));
      } else outdated.add(previous.area).add(row.area);
    }
    for (const area of outdated) areas.set(area, 'linksChanged', 1);
  }
}

/** The last word on each document counts. */
function aclUpdatesOf(updates: readonly Update[]): AclUpdate[] {
  const acls = new Map<string, string>();
  for (const { previous, row } of updates) {
    if (!row?.searchable) continue;
    if (acls.has(row.url) || (previous.searchable && row.acl !== previous.acl)) acls.set(row.url, row.acl);
  }
  return Array.from(acls, ([url, acl]) => ({ url, acl }));
}

function changesLinks({ previous, row }: Update): boolean {
  if (!row) return previous.searchable === 1 || previous.linksHash !== null || previous.target !== null;
  if (row.linksHash !== null && hasOwnRights(row.acl) !== hasOwnRights(previous.acl)) return true;
  const columns = ['linksHash', 'searchable', 'state', 'target', 'area'] as const;
  return columns.some((column) => row[column] !== previous[column]);
}
