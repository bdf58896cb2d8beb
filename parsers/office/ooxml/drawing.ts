import { walkXml, type XmlAttributes, type XmlVisitor } from '../../xml/walk.js';
import type { OfficePackage } from './package.js';

export type BlockHandler = (text: string, isTitle: boolean) => void;

const TITLE_PLACEHOLDERS = new Set(['title', 'ctrTitle']);
const AUTOMATIC_PLACEHOLDERS = new Set(['sldNum', 'sldImg']);

/** Reads DrawingML: the shapes of slides and sheets, diagrams, charts' labels and slides' comments. */
class DrawingVisitor implements XmlVisitor {
  readonly skipped = new Set(['Fallback', 'numCache', 'numLit', 'timing']);
  readonly withAttributes = new Set(['ph']);
  private placeholder: string | undefined;
  private block = '';
  private isInText = false;

  constructor(
    private readonly onBlock: BlockHandler,
    private readonly isMaster = false,
  ) {}

  open(name: string, attributes: XmlAttributes): void {
    if (name === 't' || name === 'v' || name === 'text') this.isInText = true;
    else if (name === 'br') this.block += ' ';
    else if (name === 'ph') this.placeholder = attributes.type ?? '';
  }

  text(text: string): void {
    if (this.isInText) this.block += text;
  }

  close(name: string): void {
    this.isInText = false;
    if (name === 'p' || name === 'v' || name === 'text') this.endBlock();
    else if (name === 'sp' || name === 'pic' || name === 'graphicFrame') this.placeholder = undefined;
  }

  private endBlock(): void {
    const { placeholder = '', block } = this;
    // A master's placeholders hold only prompts such as "Click to add a title".
    const isSeen = this.isMaster ? this.placeholder === undefined : !AUTOMATIC_PLACEHOLDERS.has(placeholder);
    if (isSeen) this.onBlock(block, TITLE_PLACEHOLDERS.has(placeholder));
    this.block = '';
  }
}

export async function readDrawing(office: OfficePackage, path: string, onBlock: BlockHandler): Promise<void> {
  walkXml(await office.require(path), new DrawingVisitor(onBlock));
}

/** Reads the charts and diagrams that a part shows. */
export async function readFigures(office: OfficePackage, part: string, onBlock: BlockHandler): Promise<void> {
  for (const path of await office.related(part, 'diagramData', 'chart')) {
    await readDrawing(office, path, onBlock);
  }
}

/** Reads the text boxes and charts that lie over a sheet. */
export async function readSheetDrawings(
  office: OfficePackage,
  sheet: string,
  onBlock: BlockHandler,
): Promise<void> {
  for (const drawing of await office.related(sheet, 'drawing')) {
    await readDrawing(office, drawing, onBlock);
    await readFigures(office, drawing, onBlock);
  }
}

/** Reads what a slide's layout or master shows behind it, such as the name of the company. */
export async function readMaster(office: OfficePackage, path: string, onBlock: BlockHandler): Promise<void> {
  walkXml(await office.require(path), new DrawingVisitor(onBlock, true));
}
