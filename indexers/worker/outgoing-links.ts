import type { ParsedDocument } from '../../parsers/document.js';
import { routeOf, withoutFragment } from '../../src/core/route.js';
import { detach } from '../../src/core/text.js';
import { splitQuery } from '../../src/core/url.js';
import { prefixCovers } from '../../src/core/url-prefix.js';
import { LinkRowWriter, linkKey } from '../links/link-row.js';
import { type LinkResolver, linkResolver } from '../web/links.js';

/** A page that says more than this, or stays longer, is a document that also refreshes. */
const REDIRECT_PAGE = { textLength: 1000, seconds: 10 };
const MAX_CACHED_LINKS = 100_000;
const NOT_KEPT = -1;

export function resolverOf(
  url: string,
  { base, charset }: Pick<ParsedDocument, 'base' | 'charset'>,
): LinkResolver {
  const resolve = linkResolver(withoutFragment(url), base, charset);
  return (href) => {
    const target = resolve(href);
    return target?.startsWith('http') ? target + routeOf(href) : target;
  };
}

/** Where a page leads that is nothing but a meta refresh. */
export function refreshTarget(url: string, parsed: ParsedDocument): string | undefined {
  const { refresh, text } = parsed;
  if (!refresh || text.length > REDIRECT_PAGE.textLength) return undefined;
  if (text !== '' && refresh.seconds > REDIRECT_PAGE.seconds) return undefined;
  const target = resolverOf(url, parsed)(refresh.href);
  return target === url ? undefined : target;
}

/** What the links of the files in one folder, with one `<base>`, lead to. */
interface FolderLinks {
  readonly name: string;
  readonly resolve: LinkResolver;
  readonly keys: Map<string, number>;
}

/** Turns the links of parsed documents into rows for the catalog. */
export class OutgoingLinkCollector {
  /** Files come folder by folder, and neighbours share most of their links. */
  #folder?: FolderLinks;

  /** For a crawled page: also the distinct URLs to follow. `others` are kept in the row with no text. */
  ofPage(
    url: string,
    parsed: ParsedDocument,
    others: readonly string[],
  ): { urls: string[]; row?: Uint8Array } {
    const resolve = resolverOf(url, parsed);
    const row = new LinkRowWriter();
    const urls: string[] = [];
    const keys = new Map<string, number>();
    for (const { href, text, nofollow } of parsed.links) {
      if (nofollow) continue;
      // Most links of a page differ from an earlier one only in their fragment.
      const reference = withoutFragment(href) + routeOf(href);
      let key = keys.get(reference);
      if (key === undefined) {
        const target = resolve(reference) ?? url;
        key = target === url ? NOT_KEPT : linkKey(target);
        keys.set(reference, key);
        if (key !== NOT_KEPT && !row.has(key)) urls.push(target);
      }
      if (key !== NOT_KEPT) row.add(key, text);
    }
    for (const target of others) row.add(linkKey(target), '');
    return { urls, row: row.finish() };
  }

  /** For a file, only the links within its area matter: nothing is crawled from it. */
  ofFile(url: string, parsed: ParsedDocument, prefix: string): Uint8Array | undefined {
    if (parsed.links.length === 0) return undefined;
    const row = new LinkRowWriter();
    const { resolve, keys } = this.#linksOfFolder(url, parsed);
    for (const { href, text, nofollow } of parsed.links) {
      const reference = withoutFragment(href).trim();
      // These two lead to the page itself, which differs from one file to the next.
      if (nofollow || reference === '' || reference.startsWith('?')) continue;
      let key = keys.get(reference);
      if (key === undefined) {
        // A file has no query, so a link with one leads to the same file.
        const [target] = splitQuery(resolve(reference) ?? '');
        key = prefixCovers(prefix, target) ? linkKey(target) : NOT_KEPT;
        keys.set(detach(reference), key);
      }
      if (key !== NOT_KEPT) row.add(key, text);
    }
    return row.finish();
  }

  #linksOfFolder(url: string, { base }: ParsedDocument): FolderLinks {
    const name = `${url.slice(0, url.lastIndexOf('/'))} ${base ?? ''}`;
    if (this.#folder?.name !== name || this.#folder.keys.size > MAX_CACHED_LINKS) {
      this.#folder = { name, resolve: resolverOf(url, { base: base && detach(base) }), keys: new Map() };
    }
    return this.#folder;
  }
}
