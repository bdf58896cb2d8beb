/**
 * Who is reading, as engines know it. A document is visible only if its area is visible, its ACL is
 * admitted, and it is not withdrawn. `sees` is that rule for one document; engines apply it in bulk.
 */
import { prefixCovers } from '../core/url-prefix.js';

export interface ScopeArea {
  readonly name: string;
  readonly prefix: string;
  /** What results show in place of `prefix`. Queries may name a folder so. */
  readonly displayPrefix?: string;
  readonly isVisible: boolean;
  /** Multiplies the scores of its documents. Above 0, and 1 unless given. */
  readonly weight?: number;
}

/** Every configured area. A document belongs to the one with the longest prefix that covers its URL. */
export type Scope = readonly ScopeArea[];

/** What is shown to no one. All principals share one object, so that engines cache by its identity. */
export interface Withdrawn {
  /** Each covers URLs as an area's prefix does. */
  readonly prefixes: readonly string[];
  /** The documents under these prefixes count as having no link text. */
  readonly linkTextUnder?: readonly string[];
  /** Leave it out when it would exclude nothing. */
  readonly excludes?: (url: string) => boolean;
  /**
   * False when `excludes` refuses no document with this ACL, as holds for all once a run has applied the
   * rules. Engines then need not read those documents' URLs. True when it is left out.
   */
  readonly mayExclude?: (acl: string) => boolean;
}

/** Its answers never change. Reuse it, and its `areas`, for callers with equal rights: engines cache by identity. */
export interface Principal {
  readonly areas: Scope;
  /** Judges an `IndexDocument.acl`. */
  admits(acl: string): boolean;
  readonly withdrawn: Withdrawn;
}

export const NOTHING_WITHDRAWN: Withdrawn = { prefixes: [] };

/** Sees all that lies in the visible ones of these areas. */
export function unrestricted(areas: Scope): Principal {
  return { areas, admits: () => true, withdrawn: NOTHING_WITHDRAWN };
}

/** The index of the area that a URL belongs to, or -1. */
export function areaIndexOf(areas: Scope, url: string): number {
  let found = -1;
  for (const [index, { prefix }] of areas.entries()) {
    if (prefixCovers(prefix, url) && prefix.length >= (areas[found]?.prefix.length ?? 0)) found = index;
  }
  return found;
}

export function sees(principal: Principal, { url, acl }: { url: string; acl: string }): boolean {
  const { areas, withdrawn } = principal;
  if (!areas[areaIndexOf(areas, url)]?.isVisible || !principal.admits(acl)) return false;
  return !withdrawn.prefixes.some((prefix) => prefixCovers(prefix, url)) && !withdrawn.excludes?.(url);
}
