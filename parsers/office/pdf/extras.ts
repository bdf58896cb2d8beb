// What a PDF holds besides the text of its pages.
import type { EmbeddedFile } from '../../parser.js';
import { type Metadata, toMetadata } from '../metadata.js';
import type { Pdfium } from './pdfium.js';

const ANNOTATION = { link: 2, popup: 16, file: 17, formField: 20 };
const HIDDEN_FLAG = 0x2;
const PASSWORD_FIELD_FLAG = 0x2000;
/** Room for the structure FPDF_FORMFILLINFO: its version, and callbacks that are all left out. */
const FORM_INFO_BYTES = 512;
/** The values of tick boxes. */
const SWITCH_STATE = /^(?:Off|On|Yes)$/;
const DATE = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/;

export function readMetadata(pdfium: Pdfium, document: number): Metadata {
  const property = (name: string) =>
    pdfium.readText((address, size) =>
      pdfium.api._FPDF_GetMetaText(document, pdfium.key(name), address, size),
    );
  return toMetadata({
    title: property('Title'),
    subject: property('Subject'),
    author: property('Author'),
    keywords: property('Keywords'),
    created: toIsoDate(property('CreationDate')),
    modified: toIsoDate(property('ModDate')),
  });
}

/** From `D:20240315103000+03'00'`, which may stop after any field. */
function toIsoDate(date: string): string | undefined {
  const match = DATE.exec(date);
  if (!match) return undefined;
  const [, year, month = '01', day = '01', hour = '00', minute = '00', second = '00'] = match;
  const [zoneHours = '+00', zoneMinutes = '00'] = match.slice(7);
  return `${year}-${month}-${day}T${hour}:${minute}:${second}${zoneHours}:${zoneMinutes}`;
}

/** Lends the handle of a document's form, or 0 if it has none. */
export async function withForm<T>(
  pdfium: Pdfium,
  document: number,
  use: (form: number) => Promise<T>,
): Promise<T> {
  const { api } = pdfium;
  if (api._FPDF_GetFormType(document) === 0) return use(0);
  const info = pdfium.allocate(FORM_INFO_BYTES);
  api.HEAPU8.fill(0, info, info + FORM_INFO_BYTES);
  pdfium.memory.setInt32(info, 1, true);
  const form = api._FPDFDOC_InitFormFillEnvironment(document, info);
  try {
    return await use(form);
  } finally {
    api._FPDFDOC_ExitFormFillEnvironment(form);
    pdfium.free(info);
  }
}

/** The comments on a page, what is typed into its form fields, and the files that are pinned to it. */
export function readAnnotations(pdfium: Pdfium, page: number, form: number) {
  const { api } = pdfium;
  const texts: string[] = [];
  const files: EmbeddedFile[] = [];
  const count = api._FPDFPage_GetAnnotCount(page);
  for (let index = 0; index < count; index++) {
    const annotation = api._FPDFPage_GetAnnot(page, index);
    const type = api._FPDFAnnot_GetSubtype(annotation);
    const hasOwnText = type !== ANNOTATION.link && type !== ANNOTATION.popup;
    if (hasOwnText && !(api._FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAG)) {
      const isField = type === ANNOTATION.formField;
      texts.push(isField ? fieldValueOf(pdfium, annotation, form) : stringOf(pdfium, annotation, 'Contents'));
    }
    // The handle of a file belongs to the document, and outlives the page.
    const attachment = type === ANNOTATION.file && api._FPDFAnnot_GetFileAttachment(annotation);
    if (attachment) files.push(fileOf(pdfium, attachment));
    api._FPDFPage_CloseAnnot(annotation);
  }
  return { texts: texts.filter((text) => !SWITCH_STATE.test(text)), files };
}

/** A field that is shown in several places keeps its value in their parent, which only the form knows. */
function fieldValueOf(pdfium: Pdfium, widget: number, form: number): string {
  const { api } = pdfium;
  if (api._FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD_FIELD_FLAG) return '';
  return (
    stringOf(pdfium, widget, 'V') ||
    pdfium.readText((address, size) => api._FPDFAnnot_GetFormFieldValue(form, widget, address, size))
  );
}

function stringOf(pdfium: Pdfium, annotation: number, name: string): string {
  const key = pdfium.key(name);
  return pdfium.readText((address, size) =>
    pdfium.api._FPDFAnnot_GetStringValue(annotation, key, address, size),
  );
}

export function* listAttachments(pdfium: Pdfium, document: number): Generator<EmbeddedFile> {
  const { api } = pdfium;
  const count = api._FPDFDoc_GetAttachmentCount(document);
  for (let index = 0; index < count; index++)
    yield fileOf(pdfium, api._FPDFDoc_GetAttachment(document, index));
}

function fileOf(pdfium: Pdfium, attachment: number): EmbeddedFile {
  const { api, scratch } = pdfium;
  const name = pdfium.readText((address, size) => api._FPDFAttachment_GetName(attachment, address, size));
  const read = () =>
    pdfium.readBytes((address, size) => {
      const isRead = api._FPDFAttachment_GetFile(attachment, address, size, scratch);
      return isRead ? pdfium.memory.getUint32(scratch, true) : 0;
    });
  return { kind: 'attachment', name, read };
}
