import { decodeBuffer } from 'encoding-sniffer';
import { walkXml, type XmlAttributes } from '../../../parsers/xml/walk.js';

export interface SitemapEntry {
  /** As written. */
  readonly location: string;
  /** In milliseconds since 1970. */
  readonly lastmod?: number;
}

export interface Sitemap {
  readonly pages: SitemapEntry[];
  /** What a sitemap index lists. */
  readonly sitemaps: SitemapEntry[];
}

/** The elements that hold one entry each: of a sitemap, an index, an RSS feed and an Atom feed. */
const ENTRIES = new Set(['url', 'sitemap', 'item', 'entry']);
const ROOTS = new Set(['urlset', 'sitemapindex', 'rss', 'feed']);
const LOCATIONS = new Set(['loc', 'link']);
const DATES = new Set(['lastmod', 'pubdate', 'updated', 'modified']);
/** No sitemap comes near this depth of nesting, so reading stops there. */
const MAX_DEPTH = 64;

/** Reads a sitemap, an index of sitemaps, a feed or a plain list of URLs. Undefined for anything else. */
export function parseSitemap(bytes: Buffer): Sitemap | undefined {
  const text = decodeBuffer(bytes, { defaultEncoding: 'utf-8' }).trimStart();
  if (text.startsWith('<')) return new XmlReader().read(text);
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  const pages = lines.filter((line) => /^https?:\/\//i.test(line)).map((location) => ({ location }));
  return pages.length > 0 ? { pages, sitemaps: [] } : undefined;
}

class XmlReader {
  private sitemap?: Sitemap;
  /** That of the root. Extensions such as `image:loc` have another. */
  private prefix = '';
  private depth = 0;
  private entry?: { name: string; depth: number; location?: string; lastmod?: number };
  private text = '';

  read(xml: string): Sitemap | undefined {
    walkXml(Buffer.from(xml), {
      keepsPrefixes: true,
      open: (name, attributes) => this.open(name.toLowerCase(), attributes),
      close: (name, isImplied) => this.close(name.toLowerCase(), isImplied),
      text: (text) => {
        this.text += text;
      },
      isDone: () => this.depth > MAX_DEPTH,
    });
    return this.sitemap;
  }

  private open(fullName: string, { href, rel = 'alternate' }: XmlAttributes): void {
    this.text = '';
    this.depth++;
    if (this.depth === 1) this.prefix = fullName.slice(0, fullName.indexOf(':') + 1);
    const name = this.localName(fullName);
    if (this.depth === 1 && ROOTS.has(name)) this.sitemap ??= { pages: [], sitemaps: [] };
    if (this.entry === undefined && ENTRIES.has(name)) this.entry = { name, depth: this.depth };
    if (this.entry?.name === 'entry' && name === 'link' && rel === 'alternate') this.entry.location ||= href;
  }

  private close(fullName: string, isImplied: boolean): void {
    const { entry } = this;
    const depth = this.depth--;
    if (entry === undefined) return;
    // What the end of a cut file closes may be only half a value.
    const name = isImplied ? '' : this.localName(fullName);
    if (depth === entry.depth + 1 && LOCATIONS.has(name)) entry.location ||= this.text.trim();
    if (depth === entry.depth + 1 && DATES.has(name)) {
      entry.lastmod = Date.parse(this.text.trim()) || undefined;
    }
    if (depth !== entry.depth) return;
    const list = entry.name === 'sitemap' ? this.sitemap?.sitemaps : this.sitemap?.pages;
    if (entry.location) list?.push({ location: entry.location, lastmod: entry.lastmod });
    this.entry = undefined;
  }

  private localName(fullName: string): string {
    return fullName.startsWith(this.prefix) ? fullName.slice(this.prefix.length) : '';
  }
}
