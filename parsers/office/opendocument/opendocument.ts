import { openZip, type Zip } from '../../archives/zip-reader.js';
import type { Extraction } from '../../document.js';
import { corrupt, encrypted } from '../../failures.js';
import type { ParseContext, Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { walkXml } from '../../xml/walk.js';
import { embedObject } from '../binary/embedded-objects.js';
import { dublinCoreMetadata, readXmlFields } from '../metadata.js';
import { hiddenStyles } from '../word-styles.js';
import { ContentVisitor } from './content.js';

const EMBEDDED_OBJECT = /^[^/]+\/content\.xml$/;
/** An object of another program, such as Excel. */
const FOREIGN_OBJECT = /^(?:Object |Obj|oleObject)\w+(?:\.bin)?$/;

/** Reads texts, spreadsheets, presentations and drawings, which share one markup, zipped or flat. */
export const parseOpenDocument: Parser = async (bytes, context) => {
  const builder = new TextBuilder(context.limits.textLength);
  const isZipped = bytes.toString('latin1', 0, 2) === 'PK';
  return isZipped
    ? readZipped(await openZip(bytes, context.budget), builder, context)
    : readFlat(bytes, builder);
};

async function readZipped(zip: Zip, builder: TextBuilder, context: ParseContext): Promise<Extraction> {
  const read = async (name: string) => zip.find(name)?.read();
  if ((await read('META-INF/manifest.xml'))?.includes('encryption-data')) throw encrypted();
  readDocument(await read('content.xml'), await read('styles.xml'), builder);
  for (const member of zip.members.filter(({ name }) => EMBEDDED_OBJECT.test(name))) {
    walkXml(await member.read(), new ContentVisitor(builder, 'object'));
  }
  for (const { name, read } of zip.members) {
    if (FOREIGN_OBJECT.test(name)) await embedObject(name, read, context, builder);
  }
  return { ...builder.finish(), ...dublinCoreMetadata(readXmlFields(await read('meta.xml'), 'meta')) };
}

function readFlat(xml: Buffer, builder: TextBuilder): Extraction {
  readDocument(xml, xml, builder);
  return { ...builder.finish(), ...dublinCoreMetadata(readXmlFields(cutOut(xml, 'office:meta'), 'meta')) };
}

function readDocument(content: Buffer | undefined, styles: Buffer | undefined, builder: TextBuilder): void {
  const body = cutOut(content, 'office:body');
  if (!body) throw corrupt('it has no OpenDocument body');
  const visitor = new ContentVisitor(builder, 'document', readHiddenStyles(content, styles));
  walkXml(body, visitor);
  if (visitor.kind !== 'office:text') builder.startPart();

  const pageStyles = cutOut(styles, 'office:master-styles');
  const hasSlides = visitor.kind === 'office:presentation' || visitor.kind === 'office:drawing';
  if (pageStyles)
    walkXml(pageStyles, new ContentVisitor(builder, hasSlides ? 'slide-masters' : 'page-styles'));
}

function readHiddenStyles(content: Buffer | undefined, styles: Buffer | undefined): Set<string> {
  const lists = [cutOut(styles, 'office:styles'), cutOut(content, 'office:automatic-styles')];
  const hiding = new Map<string, boolean>();
  const bases = new Map<string, string>();
  if (!lists.some((list) => list?.includes('text:display="none"'))) return new Set();
  let style = '';
  for (const list of lists) {
    walkXml(list ?? Buffer.alloc(0), {
      open(name, attributes) {
        if (name === 'style') style = attributes['style:name'];
        if ('style:parent-style-name' in attributes) bases.set(style, attributes['style:parent-style-name']);
        if (name === 'text-properties' && 'text:display' in attributes)
          hiding.set(style, attributes['text:display'] === 'none');
      },
    });
  }
  return hiddenStyles(hiding, bases);
}

/** Styles are often most of a file, and parsing them would give nothing. */
function cutOut(xml: Buffer | undefined, element: string): Buffer | undefined {
  const start = xml?.indexOf(`<${element}`) ?? -1;
  if (!xml || start < 0) return undefined;
  const end = xml.lastIndexOf(`</${element}>`);
  return xml.subarray(start, end < 0 ? undefined : end);
}
