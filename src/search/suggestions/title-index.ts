import { Index } from 'flexsearch';
import { tokenize } from '../../analysis/tokens.js';
import type { IndexSearcher } from '../../engine/engine.js';
import { type Principal, sees } from '../../engine/principal.js';
import { forEachInSlices } from '../derived.js';
import { titleOf } from '../results/address.js';

/** Titles are kept first; headings fill the room that they leave. */
const MAX_TITLES = 50_000;
const MAX_ENTRIES = 70_000;
const MAX_TEXT_LENGTH = 160;
const MAX_INDEXED_WORDS = 12;
const MAX_INDEXED_LETTERS = 12;
/** A word nearer the start of its title ranks higher, in so many steps. Each costs memory for every prefix. */
const POSITION_GRADES = 3;

export interface Entry {
  readonly text: string;
  readonly url: string;
}

/** The entries with one ACL, so that hidden ones never crowd out visible ones. */
interface Partition {
  readonly acl: string;
  readonly entries: Entry[];
  readonly index: Index;
  /** A text that many documents share is suggested once. */
  readonly texts: Set<string>;
}

function wordsToIndex(text: string): string[] {
  return tokenize(text)
    .slice(0, MAX_INDEXED_WORDS)
    .map(({ form }) => form.slice(0, MAX_INDEXED_LETTERS));
}

function shortestFirst(a: Entry, b: Entry): number {
  return a.text.length - b.text.length || a.url.length - b.url.length || (a.url < b.url ? -1 : 1);
}

/** Finds titles and headings by the beginnings of their words. */
export class TitleIndex {
  /** False if the index has more documents than fit in here. */
  isComplete = true;
  private readonly partitions = new Map<string, Partition>();
  private size = 0;

  static async read(searcher: IndexSearcher, signal: AbortSignal): Promise<TitleIndex> {
    const titles: (Entry & { acl: string })[] = [];
    const headings: typeof titles = [];
    for await (const batch of searcher.listTitles(MAX_TITLES)) {
      signal.throwIfAborted();
      for (const document of batch) {
        titles.push({ text: titleOf(document), url: document.url, acl: document.acl });
        for (const text of document.headings) headings.push({ text, url: document.url, acl: document.acl });
      }
    }
    const index = new TitleIndex();
    index.isComplete = titles.length < MAX_TITLES;
    // Among equal matches FlexSearch gives first what was added first.
    const entries = [...titles.sort(shortestFirst), ...headings];
    await forEachInSlices(entries, signal, (entry) => index.add(entry, entry.acl));
    for (const partition of index.partitions.values()) partition.texts.clear();
    return index;
  }

  private add(entry: Entry, acl: string): void {
    if (this.size >= MAX_ENTRIES || entry.text.length > MAX_TEXT_LENGTH) return;
    const partition = this.partitionFor(acl);
    const key = entry.text.toLowerCase();
    if (partition.texts.has(key)) return;
    partition.texts.add(key);
    partition.index.add(partition.entries.push(entry) - 1, entry.text);
    this.size++;
  }

  private partitionFor(acl: string): Partition {
    const known = this.partitions.get(acl);
    if (known) return known;
    const index = new Index({ tokenize: 'forward', resolution: POSITION_GRADES, encode: wordsToIndex });
    const partition = { acl, entries: [], index, texts: new Set<string>() };
    this.partitions.set(acl, partition);
    return partition;
  }

  /** The best of each partition come before the second best of any. */
  find(text: string, principal: Principal, limit: number): Entry[] {
    const visible = [...this.partitions.values()].filter((partition) => principal.admits(partition.acl));
    return visible
      .flatMap(({ index, entries, acl }) =>
        index
          .search(text, { limit })
          .map((id, rank) => ({ ...entries[Number(id)], rank }))
          .filter(({ url }) => sees(principal, { url, acl })),
      )
      .sort((a, b) => a.rank - b.rank || shortestFirst(a, b))
      .slice(0, limit)
      .map(({ text, url }) => ({ text, url }));
  }
}
