/** The elements that the extractor knows, looked up by a hash of their names. */

export const LOWER_CASE_BIT = 0x20;
const HASH_MASK = 0x3fff_ffff;
const HASH_FACTOR = 131;

/** A hash identifies a name in any letter case, with no string made of it. It starts from 0. */
export function extendHash(hash: number, code: number): number {
  return (Math.imul(hash, HASH_FACTOR) + (code | LOWER_CASE_BIT)) & HASH_MASK;
}

export function hashOf(name: string): number {
  return [...name].reduce((hash, letter) => extendHash(hash, letter.charCodeAt(0)), 0);
}

/** How an element sits in the text around it. */
export type Layout =
  /** Does not part words. Such elements are the most common, and are not tracked. */
  | 'inline'
  /** Parts words, but not a phrase: an image or a button. */
  | 'object'
  | 'block'
  | 'heading'
  /** Nothing in it is text. */
  | 'hidden';

export interface Element {
  readonly name: string;
  /** Its number in the table. */
  readonly id: number;
  readonly layout: Layout;
  /** It never has an end tag. */
  readonly isVoid: boolean;
  /** The open elements that its start tag ends, since their end tags may be left out. */
  readonly ends: readonly string[];
  /** If all up to its end tag is text, the pattern of that tag. */
  readonly rawTextEnd: RegExp | undefined;
}

/** Any other element is inline, and of no interest. */
const NAMES_BY_LAYOUT: Readonly<Record<Layout, string>> = {
  inline: 'a area base link meta frame html noindex svg span i b em strong small sup mat-icon param',
  object: 'br img input embed button label select textarea text object',
  block: `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li listing main marquee menu nav noframes
    noscript ol optgroup option p pre search section summary table tbody td tfoot th thead tr ul xmp`,
  heading: 'h1 h2 h3 h4 h5 h6',
  hidden: 'script style title template iframe noembed datalist audio video metadata annotation rt rp',
};

const VOID = words('area base link meta frame br img input embed hr param');
const RAW_TEXT = words('script style title textarea xmp');
const HEADINGS = words(NAMES_BY_LAYOUT.heading);
const CELLS = ['td', 'th'];
const IMPLIED_ENDS: Readonly<Record<string, readonly string[]>> = {
  li: ['li'],
  dt: ['dt', 'dd'],
  dd: ['dt', 'dd'],
  td: CELLS,
  th: CELLS,
  tr: [...CELLS, 'tr'],
  option: ['option'],
  rt: ['rt', 'rp'],
  rp: ['rt', 'rp'],
};

/** As property keys, the names become the engine's unique strings, which compare in one step. */
function words(list: string): string[] {
  return Object.keys(Object.fromEntries(list.split(/\s+/).map((word) => [word, true])));
}

function impliedEnds(name: string, layout: Layout): readonly string[] {
  if (layout === 'heading') return ['p', ...HEADINGS];
  return [...(layout === 'block' ? ['p'] : []), ...(IMPLIED_ENDS[name] ?? [])];
}

const byHash = new Map<number, Element>();
for (const [layout, names] of Object.entries(NAMES_BY_LAYOUT) as [Layout, string][]) {
  for (const name of words(names)) {
    byHash.set(hashOf(name), {
      name,
      id: byHash.size,
      layout,
      isVoid: VOID.includes(name),
      ends: impliedEnds(name, layout),
      rawTextEnd: RAW_TEXT.includes(name) ? new RegExp(`</${name}[\\s/>]`, 'gi') : undefined,
    });
  }
}

export const ELEMENT_COUNT = byHash.size;

/** A look-up in a `Map` would be a tenth of the scanner's time. In this table, a name takes the next free slot. */
const SLOTS = 1024;
const hashesBySlot = new Int32Array(SLOTS);
const elementsBySlot = new Array<Element | undefined>(SLOTS).fill(undefined);

function slotOf(nameHash: number): number {
  let slot = nameHash % SLOTS;
  while (hashesBySlot[slot] !== nameHash && hashesBySlot[slot] !== 0) slot = (slot + 1) % SLOTS;
  return slot;
}

for (const [nameHash, element] of byHash) {
  const slot = slotOf(nameHash);
  hashesBySlot[slot] = nameHash;
  elementsBySlot[slot] = element;
}

export function elementOf(nameHash: number): Element | undefined {
  return elementsBySlot[slotOf(nameHash)];
}
