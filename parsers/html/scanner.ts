/** The HTML tokenizer: a page becomes tags, text and comments, as offsets, with no string made unasked. */
import { decodeHTMLAttribute } from 'entities/decode';
import { type Element, elementOf, extendHash, hashOf, LOWER_CASE_BIT } from './elements.js';

const GREATER_THAN = 0x3e;
const LESS_THAN = 0x3c;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const DOUBLE_QUOTE = 0x22;
const SINGLE_QUOTE = 0x27;

const SPACE = 0x20;
const LOWER_A = 0x61;
const LOWER_Z = 0x7a;

function isSpace(code: number): boolean {
  return code <= SPACE;
}

function isLetter(code: number): boolean {
  const lower = code | LOWER_CASE_BIT;
  return lower >= LOWER_A && lower <= LOWER_Z;
}

function endsName(code: number): boolean {
  return code <= GREATER_THAN && (isSpace(code) || code === GREATER_THAN || code === SLASH);
}

/** What is missing is at the end. The stretches are short, so a loop beats the built-in search. */
function indexOf(units: Uint16Array, code: number, start: number): number {
  let index = start;
  while (index < units.length && units[index] !== code) index++;
  return index;
}

/** A page in two forms: a loop reads an array faster than a string, while slices and searches need the string. */
export interface Source {
  readonly html: string;
  readonly units: Uint16Array;
}

/** Nearly every page fits, and a new array for each would keep the garbage collector busy. */
const shared = new Uint16Array(2 ** 19);

/** The units are good until the next call. */
export function toSource(html: string): Source {
  const units = html.length <= shared.length ? shared.subarray(0, html.length) : new Uint16Array(html.length);
  Buffer.from(units.buffer, 0, units.byteLength).write(html, 'utf16le');
  return { html, units };
}

/** The attributes that anything asks for. */
export const ATTRIBUTE = {
  alt: hashOf('alt'),
  ariaHidden: hashOf('aria-hidden'),
  ariaLabel: hashOf('aria-label'),
  class: hashOf('class'),
  content: hashOf('content'),
  data: hashOf('data'),
  dataHref: hashOf('data-href'),
  hidden: hashOf('hidden'),
  href: hashOf('href'),
  httpEquiv: hashOf('http-equiv'),
  id: hashOf('id'),
  lang: hashOf('lang'),
  name: hashOf('name'),
  onclick: hashOf('onclick'),
  property: hashOf('property'),
  rel: hashOf('rel'),
  role: hashOf('role'),
  src: hashOf('src'),
  type: hashOf('type'),
  value: hashOf('value'),
  xlinkHref: hashOf('xlink:href'),
  xmlLang: hashOf('xml:lang'),
};

/** The attributes of the current tag. They stay offsets into the page until they are asked for. */
export class TagAttributes {
  /** The tag ends in `/>`. */
  isSelfClosing = false;
  private readonly html: string;
  private readonly units: Uint16Array;
  private readonly hashes: number[] = [];
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private count = 0;

  constructor({ html, units }: Source) {
    this.html = html;
    this.units = units;
  }

  get isEmpty(): boolean {
    return this.count === 0;
  }

  /** Takes a value of `ATTRIBUTE`. As in browsers, the first of two attributes with one name holds. */
  get(name: number): string | undefined {
    for (let index = 0; index < this.count; index++) {
      if (this.hashes[index] !== name) continue;
      const value = this.html.slice(this.starts[index], this.ends[index]);
      return value.includes('&') ? decodeHTMLAttribute(value) : value;
    }
    return undefined;
  }

  has(name: number): boolean {
    return this.get(name) !== undefined;
  }

  /** Reads on from the end of a tag's name. Returns the offset of its `>`, or past the end of the page. */
  read(start: number): number {
    const { units } = this;
    this.count = 0;
    this.isSelfClosing = false;
    let index = start;
    while (index < units.length) {
      const code = units[index];
      if (code === GREATER_THAN) break;
      this.isSelfClosing = code === SLASH;
      index = endsName(code) ? index + 1 : this.readAttribute(index);
    }
    return index;
  }

  private readAttribute(start: number): number {
    const { units } = this;
    let hash = extendHash(0, units[start]);
    let index = start + 1;
    for (; index < units.length; index++) {
      const code = units[index];
      if (code === EQUALS || endsName(code)) break;
      hash = extendHash(hash, code);
    }
    index = this.skipSpaces(index);
    if (units[index] === EQUALS) return this.readValue(hash, this.skipSpaces(index + 1));
    this.add(hash, index, index);
    return index;
  }

  private readValue(hash: number, start: number): number {
    const { units } = this;
    const first = units[start];
    if (first === DOUBLE_QUOTE || first === SINGLE_QUOTE) {
      const quote = indexOf(units, first, start + 1);
      this.add(hash, start + 1, quote);
      return quote + 1;
    }
    let end = start;
    while (end < units.length && !isSpace(units[end]) && units[end] !== GREATER_THAN) end++;
    this.add(hash, start, end);
    return end;
  }

  private skipSpaces(start: number): number {
    let index = start;
    while (index < this.units.length && isSpace(this.units[index])) index++;
    return index;
  }

  private add(hash: number, start: number, end: number): void {
    this.hashes[this.count] = hash;
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }
}

const COMMENT_START = '<!--';
/** Searched from the first hyphen, since `<!-->` is a whole comment. */
const COMMENT_END = /--!?>/g;

/** Offsets are into the page, and entities are not decoded. */
export interface TokenHandler {
  /** `attributes` is reused for the next tag. */
  startTag(element: Element, attributes: TagAttributes): void;
  endTag(element: Element): void;
  text(start: number, end: number): void;
  comment(start: number, end: number): void;
}

/**
 * Splits a page into tags, text and comments as the HTML standard does, and reports the tags of known
 * elements. This is the hottest loop of indexing: htmlparser2's tokenizer, which takes a step for every
 * character, costs as much as all the rest of the extractor. Tests compare the two.
 */
export class Scanner {
  private readonly html: string;
  private readonly units: Uint16Array;
  private readonly attributes: TagAttributes;

  constructor(
    source: Source,
    private readonly handler: TokenHandler,
  ) {
    this.html = source.html;
    this.units = source.units;
    this.attributes = new TagAttributes(source);
  }

  run(): void {
    const { units } = this;
    let index = 0;
    while (index < units.length) {
      index = units[index] === LESS_THAN ? this.readMarkup(index) : this.readText(index);
    }
  }

  // Each of these reads one token, and returns the offset after it.

  private readText(start: number): number {
    const end = indexOf(this.units, LESS_THAN, start + 1);
    this.handler.text(start, end);
    return end;
  }

  private readMarkup(start: number): number {
    const { units } = this;
    const next = units[start + 1];
    if (isLetter(next)) return this.readTag(start + 1, false);
    if (next === SLASH && isLetter(units[start + 2])) return this.readTag(start + 2, true);
    if (this.html.startsWith(COMMENT_START, start)) return this.readComment(start);
    const isDeclaration = /[!?/]/.test(this.html.charAt(start + 1));
    return isDeclaration ? indexOf(this.units, GREATER_THAN, start) + 1 : this.readText(start);
  }

  private readTag(nameStart: number, isEndTag: boolean): number {
    const { units, attributes } = this;
    let hash = 0;
    let index = nameStart;
    for (; index < units.length; index++) {
      const code = units[index];
      if (endsName(code)) break;
      hash = extendHash(hash, code);
    }
    const end = attributes.read(index) + 1;
    const element = elementOf(hash);
    if (element === undefined || end > units.length) return end;
    if (isEndTag) {
      this.handler.endTag(element);
      return end;
    }
    this.handler.startTag(element, attributes);
    return element.rawTextEnd && !attributes.isSelfClosing ? this.readRawText(end, element.rawTextEnd) : end;
  }

  private readRawText(start: number, endTag: RegExp): number {
    const end = this.search(endTag, start);
    if (end > start) this.handler.text(start, end);
    return end;
  }

  private readComment(start: number): number {
    const end = this.search(COMMENT_END, start + '<!'.length);
    this.handler.comment(start + COMMENT_START.length, end);
    return indexOf(this.units, GREATER_THAN, end) + 1;
  }

  private search(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.exec(this.html)?.index ?? this.units.length;
  }
}
