/** What the page shows of a result, and where its links lead. */
import { type Config, findArea } from '../../../config/config.js';
import { isWithheldType } from '../../../parsers/withheld.js';
import type { Place } from '../../core/document.js';
import { isFileUrl, isRecordUrl, mailboxUrlOf } from '../../core/url.js';
import type { SearchResult } from '../../search/types.js';
import { kindOf } from './document-kinds.js';
import type { Frame, LinkParameters } from './frame.js';
import type { Messages } from './messages/en.js';

/** A shorter passage with no full stop is a heading or a cell, not a cut sentence. */
const LONGEST_LABEL = 100;
const ATTRIBUTES_SHOWN = 3;
const LONGEST_ATTRIBUTE = 40;

interface Located {
  readonly url: string;
  readonly mime: string;
  readonly noOriginal?: boolean;
}

/** What a link to a stored copy says of the search: the words to mark, and the way back. */
export interface SearchTrail {
  readonly text: string;
  readonly from?: string;
}

/** A browser does not follow a `file:` link from a web page, so such files come through us. */
export function originalHref(url: string, frame: Frame): string {
  return isFileUrl(url) ? frame.link('file', { url }) : url;
}

export function storedTextHref(parameters: LinkParameters, frame: Frame): string {
  return `${frame.link('document', parameters)}#match`;
}

/** A record or a mailbox's message has none, and `/file` never sends keys or settings, nor what holds some. */
export function hasOriginal({ url, mime, noOriginal }: Located): boolean {
  return !isRecordUrl(url) && !(isFileUrl(url) && (noOriginal || isWithheldType(mime) || mailboxUrlOf(url)));
}

/** `/file` would only download a page on a share. Its stored text is quicker to read. */
export function opensAsText(document: Located): boolean {
  return !hasOriginal(document) || (isFileUrl(document.url) && /html|markdown/.test(document.mime));
}

/** Whether its address is a path that people paste into a file manager. */
export function isOnShare(url: string, config: Config): boolean {
  return isFileUrl(url) || findArea(config, url)?.displayPrefix !== undefined;
}

export function placeName(places: readonly Place[], t: Messages): string {
  return places.map(({ kind, name }) => `${t.places[kind]} ${name}`).join(' › ');
}

/** A passage from the middle of a sentence gets an ellipsis, by these classes. */
function cutsOf(passage: string): string {
  const isCutBefore = /^\p{Ll}/u.test(passage);
  const isCutAfter = passage.length > LONGEST_LABEL && !/[.!?…:]/.test(passage.slice(-2));
  return `${isCutBefore ? 'cut-before' : ''} ${isCutAfter ? 'cut-after' : ''}`;
}

/** Where the best passage is in the stored text. It is the one whose page or sheet the result names. */
function passageOf({ snippets, semantic }: SearchResult): number | undefined {
  const best = snippets.find(({ start, marks }) => start !== undefined && (marks.length > 0 || semantic));
  return best?.start === undefined ? undefined : best.start + (best.marks[0]?.[0] ?? 0);
}

/** A row is told from its like by its columns, a message by its sender, and a file by its size. */
function factsOf(source: SearchResult, { icon, label }: ReturnType<typeof kindOf>, t: Messages): string[] {
  const { attributes, area } = source;
  if (icon === 'web') return [area];
  if (icon === 'record') {
    const columns = Object.entries(attributes).map(
      ([name, values]) => `${name}: ${[values].flat().join(', ')}`,
    );
    return [area, ...columns.filter(({ length }) => length <= LONGEST_ATTRIBUTE).slice(0, ATTRIBUTES_SHOWN)];
  }
  const sender = icon === 'mail' ? [attributes.author].flat()[0] : undefined;
  return [label, sender ?? t.format.size(source.size), area];
}

export function resultView(source: SearchResult, origin: SearchTrail, frame: Frame, config: Config) {
  const { t } = frame;
  const kind = kindOf(source, t);
  const isNameOnly = source.snippets.length === 0 && !source.noArchive && isFileUrl(source.url);
  const toCopy = frame.query({ url: source.id ?? source.url, ...origin, at: passageOf(source) });
  const textHref = source.noArchive ? undefined : `${frame.root}document${toCopy}#match`;
  const leadsToText = textHref !== undefined && opensAsText(source);
  const onShare = isOnShare(source.url, config);
  const hasPreview = textHref !== undefined && (!isNameOnly || kind.icon === 'pdf');
  return {
    source,
    icon: kind.icon,
    href: leadsToText ? textHref : originalHref(source.url, frame) + source.fragment,
    textHref: leadsToText || isNameOnly ? undefined : textHref,
    previewHref: hasPreview ? `${frame.root}preview${toCopy}` : undefined,
    address: onShare ? source.address : source.address.replace(/^https?:\/\//, ''),
    isOnShare: onShare,
    isNameOnly,
    snippets: source.snippets.map(({ text, marks }) => ({ text, marks, cuts: cutsOf(text) })),
    place: placeName(source.places, t),
    facts: factsOf(source, kind, t),
    // A copy may be in another format, so `/open` decides where it leads.
    copies: source.copies.map(({ url, address }) => ({
      address,
      href: /^https?:/.test(url) ? url : frame.link('open', { url, ...origin }),
    })),
  };
}
