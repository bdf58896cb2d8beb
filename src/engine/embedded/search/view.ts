import { ZONES } from '../../../analysis/zones.js';
import { coveredBeginnings } from '../../../core/url-prefix.js';
import type { Principal, Scope } from '../../principal.js';
import { staticBoost } from '../../ranking.js';
import type { Corpus } from './corpus.js';
import type { Dictionary } from './dictionary.js';
import { append, lastingMatches, type Matches } from './matches.js';
import { WeightedCorpus } from './weighted-corpus.js';
import type { WordCache } from './word-cache.js';

export const NOWHERE = -1;

/** What all the views of one commit share. */
export interface Commit {
  readonly documents: Corpus;
  readonly documentDictionary: Dictionary;
  /** The link text of a document is a document of this corpus, with the same id. */
  readonly links: Corpus;
  readonly linkDictionary: Dictionary;
  readonly wordCache: WordCache;
}

/** One commit as one scope sees it. */
export class View {
  readonly documents: WeightedCorpus;
  readonly links: WeightedCorpus;
  /** For each document of link text, the visible document that the links lead to, or `NOWHERE`. */
  readonly linkTargets: Int32Array;
  /** For each document, its area's index in the scope, or `NOWHERE`. */
  readonly areas: Int32Array;
  /** Every visible document. Do not change it. */
  readonly all: Matches;
  readonly visible: Uint8Array;
  readonly scope: Scope;
  readonly wordCache: WordCache;

  constructor(
    { documents, documentDictionary, links, linkDictionary, wordCache }: Commit,
    principal: Principal,
  ) {
    const scope = principal.areas;
    this.scope = scope;
    this.wordCache = wordCache;
    this.areas = areasOf(documents, scope);
    this.all = visibleDocuments(documents, this.areas, principal);
    const visible = new Uint8Array(documents.size);
    this.visible = visible;
    for (let index = 0; index < this.all.count; index++) visible[this.all.documents[index]] = 1;
    this.linkTargets = linkTargetsOf(links, documents, visible);
    const boosts = boostsOf(documents, links, this.linkTargets);
    for (const [document, area] of this.areas.entries()) boosts[document] *= scope[area]?.weight ?? 1;
    this.documents = new WeightedCorpus(documents, documentDictionary, visible, ZONES, boosts);

    const visibleLinks = new Uint8Array(links.size);
    const linkBoosts = new Float32Array(links.size);
    for (const [linkText, target] of this.linkTargets.entries()) {
      if (target === NOWHERE) continue;
      visibleLinks[linkText] = 1;
      linkBoosts[linkText] = boosts[target];
    }
    this.links = new WeightedCorpus(links, linkDictionary, visibleLinks, ['anchor'], linkBoosts);
  }
}

function areasOf(corpus: Corpus, scope: readonly { readonly prefix: string }[]): Int32Array {
  const areas = new Int32Array(corpus.size).fill(NOWHERE);
  // A longer prefix comes later, and takes its documents over.
  const shortestFirst = [...scope.keys()].sort((a, b) => scope[a].prefix.length - scope[b].prefix.length);
  for (const { segment, base } of corpus.parts) {
    const { urls } = segment;
    for (const area of shortestFirst) {
      const { prefix } = scope[area];
      const ranges = [
        urls.equalTo(prefix),
        ...coveredBeginnings(prefix).map((start) => urls.startingWith(start)),
      ];
      for (const { start, end } of ranges) {
        for (let entry = start; entry < end; entry++) areas[base + urls.valueAt(entry)] = area;
      }
    }
  }
  return areas;
}

function visibleDocuments(corpus: Corpus, areas: Int32Array, principal: Principal): Matches {
  const { prefixes, excludes } = principal.withdrawn;
  const hiddenBy = areasOf(
    corpus,
    prefixes.map((prefix) => ({ prefix })),
  );
  const admitted = new Map<string, boolean>();
  const visible = lastingMatches(corpus.size);
  for (const { live, segment, deletions, base, end } of corpus.parts) {
    for (let document = base; document < end; document++) {
      if (!principal.areas[areas[document]]?.isVisible || deletions.has(document - base)) continue;
      if (hiddenBy[document] !== NOWHERE || excludes?.(segment.urlOf(document - base))) continue;
      const acl = live.aclOf(document - base);
      if (!admitted.has(acl)) admitted.set(acl, principal.admits(acl));
      if (admitted.get(acl)) append(visible, document, 0);
    }
  }
  return visible;
}

function linkTargetsOf(links: Corpus, documents: Corpus, visible: Uint8Array): Int32Array {
  const linkTextById = new Map<number, number>();
  for (const { segment, deletions, base } of links.parts) {
    const { ids } = segment.columns;
    for (let local = 0; local < ids.length; local++) {
      if (!deletions.has(local)) linkTextById.set(ids[local], base + local);
    }
  }
  const targets = new Int32Array(links.size).fill(NOWHERE);
  for (const { segment, base } of documents.parts) {
    const { ids } = segment.columns;
    for (let local = 0; local < ids.length; local++) {
      const linkText = visible[base + local] ? linkTextById.get(ids[local]) : undefined;
      if (linkText !== undefined) targets[linkText] = base + local;
    }
  }
  return targets;
}

function boostsOf(documents: Corpus, links: Corpus, linkTargets: Int32Array): Float32Array {
  const linkCounts = new Int32Array(documents.size);
  for (const { segment, base, end } of links.parts) {
    for (let linkText = base; linkText < end; linkText++) {
      const target = linkTargets[linkText];
      if (target !== NOWHERE) linkCounts[target] = segment.columns.linkCounts[linkText - base];
    }
  }
  const boosts = new Float32Array(documents.size);
  for (const { segment, base, end } of documents.parts) {
    const { depths } = segment.columns;
    for (let document = base; document < end; document++) {
      boosts[document] = staticBoost(linkCounts[document], depths[document - base]);
    }
  }
  return boosts;
}
