import { unescape as decodePercents } from 'node:querystring';
import type { DocumentLabel } from './settings.js';

/** The file's name; for a URL that ends in a slash, the name of its folder or else its host. */
export function nameOf({ url, name }: DocumentLabel): string {
  if (name !== undefined) return name;
  const pathEnd = url.search(/[?#]/);
  const segment = lastSegment(pathEnd < 0 ? url : url.slice(0, pathEnd));
  return segment.includes('%') ? decodePercents(segment) : segment;
}

export function lastSegment(path: string): string {
  const end = path.endsWith('/') ? path.length - 1 : path.length;
  return path.slice(path.lastIndexOf('/', end - 1) + 1, end);
}

/** In lower case with no dot. Empty if there is none. */
export function extensionOf(name: string): string {
  return /\.([^./]+)$/.exec(name)?.[1].toLowerCase() ?? '';
}

/** What follows the last dot of "Order of 05.03.2024" or "app.log.1" is no extension. */
export function hasExtension(name: string): boolean {
  return /^(?!\d+$)[a-z\d_~-]{1,16}$/.test(extensionOf(name));
}

/** A `Content-Type` without its parameters. A header sent twice arrives joined by a comma. */
export function mediaTypeOf(contentType: string): string {
  const end = contentType.search(/[;,]/);
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}

export function charsetOf(contentType: string | undefined): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType ?? '')?.[1];
}
