import { pathBelow } from '../src/core/url.js';

const WORD = /[\p{L}\p{N}]+/gu;
/** Between `Annual` and `Report`, or a word and a number. Short runs, as in `v2` or a hash, stay whole. */
const SEAM = /(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})|(?<=\p{L}{3})(?=\d)|(?<=\d)(?=\p{L}{3})/u;

/** The decoded path below the prefix, followed by the parts of names such as `Отчёт2025` that lack a space. */
export function searchablePath(prefix: string, url: string): string {
  const path = pathBelow(prefix, url);
  if (!SEAM.test(path)) return path;
  const glued = (path.match(WORD) ?? []).filter((word) => SEAM.test(word));
  return [path, ...glued.flatMap((word) => word.split(SEAM))].join(' ');
}
