/**
 * What an element does to the text inside it, judged by its tag and attributes as the page streams by.
 * No tree is built, so a preset's selectors cost a page next to nothing.
 *
 * @example In `<i class="material-icons">phone</i>Helpdesk<span class="badge">3</span>`, the first element
 * is dropped and the second set apart, which leaves "Helpdesk 3".
 */
import { detach } from '../../src/core/text.js';
import type { PageLayout } from '../settings.js';
import type { Element } from './elements.js';
import { ATTRIBUTE, type TagAttributes } from './scanner.js';

export type Treatment =
  /** It is the content that the layout names. */
  | 'content'
  /** Its text is not shown as words, or the layout calls it noise. */
  | 'drop'
  /** It stands beside a word and is no part of it: a badge, a footnote's number, a hint for screen readers. */
  | 'marker';

/** Such a font draws the word `phone` as a picture. */
const ICON_FONT = /(?:^|\s)(?:material-(?:icons|symbols)|google-symbols)/;
const MARKER_CLASS =
  /(?:^|[\s_-])(?:badge|label|tag|chip|pill|count|counter|icon|footnote|tooltip|sr-only|visually-?hidden|screen-reader)(?:$|[\s_-])/i;
const SIMPLE_SELECTOR = /^[a-z\d]*(?:[#.][\w-]+|\[role=\w+\])?$/;
const SPACES = /\s+/;
const MAX_KNOWN_CLASSES = 2000;

/** The selectors of one layout, by what they name: `#id`, `.class` or `[role=name]`, any of them after a tag, or a bare tag. */
class Selectors {
  private readonly bySelector = new Map<string, Treatment>();
  /** The pages of a site use the same few classes again and again. */
  private readonly byClasses = new Map<Element, Map<string, Treatment | null>>();

  constructor({ content, remove }: PageLayout) {
    for (const selector of content) this.add(selector, 'content');
    for (const selector of remove) this.add(selector, 'drop');
  }

  treatmentOf(element: Element, attributes: TagAttributes): Treatment | undefined {
    // With no layout only icons and markers count, and those are inline.
    if (this.bySelector.size === 0 && element.layout !== 'inline') return undefined;
    const classes = attributes.get(ATTRIBUTE.class);
    const byClass = classes === undefined ? undefined : this.ofClasses(element, classes);
    if (this.bySelector.size === 0) return byClass;
    const id = attributes.get(ATTRIBUTE.id);
    const byId = id === undefined ? undefined : this.named(element, `#${id}`);
    const role = attributes.get(ATTRIBUTE.role);
    const byRole = role === undefined ? undefined : this.named(element, `[role=${role}]`);
    return byId ?? byClass ?? byRole ?? this.bySelector.get(element.name);
  }

  private add(selector: string, treatment: Treatment): void {
    if (!SIMPLE_SELECTOR.test(selector)) throw new Error(`A layout cannot hold the selector ${selector}.`);
    this.bySelector.set(selector, treatment);
  }

  private ofClasses(element: Element, classes: string): Treatment | undefined {
    const known = this.byClasses.get(element) ?? new Map<string, Treatment | null>();
    const cached = known.get(classes);
    if (cached !== undefined) return cached ?? undefined;
    const treatment = this.matchClasses(element, classes);
    if (known.size >= MAX_KNOWN_CLASSES) known.clear();
    this.byClasses.set(element, known.set(detach(classes), treatment ?? null));
    return treatment;
  }

  private matchClasses(element: Element, classes: string): Treatment | undefined {
    const named = classes.split(SPACES).map((name) => this.named(element, `.${name}`));
    if (named.includes('drop') || (element.layout === 'inline' && ICON_FONT.test(classes))) return 'drop';
    if (named.includes('content')) return 'content';
    return element.layout === 'inline' && MARKER_CLASS.test(classes) ? 'marker' : undefined;
  }

  private named({ name }: Element, selector: string): Treatment | undefined {
    return this.bySelector.get(name + selector) ?? this.bySelector.get(selector);
  }
}

const selectorsByLayout = new Map<string, Selectors>();

function selectorsOf(layout: PageLayout = { content: [], remove: [] }): Selectors {
  const key = `${layout.content};${layout.remove}`;
  const selectors = selectorsByLayout.get(key) ?? new Selectors(layout);
  selectorsByLayout.set(key, selectors);
  return selectors;
}

interface TreatedElement {
  readonly element: Element;
  readonly depth: number;
  readonly treatment: Treatment;
  /** Open elements of the same name inside it. Only inline ones need counting, since they have no depth. */
  namesakes: number;
}

export interface TreatmentListener {
  startTreatment(treatment: Treatment): void;
  endTreatment(treatment: Treatment): void;
}

/** Follows the open elements that have a treatment. An inline one ends with its block at the latest. */
export class Treatments {
  private readonly selectors: Selectors;
  private readonly treated: TreatedElement[] = [];

  constructor(
    private readonly listener: TreatmentListener,
    layout?: PageLayout,
  ) {
    this.selectors = selectorsOf(layout);
  }

  open(element: Element, attributes: TagAttributes, depth: number): void {
    const treatment =
      this.selectors.treatmentOf(element, attributes) ?? plainTreatmentOf(element, attributes);
    if (treatment) {
      this.treated.push({ element, depth, treatment, namesakes: 0 });
      this.listener.startTreatment(treatment);
    } else if (element.layout === 'inline' && this.treated.length > 0) {
      const innermost = this.treated[this.treated.length - 1];
      if (innermost.element === element) innermost.namesakes++;
    }
  }

  close(element: Element, depth: number): void {
    const { treated } = this;
    if (treated.length === 0) return;
    if (element.layout === 'inline') {
      const innermost = treated[treated.length - 1];
      if (innermost.element === element && innermost.namesakes-- === 0) this.endInnermost();
      return;
    }
    while (treated.length > 0 && endsWithBlockAt(treated[treated.length - 1], depth)) this.endInnermost();
  }

  private endInnermost(): void {
    const ended = this.treated.pop();
    if (ended) this.listener.endTreatment(ended.treatment);
  }
}

/** An inline element has the depth of the blocks inside it, and outlasts them. */
function endsWithBlockAt({ element, depth }: TreatedElement, blockDepth: number): boolean {
  return element.layout === 'inline' ? depth > blockDepth : depth >= blockDepth;
}

function plainTreatmentOf({ name, layout }: Element, attributes: TagAttributes): Treatment | undefined {
  if (layout !== 'inline') return undefined;
  if (name === 'mat-icon') return 'drop';
  if (name === 'svg') return 'marker';
  if (attributes.isEmpty) return undefined;
  const isHiddenFromSome =
    attributes.get(ATTRIBUTE.ariaHidden) === 'true' || attributes.has(ATTRIBUTE.hidden);
  return isHiddenFromSome || attributes.get(ATTRIBUTE.role) === 'doc-noteref' ? 'marker' : undefined;
}

const UNIT = /(?:^|\P{L})\p{L}{1,2}$/u;
const POWER = /^[23]$/;
const ORDINAL_ENDING = /^-?\p{Ll}{1,3}$/u;

/** A superscript is part of the word before it in `m²` and `1ˢᵗ`, and otherwise marks a footnote or a power. */
export function superscriptJoins(before: string, superscript: string): boolean {
  return /\d$/.test(before) ? ORDINAL_ENDING.test(superscript) : UNIT.test(before) && POWER.test(superscript);
}
