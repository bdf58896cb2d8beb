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
/** Those of Russian Windows, of some Russian programs, and of Western Windows. */
const LEGACY_ENCODINGS = ['ibm866', 'windows-1251', 'cp850'];
/** A sign or a rare letter, two alphabets side by side, or accents in a row. */
const ODDITY = /[^ -~а-яёà-öø-üß№«»–—]|[a-z](?=[а-яё])|[а-яё](?=[a-z])|[à-ü](?=[à-ü]{2})/gi;
const END_RECORD = { signature: 'PK\x05\x06', bytes: 22, commentLengthAt: 20 };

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

/** Scripts and gateways add a line end or a block of zeros after the last record, and yauzl refuses that. */
function withoutPadding(bytes: Buffer): Buffer {
  const at = bytes.lastIndexOf(END_RECORD.signature, -END_RECORD.bytes);
  if (at < 0) return bytes;
  return bytes.subarray(0, at + END_RECORD.bytes + bytes.readUInt16LE(at + END_RECORD.commentLengthAt));
}

async function list(bytes: Buffer): Promise<Listing> {
  try {
    const file = await yauzl.fromBufferPromise(withoutPadding(bytes), {
      decodeStrings: false,
      validateEntrySizes: false,
    });
    const listed = [];
    for await (const entry of file.eachEntry()) listed.push(entry);
    const legacyEncoding = legacyEncodingOf(listed);
    const entries = listed.map((entry) => ({ name: nameOf(entry, legacyEncoding), entry }));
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
  async function read(name: string, entry: yauzl.Entry, maxBytes?: number): Promise<Buffer> {
    const content = await unpack(entry, maxBytes);
    if (crc32(content) === entry.crc32) return content;
    throw new UnreadableError('corrupt', `it is damaged: the checksum of ${name} is wrong`);
  }

  const members = entries.map(
    ({ name, entry }): ZipMember => ({ name, read: (maxBytes) => read(name, entry, maxBytes) }),
  );
  const byName = new Map(members.map((member) => [lookupKey(member.name), member]));
  return { members, find: (name) => byName.get(lookupKey(name)) };
}

function lookupKey(name: string): string {
  return name.toLowerCase().replace(/^\//, '');
}

/** macOS writes names in UTF-8, and does not say so. */
function hasUnicodeName({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): boolean {
  return (
    (generalPurposeBitFlag & UTF8_NAME_FLAG) !== 0 ||
    extraFields.some((field) => field.id === UNICODE_PATH_FIELD) ||
    isUtf8(fileNameRaw)
  );
}

/** The one in which the other names look most like words. A name is too short for the detector of encodings. */
function legacyEncodingOf(entries: readonly yauzl.Entry[]): string {
  const names = Buffer.concat(entries.flatMap((entry) => (hasUnicodeName(entry) ? [] : [entry.fileNameRaw])));
  if (names.length === 0) return LEGACY_ENCODINGS[0];
  const oddities = LEGACY_ENCODINGS.map(
    (encoding) => iconv.decode(names, encoding).match(ODDITY)?.length ?? 0,
  );
  return LEGACY_ENCODINGS[oddities.indexOf(Math.min(...oddities))];
}

function nameOf(entry: yauzl.Entry, legacyEncoding: string): string {
  const { fileNameRaw, extraFields } = entry;
  if (!hasUnicodeName(entry)) return iconv.decode(fileNameRaw, legacyEncoding).replaceAll('\\', '/');
  return yauzl.getFileNameLowLevel(UTF8_NAME_FLAG, fileNameRaw, extraFields, false);
}
