// Office XML is mostly markup that nobody reads. Scanning its bytes, and making strings only of what
// is asked for, is several times as fast as a general parser. No declared entity is ever expanded.
import { decodeXML } from 'entities/decode';

const [LESS, GREATER, SLASH, EQUALS, QUOTE, APOSTROPHE, BANG, QUESTION, BRACKET, SPACE, AMPERSAND] =
  Buffer.from('<>/="\'!?[ &');
const FIRST_NON_ASCII = 0x80;
/** Up to this length, a loop makes a string sooner than a call out of JavaScript does. */
const SHORT_TEXT = 12;
const NAME_CACHE_SIZE = 4096;

export type XmlToken = 'start' | 'empty' | 'end' | 'text' | 'done';

export interface XmlName {
  readonly qualified: string;
  /** Without its prefix. */
  readonly local: string;
  readonly bytes: Uint8Array;
}

/** Names repeat, so each is made once. A name takes the place of another with the same hash. */
const names = new Array<XmlName | undefined>(NAME_CACHE_SIZE).fill(undefined);

/** Steps through UTF-8 XML. Stray `<` and `&` are text, and a tag that never ends is dropped. */
export class XmlScanner {
  /** That of the last tag. */
  name: XmlName = { qualified: '', local: '', bytes: new Uint8Array() };
  private at = 0;
  /** The last text, or the attributes of the last tag. */
  private start = 0;
  private end = 0;
  private isLiteral = false;

  constructor(private readonly bytes: Buffer) {}

  next(): XmlToken {
    const { bytes } = this;
    while (this.at < bytes.length) {
      const second = bytes[this.at + 1];
      if (bytes[this.at] !== LESS || second <= SPACE || second === EQUALS) return this.scanText();
      if (second !== BANG && second !== QUESTION) return this.scanTag(second === SLASH);
      if (this.scanSection('<![CDATA[', ']]>')) return 'text';
      if (!this.scanSection('<!--', '-->') && !this.scanSection('<?', '>')) this.skipDeclaration();
    }
    return 'done';
  }

  text(): string {
    const { bytes, start, end } = this;
    return this.isLiteral ? bytes.toString('utf8', start, end) : this.decode(start, end);
  }

  attributes(): Record<string, string> {
    const { bytes, end } = this;
    const attributes: Record<string, string> = {};
    let at = this.start;
    while (at < end) {
      while (at < end && bytes[at] <= SPACE) at++;
      const nameStart = at;
      while (at < end && bytes[at] > SPACE && bytes[at] !== EQUALS) at++;
      const nameEnd = at;
      while (at < end && bytes[at] !== QUOTE && bytes[at] !== APOSTROPHE) at++;
      if (at >= end) break;
      const valueEnd = this.find(bytes[at], at + 1, end);
      attributes[this.nameAt(nameStart, nameEnd).qualified] = this.decode(at + 1, valueEnd);
      at = valueEnd + 1;
    }
    return attributes;
  }

  private scanText(): XmlToken {
    this.start = this.at;
    this.end = this.at = this.find(LESS, this.at + 1, this.bytes.length);
    this.isLiteral = false;
    return 'text';
  }

  private scanTag(isEnd: boolean): XmlToken {
    const { bytes } = this;
    const { length } = bytes;
    const nameStart = this.at + (isEnd ? 2 : 1);
    let at = nameStart;
    while (at < length && bytes[at] > SPACE && bytes[at] !== GREATER && bytes[at] !== SLASH) at++;
    this.start = at;
    for (; at < length && bytes[at] !== GREATER; at++) {
      if (bytes[at] === QUOTE || bytes[at] === APOSTROPHE) at = this.find(bytes[at], at + 1, length);
    }
    this.end = at;
    this.at = at + 1;
    if (at >= length) return 'done';
    this.name = this.nameAt(nameStart, this.start);
    if (isEnd) return 'end';
    return bytes[at - 1] === SLASH ? 'empty' : 'start';
  }

  private scanSection(opening: string, closing: string): boolean {
    const { bytes, at } = this;
    if (bytes.toString('latin1', at, at + opening.length) !== opening) return false;
    this.start = at + opening.length;
    const end = bytes.indexOf(closing, this.start);
    this.end = end < 0 ? bytes.length : end;
    this.at = this.end + closing.length;
    this.isLiteral = true;
    return true;
  }

  /** A doctype's bracket opens a list of further declarations, each of which is skipped in its turn. */
  private skipDeclaration(): void {
    const { bytes } = this;
    let { at } = this;
    for (; at < bytes.length && bytes[at] !== GREATER && bytes[at] !== BRACKET; at++) {
      if (bytes[at] === QUOTE || bytes[at] === APOSTROPHE) at = this.find(bytes[at], at + 1, bytes.length);
    }
    this.at = at + 1;
  }

  private find(byte: number, start: number, end: number): number {
    const { bytes } = this;
    let at = start;
    while (at < end && bytes[at] !== byte) at++;
    return at;
  }

  private decode(start: number, end: number): string {
    const { bytes } = this;
    if (end - start <= SHORT_TEXT) {
      let text = '';
      let at = start;
      while (at < end && bytes[at] < FIRST_NON_ASCII && bytes[at] !== AMPERSAND) {
        text += String.fromCharCode(bytes[at++]);
      }
      if (at >= end) return text;
    }
    const text = bytes.toString('utf8', start, end);
    return text.includes('&') ? decodeXML(text) : text;
  }

  private nameAt(start: number, end: number): XmlName {
    const { bytes } = this;
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]) | 0;
    const slot = hash & (NAME_CACHE_SIZE - 1);
    const known = names[slot];
    if (known && this.holds(known.bytes, start, end)) return known;
    const qualified = bytes.toString('utf8', start, end);
    const local = qualified.slice(qualified.indexOf(':') + 1);
    const name = { qualified, local, bytes: new Uint8Array(bytes.subarray(start, end)) };
    names[slot] = name;
    return name;
  }

  private holds(expected: Uint8Array, start: number, end: number): boolean {
    if (expected.length !== end - start) return false;
    for (let index = 0; index < expected.length; index++) {
      if (this.bytes[start + index] !== expected[index]) return false;
    }
    return true;
  }
}
