import { openZip, type Zip } from '../../archives/zip-reader.js';
import type { Extraction } from '../../document.js';
import { corrupt, encrypted } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { walkXml } from '../../xml/walk.js';
import { dublinCoreMetadata, readXmlFields } from '../metadata.js';
import { ContentVisitor } from './content.js';

const EMBEDDED_OBJECT = /^[^/]+\/content\.xml$/;

/** Reads texts, spreadsheets and presentations, which share one markup, zipped or flat. */
export const parseOpenDocument: Parser = async (bytes, context) => {
  const builder = new TextBuilder(context.limits.textLength);
  const isZipped = bytes.toString('latin1', 0, 2) === 'PK';
  return isZipped ? readZipped(await openZip(bytes, context.budget), builder) : readFlat(bytes, builder);
};

async function readZipped(zip: Zip, builder: TextBuilder): Promise<Extraction> {
  const read = async (name: string) => zip.find(name)?.read();
  if ((await read('META-INF/manifest.xml'))?.includes('encryption-data')) throw encrypted();
  readDocument(await read('content.xml'), await read('styles.xml'), builder);
  for (const member of zip.members.filter(({ name }) => EMBEDDED_OBJECT.test(name))) {
    walkXml(await member.read(), new ContentVisitor(builder, 'object'));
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
  const visitor = new ContentVisitor(builder, 'document', readHiddenStyles(content));
  walkXml(body, visitor);
  if (visitor.kind !== 'office:text') builder.startPart();

  const pageStyles = cutOut(styles, 'office:master-styles');
  // A presentation's masters hold only prompts such as "Click to add a title".
  if (!pageStyles || visitor.kind === 'office:presentation') return;
  walkXml(pageStyles, new ContentVisitor(builder, 'page-styles'));
}

function readHiddenStyles(content: Buffer | undefined): Set<string> {
  const hidden = new Set<string>();
  const styles = cutOut(content, 'office:automatic-styles');
  if (!styles?.includes('text:display="none"')) return hidden;
  let style = '';
  walkXml(styles, {
    open(name, attributes) {
      if (name === 'style') style = attributes['style:name'];
      else if (attributes['text:display'] === 'none') hidden.add(style);
    },
  });
  return hidden;
}

/** Styles are often most of a file, and parsing them would give nothing. */
function cutOut(xml: Buffer | undefined, element: string): Buffer | undefined {
  const start = xml?.indexOf(`<${element}`) ?? -1;
  if (!xml || start < 0) return undefined;
  const end = xml.lastIndexOf(`</${element}>`);
  return xml.subarray(start, end < 0 ? undefined : end);
}
