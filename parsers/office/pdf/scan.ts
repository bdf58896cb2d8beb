import type { Line } from '../layout/reading-order.js';
import type { Pdfium } from './pdfium.js';

/** A scanner's stamp or a page number is less than this. */
const STAMP_CHARACTERS = 80;
const OBJECT = { image: 3, form: 5 };
const PIXELS_PER_POINT = 300 / 72;
const LONGEST_SIDE_PIXELS = 5000;
const GREY_BITMAP = 1;
const WHITE = 0xffffffff;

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
export function renderPage({ api }: Pdfium, page: number): Buffer {
  const size = [api._FPDF_GetPageWidth(page), api._FPDF_GetPageHeight(page)];
  const scale = Math.min(PIXELS_PER_POINT, LONGEST_SIDE_PIXELS / Math.max(...size));
  const [width, height] = size.map((points) => Math.ceil(points * scale));
  const bitmap = api._FPDFBitmap_CreateEx(width, height, GREY_BITMAP, 0, 0);
  const stride = api._FPDFBitmap_GetStride(bitmap);
  api._FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  api._FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0);

  const start = api._FPDFBitmap_GetBuffer(bitmap);
  const rows = Array.from({ length: height }, (_, row) =>
    api.HEAPU8.subarray(start + row * stride, start + row * stride + width),
  );
  const image = Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), ...rows]);
  api._FPDFBitmap_Destroy(bitmap);
  return image;
}
