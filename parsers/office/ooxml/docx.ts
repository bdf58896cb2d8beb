import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { prefixed, walkXml, type XmlAttributes, type XmlVisitor } from '../../xml/walk.js';
import { Paragraphs } from '../paragraphs.js';
import { WordFields } from '../word-fields.js';
import { hiddenStyles, isHeadingLevel, isHeadingStyleName } from '../word-styles.js';
import { readFigures } from './drawing.js';
import { OfficePackage } from './package.js';

const SIDE_STORIES = ['footnotes', 'endnotes', 'comments', 'header', 'footer'];

/** Deleted and moved-away text, former formatting, and second copies for older programs. */
const UNSEEN = new Set(['del', 'moveFrom', 'pPrChange', 'rPrChange', 'Fallback', 'rt', 'tabs']);

const CHARACTERS = new Map([
  ['tab', ' '],
  ['ptab', ' '],
  ['br', ' '],
  ['cr', ' '],
  ['sym', ' '],
  ['noBreakHyphen', '-'],
]);

export const parseDocx: Parser = async (bytes, context) => {
  const office = await OfficePackage.open(bytes, context);
  const main = await office.mainPath('word/document.xml');
  const builder = new TextBuilder(context.limits.textLength);
  const styles = readStyles(await office.readRelated(main, 'styles'));

  for (const story of [main, ...(await office.related(main, ...SIDE_STORIES))]) {
    walkXml(await office.require(story), new StoryVisitor(builder, styles));
  }
  await readFigures(office, main, (text) => builder.addBlock(text));
  await office.embedDocuments(main, context, builder);
  return { ...builder.finish(), ...(await office.metadata()) };
};

/** By their ids, which are localised ("1" in Russian Word) while built-in names are not. */
interface Styles {
  readonly headings: ReadonlySet<string>;
  readonly hidden: ReadonlySet<string>;
}

function readStyles(part: Buffer | undefined): Styles {
  const headings = new Set<string>();
  const bases = new Map<string, string>();
  const hiding = new Map<string, boolean>();
  let id = '';
  walkXml(part ?? Buffer.alloc(0), {
    skipped: new Set(['docDefaults', 'latentStyles', 'tblPr', 'tblStylePr']),
    withAttributes: new Set(['style', 'name', 'basedOn', 'outlineLvl', 'vanish']),
    open(name, attributes) {
      const value = prefixed(attributes, 'val') ?? '';
      if (name === 'basedOn') bases.set(id, value);
      if (name === 'style') id = prefixed(attributes, 'styleId') ?? '';
      else if (name === 'vanish') hiding.set(id, isOn(attributes));
      else if (name === 'name' && isHeadingStyleName(value)) headings.add(id);
      else if (name === 'basedOn' && headings.has(value)) headings.add(id);
      else if (name === 'outlineLvl' && isHeadingLevel(Number(value))) headings.add(id);
      else if (name === 'outlineLvl') headings.delete(id);
    },
  });
  return { headings, hidden: hiddenStyles(hiding, bases) };
}

function isOn(attributes: XmlAttributes): boolean {
  return !/^(0|false|off)$/.test(prefixed(attributes, 'val') ?? '');
}

class StoryVisitor implements XmlVisitor {
  readonly skipped = UNSEEN;
  readonly withAttributes = new Set(['vanish', 'pStyle', 'rStyle', 'outlineLvl', 'fldChar', 'textpath']);
  private readonly paragraphs: Paragraphs;
  private readonly fields = new WordFields();
  private isInText = false;
  private isRunHidden = false;
  /** For each open paragraph, whether its style hides its text. */
  private readonly hiddenParagraphs: boolean[] = [];

  constructor(
    private readonly builder: TextBuilder,
    private readonly styles: Styles,
  ) {
    this.paragraphs = new Paragraphs(builder);
  }

  open(name: string, attributes: XmlAttributes): void {
    switch (name) {
      case 't':
        this.isInText = true;
        break;
      case 'r':
        this.isRunHidden = this.hiddenParagraphs.at(-1) ?? false;
        break;
      case 'p':
        this.paragraphs.open();
        this.hiddenParagraphs.push(false);
        break;
      case 'vanish':
        this.isRunHidden = isOn(attributes);
        break;
      case 'rStyle':
        this.isRunHidden ||= this.styles.hidden.has(prefixed(attributes, 'val') ?? '');
        break;
      case 'textpath':
        this.addWordArt(attributes.string);
        break;
      case 'pStyle':
        this.applyParagraphStyle(prefixed(attributes, 'val') ?? '');
        break;
      case 'outlineLvl':
        if (isHeadingLevel(Number(prefixed(attributes, 'val')))) this.paragraphs.markHeading();
        break;
      case 'fldChar':
        this.markField(prefixed(attributes, 'fldCharType'));
        break;
      default:
        this.add(CHARACTERS.get(name));
    }
  }

  text(text: string): void {
    if (this.isInText) this.add(text);
  }

  close(name: string): void {
    this.isInText = false;
    if (name !== 'p') return;
    this.paragraphs.close();
    this.hiddenParagraphs.pop();
    this.fields.reset();
  }

  isDone(): boolean {
    return this.builder.isFull;
  }

  private add(text: string | undefined): void {
    if (text && !this.isRunHidden && !this.fields.isInCode) this.paragraphs.add(text);
  }

  private applyParagraphStyle(id: string): void {
    if (this.styles.headings.has(id)) this.paragraphs.markHeading();
    if (this.styles.hidden.has(id)) this.hiddenParagraphs.splice(-1, 1, true);
  }

  private addWordArt(text: string | undefined): void {
    this.paragraphs.open();
    this.add(text);
    this.paragraphs.close();
  }

  private markField(mark: string | undefined): void {
    if (mark === 'begin' || mark === 'separate' || mark === 'end') this.fields[mark]();
  }
}
