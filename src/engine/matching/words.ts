/** The words of a query tree. */
import type { Phrase, Positional, Query, Word } from '../../query/tree.js';

/** Equal for words that stand for the same terms, whatever their zones. */
export function wordKey({ match, form }: Word): string {
  return `${match} ${form}`;
}

/** Each with the phrase's zone. */
export function wordsOfPhrase({ words, zone }: Phrase): Word[] {
  return words.filter((word) => word !== null).map((word) => (word.zone === zone ? word : { ...word, zone }));
}

/** Every word in the query, excluded ones too. */
export function wordsOf(query: Query): Word[] {
  switch (query.kind) {
    case 'word':
      return [query];
    case 'phrase':
      return wordsOfPhrase(query);
    case 'either':
      return query.alternatives.flatMap(wordsOf);
    case 'near':
      return [...wordsOf(query.left), ...wordsOf(query.right)];
    case 'group':
      return [...query.required, ...query.optional, ...query.excluded].flatMap(wordsOf);
    case 'weighted':
      return wordsOf(query.child);
    case 'filter':
    case 'date':
    case 'documents':
      return [];
  }
}

/** The node without its zones if all of it asks for link text, so that it can run on that text alone. */
export function asLinkTextQuery(node: Positional): Positional | undefined {
  switch (node.kind) {
    case 'word':
    case 'phrase':
      return node.zone === 'anchor' ? { ...node, zone: undefined } : undefined;
    case 'either': {
      const alternatives = node.alternatives.flatMap((alternative) => asLinkTextQuery(alternative) ?? []);
      return alternatives.length === node.alternatives.length ? { ...node, alternatives } : undefined;
    }
    case 'near': {
      const left = asLinkTextQuery(node.left);
      const right = left && asLinkTextQuery(node.right);
      return left && right && { ...node, left, right };
    }
  }
}
