/**
 * The documents that an administrator has chosen for certain queries. A bet applies when its query has the
 * same words as the typed one, in any order, letter case and grammatical form.
 */
import type { BestBet } from '../../../config/config.js';
import { lemmaKeys } from '../../analysis/lemmas.js';
import { tokenize } from '../../analysis/tokens.js';
import type { IndexDocument } from '../../core/document.js';
import type { Grouping } from '../../engine/engine.js';
import { addressOf } from '../../engine/fields.js';
import { allOf, anyOf } from '../../query/build.js';
import { parseQuery } from '../../query/parse.js';
import { isPlain } from '../../query/syntax.js';
import type { Query } from '../../query/tree.js';
import { itemsOf } from '../planning/plan.js';
import type { View } from '../view.js';
import { type Hit, hitOf, withGains } from './rescoring.js';

/** For each word, its form and lemmas. */
type Words = readonly (readonly string[])[];

function wordsOf(text: string): Words {
  return tokenize(text).map(({ form }) => [form, ...lemmaKeys(form, [])]);
}

function areAllIn(words: Words, others: Words): boolean {
  return words.every((keys) => others.some((other) => keys.some((key) => other.includes(key))));
}

/** A query with operators or filters asks for something else than its words. */
function hasOnlyPlainWords(text: string): boolean {
  const root = parseQuery(text, new Set(), []);
  return root !== undefined && itemsOf(root).every(isPlain);
}

export class BestBets {
  private entries?: { readonly text: string; readonly words: Words; readonly url: string }[];

  constructor(private readonly bets: readonly BestBet[]) {}

  /** In the order of the config. */
  urlsFor(text: string): string[] {
    if (this.bets.length === 0) return [];
    this.entries ??= this.bets.flatMap(({ queries, url }) =>
      queries.map((query) => ({ text: query, words: wordsOf(query), url })),
    );
    const typed = wordsOf(text);
    const applying = this.entries.filter((entry) => {
      const hasSameWords = areAllIn(entry.words, typed) && areAllIn(typed, entry.words);
      return hasSameWords && (entry.text === text.trim() || hasOnlyPlainWords(text));
    });
    return [...new Set(applying.map(({ url }) => url))];
  }
}

export interface Pins {
  /** Matches just these documents. */
  readonly query: Query;
  readonly hits: readonly Hit[];
}

/** Those of the documents that the caller may see and that pass the filter. Undefined if there are none. */
export async function findPins(
  urls: readonly string[],
  filter: Query | undefined,
  grouping: Grouping | undefined,
  { view, findDocument }: { view: View; findDocument(url: string): Promise<IndexDocument | undefined> },
): Promise<Pins | undefined> {
  const queries: Query[] = [];
  const hits: Hit[] = [];
  for (const url of urls) {
    const document = await findDocument(url);
    if (!document) continue;
    // The address alone ignores letter case, and an id alone may be another indexer's too.
    const query = allOf([
      { kind: 'documents', scores: new Map([[document.id, 0]]) },
      { kind: 'filter', field: 'url', value: addressOf(document.url), isPrefix: false },
    ]);
    const request = {
      query: allOf(filter ? [query, filter] : [query]),
      order: 'relevance',
      limit: 1,
      grouping,
    } as const;
    const [candidate] = (await view.searcher.retrieve(request)).candidates;
    if (!candidate) continue;
    queries.push(query);
    hits.push(hitOf(candidate));
  }
  return hits.length > 0 ? { query: anyOf(queries), hits } : undefined;
}

/** Moves the pinned documents to the front, with the best score. Each stands for its copies. */
export function pinnedFirst(hits: readonly Hit[], pins: Pins): Hit[] {
  const rest = new Set(hits);
  const pinned = pins.hits.map((pin) => {
    const isPin = ({ key }: Hit['candidate']) => key === pin.candidate.key;
    const own = hits.find(({ candidate }) => isPin(candidate) || candidate.copies?.some(isPin));
    if (!own) return pin;
    rest.delete(own);
    const all = [own.candidate, ...(own.candidate.copies ?? [])];
    return hitOf({ ...(all.find(isPin) ?? pin.candidate), copies: all.filter((copy) => !isPin(copy)) });
  });
  const best = Math.max(...[...pinned, ...hits.slice(0, 1)].map(({ score }) => score));
  return [
    ...pinned.map((hit) => ({
      ...withGains(hit, [{ name: 'best bet', value: best - hit.score }]),
      isPinned: true,
    })),
    ...rest,
  ];
}
