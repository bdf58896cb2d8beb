import type { Span } from '../../src/core/document.js';
import type { BuiltText } from '../text-builder.js';
import type { Landmark } from './landmarks.js';

/** More text than this, links aside, is content whatever its element is called. */
const MAX_BOILERPLATE_PROSE = 1500;
const MAX_MENU_PROSE = 400;
/** The share of a menu's text that is in links. */
const MIN_MENU_LINK_SHARE = 0.6;
const MIN_MENU_LINKS = 2;

/** Running totals over a page. What a region holds is the difference between two of them. */
export interface Tally {
  readonly text: number;
  readonly linkText: number;
  readonly links: number;
  /** Headings that are more than a link, which would be the site's logo. */
  readonly headings: number;
  /** Those of them that are `<h1>`. */
  readonly mainHeadings: number;
  readonly buttons: number;
  readonly passwordFields: number;
}

export interface Stretch {
  readonly before: Tally;
  readonly after: Tally;
}

interface Region extends Stretch {
  readonly landmark: Landmark;
  readonly depth: number;
  readonly isInContent: boolean;
  after: Tally;
  hasEndTag: boolean;
  holdsContent: boolean;
}

/**
 * Tells menus, headers, footers and cookie banners from one page alone. Markup only nominates an
 * element; what it holds decides, and doubt keeps it.
 */
export class BoilerplateFinder {
  /** In the order of their start tags. */
  private readonly regions: Region[] = [];
  private readonly openRegions: Region[] = [];
  /** How many headers or footers stand at each depth: several are those of cards or posts. */
  private readonly siblings = new Map<string, number>();

  constructor(private readonly tally: () => Tally) {}

  open(landmark: Landmark, depth: number): void {
    const outer = this.openRegions.at(-1);
    const isInContent = landmark === 'content' || landmark === 'section' || (outer?.isInContent ?? false);
    const before = this.tally();
    const holdsContent = landmark === 'content';
    const region = { landmark, depth, isInContent, before, after: before, hasEndTag: false, holdsContent };
    this.regions.push(region);
    this.openRegions.push(region);
    if (!isInContent) this.siblings.set(siblingKey(region), (this.siblings.get(siblingKey(region)) ?? 0) + 1);
  }

  /** Takes the end of every element, and passes over those that were not opened here. */
  close(depth: number, hasEndTag: boolean): void {
    const region = this.openRegions.at(-1);
    if (region?.depth !== depth) return;
    this.openRegions.pop();
    region.after = this.tally();
    region.hasEndTag = hasEndTag;
    const outer = this.openRegions.at(-1);
    if (outer) outer.holdsContent ||= region.holdsContent;
  }

  /** The stretches of the text to leave out, in order. */
  find(): Stretch[] {
    const nominees = this.regions.filter((region) => this.looksLikeBoilerplate(region));
    const { mainHeadings } = this.tally();
    if (mainHeadings > total(outermost(nominees), 'mainHeadings')) return outermost(nominees);
    // With no main heading elsewhere, a header that has the page's title is the top of its content.
    const holdsTitle = (region: Region) =>
      held(region, 'mainHeadings') > 0 ||
      (region.landmark === 'header' && held(region, 'headings') > 0 && held(region, 'links') === 0);
    return outermost(nominees.filter((region) => !holdsTitle(region)));
  }

  private looksLikeBoilerplate(region: Region): boolean {
    const text = held(region, 'text');
    const prose = text - held(region, 'linkText');
    if (text === 0 || region.holdsContent || prose > MAX_BOILERPLATE_PROSE) return false;
    const isMostlyLinks = prose <= MAX_MENU_PROSE && 1 - prose / text >= MIN_MENU_LINK_SHARE;
    const isMenu = isMostlyLinks && held(region, 'links') >= MIN_MENU_LINKS;
    // With no end tag, it may have swallowed the content that follows.
    const { hasEndTag, isInContent } = region;
    switch (region.landmark) {
      case 'boilerplate':
        return hasEndTag || isMenu;
      case 'header':
      case 'footer':
        return !isInContent && (isMenu || (hasEndTag && this.siblings.get(siblingKey(region)) === 1));
      case 'maybe-banner':
        return !isInContent && hasEndTag && held(region, 'buttons') > 0;
      case 'maybe-menu':
        return isMenu;
      default:
        return false;
    }
  }
}

export function total(stretches: readonly Stretch[], what: keyof Tally): number {
  return stretches.reduce((sum, stretch) => sum + held(stretch, what), 0);
}

function siblingKey({ landmark, depth }: Region): string {
  return `${landmark} ${depth}`;
}

function held({ before, after }: Stretch, what: keyof Tally): number {
  return after[what] - before[what];
}

function outermost(regions: readonly Region[]): Region[] {
  let end = 0;
  return regions.filter(({ before, after }) => {
    if (before.text < end) return false;
    end = after.text;
    return true;
  });
}

/**
 * Takes whole blocks out of a text, and moves the headings to match. Each cut starts at the line
 * feed before its first block, or at the start of the text.
 */
export function cutBlocks(built: BuiltText, cuts: readonly Span[]): BuiltText {
  const pieces: string[] = [];
  const headings: Span[] = [];
  let length = 0;
  let nextHeading = 0;

  function keep(start: number, end: number): void {
    const from = length === 0 && start > 0 ? start + 1 : start;
    if (from >= end) return;
    for (; built.headings[nextHeading]?.[0] < end; nextHeading++) {
      const [headingStart, headingEnd] = built.headings[nextHeading];
      if (headingStart >= from) headings.push([headingStart - from + length, headingEnd - from + length]);
    }
    pieces.push(built.text.slice(from, end));
    length += end - from;
  }

  let position = 0;
  for (const [start, end] of cuts) {
    keep(position, start);
    position = end;
  }
  keep(position, built.text.length);
  return { ...built, text: pieces.join(''), headings };
}
