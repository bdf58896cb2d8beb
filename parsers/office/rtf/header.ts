import { WESTERN } from '../../code-pages.js';
import { type Metadata, toMetadata } from '../metadata.js';
import { isHeadingLevel, isHeadingStyleName } from '../word-styles.js';
import { DOCUMENT_CODE_PAGES, FONT_CODE_PAGES } from './vocabulary.js';

type DateFields = Map<string, number>;

/** What an RTF file declares before its text: code pages, fonts, styles and properties. */
export class RtfHeader {
  private documentCodePage = WESTERN;
  private defaultFont = 0;
  private readonly fontCodePages = new Map<number, number>();
  private readonly headingStyles = new Set<number>();
  private readonly properties = new Map<string, string>();
  private readonly dates = new Map<string, DateFields>();
  private font = 0;
  private style?: number;
  private styleName = '';

  codePageOf(font = this.defaultFont): number {
    return this.fontCodePages.get(font) ?? this.documentCodePage;
  }

  isHeadingStyle(style: number): boolean {
    return this.headingStyles.has(style);
  }

  documentControl(word: string, parameter: number): void {
    if (word === 'deff') this.defaultFont = parameter;
    else if (word === 'ansicpg' && parameter > 0) this.documentCodePage = parameter;
    else this.documentCodePage = DOCUMENT_CODE_PAGES.get(word) ?? this.documentCodePage;
  }

  fontControl(word: string, parameter: number): void {
    const codePage = word === 'fcharset' ? FONT_CODE_PAGES[parameter] : undefined;
    if (word === 'f') this.font = parameter;
    else if (word === 'cpg') this.fontCodePages.set(this.font, parameter);
    else if (codePage) this.fontCodePages.set(this.font, codePage);
  }

  styleControl(word: string, parameter: number): void {
    if (word === 's') this.style = parameter;
    else if (word === 'outlinelevel' && isHeadingLevel(parameter)) this.markHeadingStyle();
  }

  /** A style ends with its name and a semicolon. */
  styleText(text: string): void {
    this.styleName += text;
    if (!text.includes(';')) return;
    if (isHeadingStyleName(this.styleName.split(/[,;]/)[0].trim())) this.markHeadingStyle();
    this.style = undefined;
    this.styleName = '';
  }

  /** Of a property that is given twice, the last counts. */
  startProperty(name: string): void {
    this.properties.delete(name);
  }

  propertyText(name: string, text: string): void {
    this.properties.set(name, (this.properties.get(name) ?? '') + text);
  }

  dateControl(name: string, word: string, parameter: number): void {
    this.dates.set(name, (this.dates.get(name) ?? new Map()).set(word, parameter));
  }

  metadata(): Metadata {
    return toMetadata({
      title: this.properties.get('title'),
      subject: this.properties.get('subject'),
      author: this.properties.get('author'),
      keywords: this.properties.get('keywords'),
      comments: this.properties.get('doccomm'),
      created: toDate(this.dates.get('creatim')),
      modified: toDate(this.dates.get('revtim')),
    });
  }

  private markHeadingStyle(): void {
    if (this.style) this.headingStyles.add(this.style);
  }
}

function toDate(fields: DateFields | undefined): Date {
  const [year, month, day, hour, minute] = ['yr', 'mo', 'dy', 'hr', 'min'].map(
    (word) => fields?.get(word) ?? 0,
  );
  return new Date(Date.UTC(year, month - 1, day, hour, minute));
}
