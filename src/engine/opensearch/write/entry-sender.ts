import { type Config, findArea, type OpenSearchOptions } from '../../../../config/config.js';
import type { Batch } from '../../writing.js';
import { type Operation, sendBulk } from '../client/bulk.js';
import type { Cluster } from '../client/cluster.js';
import { fetchByIds } from '../client/requests.js';
import { toSource } from '../layout/index-definition.js';
import {
  CHARACTERS_PER_REQUEST,
  idOf,
  type StoredEntry,
  type StoredSource,
  type Writer,
} from '../layout/stored.js';

const DOCUMENTS_PER_REQUEST = 500;

export interface WriterSettings extends Pick<Config, 'areas' | 'indexDir'> {
  readonly openSearch: OpenSearchOptions;
}

export function originOf(url: string, catalog: string, settings: WriterSettings): Writer {
  return { catalog, area: findArea(settings, url)?.prefix ?? '' };
}

export interface Outgoing extends StoredEntry {
  /** Takes the links from the document that it replaces. */
  readonly keepsLinks?: boolean;
  readonly ifVersion?: Operation['ifVersion'];
}

/** Analyses entries and sends them in bulk. One request is in flight while the next fills, and no more. */
export class EntrySender {
  #waiting = new Map<string, Outgoing>();
  #characters = 0;
  #inFlight: Promise<void> = Promise.resolve();
  readonly #rejected = new Map<string, string>();

  constructor(private readonly cluster: Cluster) {}

  async add(entry: Outgoing): Promise<void> {
    this.#waiting.set(entry.document.url, entry);
    this.#characters += entry.document.text.length;
    const isFull = this.#waiting.size >= DOCUMENTS_PER_REQUEST || this.#characters >= CHARACTERS_PER_REQUEST;
    if (isFull) await this.#dispatch();
  }

  /** Waits until all is acknowledged or refused. After one failure, every later flush fails too. */
  async flush(): Promise<Batch['rejected']> {
    await this.#dispatch();
    await this.#inFlight;
    const rejected = [...this.#rejected].map(([url, cause]) => ({ url, cause }));
    this.#rejected.clear();
    return rejected;
  }

  /** Waits for the request in flight, whatever becomes of it. */
  async settle(): Promise<void> {
    await Promise.allSettled([this.#inFlight]);
  }

  async #dispatch(): Promise<void> {
    const entries = [...this.#waiting.values()];
    this.#waiting = new Map();
    this.#characters = 0;
    const previous = this.#inFlight;
    this.#inFlight = this.#sendAfter(previous, entries);
    // Its failure is thrown by the next call, and must not count as unhandled until then.
    this.#inFlight.catch(() => {});
    await previous;
  }

  async #sendAfter(previous: Promise<void>, entries: readonly Outgoing[]): Promise<void> {
    const operations = await this.#analyze(entries);
    await previous;
    const refusals = await sendBulk(this.cluster, operations);
    for (const [at, { document }] of entries.entries()) {
      const reason = refusals.get(operations[at].id);
      if (reason) this.#rejected.set(document.url, `OpenSearch refused it: ${reason}`);
      else this.#rejected.delete(document.url);
    }
  }

  async #analyze(entries: readonly Outgoing[]): Promise<Operation[]> {
    const ids = entries.map(({ document }) => idOf(document.url));
    const idsToRead = entries.some((entry) => entry.keepsLinks) ? ids : [];
    const replaced = await fetchByIds<StoredSource>(this.cluster, idsToRead, {
      fields: ['links'],
      realtime: true,
    });
    return entries.map((entry, at) => {
      const oldLinks = entry.keepsLinks && replaced[at]?._source?.links;
      const source = toSource(oldLinks ? { ...entry, links: JSON.parse(oldLinks) } : entry);
      return { id: ids[at], source, ifVersion: entry.ifVersion };
    });
  }
}
