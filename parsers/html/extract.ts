import { decodeHTML } from 'entities/decode';
import type { Span } from '../../src/core/document.js';
import type { Extraction } from '../document.js';
import type { ParseLimits } from '../settings.js';
import { TextBuilder } from '../text-builder.js';
import { ATTRIBUTE, type TagAttributes } from './attributes.js';
import { BoilerplateFinder, total } from './boilerplate.js';
import { cutBlocks } from './cut.js';
import type { Element } from './elements.js';
import { PageHead } from './head.js';
import { landmarkOf } from './landmarks.js';
import { LinkCollector } from './links.js';
import { looksLikeLoginForm } from './login-form.js';
import { type Source, toSource } from './source.js';
import { type HtmlVisitor, walkHtml } from './walk.js';

/** The whole text of a link that generators put after each heading. */
const PERMALINK_SIGN = /^(?:¶|#|§|🔗|&para;|[\uE000-\uF8FF])$/u;
const NOINDEX_COMMENT = /^\s*(\/?)noindex\s*$/i;

export interface HtmlOptions {
  /** Leave out menus, footers and cookie banners, as for a page of a site. */
  readonly withoutBoilerplate?: boolean;
}

/** The one extractor for pages, mail bodies, book chapters and rendered Markdown. */
export function extractHtml(html: string, limits: ParseLimits, options: HtmlOptions = {}): Extraction {
  const source = toSource(html);
  const reader = new PageReader(source, limits);
  walkHtml(source, reader);
  return reader.finish(options);
}

class PageReader implements HtmlVisitor {
  private readonly builder: TextBuilder;
  private readonly links: LinkCollector;
  private readonly head = new PageHead();
  private readonly boilerplate = new BoilerplateFinder(() => ({
    text: this.builder.length,
    linkText: this.links.textLength,
    links: this.links.count,
    ...this.seen,
  }));

  // How many elements of each kind are open.
  private hidden = 0;
  private noindex = 0;
  private noscript = 0;
  private preformatted = 0;
  private svg = 0;

  private isInTitle = false;
  /** Where the open heading began, until its first block ends. */
  private headingStart: number | undefined;
  private proseBeforeHeading = 0;
  private readonly seen = { headings: 0, mainHeadings: 0, buttons: 0, passwordFields: 0 };
  /** The next `&` in the page, so that text without entities is copied with no string made of it. */
  private nextAmpersand = -1;

  constructor(
    private readonly source: Source,
    limits: ParseLimits,
  ) {
    this.builder = new TextBuilder(limits.textLength);
    this.links = new LinkCollector(this.builder, limits.linksPerPage);
  }

  open(element: Element, attributes: TagAttributes, depth: number): void {
    if (element.layout === 'block') {
      this.endBlock();
      const landmark = landmarkOf(element, attributes);
      if (landmark) this.boilerplate.open(landmark, depth);
    } else if (element.layout === 'heading') {
      this.endBlock();
      this.headingStart = this.builder.length;
      this.proseBeforeHeading = this.proseLength();
    } else if (element.layout === 'hidden') {
      this.hidden++;
    } else if (element.layout === 'object') {
      this.builder.endWord();
    }
    this.openByName(element.name, attributes);
  }

  close(element: Element, depth: number, hasEndTag: boolean): void {
    if (element.layout === 'block') {
      this.endBlock();
      this.boilerplate.close(depth, hasEndTag);
    } else if (element.layout === 'heading') {
      this.closeHeading(element);
    } else if (element.layout === 'hidden') {
      this.hidden--;
    } else if (element.layout === 'object') {
      this.builder.endWord();
    }
    this.closeByName(element.name);
  }

  text(start: number, end: number): void {
    if (this.isInTitle) this.head.title += decodeHTML(this.slice(start, end));
    if (this.hidden > 0 || this.noindex > 0) return;
    if (this.links.isInsidePageLink && PERMALINK_SIGN.test(this.slice(start, end))) return;
    const hasEntity = this.hasEntity(start, end);
    if (!hasEntity && this.preformatted === 0) {
      this.builder.addUnits(this.source.units, start, end);
      return;
    }
    const text = hasEntity ? decodeHTML(this.slice(start, end)) : this.slice(start, end);
    if (this.preformatted > 0) this.builder.addWrapped(text);
    else this.builder.add(text);
  }

  comment(start: number, end: number): void {
    const marker = NOINDEX_COMMENT.exec(this.slice(start, end));
    if (marker) this.countNoindex(marker[1] === '/' ? -1 : 1);
  }

  finish({ withoutBoilerplate }: HtmlOptions): Extraction {
    const whole = this.builder.finish();
    const boilerplate = withoutBoilerplate ? this.boilerplate.find() : [];
    const cuts = boilerplate.map(({ before, after }): Span => [before.text, after.text]);
    const rest = cuts.length > 0 ? cutBlocks(whole, cuts) : whole;
    const content = rest.text === '' ? whole : rest;
    const head = this.head.finish(rest.text !== '');
    const asksPassword = this.seen.passwordFields > total(boilerplate, 'passwordFields');
    return {
      wholeText: content === whole ? undefined : whole.text,
      links: this.links.finish(whole.text),
      warnings: this.links.isFull ? ['its links past Limits.LinksPerPage were left out'] : [],
      isLoginForm: asksPassword && looksLikeLoginForm(head.title ?? '', content),
      ...head,
      ...content,
    };
  }

  private openByName(name: string, attributes: TagAttributes): void {
    switch (name) {
      case 'a':
        this.links.start(attributes);
        break;
      case 'br':
        if (this.headingStart === undefined) this.builder.endLine();
        break;
      case 'img':
        this.links.addImage(attributes);
        break;
      case 'pre':
        this.preformatted++;
        break;
      case 'meta':
        this.head.readMeta(attributes, this.noscript > 0);
        break;
      case 'link':
        this.head.readLink(attributes);
        break;
      case 'base':
        this.head.readBase(attributes);
        break;
      case 'html':
        this.head.readHtml(attributes);
        break;
      case 'title':
        this.isInTitle = this.svg === 0 && this.head.title === undefined;
        if (this.isInTitle) this.head.title = '';
        break;
      case 'area':
        this.links.addEmpty(attributes, ATTRIBUTE.href);
        break;
      case 'frame':
      case 'iframe':
        this.links.addEmpty(attributes, ATTRIBUTE.src);
        break;
      case 'input':
        if (attributes.get(ATTRIBUTE.type)?.toLowerCase() === 'password') this.seen.passwordFields++;
        break;
      case 'button':
        this.seen.buttons++;
        break;
      case 'noscript':
        this.noscript++;
        break;
      case 'svg':
        this.svg++;
        break;
      case 'noindex':
        this.countNoindex(1);
        break;
    }
  }

  private closeByName(name: string): void {
    switch (name) {
      case 'a':
        this.links.end();
        break;
      case 'pre':
        this.preformatted--;
        break;
      case 'title':
        this.isInTitle = false;
        break;
      case 'noscript':
        this.noscript--;
        break;
      case 'svg':
        this.svg = Math.max(this.svg - 1, 0);
        break;
      case 'noindex':
        this.countNoindex(-1);
        break;
    }
  }

  private closeHeading({ name }: Element): void {
    this.endBlock();
    this.headingStart = undefined;
    if (this.proseLength() <= this.proseBeforeHeading) return;
    this.seen.headings++;
    if (name === 'h1') this.seen.mainHeadings++;
  }

  /** Only the first block in a heading is one, lest a heading with no end tag take the whole page. */
  private endBlock(): void {
    if (this.headingStart !== undefined && this.builder.length > this.headingStart) {
      this.builder.endHeading();
      this.headingStart = undefined;
    }
    this.builder.endBlock();
  }

  /** `<noindex>` need not nest with other elements. */
  private countNoindex(change: 1 | -1): void {
    this.noindex = Math.max(this.noindex + change, 0);
    this.builder.endWord();
  }

  private proseLength(): number {
    return this.builder.length - this.links.textLength;
  }

  private slice(start: number, end: number): string {
    return this.source.html.slice(start, end);
  }

  private hasEntity(start: number, end: number): boolean {
    if (this.nextAmpersand < start) {
      const found = this.source.html.indexOf('&', start);
      this.nextAmpersand = found === -1 ? this.source.html.length : found;
    }
    return this.nextAmpersand < end;
  }
}
