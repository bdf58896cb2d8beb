import type { Area } from '../../config/config.js';
import { isRecordUrl, prefixOfFolder } from '../core/url.js';
import { prefixCovers } from '../core/url-prefix.js';
import type { ListKind } from './lists.js';

/** The area that a URL lay in when it was hidden. It lets the entry follow that area to another prefix. */
export interface FormerArea extends Pick<Area, 'prefix' | 'name' | 'source' | 'origin'> {
  /** The prefixes of the other areas of records at that time. None of them can be this one renamed. */
  readonly besides?: readonly string[];
}

/** A document, or all under a prefix, that is shown to no one. */
export interface HiddenEntry {
  readonly url: string;
  /** The `file:` URL of its place on disk, so that it stays hidden when its area gets another address. */
  readonly file?: string;
  readonly area?: FormerArea;
  /** The records whose links lay under `url`. A run leaves out any other that comes to link there. */
  readonly records?: readonly string[];
  /** In ISO 8601. */
  readonly since: string;
}

/** What `yserver hide` has taken down. */
export const HIDDEN: ListKind<HiddenEntry> = {
  name: 'hidden',
  subject: 'hidden documents',
  keyOf: ({ url }) => url,
};

/** Nested areas may share a name. */
function outermostNamed({ name, source }: FormerArea, areas: readonly Area[]): Area[] {
  const namesakes = areas.filter((area) => area.name === name && area.source === source);
  return namesakes.sort((a, b) => a.prefix.length - b.prefix.length).slice(0, 1);
}

export function formerAreaOf(area: Area, areas: readonly Area[]): FormerArea {
  const outer = outermostNamed(area, areas).find(({ prefix }) => prefixCovers(prefix, area.prefix));
  const { prefix, name, source, origin } = outer ?? area;
  const others = areas.map((other) => other.prefix).filter((other) => isRecordUrl(other) && other !== prefix);
  return { prefix, name, source, origin, besides: isRecordUrl(prefix) ? others : undefined };
}

/** The areas that this one may have become. Records have their name as their prefix, so in doubt any new one counts. */
function successorsOf(former: FormerArea, areas: readonly Area[]): Area[] {
  const { prefix, origin, besides } = former;
  const ofSameOrigin = origin === undefined ? [] : areas.filter((area) => area.origin === origin);
  if (areas.some((area) => area.prefix === prefix)) return ofSameOrigin;
  if (besides) {
    const newcomers = areas.filter((area) => isRecordUrl(area.prefix) && !besides.includes(area.prefix));
    return [...ofSameOrigin, ...newcomers];
  }
  // A prefix that was only cut or extended leaves the URLs as they were.
  return outermostNamed(former, areas).filter(
    (area) => !prefixCovers(area.prefix, prefix) && !prefixCovers(prefix, area.prefix),
  );
}

/** A folder may have several addresses, and so may the areas inside it. */
function addressesOf(file: string, areas: readonly Area[], withInner: boolean): string[] {
  return areas.flatMap(({ prefix, folder }) => {
    if (folder === undefined) return [];
    const onDisk = prefixOfFolder(folder);
    if (file.startsWith(onDisk)) return prefix + file.slice(onDisk.length);
    return withInner && prefixCovers(file, onDisk) ? prefix : [];
  });
}

/** All the prefixes that an entry hides. Without `withInner`, only the other names of its own URL. */
export function prefixesOf(entry: HiddenEntry, areas: readonly Area[], { withInner = true } = {}): string[] {
  const { url, file, area, records = [] } = entry;
  const moved = area
    ? successorsOf(area, areas).map(({ prefix }) => prefix + url.slice(area.prefix.length))
    : [];
  const onDisk = file === undefined ? [] : [file, ...addressesOf(file, areas, withInner)];
  return [url, ...moved, ...onDisk, ...(withInner ? records : [])];
}
