import { restoreCyrillic } from '../../code-pages.js';
import type { Extraction } from '../../document.js';
import { corrupt } from '../../failures.js';
import type { EmbeddedFile, ParseContext, Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { type Page, writePages } from '../layout/pages.js';
import { groupParagraphs, type Paragraph } from '../layout/paragraphs.js';
import { inReadingOrder } from '../layout/reading-order.js';
import { listAttachments, readAnnotations, readMetadata, withForm } from './extras.js';
import { readLines } from './lines.js';
import { type Pdfium, withDocument } from './pdfium.js';
import { isScan, renderPage } from './scan.js';

/** A damaged page tree may claim a million pages. */
const MOST_UNREADABLE_PAGES = 100;

export const parsePdf: Parser = (bytes, context) =>
  withDocument(bytes, (pdfium, document) => readDocument(pdfium, document, context));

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
