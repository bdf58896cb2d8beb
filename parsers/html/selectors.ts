import { load } from 'cheerio';
import { UnreadableError } from '../document.js';
import { toSource } from './scanner.js';
import { walkHtml } from './walk.js';

/** Building a tree takes time that grows with the square of its depth. Browsers stop at 512. */
const MAX_DEPTH = 1000;
const TEXT_NODE = 3;
/** Attributes that are read as text. */
const SPOKEN = ['alt', 'aria-label'];

export interface Selection {
  /** The page with only the wanted text left in it. All its elements, and so its links, remain. */
  readonly html: string;
  /** `Content` matched something, so the rest of the text is gone. */
  readonly hasContent: boolean;
}

/** Applies an area's `Content` and `Remove` to the tree that a browser would build. */
export function applySelectors(
  html: string,
  content: readonly string[],
  remove: readonly string[],
): Selection {
  refuseDeepNesting(html);
  const $ = load(html, { scriptingEnabled: false });
  const matching = (selectors: readonly string[]) =>
    new Set<unknown>(selectors.flatMap((selector) => $.root().find(selector).toArray()));
  const wanted = matching(content);
  const removed = matching(remove);
  const hasContent = wanted.size > 0;

  type Node = ReturnType<typeof $.root>[number]['children'][number];
  function blankOut(node: Node, isInWanted: boolean, isInRemoved: boolean): void {
    const isWanted = isInWanted || wanted.has(node);
    const isRemoved = isInRemoved || removed.has(node);
    if (node.nodeType === TEXT_NODE && (isRemoved || !isWanted)) node.data = ' ';
    if ('attribs' in node && (isRemoved || !isWanted)) for (const name of SPOKEN) delete node.attribs[name];
    if (!('children' in node) || ('name' in node && node.name === 'title')) return;
    for (const child of node.children) blankOut(child, isWanted, isRemoved);
  }
  blankOut($.root()[0], !hasContent, false);
  return { html: $.html(), hasContent };
}

function refuseDeepNesting(html: string): void {
  const ignore = () => {};
  walkHtml(toSource(html), {
    open(_element, _attributes, depth) {
      if (depth <= MAX_DEPTH) return;
      throw new UnreadableError(
        'too-large',
        `it nests deeper than the ${MAX_DEPTH} levels that selectors allow`,
      );
    },
    close: ignore,
    text: ignore,
    comment: ignore,
  });
}
