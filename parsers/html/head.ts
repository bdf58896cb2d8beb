import type { Extraction } from '../document.js';
import { toAttributes, toLanguage, toTime } from '../properties.js';
import { ATTRIBUTE, type TagAttributes } from './scanner.js';

/** The most telling first. */
const DATE_NAMES = [
  'article:modified_time',
  'dcterms.modified',
  'last-modified',
  'changed',
  'article:published_time',
  'dcterms.date',
  'dc.date',
  'date',
];

/** What a page says about itself. Old pages put these tags anywhere, so they count in the body too. */
export class PageHead {
  title: string | undefined;
  private language: string | undefined;
  private base: string | undefined;
  private canonical: string | undefined;
  private noscriptRefresh: string | undefined;
  private readonly metaTags = new Map<string, string[]>();

  readHtml(attributes: TagAttributes): void {
    this.language ??= attributes.get(ATTRIBUTE.lang) ?? attributes.get(ATTRIBUTE.xmlLang);
  }

  readBase(attributes: TagAttributes): void {
    this.base ??= attributes.get(ATTRIBUTE.href);
  }

  readLink(attributes: TagAttributes): void {
    if (/(?:^|\s)canonical(?:\s|$)/i.test(attributes.get(ATTRIBUTE.rel) ?? '')) {
      this.canonical ??= attributes.get(ATTRIBUTE.href);
    }
  }

  readMeta(attributes: TagAttributes, isInNoscript: boolean): void {
    const name =
      attributes.get(ATTRIBUTE.name) ??
      attributes.get(ATTRIBUTE.httpEquiv) ??
      attributes.get(ATTRIBUTE.property);
    const content = attributes.get(ATTRIBUTE.content);
    if (name === undefined || content === undefined) return;
    const key = name.trim().toLowerCase();
    if (key === 'refresh' && isInNoscript) {
      this.noscriptRefresh ??= content;
      return;
    }
    const contents = this.metaTags.get(key);
    if (contents) contents.push(content);
    else this.metaTags.set(key, [content]);
  }

  /** Most readers never see a refresh in `<noscript>`, so it counts only if the page has nothing to show. */
  finish(hasText: boolean): Omit<Extraction, 'text'> {
    const meta = (name: string) => this.metaTags.get(name)?.[0];
    const author = this.metaTags.get('author') ?? this.metaTags.get('dc.creator');
    return {
      title: this.title?.trim() || meta('og:title'),
      description: meta('description') || meta('og:description'),
      base: this.base,
      canonical: this.canonical,
      refresh: parseRefresh(meta('refresh') ?? (hasText ? undefined : this.noscriptRefresh) ?? ''),
      metaTags: Object.fromEntries(this.metaTags),
      language: toLanguage(this.language ?? meta('content-language')),
      modified: this.date(),
      attributes: author ? toAttributes({ author }) : {},
    };
  }

  private date(): number | undefined {
    const dates = DATE_NAMES.map((name) => this.metaTags.get(name)?.[0]).filter((date) => date !== undefined);
    return dates.map(toTime).find((time) => time !== undefined);
  }
}

/** Reads `5; url=next.html` with the tolerance of a browser. */
export function parseRefresh(content: string): Extraction['refresh'] {
  const [, seconds, target] = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?(.*)/is.exec(content) ?? [];
  const href = target?.replace(/^(["'])(.*?)(?:\1.*)?$/s, '$2').trim();
  return href ? { seconds: Number.parseInt(seconds, 10) || 0, href } : undefined;
}
