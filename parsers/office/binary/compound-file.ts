import CFB from 'cfb';
import { corrupt, encrypted, readingStreams } from '../../failures.js';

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
  /** The streams of embedded objects, by their paths. */
  private readonly nested = new Map<string, CFB.CFB$Blob>();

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
      if (entry.type !== STREAM) continue;
      const path = FullPaths[index].slice(FullPaths[0].length);
      if (path === entry.name) this.streams.set(path.toLowerCase(), entry.content ?? []);
      else this.nested.set(path, entry.content ?? []);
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

  /** The paths of the folders that match, each with its last slash. */
  folders(pattern: RegExp): string[] {
    return [...new Set([...this.nested.keys()].flatMap((path) => pattern.exec(path)?.[0] ?? []))];
  }

  /** What is in a folder, as a compound file of its own. */
  extractFolder(folder: string): Buffer {
    const file = CFB.utils.cfb_new();
    for (const [path, content] of this.nested) {
      if (path.startsWith(folder))
        CFB.utils.cfb_add(file, `/${path.slice(folder.length)}`, Buffer.from(content));
    }
    return CFB.write(file, { type: 'buffer' });
  }

  require(name: string): Buffer {
    const stream = this.find(name);
    if (!stream) throw corrupt(`its stream ${name} is missing`);
    return stream;
  }
}
