import { unescape as decodeLeniently } from 'node:querystring';
import type { Link } from '../document.js';
import { type TextBuilder, tidy } from '../text-builder.js';
import { ATTRIBUTE, type TagAttributes } from './scanner.js';

/** Also bounds the harm of a link that is never closed. */
const MAX_TEXT_LENGTH = 200;

const DOCUMENT_PATH = String.raw`[^'"\s]+\.(?:html?|php|aspx?|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt)(?:[?#][^'"\s]*)?`;
/** A handler that does nothing but go to a fixed address, or hand a document's path to a function. */
const SCRIPT_LINK = new RegExp(
  String.raw`^\s*(?:javascript:\s*)?(?:(?:void|return)[\s(]+)?[\w.]{0,40}?` +
    String.raw`(?:(?:location(?:\.href)?\s*=|\b(?:assign|replace|open)\s*\()\s*['"]([^'"]+)|\(\s*['"](${DOCUMENT_PATH}))` +
    String.raw`['"]\s*(?:[;,)]|$)`,
  'i',
);
/** Authors hide behind scripts what no robot is to do. */
const MAY_CHANGE_SOMETHING = /del(?:ete|\b|_)|remov|drop|clear|reset|log-?(?:out|off)|confirm/i;
const OPTION_LINK = new RegExp(`^(?:https?://|${DOCUMENT_PATH}$)`, 'i');
const VIEWED_FILE = /[?&]file=((?:\/|%2f|http)[^&#]+)/i;
const SIBLING_PAGE = /^(?:next|prev|previous|alternate)$/i;
const MAX_VALUE_LENGTH = 2048;

interface FoundLink {
  readonly href: string;
  readonly nofollow: boolean;
  /** Where its text stands in the page's text. */
  readonly start: number;
  end: number;
  /** Stands in for missing text. */
  alt?: string;
}

/** Gathers a page's links, apart from those that only lead to a place in the page itself. */
export class LinkCollector {
  /** How much of the text so far is the text of links. */
  textLength = 0;
  /** Links with text so far. */
  count = 0;
  /** There were more links than the limit. */
  isFull = false;
  /** The open link leads to a place in the page itself. */
  isInsidePageLink = false;
  private readonly found: FoundLink[] = [];
  private current: FoundLink | undefined;

  constructor(
    private readonly builder: TextBuilder,
    private readonly limit: number,
  ) {}

  start(attributes: TagAttributes): void {
    this.end();
    const href = attributes.get(ATTRIBUTE.href) ?? attributes.get(ATTRIBUTE.xlinkHref);
    const isScript = href?.startsWith('javascript:');
    this.current = this.add((isScript && scriptTarget(href)) || href, attributes);
    this.isInsidePageLink = this.current?.href[0] === '#';
  }

  /** Where the open link leads. */
  get href(): string | undefined {
    return this.current?.href;
  }

  end(): void {
    const link = this.current;
    if (link === undefined) return;
    link.end = Math.min(this.builder.length, link.start + MAX_TEXT_LENGTH);
    if (link.end > link.start) this.count++;
    this.textLength += link.end - link.start;
    this.current = undefined;
    this.isInsidePageLink = false;
  }

  addImage(attributes: TagAttributes): void {
    if (this.current) this.current.alt ||= attributes.get(ATTRIBUTE.alt);
  }

  /** Takes what any other element points at: a frame, an embedded file, an item of a menu, a click. */
  addPointer(name: string, attributes: TagAttributes): void {
    const href = pointedAt(name, attributes) ?? clickTarget(attributes);
    if (href === undefined) return;
    const link = this.add(href, attributes);
    if (link) link.alt = attributes.get(ATTRIBUTE.alt);
    // A viewer such as PDF.js is told its document in the query.
    const viewed = VIEWED_FILE.exec(href)?.[1];
    if (viewed) this.add(decodeLeniently(viewed), attributes);
  }

  /** `text` is the page's finished text. */
  finish(text: string): Link[] {
    this.end();
    return this.found.map(({ href, nofollow, start, end, alt }) => {
      const words = text.slice(start, end).trim();
      if (words === '') return { href, nofollow, text: tidy(alt?.slice(0, MAX_TEXT_LENGTH) ?? '') };
      return { href, nofollow, text: words.includes('\n') ? tidy(words) : words };
    });
  }

  private add(href: string | undefined, attributes: TagAttributes): FoundLink | undefined {
    if (href === undefined) return undefined;
    const rel = attributes.get(ATTRIBUTE.rel);
    const nofollow = rel !== undefined && /\bnofollow\b/i.test(rel);
    const { length } = this.builder;
    const link = { href, nofollow, start: length, end: length, alt: undefined };
    if (href === '' || href[0] === '#') return link;
    if (this.found.length < this.limit) this.found.push(link);
    else this.isFull = true;
    return link;
  }
}

function pointedAt(name: string, attributes: TagAttributes): string | undefined {
  switch (name) {
    case 'area':
      return attributes.get(ATTRIBUTE.href);
    case 'frame':
    case 'iframe':
    case 'embed':
      return attributes.get(ATTRIBUTE.src);
    case 'object':
      return attributes.get(ATTRIBUTE.data);
    case 'param':
    case 'option': {
      const value = attributes.get(ATTRIBUTE.value) ?? '';
      return value.length <= MAX_VALUE_LENGTH && OPTION_LINK.test(value) ? value : undefined;
    }
    case 'link': {
      const isDocument = /html|pdf/.test(attributes.get(ATTRIBUTE.type) ?? 'html');
      const isSibling = isDocument && SIBLING_PAGE.test(attributes.get(ATTRIBUTE.rel) ?? '');
      return isSibling ? attributes.get(ATTRIBUTE.href) : undefined;
    }
    default:
      return undefined;
  }
}

function clickTarget(attributes: TagAttributes): string | undefined {
  const href = attributes.get(ATTRIBUTE.dataHref);
  if (href === undefined) return scriptTarget(attributes.get(ATTRIBUTE.onclick));
  return MAY_CHANGE_SOMETHING.test(href) ? undefined : href;
}

function scriptTarget(script: string | undefined): string | undefined {
  if (script === undefined || script.length > MAX_VALUE_LENGTH || MAY_CHANGE_SOMETHING.test(script))
    return undefined;
  const [, address, documentPath] = SCRIPT_LINK.exec(script) ?? [];
  return address ?? documentPath;
}
