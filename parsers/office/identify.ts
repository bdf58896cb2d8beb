import { UnpackBudget } from '../archives/unpack-budget.js';
import { openZip } from '../archives/zip-reader.js';
import { CompoundFile, isCompoundFile } from './binary/compound-file.js';
import { OFFICE_FORMATS } from './formats.js';

/** Enough for the one small member that is read here. */
const UNPACKED_BYTES = 4096;

const FORMAT_BY_STREAM = Object.entries({
  WordDocument: 'doc',
  Workbook: 'xls',
  Book: 'xls',
  'PowerPoint Document': 'ppt',
  '__properties_version1.0': 'msg',
});

const FORMAT_BY_PART: readonly (readonly [RegExp, string])[] = [
  [/^word\//, 'docx'],
  [/^xl\/workbook\.bin$/, 'xlsb'],
  [/^xl\//, 'xlsx'],
  [/^ppt\//, 'pptx'],
  [/^visio\//, 'vsdx'],
  [/\.fdseq$/, 'xps'],
];

/**
 * The type that a file's content shows, whatever its name. Undefined for a plain zip and for any
 * other format. Throws `encrypted` for a DOCX, XLSX or PPTX file with a password.
 */
export async function officeTypeOf(bytes: Buffer): Promise<string | undefined> {
  const start = bytes.toString('latin1', 0, 5);
  if (start === '%PDF-') return typeOfFormat('pdf');
  if (start === '{\\rtf') return typeOfFormat('rtf');
  if (start.startsWith('PK')) return typeOfZip(bytes);
  if (!isCompoundFile(bytes)) return undefined;
  const file = CompoundFile.open(bytes);
  return typeOfFormat(FORMAT_BY_STREAM.find(([stream]) => file.has(stream))?.[1]);
}

async function typeOfZip(bytes: Buffer): Promise<string | undefined> {
  const zip = await openZip(bytes, new UnpackBudget(UNPACKED_BYTES));
  if (zip.find('[Content_Types].xml')) {
    const hasPart = (part: RegExp) => zip.members.some(({ name }) => part.test(name));
    return typeOfFormat(FORMAT_BY_PART.find(([part]) => hasPart(part))?.[1]);
  }
  const declared = String(await zip.find('mimetype')?.read()).trim();
  return OFFICE_FORMATS.find(({ mimeTypes }) => mimeTypes.includes(declared))?.mimeTypes[0];
}

function typeOfFormat(name: string | undefined): string | undefined {
  return OFFICE_FORMATS.find((format) => format.name === name)?.mimeTypes[0];
}
