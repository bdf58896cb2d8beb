import type { Area } from '../../../config/config.js';
import { isSmbUrl, readableUrl, uncPathOf } from '../../core/url.js';

/** A URL as people read it: decoded, and for a file the path by which they know it. */
export function addressOf(url: string, { prefix, displayPrefix }: Area): string {
  if (displayPrefix) {
    const below = readableUrl(url.slice(prefix.length).replace(/^\//, ''));
    return displayPrefix + below.replaceAll('/', displayPrefix.slice(-1));
  }
  if (isSmbUrl(url)) return uncPathOf(url);
  if (url.startsWith('file:')) return readableUrl(url.replace(/^file:(\/\/(?=\/))?/, ''));
  return readableUrl(url);
}

/** How a document is shown to callers. One with a link of its own also gets an `id`, which is its URL in the index. */
export function locationOf({ url, link }: { url: string; link?: string }, area: Area) {
  return link ? { url: link, id: url, address: readableUrl(link) } : { url, address: addressOf(url, area) };
}

/** The document's own title, or else the last part of its address. */
export function titleOf({ title, url }: { title: string; url: string }): string {
  return title || readableUrl(url.split('?')[0].split('/').findLast(Boolean) ?? url);
}
