// Objects that one office file holds of another through OLE: a workbook in a report, a PDF behind an icon.
import { decodeUtf8OrLegacy } from '../../../src/core/legacy-text.js';
import { UnreadableError } from '../../document.js';
import { readingStreams } from '../../failures.js';
import type { EmbeddedFile, ParseContext } from '../../parser.js';
import type { TextBuilder } from '../../text-builder.js';
import { CompoundFile, isCompoundFile } from './compound-file.js';

/** Streams that hold a whole file: of Office 2007 and later, of LibreOffice, and of Acrobat. */
const WRAPPING_STREAMS = ['Package', 'package_stream', 'CONTENTS'];
/** Any file at all, put in by Windows' Packager. */
const PACKAGER_STREAM = '\u0001Ole10Native';
const PACKAGER_VERSION = 2;
/** Formulas and form controls, which are no documents. */
const WORDLESS_STREAMS = ['Equation Native', '\u0003OCXNAME'];

/** Adds the document in an object. `read` gives a compound file, or the document itself. */
export async function embedObject(
  name: string,
  read: () => Buffer | Promise<Buffer>,
  context: Pick<ParseContext, 'embed'>,
  builder: TextBuilder,
): Promise<void> {
  const file = await unwrap(name, read).catch((error: unknown): EmbeddedFile => {
    return { kind: 'attachment', name, isUntyped: true, read: () => Promise.reject(error) };
  });
  if (file) await context.embed(file, builder);
}

async function unwrap(name: string, read: () => Buffer | Promise<Buffer>): Promise<EmbeddedFile | undefined> {
  const bytes = await read();
  const untyped = (content: Buffer): EmbeddedFile => ({
    kind: 'attachment',
    name,
    isUntyped: true,
    read: () => content,
  });
  if (!isCompoundFile(bytes)) return untyped(bytes);
  const object = CompoundFile.open(bytes);
  if (WORDLESS_STREAMS.some((stream) => object.has(stream))) return undefined;
  const packaged = object.find(PACKAGER_STREAM);
  if (packaged) return readingStreams(() => readPackaged(packaged));
  return untyped(WRAPPING_STREAMS.map((stream) => object.find(stream)).find(Boolean) ?? bytes);
}

/** A size, a version, the file's name and path, four bytes, and two sized fields: another path, and the file. */
function readPackaged(stream: Buffer): EmbeddedFile {
  if (stream.readUInt16LE(4) !== PACKAGER_VERSION) {
    throw new UnreadableError('unsupported', 'it is an object of a program that no parser reads');
  }
  const nameEnd = stream.indexOf(0, 6);
  const secondPathAt = stream.indexOf(0, nameEnd + 1) + 1 + 4;
  const sizeAt = secondPathAt + 4 + stream.readUInt32LE(secondPathAt);
  const content = stream.subarray(sizeAt + 4, sizeAt + 4 + stream.readUInt32LE(sizeAt));
  const name = decodeUtf8OrLegacy(stream.subarray(6, nameEnd)).split('\\').at(-1) || 'object';
  return { kind: 'attachment', name, read: () => content };
}

/** Adds the objects that a DOC or XLS file keeps in folders of its own. */
export async function embedStoredObjects(
  file: CompoundFile,
  folderPattern: RegExp,
  context: ParseContext,
  builder: TextBuilder,
): Promise<void> {
  for (const [index, folder] of file.folders(folderPattern).entries()) {
    await embedObject(`object ${index + 1}`, () => file.extractFolder(folder), context, builder);
  }
}
