import type { Line } from '../layout/reading-order.js';
import type { Pdfium } from './pdfium.js';
import { rasterize } from './picture.js';

/** A scanner's stamp or a page number is less than this. */
const STAMP_CHARACTERS = 80;
const OBJECT = { image: 3, form: 5 };
const RESOLUTION = { pixelsPerPoint: 300 / 72, longestSide: 5000 };

/** Whether a page's words, if it has any, are in a picture or drawn as outlines. */
export function isScan({ api }: Pdfium, page: number, lines: readonly Line[]): boolean {
  const objects = api._FPDFPage_CountObjects(page);
  if (lines.length === 0) return objects > 0;
  if (lines.reduce((sum, { text }) => sum + text.length, 0) > STAMP_CHARACTERS) return false;
  for (let index = 0; index < objects; index++) {
    const type = api._FPDFPageObj_GetType(api._FPDFPage_GetObject(page, index));
    if (type === OBJECT.image || type === OBJECT.form) return true;
  }
  return false;
}

/** The page as a grey PGM image, which is only a header and the pixels. */
export function renderPage(pdfium: Pdfium, page: number): Buffer {
  const { width, height, rows } = rasterize(pdfium, page, RESOLUTION, 'grey');
  return Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), ...rows]);
}
