import { decodeText } from '../decode.js';
import { checkNesting } from '../failures.js';
import { XmlScanner } from './scanner.js';

const NO_ATTRIBUTES = {};

export type XmlAttributes = Readonly<Record<string, string>>;

export interface XmlVisitor {
  /** Otherwise names come without their prefixes, which differ between the programs that write OOXML. */
  readonly keepsPrefixes?: boolean;
  /** Elements that are passed over with all that is in them. */
  readonly skipped?: ReadonlySet<string>;
  /** If given, only these elements have their attributes read, which saves much time. */
  readonly withAttributes?: ReadonlySet<string>;
  open?(name: string, attributes: XmlAttributes): void;
  /** May come in several pieces. */
  text?(text: string): void;
  /** `isImplied` if it has no end tag of its own, as where a file is cut short. */
  close?(name: string, isImplied: boolean): void;
  /** So that a huge part is not read to its end for nothing. */
  isDone?(): boolean;
}

/** Every element that is opened is closed, whether or not the document is well-formed. */
export function walkXml(bytes: Buffer, visitor: XmlVisitor): void {
  const scanner = new XmlScanner(toUtf8(bytes));
  const { keepsPrefixes, skipped, withAttributes } = visitor;
  const openNames: string[] = [];
  /** How many elements are open around the one that is being skipped. */
  let skippedAt = Number.POSITIVE_INFINITY;

  function open(name: string): void {
    const depth = openNames.length;
    checkNesting(openNames.push(name));
    if (depth > skippedAt) return;
    if (skipped?.has(name)) skippedAt = depth;
    else visitor.open?.(name, withAttributes?.has(name) === false ? NO_ATTRIBUTES : scanner.attributes());
  }

  function closeDownTo(depth: number, hasEndTag: boolean): void {
    while (openNames.length > depth) {
      const name = openNames.pop() ?? '';
      if (openNames.length < skippedAt) visitor.close?.(name, !hasEndTag || openNames.length > depth);
      else if (openNames.length === skippedAt) skippedAt = Number.POSITIVE_INFINITY;
    }
  }

  for (let token = scanner.next(); token !== 'done' && !visitor.isDone?.(); token = scanner.next()) {
    if (token === 'text') {
      if (openNames.length <= skippedAt) visitor.text?.(scanner.text());
      continue;
    }
    const name = keepsPrefixes ? scanner.name.qualified : scanner.name.local;
    if (token !== 'end') open(name);
    if (token === 'start') continue;
    const depth = openNames.at(-1) === name ? openNames.length - 1 : openNames.lastIndexOf(name);
    if (depth >= 0) closeDownTo(depth, true);
  }
  closeDownTo(0, false);
}

/** The packages allow UTF-8, and UTF-16 with a byte-order mark. */
function toUtf8(bytes: Buffer): Buffer {
  const hasUtf16Mark = bytes[0] === 0xff || bytes[0] === 0xfe;
  return hasUtf16Mark ? Buffer.from(decodeText(bytes).text) : bytes;
}

/** The value of an attribute that has a prefix, whichever it is. */
export function prefixed(attributes: XmlAttributes, name: string): string | undefined {
  for (const key in attributes) {
    if (key.endsWith(name) && key.at(-name.length - 1) === ':') return attributes[key];
  }
  return undefined;
}

/** The attributes of every element with this name, in order. */
export function findElements(bytes: Buffer, wanted: string): XmlAttributes[] {
  const found: XmlAttributes[] = [];
  walkXml(bytes, {
    withAttributes: new Set([wanted]),
    open(name, attributes) {
      if (name === wanted) found.push(attributes);
    },
  });
  return found;
}
