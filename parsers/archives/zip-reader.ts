import { isUtf8 } from 'node:buffer';
import { crc32, inflateRawSync } from 'node:zlib';
import iconv from 'iconv-lite';
import yauzl from 'yauzl';
import { UnreadableError } from '../document.js';
import type { UnpackBudget } from './unpack-budget.js';

const STORED = 0;
const DEFLATED = 8;
const UTF8_NAME_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;

export interface ZipMember {
  /** The whole path, with forward slashes. */
  readonly name: string;
  /** Throws `UnreadableError` if it is encrypted or damaged, or would unpack past the budget or `maxBytes`. */
  read(maxBytes?: number): Promise<Buffer>;
}

export interface Zip {
  /** Files only, in the archive's order. */
  readonly members: readonly ZipMember[];
  /** Ignores letter case and a leading slash, as office programs do. */
  find(name: string): ZipMember | undefined;
}

interface Listing {
  readonly file: yauzl.ZipFile;
  readonly entries: readonly { readonly name: string; readonly entry: yauzl.Entry }[];
}

/** A file is opened once to tell its format, and again to be read. */
const listings = new WeakMap<Buffer, Listing>();

async function list(bytes: Buffer): Promise<Listing> {
  try {
    const file = await yauzl.fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: false });
    const entries = [];
    for await (const entry of file.eachEntry()) entries.push({ name: nameOf(entry), entry });
    return { file, entries: entries.filter(({ name }) => !name.endsWith('/')) };
  } catch (cause) {
    throw new UnreadableError('corrupt', 'it is damaged or cut short: its parts cannot be listed', { cause });
  }
}

export async function openZip(bytes: Buffer, budget: UnpackBudget): Promise<Zip> {
  const listing = listings.get(bytes) ?? (await list(bytes));
  listings.set(bytes, listing);
  const { file, entries } = listing;

  async function unpack(entry: yauzl.Entry, maxBytes?: number): Promise<Buffer> {
    if (entry.isEncrypted()) throw new UnreadableError('encrypted', 'it is protected by a password');
    const { fileDataStart } = await file.readLocalFileHeaderPromise(entry, { minimal: true });
    const packed = bytes.subarray(fileDataStart, fileDataStart + entry.compressedSize);
    if (entry.compressionMethod === DEFLATED) return budget.inflate(inflateRawSync, packed, maxBytes);
    if (entry.compressionMethod !== STORED) {
      throw new UnreadableError('unsupported', `zip method ${entry.compressionMethod} is not supported`);
    }
    budget.spend(packed.length);
    return packed;
  }

  /** yauzl leaves this to its caller, and damaged data often unpacks without an error. */
  async function read(entry: yauzl.Entry, maxBytes?: number): Promise<Buffer> {
    const content = await unpack(entry, maxBytes);
    if (crc32(content) === entry.crc32) return content;
    throw new UnreadableError('corrupt', `it is damaged: the checksum of ${nameOf(entry)} is wrong`);
  }

  const members = entries.map(
    ({ name, entry }): ZipMember => ({ name, read: (maxBytes) => read(entry, maxBytes) }),
  );
  const byName = new Map(members.map((member) => [lookupKey(member.name), member]));
  return { members, find: (name) => byName.get(lookupKey(name)) };
}

function lookupKey(name: string): string {
  return name.toLowerCase().replace(/^\//, '');
}

/** Russian Windows writes names in IBM866, and macOS in UTF-8, and neither says so. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): string {
  const isUnicode =
    (generalPurposeBitFlag & UTF8_NAME_FLAG) !== 0 ||
    extraFields.some((field) => field.id === UNICODE_PATH_FIELD) ||
    isUtf8(fileNameRaw);
  if (!isUnicode) return iconv.decode(fileNameRaw, 'ibm866').replaceAll('\\', '/');
  return yauzl.getFileNameLowLevel(UTF8_NAME_FLAG, fileNameRaw, extraFields, false);
}
