/**
 * Prefixes end at a path segment: `/hr` covers `/hr`, `/hr/leave`, `/hr?page=2` and `/hr#/pay`, but not
 * `/hr-private`. This gives the beginnings of the URLs that a prefix covers, besides itself.
 */
export function coveredBeginnings(prefix: string): string[] {
  return prefix.endsWith('/') ? [prefix] : [`${prefix}/`, `${prefix}?`, `${prefix}#`];
}

export function prefixCovers(prefix: string, url: string): boolean {
  if (!url.startsWith(prefix)) return false;
  return url === prefix || coveredBeginnings(prefix).some((beginning) => url.startsWith(beginning));
}
