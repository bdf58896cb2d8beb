import CFB from 'cfb';
import { UnreadableError } from '../../document.js';
import { corrupt, encrypted } from '../../failures.js';

const SIGNATURE = Buffer.from('d0cf11e0a1b11ae1', 'hex');
const STREAM = 2;

export function isCompoundFile(bytes: Buffer): boolean {
  return SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length));
}

/** The container of the old Office formats: a small file system of named streams. */
export class CompoundFile {
  /** A file is opened once to tell its format, and again to be read. */
  private static readonly opened = new WeakMap<Buffer, CompoundFile>();
  private readonly streams = new Map<string, CFB.CFB$Blob>();

  /** Throws `encrypted` for a DOCX, XLSX or PPTX file with a password, which is wrapped in one. */
  static open(bytes: Buffer): CompoundFile {
    const file = CompoundFile.opened.get(bytes) ?? new CompoundFile(bytes);
    CompoundFile.opened.set(bytes, file);
    return file;
  }

  private constructor(bytes: Buffer) {
    if (!isCompoundFile(bytes)) throw corrupt('it does not begin as an Office file does');
    const { FullPaths, FileIndex } = readingStreams(() => CFB.parse(bytes));
    for (const [index, entry] of FileIndex.entries()) {
      // Deeper streams belong to embedded objects.
      const isAtTop = FullPaths[index] === FullPaths[0] + entry.name;
      if (entry.type === STREAM && isAtTop) this.streams.set(entry.name.toLowerCase(), entry.content ?? []);
    }
    if (this.has('EncryptedPackage')) throw encrypted();
  }

  has(name: string): boolean {
    return this.streams.has(name.toLowerCase());
  }

  find(name: string): Buffer | undefined {
    const content = this.streams.get(name.toLowerCase());
    return content && (Buffer.isBuffer(content) ? content : Buffer.from(content));
  }

  require(name: string): Buffer {
    const stream = this.find(name);
    if (!stream) throw corrupt(`its stream ${name} is missing`);
    return stream;
  }
}

/** Gives a plain reason when a reader runs past the end of a stream, or follows a pointer to nothing. */
export function readingStreams<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    throw new UnreadableError('corrupt', 'it is cut short or damaged', { cause: error });
  }
}
