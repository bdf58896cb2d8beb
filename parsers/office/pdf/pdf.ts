import { restoreCyrillic } from '../../code-pages.js';
import type { Extraction } from '../../document.js';
import { corrupt, encrypted } from '../../failures.js';
import type { EmbeddedFile, ParseContext, Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { type Page, writePages } from '../layout/pages.js';
import { groupParagraphs, type Paragraph } from '../layout/paragraphs.js';
import { inReadingOrder } from '../layout/reading-order.js';
import { listAttachments, readAnnotations, readMetadata, withForm } from './extras.js';
import { readLines } from './lines.js';
import { Pdfium } from './pdfium.js';
import { isScan, renderPage } from './scan.js';

const ERROR = { password: 4, securityScheme: 5 };
/** A damaged page tree may claim a million pages. */
const MOST_UNREADABLE_PAGES = 100;

export const parsePdf: Parser = async (bytes, context) => {
  try {
    return await readFile(await Pdfium.load(), bytes, context);
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'RuntimeError') throw error;
    Pdfium.discard();
    throw corrupt(`the PDF reader failed on it (${error.message})`);
  }
};

async function readFile(pdfium: Pdfium, bytes: Buffer, context: ParseContext): Promise<Extraction> {
  const { api } = pdfium;
  const address = pdfium.allocate(bytes.length);
  api.HEAPU8.set(bytes, address);
  const document = api._FPDF_LoadMemDocument(address, bytes.length, 0);
  try {
    if (document !== 0) return await readDocument(pdfium, document, context);
    const error = api._FPDF_GetLastError();
    const isLocked = error === ERROR.password || error === ERROR.securityScheme;
    throw isLocked ? encrypted() : corrupt('it is cut short, damaged or not a PDF');
  } finally {
    api._FPDF_CloseDocument(document);
    pdfium.free(address);
  }
}

async function readDocument(pdfium: Pdfium, document: number, context: ParseContext): Promise<Extraction> {
  const { pages, pinned, unreadable } = await withForm(pdfium, document, (form) =>
    readPages(pdfium, document, form, context),
  );
  if (pages.length === 0) throw corrupt('none of its pages can be read');
  const builder = new TextBuilder(context.limits.textLength);
  writePages(pages, builder);
  for (const attachment of [...listAttachments(pdfium, document), ...pinned])
    await context.embed(attachment, builder);
  const warnings = unreadable.length > 0 ? [`pages that cannot be read: ${unreadable.join(', ')}`] : [];
  return restoreCyrillic({ ...builder.finish(), ...readMetadata(pdfium, document), warnings });
}

async function readPages(pdfium: Pdfium, document: number, form: number, context: ParseContext) {
  const pages: Page[] = [];
  const pinned: EmbeddedFile[] = [];
  const unreadable: number[] = [];
  const count = pdfium.api._FPDF_GetPageCount(document);
  // Joining lines shortens the text a little, so there is room to spare before reading stops.
  let room = context.limits.textLength * 2;
  for (let number = 1; number <= count && room > 0 && unreadable.length < MOST_UNREADABLE_PAGES; number++) {
    const page = pdfium.api._FPDF_LoadPage(document, number - 1);
    if (page === 0) {
      unreadable.push(number);
      continue;
    }
    try {
      const paragraphs = await readPage(pdfium, page, context);
      const { texts, files } = readAnnotations(pdfium, page, form);
      pages.push({ number, paragraphs, remarks: texts.flatMap(linesOf) });
      for (const file of files) pinned.push(file);
      for (const line of paragraphs.flatMap(({ lines }) => lines)) room -= line.length;
    } finally {
      pdfium.api._FPDF_ClosePage(page);
    }
  }
  return { pages, pinned, unreadable };
}

async function readPage(pdfium: Pdfium, page: number, { ocr }: ParseContext): Promise<Paragraph[]> {
  const lines = readLines(pdfium, page);
  const recognised = ocr && isScan(pdfium, page, lines) ? await ocr(renderPage(pdfium, page)) : '';
  const unplaced = linesOf(recognised).map((text) => ({ lines: [text], fontSize: 0 }));
  return [...groupParagraphs(inReadingOrder(lines)), ...unplaced];
}

function linesOf(text: string): string[] {
  return text.split(/[\r\n]+/).filter((line) => line !== '');
}
