/**
 * What engines index of a document besides its words. Each field is declared here once, with how it comes
 * from the document. Engines store keyword fields by name, so a new one needs no change to them or to
 * their formats: documents that were written earlier just have no value.
 *
 *     labelsOf({ url: 'https://wiki.test/a', mime: 'text/html', ... }) // [['host', 'wiki.test'], ['mime', 'text/html'], ...]
 */
import { createHash } from 'node:crypto';
import { tokenize } from '../analysis/tokens.js';
import type { DocumentFacts, IndexDocument } from '../core/document.js';
import type { Filter } from '../query/tree.js';
import type { FacetValue } from './engine.js';

/** A field of whole values, which filters compare in any letter case. */
export interface KeywordField {
  readonly name: string;
  /** Searches count its values among their matches. */
  readonly isFacet: boolean;
  valuesOf(document: DocumentFacts): readonly string[];
}

export const KEYWORD_FIELDS: KeywordField[] = [
  { name: 'host', isFacet: false, valuesOf: ({ url }) => [hostOf(url)] },
  { name: 'mime', isFacet: true, valuesOf: ({ mime }) => [mime] },
  { name: 'language', isFacet: true, valuesOf: ({ language }) => [language] },
  { name: 'year', isFacet: true, valuesOf: ({ modified }) => yearsOf(modified) },
  { name: 'extension', isFacet: false, valuesOf: ({ url }) => [extensionOf(url)] },
  { name: 'author', isFacet: false, valuesOf: ({ attributes }) => formsOf(attributes.author) },
];

/** One value of a keyword field, or of an attribute, whose field is `attribute:NAME`. */
export type Label = readonly [field: string, value: string];

const ATTRIBUTE_FIELD = 'attribute:';

/** Without repeats. Empty values are left out. */
export function labelsOf(document: DocumentFacts): Label[] {
  const labels: Label[] = [];
  const add = (field: string, values: readonly string[]) => {
    for (const value of new Set(values)) if (value !== '') labels.push([field, value]);
  };
  for (const { name, valuesOf } of KEYWORD_FIELDS) add(name, valuesOf(document));
  for (const [name, values] of Object.entries(document.attributes)) add(ATTRIBUTE_FIELD + name, values);
  return labels;
}

/** Undefined for a built-in field. */
export function attributeNameOf(field: string): string | undefined {
  return field.startsWith(ATTRIBUTE_FIELD) ? field.slice(ATTRIBUTE_FIELD.length) : undefined;
}

export function isFacetField(field: string): boolean {
  return KEYWORD_FIELDS.find(({ name }) => name === field)?.isFacet ?? field.startsWith(ATTRIBUTE_FIELD);
}

function yearsOf(time: number | undefined): string[] {
  return time === undefined ? [] : [String(new Date(time).getUTCFullYear())];
}

/** Of the file that a URL names, in lower case and without its dot. */
function extensionOf(url: string): string {
  return /^[^/]*\/\/[^/?]*\/[^?]*\.([a-z\d]{1,10})(?:\?|$)/i.exec(url)?.[1].toLowerCase() ?? '';
}

function formsOf(texts: readonly string[] | undefined): string[] {
  return texts ? tokenize(texts.join(' ')).map((token) => token.form) : [];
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

const COPY_KEY_BYTES = 12;
const MESSAGE_TYPES = /^(message\/|application\/vnd\.ms-outlook$)/;

/**
 * Equal for copies: documents with the same text. Records and messages often share a stock text, so they
 * need the same title too. Empty for a document with no text, which is a copy of nothing.
 */
export function copyKeyOf({ text, title, mime, isRecord }: IndexDocument): string {
  const trimmed = text.trim();
  if (trimmed === '') return '';
  // Turning the text into UTF-8 would take longer than hashing it.
  const hash = createHash('sha256').update(trimmed, 'utf16le');
  if (isRecord || MESSAGE_TYPES.test(mime)) hash.update(`\0${title}`);
  return hash.digest().toString('base64url', 0, COPY_KEY_BYTES);
}

const MAX_LEADING_HEADINGS = 8;
const MAX_HEADING_LENGTH = 100;

/** The headings that `IndexSearcher.listTitles` gives for a document. */
export function leadingHeadingsOf({ title, text, headings, noSnippet }: IndexDocument): string[] {
  if (noSnippet) return [];
  const leading = new Set<string>();
  for (const [start, end] of headings) {
    if (leading.size === MAX_LEADING_HEADINGS) break;
    if (end - start > MAX_HEADING_LENGTH) continue;
    const heading = text.slice(start, end).replaceAll('\n', ' ').trim();
    if (heading !== '' && heading !== title) leading.add(heading);
  }
  return [...leading];
}

export function filterAccepts(filter: Filter, value: string): boolean {
  const wanted = filter.value.toLowerCase();
  return filter.isPrefix ? value.toLowerCase().startsWith(wanted) : value.toLowerCase() === wanted;
}

export function compareStrings(first: string, second: string): number {
  if (first === second) return 0;
  return first < second ? -1 : 1;
}

/** The commonest first, and ties by value. */
export function compareFacetValues(first: FacetValue, second: FacetValue): number {
  return second.count - first.count || compareStrings(first.value, second.value);
}
