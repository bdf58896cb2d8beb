/** Draws a page of a PDF: in grey for OCR, and as a PNG file for the preview. */
import { crc32, deflateSync } from 'node:zlib';
import { corrupt } from '../../failures.js';
import { type Pdfium, withDocument } from './pdfium.js';

interface Resolution {
  readonly pixelsPerPoint: number;
  /** In pixels. A larger page is drawn smaller. */
  readonly longestSide: number;
}

interface Raster {
  readonly width: number;
  readonly height: number;
  readonly rows: readonly Uint8Array[];
}

/** PDFium's bitmap formats, and its flags to draw comments and to put red first. */
const PIXELS = {
  grey: { format: 1, bytes: 1, flags: 0 },
  colour: { format: 2, bytes: 3, flags: 0x01 | 0x10 },
};
const WHITE = 0xffffffff;
const FOR_SCREENS: Resolution = { pixelsPerPoint: 2, longestSide: 1400 };

const PNG_SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
/** Eight bits for each of red, green and blue, not interlaced. */
const PNG_PIXELS = Uint8Array.of(8, 2, 0, 0, 0);
const UNFILTERED_ROW = Uint8Array.of(0);

export function rasterize(
  { api }: Pdfium,
  page: number,
  { pixelsPerPoint, longestSide }: Resolution,
  pixels: keyof typeof PIXELS,
): Raster {
  const { format, bytes, flags } = PIXELS[pixels];
  const size = [api._FPDF_GetPageWidth(page), api._FPDF_GetPageHeight(page)];
  const scale = Math.min(pixelsPerPoint, longestSide / Math.max(...size));
  const [width, height] = size.map((points) => Math.ceil(points * scale));
  const bitmap = api._FPDFBitmap_CreateEx(width, height, format, 0, 0);
  const stride = api._FPDFBitmap_GetStride(bitmap);
  api._FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  api._FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags);

  const start = api._FPDFBitmap_GetBuffer(bitmap);
  const rows = Array.from({ length: height }, (_, row) =>
    api.HEAPU8.slice(start + row * stride, start + row * stride + width * bytes),
  );
  api._FPDFBitmap_Destroy(bitmap);
  return { width, height, rows };
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(Uint32Array.BYTES_PER_ELEMENT);
  bytes.writeUInt32BE(value);
  return bytes;
}

function pngChunk(type: string, ...data: Uint8Array[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...data]);
  return Buffer.concat([uint32(body.length - type.length), body, uint32(crc32(body))]);
}

function toPng({ width, height, rows }: Raster): Buffer {
  return Buffer.concat([
    PNG_SIGNATURE,
    pngChunk('IHDR', uint32(width), uint32(height), PNG_PIXELS),
    pngChunk('IDAT', deflateSync(Buffer.concat(rows.flatMap((row) => [UNFILTERED_ROW, row])))),
    pngChunk('IEND'),
  ]);
}

/** The page counts from 1. */
export function pictureOf(bytes: Uint8Array, number: number): Promise<Buffer> {
  return withDocument(bytes, async (pdfium, document) => {
    const page = pdfium.api._FPDF_LoadPage(document, number - 1);
    if (page === 0) throw corrupt(`it has no page ${number}`);
    try {
      return toPng(rasterize(pdfium, page, FOR_SCREENS, 'colour'));
    } finally {
      pdfium.api._FPDF_ClosePage(page);
    }
  });
}
