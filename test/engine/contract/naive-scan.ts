import type { IndexDocument } from '../../../src/core/document.js';
import { prefixCovers } from '../../../src/core/url-prefix.js';
import type { Facets } from '../../../src/engine/engine.js';
import type { Scope } from '../../../src/engine/principal.js';
import type { FilterField, Query } from '../../../src/query/tree.js';
import { placesOf, tokensOf } from './naive-places.js';

export interface Match {
  readonly document: IndexDocument;
  readonly area: string;
}

function areaOf(url: string, scope: Scope) {
  const covering = scope.filter((area) => prefixCovers(area.prefix, url));
  return covering.sort((a, b) => b.prefix.length - a.prefix.length)[0];
}

export function valuesOf({ document, area }: Match, field: FilterField | 'year'): readonly string[] {
  const { hostname, pathname } = new URL(document.url);
  const single = {
    url: document.url.replace(/^\w+:\/\//, ''),
    host: hostname,
    rhost: hostname.split('.').reverse().join('.'),
    mime: document.mime,
    language: document.language,
    area,
    extension: /\.(\w+)$/.exec(pathname)?.[1] ?? '',
    year: document.modified === undefined ? '' : String(new Date(document.modified).getUTCFullYear()),
  };
  if (field === 'author') return (document.attributes.author ?? []).flatMap((name) => name.split(' '));
  if (field in single) return [single[field]].filter((value) => value !== '');
  return document.attributes[field.slice('attribute:'.length)] ?? [];
}

function matches(query: Query, match: Match, tokens): boolean {
  const holds = (child: Query) => matches(child, match, tokens);
  const { modified } = match.document;
  switch (query.kind) {
    case 'group': {
      const needsOptional = query.required.length === 0 && query.optional.length > 0;
      if (needsOptional && !query.optional.some(holds)) return false;
      return query.required.every(holds) && !query.excluded.some(holds);
    }
    case 'weighted':
      return holds(query.child);
    case 'date':
      return modified !== undefined && modified >= query.from && modified <= query.to;
    case 'filter': {
      const wanted = query.value.toLowerCase();
      const values = valuesOf(match, query.field).map((value) => value.toLowerCase());
      return values.some((value) => (query.isPrefix ? value.startsWith(wanted) : value === wanted));
    }
    default:
      return placesOf(query, tokens).length > 0;
  }
}

/** What an index should hold, searched by looking at every document. */
export class NaiveIndex {
  readonly documents = new Map<string, IndexDocument>();
  readonly linkTexts = new Map<string, readonly string[]>();

  scan(query: Query, scope: Scope): Match[] {
    return [...this.documents.values()].flatMap((document) => {
      const area = areaOf(document.url, scope);
      if (!area?.isVisible) return [];
      const match = { document, area: area.name };
      return matches(query, match, tokensOf(document, this.linkTexts.get(document.url) ?? [])) ? [match] : [];
    });
  }
}

export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function facetsOf(found: readonly Match[]): Facets {
  const names = new Set(found.flatMap(({ document }) => Object.keys(document.attributes)));
  const fields = ['area', 'mime', 'language', 'year', ...[...names].map((name) => `attribute:${name}`)];
  const facets = fields.map((field) => {
    const values = found.flatMap((match) => valuesOf(match, field));
    const counted = [...new Set(values)].map((value) => ({
      value,
      count: values.filter((other) => other === value).length,
    }));
    return [field, counted.sort((a, b) => b.count - a.count || compareText(a.value, b.value))];
  });
  return Object.fromEntries(facets.filter(([, counted]) => counted.length > 0));
}
