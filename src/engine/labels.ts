import { tokenize } from '../analysis/tokens.js';
import type { DocumentFacts } from '../core/document.js';
import type { Filter } from '../query/tree.js';
import { type FacetValue, MAX_FACET_VALUES } from './engine.js';

export type LabelField =
  'host' | 'mime' | 'language' | 'year' | 'extension' | 'author' | `attribute:${string}`;

/** A value of a document that can be filtered, counted or grouped by. */
export type Label = readonly [field: LabelField, value: string];

const ATTRIBUTE_FIELD = 'attribute:';

/** Undefined for a built-in field. */
export function attributeNameOf(field: string): string | undefined {
  return field.startsWith(ATTRIBUTE_FIELD) ? field.slice(ATTRIBUTE_FIELD.length) : undefined;
}

export function hostOf(url: string): string {
  return /^[^/]*\/\/(\[[^\]]*\]|[^/:?]*)/.exec(url)?.[1] ?? '';
}

export function reverseHost(host: string): string {
  return host.split('.').reverse().join('.');
}

/** What the `url` filter compares. */
export function addressOf(url: string): string {
  return url.replace(/^[^/]*\/\//, '').toLowerCase();
}

/** Of the file that a URL names, in lower case and without its dot. */
function extensionOf(url: string): string {
  return /^[^/]*\/\/[^/?]*\/[^?]*\.([a-z\d]{1,10})(?:\?|$)/i.exec(url)?.[1].toLowerCase() ?? '';
}

/** Without repeats. Empty values are left out. */
export function labelsOf({ url, mime, language, modified, attributes }: DocumentFacts): Label[] {
  const labels: Label[] = [
    ['host', hostOf(url)],
    ['mime', mime],
    ['language', language],
    ['extension', extensionOf(url)],
  ];
  const authorWords = tokenize(attributes.author?.join(' ') ?? '').map((token) => token.form);
  for (const form of new Set(authorWords)) labels.push(['author', form]);
  if (modified !== undefined) labels.push(['year', String(new Date(modified).getUTCFullYear())]);
  for (const [name, values] of Object.entries(attributes)) {
    for (const value of new Set(values)) labels.push([`attribute:${name}`, value]);
  }
  return labels.filter(([, value]) => value !== '');
}

export function filterAccepts(filter: Filter, value: string): boolean {
  const wanted = filter.value.toLowerCase();
  return filter.isPrefix ? value.toLowerCase().startsWith(wanted) : value.toLowerCase() === wanted;
}

export function compareStrings(first: string, second: string): number {
  if (first === second) return 0;
  return first < second ? -1 : 1;
}

export function commonestValues(counts: ReadonlyMap<string, number>): FacetValue[] {
  return Array.from(counts, ([value, count]) => ({ value, count }))
    .sort((first, second) => second.count - first.count || compareStrings(first.value, second.value))
    .slice(0, MAX_FACET_VALUES);
}
