import { ELEMENT_COUNT, type Element } from './elements.js';
import { Scanner, type Source, TagAttributes, type TokenHandler, toSource } from './scanner.js';

const NO_ATTRIBUTES = new TagAttributes(toSource(''));

export interface HtmlVisitor extends Pick<TokenHandler, 'text' | 'comment'> {
  /** `depth` counts the open elements that are not inline. `attributes` is reused for the next tag. */
  open(element: Element, attributes: TagAttributes, depth: number): void;
  /** Follows every `open`, except that inline elements are closed only as the page has it. */
  close(element: Element, depth: number, hasEndTag: boolean): void;
}

/** Reports a page's elements in order, with missing end tags supplied, in linear time at any depth. */
export function walkHtml(source: Source, visitor: HtmlVisitor): void {
  const nesting = new Nesting(visitor);
  new Scanner(source, nesting).run();
  nesting.closeAll();
}

class Nesting implements TokenHandler {
  private readonly stack: Element[] = [];
  /** By element, so that a stray end tag costs no search of the stack. */
  private readonly openCounts: number[] = new Array(ELEMENT_COUNT).fill(0);

  constructor(private readonly visitor: HtmlVisitor) {}

  startTag(element: Element, attributes: TagAttributes): void {
    // Pages written as XHTML mean `<div/>` and `<script/>` to be empty; but a link still has its text.
    this.open(element, attributes, element.isVoid || (attributes.isSelfClosing && element.name !== 'a'));
  }

  endTag(element: Element): void {
    if (element.layout === 'inline') {
      this.visitor.close(element, this.stack.length, true);
    } else if (this.openCounts[element.id] > 0) {
      while (this.stack[this.stack.length - 1] !== element) this.closeInnermost(false);
      this.closeInnermost(true);
    } else if (element.layout === 'heading' && this.stack.at(-1)?.layout === 'heading') {
      this.closeInnermost(true);
    } else if (element.name === 'p' || element.name === 'br') {
      this.open(element, NO_ATTRIBUTES, true);
    }
  }

  text(start: number, end: number): void {
    this.visitor.text(start, end);
  }

  comment(start: number, end: number): void {
    this.visitor.comment(start, end);
  }

  closeAll(): void {
    while (this.stack.length > 0) this.closeInnermost(false);
  }

  private open(element: Element, attributes: TagAttributes, isEmpty: boolean): void {
    const { stack } = this;
    while (stack.length > 0 && element.ends.includes(stack[stack.length - 1].name)) {
      this.closeInnermost(false);
    }
    this.visitor.open(element, attributes, stack.length);
    if (isEmpty) {
      this.visitor.close(element, stack.length, true);
    } else if (element.layout !== 'inline') {
      stack.push(element);
      this.openCounts[element.id]++;
    }
  }

  private closeInnermost(hasEndTag: boolean): void {
    const element = this.stack.pop();
    if (element === undefined) return;
    this.openCounts[element.id]--;
    this.visitor.close(element, this.stack.length, hasEndTag);
  }
}
