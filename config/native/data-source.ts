import { folderUrlOf } from '../../src/core/url.js';
import { prefixCovers } from '../../src/core/url-prefix.js';
import { translateAreaOptions, type WrittenOptions, withDefaults } from './area-options.js';
import { translateHttpOptions } from './http-options.js';
import { type ConfigDirective, itemsOf, type Section } from './section.js';
import type { Translation } from './translation.js';
import { pathOf, urlOf, type Written } from './values.js';

interface WrittenArea extends WrittenOptions {
  HttpPrefix?: string;
  FilePrefix?: string;
  StartUrls?: string[];
}

/** What one `<DataSrc>`, or a collection in the flat layout, says. */
export interface DataSource {
  readonly areas: WrittenArea[];
  readonly defaults: WrittenOptions;
  readonly httpOptions: [name: string, options: Written][];
  readonly docFormats: Written[];
}

function areasOf(
  source: Section,
  workDir: ConfigDirective | undefined,
  translation: Translation,
): WrittenArea[] {
  const base = translation.directive(source, 'DefaultHttpPrefix')?.value;
  const urlsOf = (section: Section) =>
    itemsOf(translation.directive(section, 'StartUrls')).map((url) => urlOf(url, base));
  const areas = translation.sections(source, 'IndexedArea').map((section) => {
    const prefix = translation.directive(section, 'HttpPrefix');
    const folder = pathOf(translation.directive(section, 'FilePrefix'), workDir, translation);
    return {
      HttpPrefix: prefix && urlOf(prefix.value, base),
      FilePrefix: folder,
      StartUrls: urlsOf(section),
      ...translateAreaOptions(section, 'Options', translation, folder !== undefined),
    };
  });
  const elsewhere: string[] = [];
  for (const url of urlsOf(source)) {
    const home = areas.find(({ HttpPrefix }) => HttpPrefix && covers(HttpPrefix, url));
    (home?.StartUrls ?? elsewhere).push(url);
  }
  return elsewhere.length > 0 ? [{ StartUrls: elsewhere }, ...areas] : areas;
}

function covers(prefix: string, place: string): boolean {
  const withoutFinalSlash = (path: string) => path.replaceAll('\\', '/').replace(/\/$/, '');
  return prefixCovers(withoutFinalSlash(prefix), withoutFinalSlash(place));
}

function namedHttpOptionsOf(source: Section, translation: Translation): DataSource['httpOptions'] {
  const holders = [source, ...translation.sections(source, 'IndexedArea')];
  return holders
    .flatMap((holder) => translation.sections(holder, 'HttpOptions'))
    .flatMap((set) => {
      const name = translation.attribute(set, 'name');
      return name ? [[name, translateHttpOptions(set, translation, name)] as [string, Written]] : [];
    });
}

function docFormatsOf(source: Section, translation: Translation): Written[] {
  const format = (mimeType: string | undefined, extensions: ConfigDirective | undefined) => ({
    MimeType: mimeType,
    Extensions: extensions && itemsOf(extensions).map((extension) => extension.replace(/^\./, '')),
  });
  const declared = translation
    .sections(source, 'DocFormat')
    .map((section) =>
      format(translation.directive(section, 'MimeType')?.value, translation.directive(section, 'Extensions')),
    );
  const mapped = translation
    .sections(source, 'Extensions')
    .flatMap((section) => translation.directives(section))
    .map((line) => format(line.name, line));
  const addsNothing = ({ MimeType, Extensions }: (typeof declared)[number]) =>
    !Extensions && mapped.some((other) => other.MimeType === MimeType);
  return [...declared.filter((entry) => !addsNothing(entry)), ...mapped];
}

export function translateDataSource(
  source: Section,
  workDir: ConfigDirective | undefined,
  translation: Translation,
): DataSource {
  return {
    areas: areasOf(source, workDir, translation),
    defaults: translateAreaOptions(source, 'DefaultAreaOptions', translation),
    httpOptions: namedHttpOptionsOf(source, translation),
    docFormats: docFormatsOf(source, translation),
  };
}

/** Two sources may each have their own `HttpOptions` of one name, which now share one section. */
export function renameClashingSets(sources: readonly DataSource[]): void {
  const taken = new Set<string>();
  for (const [position, { httpOptions, areas, defaults }] of sources.entries()) {
    for (const set of httpOptions.filter(([name]) => taken.has(name.toLowerCase()))) {
      const [name] = set;
      set[0] = `${name}-${position + 1}`;
      for (const user of [defaults, ...areas]) if (user.HttpOptions === name) user.HttpOptions = set[0];
    }
    for (const [name] of httpOptions) taken.add(name.toLowerCase());
  }
}

/** With several sources, each one's defaults go into its outermost areas; the rest inherit them. */
export function areasWithDefaults({ areas, defaults }: DataSource): WrittenArea[] {
  const prefixesOf = ({ HttpPrefix, FilePrefix, StartUrls = [] }: WrittenArea) => {
    const prefix = HttpPrefix ?? FilePrefix;
    return prefix ? [prefix] : StartUrls.map(folderUrlOf);
  };
  const isInside = (inner: WrittenArea, outer: WrittenArea) =>
    inner !== outer &&
    prefixesOf(inner).every((place) => prefixesOf(outer).some((prefix) => covers(prefix, place)));
  return areas.map((area) =>
    areas.some((outer) => isInside(area, outer)) ? area : { ...area, ...withDefaults(area, defaults) },
  );
}
