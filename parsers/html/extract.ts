import { decodeHTML } from 'entities/decode';
import type { Span } from '../../src/core/document.js';
import type { Extraction } from '../document.js';
import type { PageLayout, ParseLimits } from '../settings.js';
import { TextBuilder } from '../text-builder.js';
import { BoilerplateFinder, cutBlocks, total } from './boilerplate.js';
import type { Element } from './elements.js';
import { PageHead } from './head.js';
import { landmarkOf } from './landmarks.js';
import { LinkCollector } from './links.js';
import { looksLikeLoginForm } from './login-form.js';
import { ATTRIBUTE, type Source, type TagAttributes, toSource } from './scanner.js';
import { superscriptJoins, type Treatment, type TreatmentListener, Treatments } from './treatments.js';
import { type HtmlVisitor, walkHtml } from './walk.js';

/** The whole text of a link that generators put after each heading. */
const PERMALINK_SIGN =
  /^(?:¶|#|§|🔗|&(?:para|sect|#0*(?:182|167|35)|#[xX]0*(?:[bB]6|[aA]7|23));|[\uE000-\uF8FF])$/u;
const NOINDEX_COMMENT = /^\s*(\/?)noindex\s*$/i;
/** Editors fill `alt` with the name of the file, and listings with the kind of their icon. */
const MEANINGLESS_ALT =
  /\.(?:png|jpe?g|gif|svg|webp|bmp)$|^\[.{0,12}\]$|^(?:image|picture|icon|logo|spacer)?$/i;
const OPENING_SIGN = /[([«„"'/-]$/;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** Enough of the text before a superscript to tell a unit from a word. */
const SUPERSCRIPT_CONTEXT = 3;

export interface HtmlOptions {
  /** Leave out menus, footers and cookie banners, as for a page of a site. */
  readonly withoutBoilerplate?: boolean;
  /** Where the page's platform puts its content and its noise. */
  readonly layout?: PageLayout;
}

/** The one extractor for pages, mail bodies, book chapters and rendered Markdown. */
export function extractHtml(html: string, limits: ParseLimits, options: HtmlOptions = {}): Extraction {
  const source = toSource(html);
  const reader = new PageReader(source, limits, options.layout);
  walkHtml(source, reader);
  return reader.finish(options);
}

class PageReader implements HtmlVisitor, TreatmentListener {
  private readonly builder: TextBuilder;
  private readonly links: LinkCollector;
  private readonly treatments: Treatments;
  private readonly head = new PageHead();
  private readonly boilerplate = new BoilerplateFinder(() => ({
    text: this.builder.length,
    linkText: this.links.textLength,
    links: this.links.count,
    ...this.seen,
  }));

  // How many elements of each kind are open.
  private hidden = 0;
  private dropped = 0;
  private content = 0;
  private noindex = 0;
  private noscript = 0;
  private preformatted = 0;
  private svg = 0;

  /** The stretches of the text that lie before the layout's content, and between its parts. */
  private readonly outsideContent: Span[] = [];
  private contentEnd = 0;

  /** What the next text follows, where that decides whether it goes on with the last word. */
  private boundary: 'marker' | 'superscript' | undefined;
  private lastTextStart = 0;
  private lastTextEnd = 0;
  /** Where the link leads that has just ended, with no text after it yet. */
  private endedHref: string | undefined;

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
    layout?: PageLayout,
  ) {
    this.treatments = new Treatments(this, layout);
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
    this.treatments.open(element, attributes, depth);
    this.openByName(element.name, attributes);
    if (attributes.isEmpty) return;
    this.links.addPointer(element.name, attributes);
    if (attributes.get(ATTRIBUTE.role) === 'img') this.addAlternative(attributes.get(ATTRIBUTE.ariaLabel));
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
    this.treatments.close(element, depth);
  }

  startTreatment(treatment: Treatment): void {
    this.boundary = 'marker';
    if (treatment === 'drop') this.dropped++;
    if (treatment !== 'content' || this.content++ > 0) return;
    this.builder.endBlock();
    this.outsideContent.push([this.contentEnd, this.builder.length]);
  }

  endTreatment(treatment: Treatment): void {
    this.boundary = 'marker';
    if (treatment === 'drop') this.dropped--;
    if (treatment !== 'content' || --this.content > 0) return;
    this.builder.endBlock();
    this.contentEnd = this.builder.length;
  }

  text(start: number, end: number): void {
    if (this.isInTitle) this.head.title += decodeHTML(this.slice(start, end));
    if (this.isSilent) return;
    if (this.links.isInsidePageLink && PERMALINK_SIGN.test(this.slice(start, end))) return;
    if (this.boundary && this.beginsNewWord(start, end)) this.builder.endWord();
    this.boundary = undefined;
    this.endedHref = undefined;
    this.lastTextStart = start;
    this.lastTextEnd = end;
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
    const hasLayout = this.outsideContent.length > 0;
    const cuts: Span[] = hasLayout
      ? [...this.outsideContent, [this.contentEnd, whole.text.length]]
      : boilerplate.map(({ before, after }) => [before.text, after.text]);
    const rest = cuts.length > 0 ? cutBlocks(whole, cuts) : whole;
    const content = rest.text === '' && !hasLayout ? whole : rest;
    const head = this.head.finish(rest.text !== '');
    const asksPassword = this.seen.passwordFields > total(boilerplate, 'passwordFields');
    return Object.assign(head, content, {
      wholeText: content === whole || hasLayout ? undefined : whole.text,
      links: this.links.finish(whole.text),
      warnings: this.links.isFull ? ['its links past Limits.LinksPerPage were left out'] : [],
      isLoginForm: asksPassword && looksLikeLoginForm(head.title ?? '', content),
    });
  }

  private openByName(name: string, attributes: TagAttributes): void {
    switch (name) {
      case 'a':
        this.links.start(attributes);
        // Two links with nothing between them are set apart by their style.
        if (this.endedHref !== undefined && this.endedHref !== this.links.href) this.boundary = 'marker';
        break;
      case 'sup':
        this.boundary ??= 'superscript';
        break;
      case 'br':
        if (this.headingStart === undefined) this.builder.endLine();
        break;
      case 'img':
        this.links.addImage(attributes);
        if (attributes.get(ATTRIBUTE.ariaHidden) !== 'true')
          this.addAlternative(attributes.get(ATTRIBUTE.alt));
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
        this.endedHref = this.links.href;
        this.links.end();
        break;
      case 'sup':
        this.boundary = 'marker';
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

  private get isSilent(): boolean {
    return this.hidden > 0 || this.dropped > 0 || this.noindex > 0;
  }

  /** What a screen reader says in place of a picture. */
  private addAlternative(text: string | undefined): void {
    if (text === undefined || this.isSilent || MEANINGLESS_ALT.test(text.trim())) return;
    this.builder.add(` ${text} `);
  }

  /** Punctuation beside a marker parts words by itself, and gets no space. */
  private beginsNewWord(start: number, end: number): boolean {
    const { lastTextStart, lastTextEnd } = this;
    const before = this.slice(Math.max(lastTextStart, lastTextEnd - SUPERSCRIPT_CONTEXT), lastTextEnd);
    const text = this.slice(start, end);
    if (this.boundary === 'superscript' && superscriptJoins(before, text)) return false;
    return !OPENING_SIGN.test(before) && WORD_CHARACTER.test(text[0] === '&' ? decodeHTML(text)[0] : text[0]);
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
