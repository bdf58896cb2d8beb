import type { TextBuilder } from '../text-builder.js';

/** `&"Arial,Bold"`, `&12`, `&KFF0000`, `&P` and the like; `&&` is an ampersand. */
const HEADER_CODE = /&(?:"[^"]{0,100}"|\d+|K[\dA-F+-]{6}|.)/gi;
const HEADER_BREAKS: Readonly<Record<string, string>> = { '&L': '\n', '&C': '\n', '&R': '\n', '&&': '&' };
/** What is left of the header that every new workbook has. */
const STOCK_SECTION = /^(?:page|страница)?[^\p{L}1-9]*$/iu;

/** Writes the sheets of a workbook as parts. An empty sheet leaves nothing, not even its name. */
export class SheetWriter {
  private unwrittenName?: string;

  constructor(private readonly builder: TextBuilder) {}

  startSheet(name: string): void {
    this.builder.startPart({ kind: 'sheet', name });
    this.unwrittenName = name;
  }

  /** Adds a cell to the current row. Empty ones leave nothing. */
  addCell(text: string): void {
    if (text === '') return;
    this.writeName();
    this.builder.addCell(withoutEscapedBreaks(text));
  }

  endRow(): void {
    this.builder.endBlock();
  }

  /** Adds a comment or a text box. */
  addBlock(text: string): void {
    if (text === '') return;
    this.writeName();
    this.builder.addBlock(withoutEscapedBreaks(text));
  }

  /** Adds Excel's page header or footer, without its formatting codes. */
  addPageHeader(header: string): void {
    const sections = header.replace(HEADER_CODE, (code) => HEADER_BREAKS[code] ?? '').split('\n');
    for (const section of sections) this.addHeaderSection(section);
  }

  addHeaderSection(section: string): void {
    if (!STOCK_SECTION.test(section.trim())) this.addBlock(section);
  }

  private writeName(): void {
    if (this.unwrittenName !== undefined) this.builder.addBlock(withoutEscapedBreaks(this.unwrittenName));
    this.unwrittenName = undefined;
  }
}

/** Excel's `_x000D_` for a control character, which libraries escape again, or carry into other formats. */
function withoutEscapedBreaks(text: string): string {
  return text.includes('_x00') ? text.replace(/_x00[01][\dA-F]_/gi, ' ') : text;
}
