import { LRUCache } from 'lru-cache';
import { splitQuery } from '../../../src/core/url.js';
import type { PageReading } from '../crawl.js';
import { pairsOf } from './shape.js';
import type { Breeder } from './signs.js';

const REMEMBERED_TEXTS = 20_000;
const REMEMBERED_PATHS = 200;
/** A path with more `name=value` pairs than this uses them to name its documents, as a forum does. */
const FEW_VALUES = 1000;
/** Two parameters, such as a section and a page, cannot multiply without bound. */
const MIXED_PARAMETERS = 3;
const MIXED_LINKS = 3;

/** Tells what is new in a page, from a bounded memory of the pages before it. */
export class Novelty {
  private readonly texts = new LRUCache<number, true>({ max: REMEMBERED_TEXTS });
  private readonly wordings = new LRUCache<number, true>({ max: REMEMBERED_TEXTS });
  private readonly pairsByPath = new LRUCache<string, Set<string>>({ max: REMEMBERED_PATHS });

  describe(url: string, { textHash, wordsHash }: PageReading, newLinks: readonly string[]): Breeder {
    const [address] = splitQuery(url);
    const remixes = newLinks.filter((link) => this.isRemix(link) && link.startsWith(`${address}?`));
    return {
      url,
      newLinks,
      repeatsText: recurs(this.texts, textHash),
      repeatsWords: recurs(this.wordings, wordsHash),
      remixesValues: remixes.length >= MIXED_LINKS && remixes.length === newLinks.length,
    };
  }

  private isRemix(link: string): boolean {
    const pairs = pairsOf(link);
    if (pairs.length === 0) return false;
    const [address] = splitQuery(link);
    const known = this.pairsByPath.get(address) ?? new Set();
    this.pairsByPath.set(address, known);
    const knownBefore = known.size;
    if (knownBefore >= FEW_VALUES) return false;
    for (const pair of pairs) known.add(pair);
    return known.size === knownBefore && pairs.length >= MIXED_PARAMETERS;
  }
}

function recurs(seen: LRUCache<number, true>, hash: number): boolean {
  const wasSeen = seen.has(hash);
  seen.set(hash, true);
  return wasSeen;
}
