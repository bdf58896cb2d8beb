import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { prefixed, walkXml, type XmlAttributes, type XmlVisitor } from '../../xml/walk.js';
import { Paragraphs } from '../paragraphs.js';
import { WordFields } from '../word-fields.js';
import { isHeadingLevel, isHeadingStyleName } from '../word-styles.js';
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
  const headingStyles = readHeadingStyles(await office.readRelated(main, 'styles'));

  for (const story of [main, ...(await office.related(main, ...SIDE_STORIES))]) {
    walkXml(await office.require(story), new StoryVisitor(builder, headingStyles));
  }
  await readFigures(office, main, (text) => builder.addBlock(text));
  await office.embedDocuments(main, context, builder);
  return { ...builder.finish(), ...(await office.metadata()) };
};

/** The ids of heading styles. They are localised ("1" in Russian Word), but built-in names are not. */
function readHeadingStyles(styles: Buffer | undefined): Set<string> {
  const headings = new Set<string>();
  if (!styles) return headings;
  let id = '';
  walkXml(styles, {
    skipped: new Set(['docDefaults', 'latentStyles', 'rPr', 'tblPr', 'tblStylePr']),
    withAttributes: new Set(['style', 'name', 'basedOn', 'outlineLvl']),
    open(name, attributes) {
      const value = prefixed(attributes, 'val') ?? '';
      if (name === 'style') id = prefixed(attributes, 'styleId') ?? '';
      else if (name === 'name' && isHeadingStyleName(value)) headings.add(id);
      else if (name === 'basedOn' && headings.has(value)) headings.add(id);
      else if (name === 'outlineLvl' && isHeadingLevel(Number(value))) headings.add(id);
      else if (name === 'outlineLvl') headings.delete(id);
    },
  });
  return headings;
}

class StoryVisitor implements XmlVisitor {
  readonly skipped = UNSEEN;
  readonly withAttributes = new Set(['vanish', 'pStyle', 'outlineLvl', 'fldChar']);
  private readonly paragraphs: Paragraphs;
  private readonly fields = new WordFields();
  private isInText = false;
  private isRunHidden = false;

  constructor(
    private readonly builder: TextBuilder,
    private readonly headingStyles: ReadonlySet<string>,
  ) {
    this.paragraphs = new Paragraphs(builder);
  }

  open(name: string, attributes: XmlAttributes): void {
    switch (name) {
      case 't':
        this.isInText = true;
        break;
      case 'r':
        this.isRunHidden = false;
        break;
      case 'p':
        this.paragraphs.open();
        break;
      case 'vanish':
        this.isRunHidden = !/^(0|false|off)$/.test(prefixed(attributes, 'val') ?? '');
        break;
      case 'pStyle':
        if (this.headingStyles.has(prefixed(attributes, 'val') ?? '')) this.paragraphs.markHeading();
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
    this.fields.reset();
  }

  isDone(): boolean {
    return this.builder.isFull;
  }

  private add(text: string | undefined): void {
    if (text && !this.isRunHidden && !this.fields.isInCode) this.paragraphs.add(text);
  }

  private markField(mark: string | undefined): void {
    if (mark === 'begin' || mark === 'separate' || mark === 'end') this.fields[mark]();
  }
}
