import { PDFiumModule } from '@hyzyla/pdfium';
import { UnreadableError } from '../../document.js';
import { corrupt, encrypted } from '../../failures.js';

/** The part of PDFium's C interface that is used here. Handles and addresses are numbers. */
type FunctionName =
  | `FPDF_${'InitLibrary' | 'LoadMemDocument' | 'CloseDocument' | 'GetLastError' | 'GetMetaText' | 'GetFormType'}`
  | `FPDF_${'GetPageCount' | 'LoadPage' | 'ClosePage' | 'GetPageWidth' | 'GetPageHeight' | 'RenderPageBitmap'}`
  | `FPDFText_${'LoadPage' | 'ClosePage' | 'CountChars' | 'GetUnicode' | 'GetCharOrigin' | 'GetMatrix' | 'GetFontSize' | 'GetLooseCharBox'}`
  | `FPDFPage_${'CountObjects' | 'GetObject' | 'GetAnnotCount' | 'GetAnnot' | 'CloseAnnot' | 'GetRotation' | 'SetRotation'}`
  | 'FPDFPageObj_GetType'
  | `FPDFAnnot_${'GetSubtype' | 'GetFlags' | 'GetStringValue' | 'GetFormFieldValue' | 'GetFormFieldFlags' | 'GetFileAttachment'}`
  | `FPDFDOC_${'Init' | 'Exit'}FormFillEnvironment`
  | `FPDFBitmap_${'CreateEx' | 'FillRect' | 'GetBuffer' | 'GetStride' | 'Destroy'}`
  | `FPDFDoc_${'GetAttachmentCount' | 'GetAttachment'}`
  | `FPDFAttachment_${'GetName' | 'GetFile'}`;

export type PdfiumApi = Readonly<Record<`_${FunctionName}`, (...parameters: number[]) => number>> & {
  readonly wasmExports: { malloc(size: number): number; free(address: number): void };
  /** Replaced whenever the memory grows. */
  readonly HEAPU8: Uint8Array;
};

const SCRATCH_BYTES = 64;
const ERROR = { password: 4, securityScheme: 5 };

/** PDFium compiled to WebAssembly, with the means to pass data in and out of its memory. */
export class Pdfium {
  private static instance?: Promise<Pdfium>;
  /** A few bytes for a call to write its results to. */
  readonly scratch: number;
  private view: DataView;

  private constructor(readonly api: PdfiumApi) {
    api._FPDF_InitLibrary();
    this.scratch = this.allocate(SCRATCH_BYTES);
    this.view = new DataView(api.HEAPU8.buffer);
  }

  static load(): Promise<Pdfium> {
    // The package's own wrapper has no positions, properties or comments, and leaks every page.
    Pdfium.instance ??= PDFiumModule({}).then((api) => new Pdfium(api as unknown as PdfiumApi));
    return Pdfium.instance;
  }

  /** After a crash its memory cannot be trusted, so the next document gets a new instance. */
  static discard(): void {
    Pdfium.instance = undefined;
  }

  get memory(): DataView {
    if (this.view.buffer !== this.api.HEAPU8.buffer) this.view = new DataView(this.api.HEAPU8.buffer);
    return this.view;
  }

  allocate(size: number): number {
    const address = this.api.wasmExports.malloc(size);
    if (address === 0) {
      throw new UnreadableError('out-of-memory', 'it needs more memory than the PDF reader has');
    }
    return address;
  }

  free(address: number): void {
    this.api.wasmExports.free(address);
  }

  /** The first four numbers that a call left in the scratch bytes: of a matrix, or a rectangle. */
  readFloats(): number[] {
    const { memory, scratch } = this;
    return [0, 4, 8, 12].map((offset) => memory.getFloat32(scratch + offset, true));
  }

  /** Puts a dictionary key in the scratch bytes, and returns its address. */
  key(name: string): number {
    this.api.HEAPU8.set(Buffer.from(`${name}\0`), this.scratch);
    return this.scratch;
  }

  /** Calls a function that returns the size of its result: first to ask, then to fill a buffer. */
  readBytes(fill: (address: number, size: number) => number): Buffer {
    const size = fill(0, 0);
    const address = this.allocate(size + 1);
    fill(address, size);
    const bytes = Buffer.from(this.api.HEAPU8.subarray(address, address + size));
    this.free(address);
    return bytes;
  }

  readText(fill: (address: number, size: number) => number): string {
    return this.readBytes(fill).toString('utf16le').replaceAll('\0', '');
  }
}

type DocumentUse<Result> = (pdfium: Pdfium, document: number) => Promise<Result>;

async function openFor<Result>(pdfium: Pdfium, bytes: Uint8Array, use: DocumentUse<Result>): Promise<Result> {
  const { api } = pdfium;
  const address = pdfium.allocate(bytes.length);
  api.HEAPU8.set(bytes, address);
  const document = api._FPDF_LoadMemDocument(address, bytes.length, 0);
  try {
    if (document !== 0) return await use(pdfium, document);
    const error = api._FPDF_GetLastError();
    const isLocked = error === ERROR.password || error === ERROR.securityScheme;
    throw isLocked ? encrypted() : corrupt('it is cut short, damaged or not a PDF');
  } finally {
    api._FPDF_CloseDocument(document);
    pdfium.free(address);
  }
}

/** Lends the handle of the opened file. Throws `UnreadableError` if it is locked or damaged. */
export async function withDocument<Result>(bytes: Uint8Array, use: DocumentUse<Result>): Promise<Result> {
  try {
    return await openFor(await Pdfium.load(), bytes, use);
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'RuntimeError') throw error;
    Pdfium.discard();
    throw corrupt(`the PDF reader failed on it (${error.message})`);
  }
}
