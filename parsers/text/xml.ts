import { decodeText } from '../decode.js';
import { extractHtml } from '../html/extract.js';
import type { Parser } from '../parser.js';
import type { ParseLimits } from '../settings.js';
import { TextBuilder } from '../text-builder.js';
import { walkXml, type XmlAttributes, type XmlVisitor } from '../xml/walk.js';

/** Nothing says which elements of an unknown vocabulary are inline, but these names nearly always are. */
const INLINE = new Set(['b', 'i', 'u', 'em', 'strong', 'emphasis', 'span', 'sub', 'sup', 'font']);
/** Word's own XML splits words into runs. Only paragraphs and these elements part them. */
const WORD_GAPS = new Set(['tab', 'br', 'cr']);
const WORD_ROOT = /<(?:w:wordDocument|pkg:package)\s/;
const ROOT_SEARCH_LENGTH = 2048;
const SKIPPED = new Set(['binData', 'binaryData', 'instrText', 'delText', 'Styles']);

/** Attributes that are about the markup, or hold what nobody searches for. */
const TECHNICAL_ATTRIBUTE = /:|^(?:xmlns|version|class|style|type|rel)$/;
const ESCAPED_HTML = /<\/(?:p|a|b|div|span|li)>|<br\s*\/?>/i;
/** An embedded file: a long stretch of Base64, on one line or on several. */
const BASE64 = /^\s*[\w+/]{60}[\w+/\r\n]{200}/;

/** Any XML, well-formed or not. Entities that a document defines itself are never expanded. */
export const parseXml: Parser = (bytes, context) => {
  const { text, charset } = decodeText(bytes, { charset: context.charset, markup: true });
  const builder = new TextBuilder(context.limits.textLength);
  const isWord = WORD_ROOT.test(text.slice(0, ROOT_SEARCH_LENGTH));
  const visitor = isWord ? wordVisitor(builder) : new AnyXmlVisitor(builder, context.limits);
  walkXml(Buffer.from(withoutDoctype(text)), visitor);
  return { ...builder.finish(), title: visitor instanceof AnyXmlVisitor ? visitor.title : '', charset };
};

/** The tokenizer would take the declarations in a doctype for text. */
function withoutDoctype(xml: string): string {
  const start = /<!DOCTYPE[^>[]*\[/.exec(xml.slice(0, ROOT_SEARCH_LENGTH))?.index;
  const end = start === undefined ? -1 : xml.indexOf(']>', start);
  return end === -1 ? xml : xml.slice(end + ']>'.length);
}

function wordVisitor(builder: TextBuilder): XmlVisitor {
  let isInText = false;
  return {
    skipped: SKIPPED,
    open(name) {
      isInText = name === 't';
    },
    text(text) {
      if (isInText) builder.add(text);
    },
    close(name) {
      isInText = false;
      if (name === 'p') builder.endBlock();
      else if (WORD_GAPS.has(name)) builder.endWord();
    },
  };
}

/** An element is a block, unless it stands in the running text of its parent. */
class AnyXmlVisitor implements XmlVisitor {
  readonly skipped = SKIPPED;
  private readonly titles: { readonly depth: number; readonly text: string }[] = [];
  /** For each open element, whether text has come in it or around it. */
  private readonly inProse = [false];
  private pending = '';

  constructor(
    private readonly builder: TextBuilder,
    private readonly limits: ParseLimits,
  ) {}

  /** The first `<title>`, unless others as deep show it to be that of one record among many. */
  get title(): string {
    const [first, ...others] = this.titles;
    return first && others.every(({ depth }) => depth > first.depth) ? first.text : '';
  }

  open(name: string, attributes: XmlAttributes): void {
    this.flush();
    const isInProse = this.inProse.at(-1) === true;
    this.inProse.push(isInProse);
    this.part(name, isInProse);
    if (isInProse || INLINE.has(name)) return;
    for (const [key, value] of Object.entries(attributes)) {
      if (!TECHNICAL_ATTRIBUTE.test(key)) this.builder.addBlock(value);
    }
  }

  text(text: string): void {
    this.pending += text;
  }

  close(name: string): void {
    if (name === 'title') this.titles.push({ depth: this.inProse.length, text: this.pending });
    this.flush();
    this.inProse.pop();
    this.part(name, this.inProse.at(-1) === true);
  }

  isDone(): boolean {
    return this.builder.isFull;
  }

  private part(name: string, isInProse: boolean): void {
    if (INLINE.has(name)) return;
    if (isInProse) this.builder.endWord();
    else this.builder.endBlock();
  }

  private flush(): void {
    const text = this.pending;
    this.pending = '';
    if (BASE64.test(text)) return;
    if (ESCAPED_HTML.test(text)) this.builder.addExtraction(extractHtml(text, this.limits));
    else this.builder.add(text);
    if (/\S/.test(text)) this.inProse[this.inProse.length - 1] = true;
  }
}
