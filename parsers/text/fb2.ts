import { decodeText } from '../decode.js';
import type { Parser } from '../parser.js';
import { toAttributes, toLanguage, toTime } from '../properties.js';
import { TextBuilder } from '../text-builder.js';
import { walkXml, type XmlVisitor } from '../xml/walk.js';

const BLOCKS = new Set(['p', 'v', 'subtitle', 'text-author', 'td', 'th', 'date']);
const NAME_PARTS = new Set(['first-name', 'middle-name', 'last-name', 'nickname']);
/** Pictures, and facts about the file or the original rather than the book. */
const SKIPPED = new Set([
  'binary',
  'stylesheet',
  'src-title-info',
  'document-info',
  'publish-info',
  'custom-info',
  'translator',
]);

export const parseFb2: Parser = (bytes, context) => {
  const { text, charset } = decodeText(bytes, { charset: context.charset, markup: true });
  const book = new BookVisitor(new TextBuilder(context.limits.textLength));
  walkXml(Buffer.from(text), book);
  return {
    ...book.builder.finish(),
    title: book.facts.get('book-title'),
    description: book.facts.get('annotation'),
    language: toLanguage(book.facts.get('lang')),
    modified: toTime(book.date),
    attributes: toAttributes({ author: book.authors }),
    charset,
  };
};

class BookVisitor implements XmlVisitor {
  readonly skipped = SKIPPED;
  /** The text of each child of `<title-info>`. */
  readonly facts = new Map<string, string>();
  readonly authors: string[] = [];
  date: string | undefined;
  private readonly path: string[] = [];

  constructor(readonly builder: TextBuilder) {}

  open(name: string, attributes: Readonly<Record<string, string>>): void {
    this.path.push(name);
    if (this.fact === 'date') this.date = attributes.value;
    if (this.fact === 'author' && name === 'author') this.authors.push('');
    if (BLOCKS.has(name)) this.builder.endBlock();
  }

  text(text: string): void {
    const { fact } = this;
    if (fact === 'author' && NAME_PARTS.has(this.path.at(-1) ?? '')) {
      this.authors[this.authors.length - 1] += text;
    }
    if (fact !== undefined) this.facts.set(fact, (this.facts.get(fact) ?? '') + text);
    if (fact === undefined || fact === 'annotation') this.builder.add(text);
  }

  close(name: string): void {
    const { fact } = this;
    if (fact === 'author') this.authors[this.authors.length - 1] += ' ';
    if (fact === 'author' && name === 'author') this.builder.addBlock(this.authors.at(-1) ?? '');
    if (fact === 'annotation' && BLOCKS.has(name)) this.text(' ');
    this.path.pop();
    if (name === 'subtitle' || (name === 'p' && this.path.at(-1) === 'title')) this.builder.endHeading();
    else if (BLOCKS.has(name)) this.builder.endBlock();
  }

  /** The open child of `<title-info>`, if any. */
  private get fact(): string | undefined {
    return this.path[2] === 'title-info' ? this.path[3] : undefined;
  }
}
