import { readableUrl, splitQuery, targetOf } from '../../../src/core/url.js';
import { mostRepeats, pairsOf, patternOf, segmentsOf } from './shape.js';

/** A page that has led to URLs not seen before. Only such pages keep a trap going. */
export interface VisitedPage {
  readonly url: string;
  readonly newLinks: readonly string[];
  /** An earlier page had the same text. */
  readonly repeatsText: boolean;
  /** An earlier page had the same text, numbers aside. */
  readonly repeatsWords: boolean;
  /** Its new links only mix anew the few parameter values that its path is known with. */
  readonly remixesValues: boolean;
}

/** How much of a page's text no earlier page had, its date and its own number aside. */
export const NEW_TEXT = { none: 0, oneWord: 1, more: 2 } as const;
export type NewText = (typeof NEW_TEXT)[keyof typeof NEW_TEXT];

/** A way in which a page can be barren. The surer the sign, the fewer such pages are put up with. */
export interface Sign {
  /** Completes "pages that ...". */
  readonly description: string;
  /** Times `Limits.BarrenPages`. */
  readonly allowance: number;
  /** Only a link behind this many such pages in a row is suspect; so hubs and their pages never are. */
  readonly streak: number;
  readonly shows: (page: VisitedPage) => boolean;
  /** A page that brings this much new text is not barren, though it shows the sign. */
  readonly excusedBy?: NewText;
  /** Pages of one scope are counted together. By default it is the pattern of the first in their row. */
  readonly scopeOf?: (url: string) => string;
}

const CALENDAR_PARAMETER = /(?:^|[^a-z])(?:year|month|week|day|(?:start|end)?date|cal)[a-z_\]]{0,12}=-?\d/i;
const DATE_AT_END = /(?:^|\D)\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?(?:\/|\.html?)?(?:&|$)/;
const YEAR = /(?:year=|\D(?=\d{4}[-/.]\d\d?(?!\d)))(\d{4})(?!\d)/i;
const PLAUSIBLE_YEARS = { first: 1800, ahead: 10 };
const CALENDAR_PATH = /calendar|kalendar/i;

function isCalendarUrl(url: string): boolean {
  const [path, query] = splitQuery(readableUrl(targetOf(url)));
  return (
    CALENDAR_PARAMETER.test(query) ||
    DATE_AT_END.test(query) ||
    DATE_AT_END.test(path) ||
    CALENDAR_PATH.test(path)
  );
}

function isFarOff(url: string): boolean {
  const year = Number(YEAR.exec(targetOf(url))?.[1]);
  return year < PLAUSIBLE_YEARS.first || year > new Date().getFullYear() + PLAUSIBLE_YEARS.ahead;
}

/** Whether a page may be trusted to link only to what exists, unlike the pages of a trap. */
export function isHub({ url, repeatsWords }: VisitedPage): boolean {
  return !repeatsWords && !isCalendarUrl(url) && !repeatsItself(url);
}

function leadsOnlyToDates({ url, newLinks }: VisitedPage): boolean {
  return isCalendarUrl(url) && newLinks.every(isCalendarUrl);
}

function leadsOnlyToItsPattern({ url, newLinks }: VisitedPage): boolean {
  const pattern = patternOf(url);
  return newLinks.every((link) => patternOf(link) === pattern);
}

function repeatsItself(url: string): boolean {
  return mostRepeats(segmentsOf(url)) > 1 || mostRepeats(pairsOf(url)) > 1;
}

/** A relative link on a page that is served under any path. */
function growsItsUrl({ url, newLinks }: VisitedPage): boolean {
  const stem = url.slice(0, url.lastIndexOf('/') + 1);
  const growsIt = (link: string) => link.startsWith(stem) && segmentsOf(link).length > segmentsOf(url).length;
  return repeatsItself(url) && newLinks.every(growsIt);
}

export const SIGNS: readonly Sign[] = [
  {
    description: 'are pages of a calendar with nothing in them',
    excusedBy: NEW_TEXT.oneWord,
    allowance: 1,
    streak: 3,
    shows: (page) => page.repeatsWords && leadsOnlyToDates(page),
  },
  {
    description: 'lead only to dates that lie years ahead or centuries back',
    allowance: 1,
    streak: 3,
    shows: (page) => leadsOnlyToDates(page) && isFarOff(page.url),
  },
  {
    description: 'lead only to further dates, with next to no new text',
    excusedBy: NEW_TEXT.more,
    allowance: 10,
    streak: 10,
    shows: leadsOnlyToDates,
  },
  {
    description: 'repeat another page and lead to more of the kind',
    allowance: 5,
    streak: 2,
    shows: (page) => page.repeatsText && page.newLinks.every((link) => isAkin(link, page.url)),
  },
  {
    description: 'lead only to ever longer paths',
    allowance: 5,
    streak: 2,
    shows: growsItsUrl,
    scopeOf: () => '/*',
  },
  {
    description: 'lead only to new mixes of the same parameters',
    allowance: 5,
    streak: 1,
    shows: (page) => page.remixesValues,
    scopeOf: (url) => `${patternOf(splitQuery(url)[0])}?*`,
  },
  {
    description: 'differ only in a number and lead only to one another',
    excusedBy: NEW_TEXT.more,
    allowance: 10,
    streak: 20,
    shows: (page) => page.repeatsWords && leadsOnlyToItsPattern(page),
  },
  {
    description: 'form one chain, with next to no new text',
    excusedBy: NEW_TEXT.more,
    allowance: 50,
    streak: 100,
    shows: leadsOnlyToItsPattern,
  },
  // Random words never run out.
  {
    description: 'form one chain, whatever their text',
    allowance: 500,
    streak: 100,
    shows: leadsOnlyToItsPattern,
  },
  {
    description: 'differ only in a number',
    excusedBy: NEW_TEXT.more,
    allowance: 100,
    streak: 3,
    shows: (page) => page.repeatsWords,
  },
];

/** In the same folder or below it. */
function isAkin(link: string, url: string): boolean {
  const [address] = splitQuery(url);
  return link.startsWith(address.slice(0, address.lastIndexOf('/', address.length - 2) + 1));
}
