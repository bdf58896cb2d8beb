import { posix } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { openZip, type Zip } from '../archives/zip-reader.js';
import { decodeText } from '../decode.js';
import { UnreadableError } from '../document.js';
import { corrupt } from '../failures.js';
import { extractHtml } from '../html/extract.js';
import type { Parser } from '../parser.js';
import { toLanguage } from '../properties.js';
import { TextBuilder } from '../text-builder.js';
import { findElements } from '../xml/walk.js';
import { dublinCoreMetadata, readXmlFields } from './metadata.js';

/** In XHTML these may close themselves; read as HTML, they would swallow the rest of the chapter. */
const EMPTY_RAW_TEXT_ELEMENT = /<(?:title|script|style|textarea)\b[^<>]*\/>/gi;

export const parseEpub: Parser = async (bytes, context) => {
  const zip = await openZip(bytes, context.budget);
  const [rootFile] = findElements(await readPart(zip, 'META-INF/container.xml'), 'rootfile');
  const packagePath = rootFile?.['full-path'] ?? 'content.opf';
  const book = await readPart(zip, packagePath);
  const chapters = listChapters(book, posix.dirname(packagePath));
  await refuseProtected(zip, chapters);

  const builder = new TextBuilder(context.limits.textLength);
  for (const path of chapters) {
    const chapter = zip.find(path);
    if (!chapter || builder.isFull) continue;
    const { text: html } = decodeText(await chapter.read(), { markup: true });
    builder.addExtraction(extractHtml(html.replace(EMPTY_RAW_TEXT_ELEMENT, ''), context.limits));
  }
  const fields = readXmlFields(book, 'metadata');
  // A book's subjects are its keywords, and say less of it than its description does.
  fields.set('keywords', fields.get('subject') ?? []).delete('subject');
  const language = toLanguage(fields.get('language')?.[0]);
  return { ...builder.finish(), ...dublinCoreMetadata(fields), language };
};

async function readPart(zip: Zip, path: string): Promise<Buffer> {
  const member = zip.find(path);
  if (!member) throw corrupt(`its part ${path} is missing`);
  return member.read();
}

/** In reading order. */
function listChapters(book: Buffer, folder: string): Set<string> {
  const items = new Map(findElements(book, 'item').map((item) => [item.id, item]));
  const paths = findElements(book, 'itemref')
    .map(({ idref }) => items.get(idref))
    .filter((item) => item !== undefined)
    .filter((item) => /html|xml/.test(item['media-type'] ?? 'html'))
    .map(({ href = '' }) => posix.join(folder, decodePercents(href)));
  return new Set(paths);
}

/** Many open books encrypt their fonts, so only an encrypted chapter counts. */
async function refuseProtected(zip: Zip, chapters: ReadonlySet<string>): Promise<void> {
  const encryption = await zip.find('META-INF/encryption.xml')?.read();
  const references = encryption ? findElements(encryption, 'CipherReference') : [];
  if (references.some(({ URI = '' }) => chapters.has(decodePercents(URI)))) {
    throw new UnreadableError('encrypted', 'it is protected by DRM');
  }
}
