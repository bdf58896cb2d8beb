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

export interface SuggestedTitle {
  readonly text: string;
  readonly url: string;
}

interface GuardedEntry extends SuggestedTitle {
  readonly acl: string;
}

function wordsToIndex(text: string): string[] {
  return tokenize(text)
    .slice(0, MAX_INDEXED_WORDS)
    .map(({ form }) => form.slice(0, MAX_INDEXED_LETTERS));
}

function shortestFirst(a: SuggestedTitle, b: SuggestedTitle): number {
  return a.text.length - b.text.length || a.url.length - b.url.length || (a.url < b.url ? -1 : 1);
}

/** Finds titles and headings by the beginnings of their words. One index serves all callers, and rights filter it. */
export class TitleIndex {
  /** False if the index has more documents than fit in here. */
  isComplete = true;
  private readonly entries: GuardedEntry[] = [];
  private readonly index = new Index({
    tokenize: 'forward',
    resolution: POSITION_GRADES,
    encode: wordsToIndex,
  });

  static async read(searcher: IndexSearcher, signal: AbortSignal): Promise<TitleIndex> {
    const titles: GuardedEntry[] = [];
    const headings: GuardedEntry[] = [];
    for await (const batch of searcher.listTitles(MAX_TITLES)) {
      signal.throwIfAborted();
      for (const document of batch) {
        titles.push({ text: titleOf(document), url: document.url, acl: document.acl });
        for (const text of document.headings) headings.push({ text, url: document.url, acl: document.acl });
      }
    }
    const index = new TitleIndex();
    index.isComplete = titles.length < MAX_TITLES;
    const textsByAcl = new Map<string, Set<string>>();
    // Among equal matches FlexSearch gives first what was added first.
    await forEachInSlices([...titles.sort(shortestFirst), ...headings], signal, (entry) => {
      const texts = textsByAcl.get(entry.acl) ?? new Set();
      textsByAcl.set(entry.acl, texts);
      // Of the documents that share a text and an ACL, one is enough.
      if (!texts.has(entry.text.toLowerCase())) index.add(entry);
      texts.add(entry.text.toLowerCase());
    });
    return index;
  }

  private add(entry: GuardedEntry): void {
    if (this.entries.length >= MAX_ENTRIES || entry.text.length > MAX_TEXT_LENGTH) return;
    this.index.add(this.entries.push(entry) - 1, entry.text);
  }

  /** It asks for every match, so that hidden ones never crowd out visible ones. Each text is given once. */
  find(typed: string, principal: Principal, limit: number): SuggestedTitle[] {
    const found = new Map<string, SuggestedTitle>();
    const refused = new Set<string>();
    for (const id of this.index.search(typed, { limit: MAX_ENTRIES })) {
      const entry = this.entries[Number(id)];
      const { text, url, acl } = entry;
      if (!refused.has(acl) && !principal.admits(acl)) refused.add(acl);
      if (refused.has(acl) || !sees(principal, entry)) continue;
      if (!found.has(text.toLowerCase())) found.set(text.toLowerCase(), { text, url });
      if (found.size === limit) break;
    }
    return [...found.values()];
  }
}
