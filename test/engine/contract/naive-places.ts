import type { IndexDocument } from '../../../src/core/document.js';
import type { Near, Phrase, Positional, QueryZone, Word } from '../../../src/query/tree.js';
import { areFormsOfOneWord, FORMS_BY_KEY } from './vocabulary.js';

// The meaning of the positional nodes, spelled out with no thought for speed. It shares no code
// with the engines, and reads only the plain text that the random documents hold.

interface Token {
  readonly form: string;
  readonly zone: QueryZone | 'path';
  readonly block: number;
  readonly sentence: number;
}

/** Indexes into the tokens, both inside. */
interface Place {
  readonly first: number;
  readonly last: number;
}

export function tokensOf(document: IndexDocument, linkTexts: readonly string[]): Token[] {
  const blocks = [
    { zone: 'title', text: document.title },
    { zone: 'description', text: document.description },
    ...[document.path, ...(document.attributes.author ?? [])].map((text) => ({ zone: 'path', text })),
    ...[...document.text.matchAll(/.+/g)].map((line) => ({
      zone: document.headings.some(([start]) => start === line.index) ? 'heading' : 'text',
      text: line[0],
    })),
    ...linkTexts.map((text) => ({ zone: 'anchor', text })),
  ];
  const sentences = blocks.flatMap(({ zone, text }, block) =>
    (text.match(/[^!]+/g) ?? []).map((words) => ({
      zone,
      block,
      forms: words.trim().toLowerCase().split(' '),
    })),
  );
  return sentences.flatMap(({ zone, block, forms }, sentence) =>
    forms.map((form) => ({ form, zone, block, sentence })),
  );
}

function isInZone(token: Token, zone: QueryZone | undefined): boolean {
  if (zone === undefined) return token.zone !== 'anchor';
  return token.zone === zone || (zone === 'text' && token.zone === 'heading');
}

function isWord(token: Token, word: Word): boolean {
  if (word.match === 'prefix') return token.form.startsWith(word.form);
  if (word.match === 'suffix') return token.form.endsWith(word.form);
  if (word.match === 'key') return FORMS_BY_KEY[word.form].includes(token.form);
  return word.match === 'exact' ? token.form === word.form : areFormsOfOneWord(token.form, word.form);
}

function phrasePlaces({ words, zone }: Pick<Phrase, 'words' | 'zone'>, tokens: Token[]): Place[] {
  return tokens.flatMap((start, first) => {
    const isHere = words.every((word, offset) => {
      const token = tokens[first + offset];
      return token?.block === start.block && (word === null || isWord(token, word));
    });
    return isHere && isInZone(start, zone) ? [{ first, last: first + words.length - 1 }] : [];
  });
}

function isAllInLinkText(node: Positional): boolean {
  if (node.kind === 'either') return node.alternatives.every(isAllInLinkText);
  if (node.kind === 'near') return isAllInLinkText(node.left) && isAllInLinkText(node.right);
  return node.zone === 'anchor';
}

function distance(near: Near, left: Place, right: Place, tokens: Token[]): number | undefined {
  if (near.unit === 'sentence') return tokens[right.first].sentence - tokens[left.first].sentence;

  const sentences = new Set(
    [left.first, left.last, right.first, right.last].map((at) => tokens[at].sentence),
  );
  if (sentences.size > 1) return undefined;
  if (right.first > left.last) return right.first - left.last;
  return right.last < left.first ? right.last - left.first : undefined;
}

function nearPlaces(near: Near, allTokens: Token[]): Place[] {
  // Link text comes last, so leaving it out keeps the other indexes.
  const tokens = isAllInLinkText(near) ? allTokens : allTokens.filter((token) => token.zone !== 'anchor');
  const lefts = placesOf(near.left, tokens);
  const rights = placesOf(near.right, tokens);
  const areNear = (left: Place, right: Place) => {
    const apart = distance(near, left, right, tokens);
    return apart !== undefined && apart >= near.min && apart <= near.max;
  };
  if (near.negated) return lefts.filter((left) => !rights.some((right) => areNear(left, right)));
  return rights.filter((right) => lefts.some((left) => areNear(left, right)));
}

export function placesOf(node: Positional, tokens: Token[]): Place[] {
  switch (node.kind) {
    case 'word':
      return phrasePlaces({ words: [node], zone: node.zone }, tokens);
    case 'phrase':
      return phrasePlaces(node, tokens);
    case 'either':
      return node.alternatives.flatMap((alternative) => placesOf(alternative, tokens));
    case 'near':
      return nearPlaces(node, tokens);
  }
}
