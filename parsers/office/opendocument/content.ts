import type { TextBuilder } from '../../text-builder.js';
import type { XmlAttributes, XmlVisitor } from '../../xml/walk.js';
import { Paragraphs } from '../paragraphs.js';
import { SheetWriter } from '../sheet-writer.js';

const UNSEEN = new Set([
  'text:tracked-changes',
  'text:note-citation',
  'text:ruby-text',
  'text:hidden-text',
  'text:script',
  'text:page-number',
  'text:page-count',
  'table:tracked-changes',
  'table:content-validations',
  'dc:creator',
  'dc:date',
  'meta:creator-initials',
  'meta:date-string',
  'loext:sender-initials',
  'text:sender-initials',
  'svg:title',
  'svg:desc',
  'office:binary-data',
  'draw:object',
]);

/** Reads the paragraphs, sheets and slides of OpenDocument markup. */
export class ContentVisitor implements XmlVisitor {
  readonly keepsPrefixes = true;
  readonly withAttributes = new Set(['text:p', 'text:h', 'text:section', 'draw:frame', 'table:table']);
  readonly skipped: ReadonlySet<string>;
  /** The element that holds the whole body. */
  kind = '';
  private readonly sheets: SheetWriter;
  private readonly paragraphs: Paragraphs;
  private slides = 0;
  private hiddenDepth = 0;
  private isInSlideTitle = false;

  constructor(
    private readonly builder: TextBuilder,
    private readonly source: 'document' | 'object' | 'page-styles',
    private readonly hiddenStyles: ReadonlySet<string> = new Set(),
  ) {
    if (hiddenStyles.size > 0) this.withAttributes.add('text:span');
    const isHeader = source === 'page-styles';
    this.skipped = isHeader ? new Set([...UNSEEN, 'text:sheet-name', 'text:title']) : UNSEEN;
    this.sheets = new SheetWriter(builder);
    this.paragraphs = new Paragraphs({
      addBlock: (text) => (isHeader ? this.sheets.addHeaderSection(text) : this.sheets.addBlock(text)),
      addHeading: (text) => builder.addHeading(text),
    });
  }

  open(name: string, attributes: XmlAttributes): void {
    const isHidden =
      attributes['text:display'] === 'none' || this.hiddenStyles.has(attributes['text:style-name']);
    if (isHidden || this.hiddenDepth > 0) this.hiddenDepth++;
    else this.openSeen(name, attributes);
  }

  private openSeen(name: string, attributes: XmlAttributes): void {
    switch (name) {
      case 'text:p':
      case 'text:h':
        this.paragraphs.open();
        if (name === 'text:h' || this.isInSlideTitle || attributes['text:style-name'] === 'Title') {
          this.paragraphs.markHeading();
        }
        break;
      case 'text:s':
      case 'text:tab':
      case 'text:line-break':
        this.paragraphs.add(' ');
        break;
      case 'draw:frame':
        this.isInSlideTitle = attributes['presentation:class'] === 'title';
        break;
      case 'draw:page':
        if (this.kind) this.builder.startPart({ kind: 'slide', name: String(++this.slides) });
        break;
      case 'table:table':
        if (this.kind === 'office:spreadsheet') this.sheets.startSheet(attributes['table:name'] ?? '');
        break;
      case 'office:text':
      case 'office:spreadsheet':
      case 'office:presentation':
        if (this.source === 'document') this.kind ||= name;
    }
  }

  text(text: string): void {
    if (this.hiddenDepth === 0) this.paragraphs.add(text);
  }

  close(name: string): void {
    if (this.hiddenDepth > 0) this.hiddenDepth--;
    else if (name === 'text:p' || name === 'text:h') this.paragraphs.close();
    else if (name === 'draw:frame') this.isInSlideTitle = false;
  }

  isDone(): boolean {
    return this.builder.isFull;
  }
}
