import { detach } from '../../src/core/text.js';
import type { Element } from './elements.js';
import { ATTRIBUTE, type TagAttributes } from './scanner.js';

/** What an element's tag, role, class or id says that it is. */
export type Landmark =
  /** The page's own content. */
  | 'content'
  /** A division of the content, whose header and footer are its own. */
  | 'section'
  /** Says outright that it is not content: navigation, a cookie banner, a search box. */
  | 'boilerplate'
  /** Boilerplate if it is the page's, and not that of an article or a card. */
  | 'header'
  | 'footer'
  /** Named as menus are; but so is the canteen's menu, or a note beside the text. */
  | 'maybe-menu'
  /** Named as cookie banners are; but so is a chapter on cookies. */
  | 'maybe-banner';

const BY_TAG = new Map<string, Landmark>([
  ['main', 'content'],
  ['article', 'content'],
  ['section', 'section'],
  ['blockquote', 'section'],
  ['figure', 'section'],
  ['nav', 'boilerplate'],
  ['search', 'boilerplate'],
  ['noscript', 'boilerplate'],
  ['noframes', 'boilerplate'],
  ['header', 'header'],
  ['footer', 'footer'],
  ['aside', 'maybe-menu'],
  ['menu', 'maybe-menu'],
]);

const BY_ROLE = new Map<string, Landmark>([
  ['main', 'content'],
  ['article', 'content'],
  ['navigation', 'boilerplate'],
  ['search', 'boilerplate'],
  ['menu', 'boilerplate'],
  ['menubar', 'boilerplate'],
  ['banner', 'header'],
  ['contentinfo', 'footer'],
  ['complementary', 'maybe-menu'],
]);

/** Each pattern is tried on one class or id, in lower case and without hyphens and underscores. */
const BY_NAME: readonly (readonly [RegExp, Landmark])[] = [
  [
    /(?:cookies?|consent|gdpr)(?:banner|bar|popup|modal|dialog|overlay)|cookies?(?:consent|law|noti|warn|alert|message)/,
    'boilerplate',
  ],
  [/^(?:nav(?:header|footer)|breadcrumbs?|skip(?:links?|nav))$/, 'boilerplate'],
  [/^(?:site|page|main|global|print|b)?footer(?:wrap|wrapper|container)?$/, 'footer'],
  [/^(?:(?:site|global)header|masthead)$/, 'header'],
  [/^(?:(?:main|page)?content|post|entry|article)$/, 'section'],
  [/cookie|gdpr/, 'maybe-banner'],
  [
    /^nav|nav$|navbar|navigation|menu|sidebar|breadcrumb|pagination|pager$|topbar|toolbar|^(?:page|top|main)?header$|^footer/,
    'maybe-menu',
  ],
];

/** Spares nearly all elements the patterns above. */
const MAY_BE_NAMED =
  /nav|menu|head|foot|bar|cookie|consent|gdpr|crumb|skip|pag(?:in|er)|content|post|entry|article/i;
const MAX_NAMES_LENGTH = 300;
/** A class such as `has-sidebar` is on what surrounds the thing that it names. */
const STATE_CLASS = /(?:^|\s)(?:has|with|no|is|show|hide)[-_]\S*/g;

/** The pages of a site use the same few classes again and again. */
const knownNames = new Map<string, Landmark | null>();
const MAX_KNOWN_NAMES = 1000;

export function landmarkOf(element: Element, attributes: TagAttributes): Landmark | undefined {
  const byTag = BY_TAG.get(element.name);
  if (attributes.isEmpty || element.name === 'body') return byTag;
  const role = attributes.get(ATTRIBUTE.role);
  const byRole = role === undefined ? undefined : BY_ROLE.get(role.toLowerCase());
  if (byRole) return byRole;
  if (byTag && byTag !== 'section') return byTag;
  // A section's id is made from its heading, and says what it is about rather than what it is.
  return (
    landmarkNamed(attributes.get(ATTRIBUTE.class)) ?? byTag ?? landmarkNamed(attributes.get(ATTRIBUTE.id))
  );
}

function landmarkNamed(names: string | undefined): Landmark | undefined {
  if (names === undefined || names.length > MAX_NAMES_LENGTH || !MAY_BE_NAMED.test(names)) return undefined;
  let landmark = knownNames.get(names);
  if (landmark === undefined) {
    if (knownNames.size >= MAX_KNOWN_NAMES) knownNames.clear();
    landmark = matchNames(names) ?? null;
    knownNames.set(detach(names), landmark);
  }
  return landmark ?? undefined;
}

function matchNames(names: string): Landmark | undefined {
  const words = names.toLowerCase().replace(STATE_CLASS, '').replace(/[-_]/g, '').split(/\s+/);
  return BY_NAME.find(([pattern]) => words.some((word) => pattern.test(word)))?.[1];
}
