import { compile } from '../../src/query/compile.js';
import { parseQuery } from '../../src/query/parse.js';
import type { Query } from '../../src/query/tree.js';

/** A tree in a short notation that leaves no doubt about its shape. */
export function show(query: Query): string {
  const zone = 'zone' in query && query.zone ? `${query.zone}:` : '';
  switch (query.kind) {
    case 'word':
      return (
        zone +
        { lemma: query.form, exact: `!${query.form}`, prefix: `${query.form}*`, suffix: `*${query.form}` }[
          query.match
        ]
      );
    case 'phrase':
      return `${zone}[${query.words.map((word) => (word ? show(word) : '_')).join(' ')}]`;
    case 'either':
      return `either(${query.alternatives.map(show).join(' ')})`;
    case 'near': {
      const name = `${query.negated ? 'no-' : ''}${query.unit}`;
      return `${name}(${show(query.left)} ${query.min}..${query.max} ${show(query.right)})`;
    }
    case 'group': {
      if (query.optional.length > 0) return `any(${query.optional.map(show).join(' ')})`;
      const excluded = query.excluded.map((child) => `-${show(child)}`);
      return `all(${[...query.required.map(show), ...excluded].join(' ')})`;
    }
    case 'weighted':
      return `${query.weight}*${show(query.child)}`;
    case 'filter':
      return `${query.field}${query.isPrefix ? '^' : '='}${query.value}`;
    case 'date':
      return `date(${[query.from, query.to].map((time) => new Date(time).toISOString()).join(' ')})`;
  }
}

const AREAS = [{ prefix: 'file:///srv/share/', displayPrefix: 'S:\\' }];

export function read(text: string, attributes = ['department', 'author']): string {
  const root = parseQuery(text, new Set(attributes), AREAS);
  return root ? show(compile(root)) : 'nothing';
}
