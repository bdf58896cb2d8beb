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

const CELL_VALUES = ['office:string-value', 'office:date-value', 'office:value'];
/** What is anchored in a cell, but is not its content. */
const OVER_A_CELL = /^(?:office:annotation$|draw:)/;

/** Reads the paragraphs, sheets and slides of OpenDocument markup. */
export class ContentVisitor implements XmlVisitor {
  readonly keepsPrefixes = true;
  readonly withAttributes = new Set([
    'text:p',
    'text:h',
    'text:section',
    'draw:frame',
    'table:table',
    'table:table-cell',
  ]);
  readonly skipped: ReadonlySet<string>;
  /** The element that holds the whole body. */
  kind = '';
  private readonly sheets: SheetWriter;
  private readonly paragraphs: Paragraphs;
  private slides = 0;
  private hiddenDepth = 0;
  private isInSlideTitle = false;
  /** The open cell of a sheet. Programs that write no text for it leave only its value. */
  private cell: { readonly value: string; readonly texts: string[]; overlays: number } | undefined;
  /** Comments and shapes wait for the end of their row. */
  private readonly remarks: string[] = [];

  constructor(
    private readonly builder: TextBuilder,
    private readonly source: 'document' | 'object' | 'page-styles' | 'slide-masters',
    private readonly hiddenStyles: ReadonlySet<string> = new Set(),
  ) {
    if (hiddenStyles.size > 0) this.withAttributes.add('text:span');
    const isHeader = source === 'page-styles' || source === 'slide-masters';
    this.skipped = isHeader ? new Set([...UNSEEN, 'text:sheet-name', 'text:title']) : UNSEEN;
    this.sheets = new SheetWriter(builder);
    this.paragraphs = new Paragraphs({
      addBlock: (text) => (isHeader ? this.sheets.addHeaderSection(text) : this.addParagraph(text)),
      addHeading: (text) => builder.addHeading(text),
    });
  }

  open(name: string, attributes: XmlAttributes): void {
    const isHidden =
      attributes['text:display'] === 'none' || this.hiddenStyles.has(attributes['text:style-name']);
    // A master's placeholders hold only prompts such as "Click to add a title".
    const isPrompt = this.source === 'slide-masters' && 'presentation:class' in attributes;
    if (isHidden || isPrompt || this.hiddenDepth > 0) this.hiddenDepth++;
    else this.openSeen(name, attributes);
  }

  private openSeen(name: string, attributes: XmlAttributes): void {
    if (this.cell && OVER_A_CELL.test(name)) this.cell.overlays++;
    switch (name) {
      case 'table:table-cell':
        if (this.kind === 'office:spreadsheet')
          this.cell = { value: cellValueOf(attributes), texts: [], overlays: 0 };
        break;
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
        if (this.kind)
          this.builder.startPart({
            kind: this.kind === 'office:drawing' ? 'page' : 'slide',
            name: String(++this.slides),
          });
        break;
      case 'table:table':
        if (this.kind === 'office:spreadsheet') this.sheets.startSheet(attributes['table:name'] ?? '');
        break;
      case 'office:text':
      case 'office:spreadsheet':
      case 'office:drawing':
      case 'office:presentation':
        if (this.source === 'document') this.kind ||= name;
    }
  }

  text(text: string): void {
    if (this.hiddenDepth === 0) this.paragraphs.add(text);
  }

  close(name: string): void {
    if (this.hiddenDepth > 0) this.hiddenDepth--;
    else this.closeSeen(name);
  }

  private closeSeen(name: string): void {
    const { cell, sheets } = this;
    if (cell && OVER_A_CELL.test(name)) cell.overlays--;
    if (name === 'text:p' || name === 'text:h') this.paragraphs.close();
    else if (name === 'draw:frame') this.isInSlideTitle = false;
    else if (name === 'table:table-cell' && cell) {
      sheets.addCell(cell.texts.length > 0 ? cell.texts.join(' ') : cell.value);
      this.cell = undefined;
    } else if (name === 'table:table-row') {
      sheets.endRow();
      for (const remark of this.remarks.splice(0)) sheets.addBlock(remark);
    }
  }

  private addParagraph(text: string): void {
    if (!this.cell) this.sheets.addBlock(text);
    else if (this.cell.overlays > 0) this.remarks.push(text);
    else this.cell.texts.push(text);
  }

  isDone(): boolean {
    return this.builder.isFull;
  }
}

function cellValueOf(cell: XmlAttributes): string {
  const name = CELL_VALUES.find((candidate) => candidate in cell);
  return name === undefined ? '' : cell[name];
}
