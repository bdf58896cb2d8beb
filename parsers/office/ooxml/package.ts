import { posix } from 'node:path';
import { openZip, type Zip } from '../../archives/zip-reader.js';
import { corrupt } from '../../failures.js';
import type { ParseContext } from '../../parser.js';
import type { TextBuilder } from '../../text-builder.js';
import { findElements } from '../../xml/walk.js';
import { embedObject } from '../binary/embedded-objects.js';
import { dublinCoreMetadata, type Metadata, readXmlFields } from '../metadata.js';

export interface Relationship {
  readonly id: string;
  /** The last word of the type's URL, which the strict and the transitional standards share. */
  readonly type: string;
  readonly path: string;
}

/** The zip of a DOCX, XLSX or PPTX file: XML parts that name one another through relations. */
export class OfficePackage {
  private readonly relationsByPart = new Map<string, Relationship[]>();

  private constructor(private readonly zip: Zip) {}

  static async open(bytes: Buffer, context: ParseContext): Promise<OfficePackage> {
    return new OfficePackage(await openZip(bytes, context.budget));
  }

  async mainPath(usualPath: string): Promise<string> {
    const [path = usualPath] = await this.related('', 'officeDocument');
    return path;
  }

  /** Reads a part without which there is no document. */
  async require(path: string): Promise<Buffer> {
    const bytes = await this.read(path);
    if (!bytes) throw corrupt(`its part ${path} is missing`);
    return bytes;
  }

  async read(path: string | undefined): Promise<Buffer | undefined> {
    return path === undefined ? undefined : this.zip.find(path)?.read();
  }

  /** A part's relations to the parts that exist. Those to outside addresses are left out. */
  async relations(part: string): Promise<Relationship[]> {
    const relations = this.relationsByPart.get(part) ?? (await this.readRelations(part));
    this.relationsByPart.set(part, relations);
    return relations;
  }

  /** The paths of a part's relations of these types, in the order of the types. */
  async related(part: string, ...types: string[]): Promise<string[]> {
    const relations = await this.relations(part);
    const ordered = types.flatMap((wanted) => relations.filter(({ type }) => type === wanted));
    return [...new Set(ordered.map(({ path }) => path))];
  }

  async pathsById(part: string): Promise<Map<string | undefined, string>> {
    return new Map((await this.relations(part)).map(({ id, path }) => [id, path]));
  }

  async readRelated(part: string, type: string): Promise<Buffer | undefined> {
    const [path] = await this.related(part, type);
    return this.read(path);
  }

  /** Adds the whole documents that are kept inside a part, such as a workbook in a report. */
  async embedDocuments(part: string, context: ParseContext, builder: TextBuilder): Promise<void> {
    for (const path of await this.related(part, 'aFChunk', 'package', 'oleObject')) {
      const name = posix.basename(path);
      const read = () => this.require(path);
      if (context.wouldRead(name)) await context.embed({ kind: 'attachment', name, read }, builder);
      else await embedObject(name, read, context, builder);
    }
  }

  async metadata(): Promise<Metadata> {
    const core = await this.readRelated('', 'core-properties');
    return dublinCoreMetadata(readXmlFields(core, 'coreProperties'));
  }

  private async readRelations(part: string): Promise<Relationship[]> {
    const folder = posix.dirname(part);
    const bytes = await this.read(posix.join(folder, '_rels', `${posix.basename(part)}.rels`));
    return (bytes ? findElements(bytes, 'Relationship') : [])
      .filter(({ TargetMode }) => TargetMode !== 'External')
      .map(({ Id = '', Type = '', Target = '' }) => ({
        id: Id,
        type: posix.basename(Type),
        path: posix.resolve('/', folder, Target.replaceAll('\\', '/')).slice(1),
      }))
      .filter(({ path }) => this.zip.find(path));
  }
}
