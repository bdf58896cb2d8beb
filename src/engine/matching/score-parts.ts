import type { Positional } from '../../query/tree.js';

/** The names of the score parts that no query node accounts for. */
export const STATIC_PART = 'links and depth';
export const CLOSENESS_PART = 'closeness';
export const OPENING_PART = 'opens a sentence';
export const RERANK_PART = 'related words';

/** Names a score part after its node, about as it would be typed. */
export function describeNode(node: Positional): string {
  switch (node.kind) {
    case 'word': {
      const { form } = node;
      const typed = {
        lemma: form,
        exact: `!${form}`,
        prefix: `${form}*`,
        suffix: `*${form}`,
        key: `variant ${form}`,
      }[node.match];
      return node.zone ? `${node.zone}:${typed}` : typed;
    }
    case 'phrase': {
      const typed = `"${node.words.map((word) => word?.form ?? '*').join(' ')}"`;
      return node.zone ? `${node.zone}:${typed}` : typed;
    }
    case 'either':
      return `(${node.alternatives.map(describeNode).join(' | ')})`;
    case 'near': {
      const operator = `${node.negated ? '~' : ''}${node.unit === 'sentence' ? '&&' : ''}/(${node.min} ${node.max})`;
      return `(${describeNode(node.left)} ${operator} ${describeNode(node.right)})`;
    }
  }
}
