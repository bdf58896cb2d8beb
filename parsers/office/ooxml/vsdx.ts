// Visio drawings, as [MS-VSDX] describes them: the text and the data of each page's shapes.
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { prefixed, walkXml } from '../../xml/walk.js';
import { OfficePackage } from './package.js';

interface Shape {
  readonly id: string;
  /** The stencil's master that it, or its group, was made from; and which of that master's shapes. */
  readonly master?: string;
  readonly masterShape?: string;
  /** Absent where it shows the text of its master. */
  text?: string;
  /** What is filled in under "Shape Data", such as an address or an inventory number. */
  readonly values: string[];
}

interface ListedPart {
  readonly id: string;
  readonly name: string;
  readonly path: string;
}

export const parseVsdx: Parser = async (bytes, context) => {
  const office = await OfficePackage.open(bytes, context);
  const [main = 'visio/document.xml'] = await office.related('', 'document');
  await office.require(main);
  const masters = new Map<string | undefined, Shape[]>();
  for (const { id, path } of await listParts(office, main, 'masters')) {
    masters.set(id, readShapes(await office.require(path)));
  }
  function inheritedText({ master, masterShape }: Shape): string | undefined {
    return masters.get(master)?.find(({ id }) => masterShape === undefined || id === masterShape)?.text;
  }

  const builder = new TextBuilder(context.limits.textLength);
  for (const [index, page] of (await listParts(office, main, 'pages')).entries()) {
    builder.startPart({ kind: 'page', name: String(index + 1) });
    if (!/^(?:Page|Страница)-\d+$/.test(page.name)) builder.addBlock(page.name);
    for (const shape of readShapes(await office.require(page.path))) {
      // A label is wrapped by hand to fit its shape.
      builder.addBlock(shape.text ?? inheritedText(shape) ?? '');
      for (const value of shape.values) builder.addBlock(value);
    }
    await office.embedDocuments(page.path, context, builder);
  }
  return { ...builder.finish(), ...(await office.metadata()) };
};

async function listParts(office: OfficePackage, main: string, type: string): Promise<ListedPart[]> {
  const [list] = await office.related(main, type);
  if (list === undefined) return [];
  const paths = await office.pathsById(list);
  const parts: ListedPart[] = [];
  let current = { id: '', name: '' };
  walkXml(await office.require(list), {
    skipped: new Set(['PageSheet', 'Icon']),
    open(name, attributes) {
      if (name === 'Page' || name === 'Master') current = { id: attributes.ID, name: attributes.Name ?? '' };
      const path = name === 'Rel' ? paths.get(prefixed(attributes, 'id')) : undefined;
      if (path !== undefined) parts.push({ ...current, path });
    },
  });
  return parts;
}

function readShapes(part: Buffer): Shape[] {
  const shapes: Shape[] = [];
  const groups: Shape[] = [];
  // Nearly all of a part is cells of geometry, whose attributes are not worth reading.
  const withAttributes = new Set(['Shape', 'Section']);
  let isInText = false;
  walkXml(part, {
    withAttributes,
    open(name, { ID, Master, MasterShape, N, V, U }) {
      const shape = groups.at(-1);
      if (name === 'Shape') {
        const master = Master ?? (MasterShape && shape?.master);
        const inner = { id: ID, master, masterShape: MasterShape, values: [] };
        groups.push(inner);
        shapes.push(inner);
      } else if (name === 'Text' && shape) {
        shape.text = '';
        isInText = true;
      } else if (name === 'Section' && N === 'Property') withAttributes.add('Cell');
      else if (name === 'Cell' && N === 'Value' && U === 'STR') shape?.values.push(V ?? '');
    },
    text(text) {
      const shape = groups.at(-1);
      if (isInText && shape) shape.text += text;
    },
    close(name) {
      if (name === 'Shape') groups.pop();
      else if (name === 'Text') isInText = false;
      else if (name === 'Section') withAttributes.delete('Cell');
    },
  });
  return shapes;
}
