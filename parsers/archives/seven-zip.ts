// 7z, RAR, bzip2, xz and zstd, through 7-Zip compiled to WebAssembly. It sees a file system in memory that
// holds the archive alone, and is only ever asked to print: no member is written anywhere, under any name.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { SevenZipModuleFactory, SevenZipModuleOptions } from '7z-wasm';
import { UnreadableError } from '../document.js';
import { corrupt, encrypted, oversized } from '../failures.js';
import type { ParseContext, Parser } from '../parser.js';
import { extractMembers, type Member } from './members.js';
import type { UnpackBudget } from './unpack-budget.js';

const ARCHIVE = '/archive';
const STANDARD_OUTPUT = 1;
const LISTING_START = '\n----------\n';
const RAR5_SIGNATURE = 'Rar!\x1a\x07\x01';
const ENCRYPTED_RAR4 = { flagsAt: 10, flag: 0x80 };
const ENCRYPTED_RAR5 = { typeAt: 13, type: 4 };
/** A 7z file ends with the methods that its list of members is packed with. */
const AES_METHOD = Buffer.from('06f10701', 'hex');
const LONGEST_7Z_TRAILER = 256;
/** Such as `ERROR: CRC Failed : docs/a.txt`. */
const MEMBER_ERROR = /^ERROR: (.+?) : (.+)$/gm;

/** The part of Node's WebAssembly that is used here: the compiler has its types only for browsers. */
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Instance: new (module: object, imports: object) => object;
};

const require = createRequire(import.meta.url);
let compiled: Promise<object> | undefined;

interface Ending {
  readonly isClean: boolean;
  /** What it wrote to standard error. */
  readonly complaints: string;
}

/** Runs one command in a fresh instance. What `onOutput` throws stops it, and is thrown again. */
async function run(archive: Buffer, command: string[], onOutput: (bytes: Buffer) => void): Promise<Ending> {
  compiled ??= readFile(require.resolve('7z-wasm/7zz.wasm')).then(WebAssembly.compile);
  const module = await compiled;
  let complaints = '';
  const start: SevenZipModuleFactory = require('7z-wasm');
  const sevenZip = await start({
    instantiateWasm: (imports: object, use: (instance: object) => void) =>
      use(new WebAssembly.Instance(module, imports)),
    printErr(line: string) {
      complaints += `${line}\n`;
    },
  } as Partial<SevenZipModuleOptions>);

  const { FS } = sevenZip;
  const file = FS.open(ARCHIVE, 'w');
  FS.write(file, archive, 0, archive.length, 0, true);
  FS.close(file);
  // The library's own hook for output takes a call for each byte.
  const write = FS.write;
  FS.write = (stream, heap, offset, length, ...rest) => {
    if ((stream as { fd?: number }).fd !== STANDARD_OUTPUT)
      return write(stream, heap, offset, length, ...rest);
    onOutput(Buffer.from(heap.buffer, heap.byteOffset + offset, length));
    return length;
  };

  const { exitCode } = process;
  try {
    // With a password given, it never asks for one.
    const status: unknown = sevenZip.callMain([...command, '-p-', '-bsp0', ARCHIVE]);
    return { isClean: status === 0, complaints };
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    // This build cannot catch its own C++ exceptions.
    return { isClean: false, complaints };
  } finally {
    process.exitCode = exitCode;
  }
}

/** The content of a file that is one compressed stream. */
export async function decompress(bytes: Buffer, type: string, budget: UnpackBudget): Promise<Buffer> {
  const pieces: Buffer[] = [];
  const { isClean, complaints } = await run(bytes, ['x', '-so', `-t${type}`], (piece) => {
    budget.spend(piece.length);
    pieces.push(Buffer.from(piece));
  });
  if (!isClean && !complaints.includes('data after the end')) throw corrupt('it is damaged or cut short');
  return Buffer.concat(pieces);
}

export const parse7z: Parser = (bytes, context) => extractArchive(bytes, '7z', context);

export const parseRar: Parser = (bytes, context) =>
  extractArchive(bytes, bytes.toString('latin1', 0, 8).startsWith(RAR5_SIGNATURE) ? 'rar5' : 'rar', context);

interface Entry {
  readonly name: string;
  readonly size: number;
  readonly isEncrypted: boolean;
  /** It stands for another member, and has no data of its own. */
  readonly isReference: boolean;
  readonly isSymbolicLink: boolean;
  /** Absent until it is unpacked, and for a member that no parser would read. */
  content?: Buffer;
  failure?: UnreadableError;
}

async function extractArchive(bytes: Buffer, type: string, context: ParseContext) {
  const entries = await listEntries(bytes, type, context);
  await unpack(bytes, type, entries, context);
  const members = entries
    .filter(({ isReference, isSymbolicLink }) => !isReference && !isSymbolicLink)
    .map((entry): Member => ({ name: entry.name, read: () => contentOf(entry) }));
  return extractMembers(members, context);
}

function contentOf({ size, isEncrypted, content, failure }: Entry): Buffer {
  if (isEncrypted) throw encrypted();
  if (failure && size > 0) throw failure;
  return content ?? Buffer.alloc(0);
}

async function listEntries(bytes: Buffer, type: string, context: ParseContext): Promise<Entry[]> {
  const pieces: Buffer[] = [];
  const command = ['l', '-slt', `-t${type}`];
  const { isClean, complaints } = await run(bytes, command, (piece) => pieces.push(Buffer.from(piece)));
  const [, listing = ''] = Buffer.concat(pieces).toString().split(LISTING_START);
  const entries = listing.split('\n\n').flatMap(readEntry);
  if (isClean) return entries;
  if (entries.length > 0) context.leaveUnread('it is damaged, cut short, or one volume of several');
  else if (/password|encrypted/i.test(complaints) || hasEncryptedNames(bytes)) throw encrypted();
  else throw corrupt('it is damaged, cut short, or one volume of several');
  return entries;
}

/** 7-Zip gives up on such a list of members without a word. */
function hasEncryptedNames(archive: Buffer): boolean {
  const start = archive.toString('latin1', 0, ENCRYPTED_RAR5.typeAt + 1);
  if (start.startsWith(RAR5_SIGNATURE)) return archive[ENCRYPTED_RAR5.typeAt] === ENCRYPTED_RAR5.type;
  if (start.startsWith('Rar!')) return (archive[ENCRYPTED_RAR4.flagsAt] & ENCRYPTED_RAR4.flag) !== 0;
  return archive.subarray(-LONGEST_7Z_TRAILER).includes(AES_METHOD);
}

/** From lines such as `Size = 120`. A folder gives none. */
function readEntry(lines: string): Entry[] {
  const facts = new Map([...lines.matchAll(/^([\w ]+) = (.*)$/gm)].map(([, key, value]) => [key, value]));
  const name = facts.get('Path');
  const attributes = facts.get('Attributes') ?? '';
  if (name === undefined || facts.get('Folder') === '+' || /^[A-Z]*D/.test(attributes)) return [];
  return [
    {
      name,
      size: Number(facts.get('Size') ?? 0),
      isEncrypted: facts.get('Encrypted') === '+',
      isReference: ['Hard Link', 'Copy Link', 'Symbolic Link'].some((key) => facts.get(key)),
      isSymbolicLink: /(?:^| )l[r-]/.test(attributes),
    },
  ];
}

/**
 * Members of a solid archive can only be unpacked in a row. So all are printed end to end in one pass, and
 * cut apart by their listed sizes.
 */
async function unpack(bytes: Buffer, type: string, entries: Entry[], context: ParseContext): Promise<void> {
  const passedOver = new Set(entries.filter((e) => e.isEncrypted || e.isReference).map(({ name }) => name));
  const printed = entries.filter(({ name, size }) => size > 0 && !passedOver.has(name));
  if (printed.length === 0) return;
  const splitter = new OutputSplitter(printed, context);
  const command = ['x', '-so', '-spd', `-t${type}`, ...[...passedOver].map((name) => `-x!${name}`)];
  try {
    const { complaints } = await run(bytes, command, (piece) => splitter.write(piece));
    const damaged = new Set([...complaints.matchAll(MEMBER_ERROR)].map(([, , name]) => name));
    for (const entry of printed) if (damaged.has(entry.name)) entry.failure = corrupt('it is damaged');
    if (splitter.isComplete) return;
    // A member that came out short has shifted all those after it.
    const firstDamaged = printed.findIndex(({ name }) => damaged.has(name));
    splitter.failFrom(corrupt('the archive is damaged or cut short'), firstDamaged);
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    splitter.failFrom(error);
  }
}

class OutputSplitter {
  private index = 0;
  /** How much of the current member has come. */
  private filled = 0;

  constructor(
    private readonly entries: readonly Entry[],
    private readonly context: ParseContext,
  ) {}

  get isComplete(): boolean {
    return this.index === this.entries.length;
  }

  write(piece: Buffer): void {
    this.context.budget.spend(piece.length);
    for (let at = 0; at < piece.length && !this.isComplete; ) {
      const entry = this.entries[this.index];
      if (this.filled === 0) this.makeRoom(entry);
      const count = Math.min(piece.length - at, entry.size - this.filled);
      entry.content?.set(piece.subarray(at, at + count), this.filled);
      at += count;
      this.filled += count;
      if (this.filled < entry.size) continue;
      this.index++;
      this.filled = 0;
    }
  }

  /** Fails the members that have not come whole, and those from `index` on if it is not -1. */
  failFrom(failure: UnreadableError, index = -1): void {
    const first = index < 0 ? this.index : Math.min(index, this.index);
    for (const entry of this.entries.slice(first)) entry.failure ??= failure;
  }

  private makeRoom(entry: Entry): void {
    const { limits, wouldRead } = this.context;
    if (entry.size > limits.documentSize) entry.failure = oversized(entry.size, limits);
    else if (wouldRead(entry.name)) entry.content = Buffer.allocUnsafe(entry.size);
  }
}
