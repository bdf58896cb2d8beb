import { type Config, findArea } from '../../../config/config.js';
import type { Place } from '../../core/document.js';
import { isFileUrl, isRecordUrl, mailboxUrlOf } from '../../core/url.js';
import type { SearchResult } from '../../search/types.js';
import { kindOf } from './document-kinds.js';
import type { Frame } from './frame.js';
import type { Messages } from './messages/en.js';

/** A shorter passage with no full stop is a heading or a cell, not a cut sentence. */
const LONGEST_LABEL = 100;

/** A browser does not follow a `file:` link from a web page, so such files come through us. */
export function originalHref(url: string, frame: Frame): string {
  const file = mailboxUrlOf(url) ?? url;
  return isFileUrl(url) ? frame.link('file', { url: file }) : url;
}

export function storedTextHref(url: string, text: string, frame: Frame): string {
  return `${frame.link('document', { url, text })}#match`;
}

/** A record, or a message in a mailbox, has no original of its own. `/file` only ever downloads the others, and their stored text is quicker to read. */
export function opensAsText({ url, mime }: { url: string; mime: string }): boolean {
  const isInMailbox = mime === 'message/rfc822' && mailboxUrlOf(url) !== undefined;
  return isRecordUrl(url) || isInMailbox || (isFileUrl(url) && /html|markdown/.test(mime));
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

/** What the template shows of one result. */
export function resultView(source: SearchResult, text: string, frame: Frame, config: Config) {
  const { t } = frame;
  const { icon, label } = kindOf(source.mime, t);
  const textHref = source.noArchive ? undefined : storedTextHref(source.id ?? source.url, text, frame);
  const leadsToText = textHref !== undefined && opensAsText(source);
  const onShare = isOnShare(source.url, config);
  return {
    source,
    icon,
    href: leadsToText ? textHref : originalHref(source.url, frame) + source.fragment,
    textHref: leadsToText ? undefined : textHref,
    address: onShare ? source.address : source.address.replace(/^https?:\/\//, ''),
    isOnShare: onShare,
    snippets: source.snippets.map(({ text, marks }) => ({ text, marks, cuts: cutsOf(text) })),
    place: placeName(source.places, t),
    facts: icon === 'web' ? [source.area] : [label, t.format.size(source.size), source.area],
  };
}
