import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { findElements, prefixed } from '../../xml/walk.js';
import { type BlockHandler, readDrawing, readFigures, readMaster } from './drawing.js';
import { OfficePackage } from './package.js';

export const parsePptx: Parser = async (bytes, context) => {
  const office = await OfficePackage.open(bytes, context);
  const builder = new TextBuilder(context.limits.textLength);
  const addBlock: BlockHandler = (text, isTitle) =>
    isTitle ? builder.addHeading(text) : builder.addBlock(text);

  const slides = await listSlides(office);
  for (const [index, slide] of slides.entries()) {
    if (slide === undefined || builder.isFull) continue;
    builder.startPart({ kind: 'slide', name: String(index + 1) });
    await readDrawing(office, slide, addBlock);
    await readFigures(office, slide, addBlock);
    for (const remarks of await office.related(slide, 'notesSlide', 'comments')) {
      await readDrawing(office, remarks, addBlock);
    }
  }
  builder.startPart();
  const masterTexts = new Set<string>();
  for (const master of await listMasters(office, slides)) {
    await readMaster(office, master, (text) => masterTexts.add(text));
  }
  for (const text of masterTexts) if (/\p{L}|\d/u.test(text)) builder.addBlock(text);
  for (const slide of slides) {
    if (slide !== undefined) await office.embedDocuments(slide, context, builder);
  }
  return { ...builder.finish(), ...(await office.metadata()) };
};

/** The layouts and masters that some slide uses. */
async function listMasters(office: OfficePackage, slides: (string | undefined)[]): Promise<Set<string>> {
  const masters = new Set<string>();
  for (const slide of slides) {
    const [layout] = slide === undefined ? [] : await office.related(slide, 'slideLayout');
    if (layout === undefined) continue;
    for (const path of [layout, ...(await office.related(layout, 'slideMaster'))]) masters.add(path);
  }
  return masters;
}

/** In the order of the show, which the names of the parts do not follow. A lost slide keeps its place. */
async function listSlides(office: OfficePackage): Promise<(string | undefined)[]> {
  const main = await office.mainPath('ppt/presentation.xml');
  const paths = await office.pathsById(main);
  const ids = findElements(await office.require(main), 'sldId').map((slide) => prefixed(slide, 'id'));
  // The list of sections names the slides again, with no relations.
  return ids.filter((id) => id !== undefined).map((id) => paths.get(id));
}
