import { constants, inflateSync, type ZlibOptions } from 'node:zlib';
import { readingStreams } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { CompoundFile } from './compound-file.js';
import { embedObject } from './embedded-objects.js';
import { childrenOf, LiveObjects, type PptRecord, walkAtoms } from './ppt-records.js';
import { readSummary } from './summary.js';

const RECORD = {
  slide: 1007,
  listEntry: 1011,
  objectList: 1033,
  placeholder: 3011,
  textKind: 3999,
  wideText: 4000,
  narrowText: 4008,
  string: 4026,
  headersAndFooters: 4057,
  list: 4080,
  object: 4035,
  comment: 12000,
  shape: 0xf00a,
};
const LIST = { slides: 0, masters: 1, notes: 2 };
const TITLE_KINDS = new Set([0, 6]);
const COMMENT_TEXT = 1;
const ENTRY_ID_AT = 12;
const MASTER_ID_AT = 12;
const NOTES_ID_AT = 16;
const OBJECT_ID_AT = 16;
const COMPRESSED = 1;
const FREE_TEXT = 4;
/** Stands for a slide's number or the date. */
const FIELD_MARK = '*';

interface ListEntry {
  /** By which a slide names its notes. */
  readonly id: number;
  readonly objectId: number;
  /** The text of the slide's placeholders, which older versions keep in the list. */
  readonly outline: PptRecord[];
}

export const parsePpt: Parser = async (bytes, context) => {
  const file = CompoundFile.open(bytes);
  const builder = new TextBuilder(context.limits.textLength);
  const objects = readingStreams(() => new PresentationReader(new LiveObjects(file), builder).read());
  for (const [index, { instance, data }] of objects.entries()) {
    const unpack = () =>
      context.budget.inflate(inflateUnended, data.subarray(4), context.limits.documentSize);
    await embedObject(`object ${index + 1}`, instance === COMPRESSED ? unpack : () => data, context, builder);
  }
  return { ...builder.finish(), ...readSummary(file) };
};

class PresentationReader {
  private isTitle = false;
  private notesId = 0;
  private readonly masterIds = new Set<number>();

  constructor(
    private readonly objects: LiveObjects,
    private readonly builder: TextBuilder,
  ) {}

  /** Gives the records of the embedded objects. */
  read(): PptRecord[] {
    const sections = childrenOf(this.objects.document);
    const notesById = new Map(readList(sections, LIST.notes).map((entry) => [entry.id, entry]));
    for (const [index, slide] of readList(sections, LIST.slides).entries()) {
      this.builder.startPart({ kind: 'slide', name: String(index + 1) });
      this.notesId = 0;
      this.readEntry(slide);
      const notes = notesById.get(this.notesId);
      notesById.delete(this.notesId);
      if (notes) this.readEntry(notes);
    }
    this.builder.startPart();
    for (const section of sections) {
      if (section.type === RECORD.headersAndFooters) this.readContainer(section);
    }
    for (const { id, objectId } of readList(sections, LIST.masters)) {
      const master = this.masterIds.has(id) ? this.objects.take(objectId) : undefined;
      if (master) this.readMaster(master);
    }
    return sections
      .filter(({ type }) => type === RECORD.objectList)
      .flatMap((list) => this.listObjects(list));
  }

  /** A master's placeholders hold only prompts such as "Click to add a title". */
  private readMaster(master: PptRecord): void {
    let isPlaceholder = false;
    this.isTitle = false;
    walkAtoms(master, ({ type, data }) => {
      if (type === RECORD.shape) isPlaceholder = false;
      else if (type === RECORD.placeholder) isPlaceholder = true;
      else if (type === RECORD.textKind) isPlaceholder ||= data.readUInt32LE() !== FREE_TEXT;
      else if (!isPlaceholder && (type === RECORD.wideText || type === RECORD.narrowText)) {
        this.addText(data.toString(type === RECORD.wideText ? 'utf16le' : 'latin1'));
      }
    });
  }

  private listObjects(list: PptRecord): PptRecord[] {
    const found: PptRecord[] = [];
    walkAtoms(list, ({ type, data }) => {
      const object = type === RECORD.object && this.objects.take(data.readUInt32LE(OBJECT_ID_AT));
      if (object) found.push(object);
    });
    return found;
  }

  private readEntry({ objectId, outline }: ListEntry): void {
    for (const atom of outline) this.readAtom(atom, this.objects.document);
    const object = this.objects.take(objectId);
    if (object) this.readContainer(object);
  }

  private readContainer(container: PptRecord): void {
    walkAtoms(container, (atom, parent) => this.readAtom(atom, parent));
  }

  private readAtom({ type, instance, data }: PptRecord, parent: PptRecord): void {
    switch (type) {
      case RECORD.slide:
        this.masterIds.add(data.readUInt32LE(MASTER_ID_AT));
        this.notesId = data.readUInt32LE(NOTES_ID_AT);
        break;
      case RECORD.textKind:
        this.isTitle = TITLE_KINDS.has(data.readUInt32LE());
        break;
      case RECORD.wideText:
      case RECORD.narrowText:
        this.addText(data.toString(type === RECORD.wideText ? 'utf16le' : 'latin1'));
        break;
      case RECORD.string: {
        const isComment = parent.type === RECORD.comment && instance === COMMENT_TEXT;
        if (isComment || parent.type === RECORD.headersAndFooters) {
          this.builder.addLines(data.toString('utf16le'));
        }
      }
    }
  }

  private addText(text: string): void {
    if (text === FIELD_MARK) return;
    if (this.isTitle) this.builder.addHeading(text);
    else this.builder.addLines(text);
  }
}

/** PowerPoint often leaves out the end mark of a compressed object. */
function inflateUnended(packed: Uint8Array, options: ZlibOptions): Buffer {
  return inflateSync(packed, { ...options, finishFlush: constants.Z_SYNC_FLUSH });
}

function readList(sections: readonly PptRecord[], kind: number): ListEntry[] {
  const list = sections.find(({ type, instance }) => type === RECORD.list && instance === kind);
  const entries: ListEntry[] = [];
  for (const record of list ? childrenOf(list) : []) {
    const { type, data } = record;
    if (type !== RECORD.listEntry) entries.at(-1)?.outline.push(record);
    else entries.push({ id: data.readUInt32LE(ENTRY_ID_AT), objectId: data.readUInt32LE(), outline: [] });
  }
  return entries;
}
