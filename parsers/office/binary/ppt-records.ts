// The record tree of a PowerPoint 97-2003 file, as [MS-PPT] describes it.
import { UnreadableError } from '../../document.js';
import { checkNesting, corrupt, encrypted } from '../../failures.js';
import type { CompoundFile } from './compound-file.js';

const HEADER_BYTES = 8;
const CONTAINER_VERSION = 0xf;
/** It holds records, comments among them, though it is not marked as a container. */
const TAG_DATA = 5003;
const CURRENT_USER = { type: 4086, tokenAt: 4, editAt: 8, encryptedToken: 0xf3d1c4df };
const EDIT = { type: 4085, previousAt: 8, directoryAt: 12, documentAt: 16 };
const OBJECT_ID_BITS = 20;

export interface PptRecord {
  readonly type: number;
  readonly instance: number;
  readonly isContainer: boolean;
  readonly data: Buffer;
}

function recordAt(bytes: Buffer, at: number): PptRecord {
  const options = bytes.readUInt16LE(at);
  const type = bytes.readUInt16LE(at + 2);
  const start = at + HEADER_BYTES;
  return {
    type,
    instance: options >> 4,
    isContainer: (options & 0xf) === CONTAINER_VERSION || type === TAG_DATA,
    data: bytes.subarray(start, start + bytes.readUInt32LE(at + 4)),
  };
}

export function childrenOf({ data }: PptRecord): PptRecord[] {
  const children: PptRecord[] = [];
  for (let at = 0; at + HEADER_BYTES <= data.length; ) {
    const child = recordAt(data, at);
    children.push(child);
    at += HEADER_BYTES + child.data.length;
  }
  return children;
}

/** Visits the records with no children, in order. */
export function walkAtoms(
  parent: PptRecord,
  visit: (atom: PptRecord, parent: PptRecord) => void,
  depth = 0,
): void {
  checkNesting(depth);
  for (const child of childrenOf(parent)) {
    if (child.isContainer) walkAtoms(child, visit, depth + 1);
    else visit(child, parent);
  }
}

/** Each save appends the changed slides and a directory of them, so deleted text stays in the file. */
export class LiveObjects {
  readonly document: PptRecord;
  private readonly stream: Buffer;
  private readonly positions = new Map<number, number>();
  private readonly taken = new Set<number>();

  constructor(file: CompoundFile) {
    this.stream = file.require('PowerPoint Document');
    const user = recordAt(file.require('Current User'), 0);
    if (user.type !== CURRENT_USER.type) {
      throw new UnreadableError('unsupported', 'it is older than PowerPoint 97');
    }
    if (user.data.readUInt32LE(CURRENT_USER.tokenAt) === CURRENT_USER.encryptedToken) throw encrypted();
    // Some versions mark a password only by hiding the file's properties.
    if (file.has('EncryptedSummary')) throw encrypted();

    const edits = this.listEdits(user.data.readUInt32LE(CURRENT_USER.editAt));
    const directories = new Set(edits.map((edit) => edit.readUInt32LE(EDIT.directoryAt)));
    for (const position of [...directories].reverse()) {
      this.readDirectory(recordAt(this.stream, position).data);
    }
    const document = this.take(edits[0].readUInt32LE(EDIT.documentAt));
    if (!document) throw corrupt('its list of slides is missing');
    this.document = document;
  }

  /** Gives an object once only, so that a damaged list cannot multiply the work. */
  take(id: number): PptRecord | undefined {
    const position = this.positions.get(id);
    if (position === undefined || this.taken.has(position)) return undefined;
    this.taken.add(position);
    return recordAt(this.stream, position);
  }

  /** Newest first. */
  private listEdits(newest: number): Buffer[] {
    const edits: Buffer[] = [];
    let position = newest;
    do {
      const { type, data } = recordAt(this.stream, position);
      const previous = type === EDIT.type ? data.readUInt32LE(EDIT.previousAt) : position;
      if (previous >= position) throw corrupt('its list of saves is damaged');
      edits.push(data);
      position = previous;
    } while (position > 0);
    return edits;
  }

  /** Runs of consecutive ids: the first id and the count in one number, then a position for each. */
  private readDirectory(directory: Buffer): void {
    for (let at = 0; at < directory.length; ) {
      const run = directory.readUInt32LE(at);
      const firstId = run % 2 ** OBJECT_ID_BITS;
      at += 4;
      for (let index = 0; index < run >>> OBJECT_ID_BITS; index++, at += 4) {
        this.positions.set(firstId + index, directory.readUInt32LE(at));
      }
    }
  }
}
