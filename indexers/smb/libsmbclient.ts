/**
 * Samba's client library, as the system has it. Its calls block and it is not thread-safe, so only the child
 * process of `pool.ts` loads this module. It is under the GPL, and is therefore never bundled.
 *
 * Every method takes an `smb://` URL with escaped names, and throws an error whose `code` is that of `errno`.
 */
import { getSystemErrorName } from 'node:util';
import koffi from 'koffi';
import { type SmbEntry, type SmbListing, UNKNOWN_ID } from './listing.js';

export interface SmbAccount {
  readonly userName?: string;
  readonly userPassword?: string;
  readonly domain?: string;
  readonly encryption: 'Auto' | 'Required';
  /** In seconds. */
  readonly timeout: number;
}

const LIBRARY = 'libsmbclient.so.0';
/** Either level also makes signing required, which a guest, having no key, cannot do. */
const ENCRYPTION_LEVELS = { Auto: 1, Required: 2 };
const READ_ONLY = 0;
const FROM_START = 0;
/** The parts of a `struct stat` that lie alike on every 64-bit Linux. */
const STAT = { bytes: 256, inode: 8, size: 48, modified: 88 };
/** An ACL holds at most 64 KB, and its text is less than four times that. */
const DESCRIPTOR_BYTES = 256 * 1024;

interface Timespec {
  readonly seconds: number;
  readonly nanoseconds: number;
}

const timespec = koffi.struct({ seconds: 'long', nanoseconds: 'long' });
const fileInfo = koffi.struct({
  size: 'uint64_t',
  attributes: 'uint16_t',
  uid: 'uint32_t',
  gid: 'uint32_t',
  created: timespec,
  modified: timespec,
  accessed: timespec,
  changed: timespec,
  name: 'str',
});
const askForAccount = koffi.proto('void', ['str', 'str', 'void *', 'int', 'void *', 'int', 'void *', 'int']);

function loadLibrary() {
  try {
    return koffi.load(LIBRARY);
  } catch (cause) {
    throw Object.assign(new Error(`${LIBRARY} is not installed`, { cause }), { code: 'library-missing' });
  }
}

function lastError(): Error {
  const code = koffi.errno() === 0 ? 'EIO' : getSystemErrorName(-koffi.errno());
  return Object.assign(new Error(code), { code });
}

function checked(result: number | bigint): number {
  if (result < 0) throw lastError();
  return Number(result);
}

function millisecondsOf({ seconds, nanoseconds }: Timespec): number {
  return Number(seconds) * 1000 + Number(nanoseconds) / 1e6;
}

function writeText(target: unknown, room: number, text: string): void {
  const bytes = Buffer.concat([Buffer.from(text).subarray(0, room - 1), Buffer.alloc(1)]);
  koffi.encode(target, 'uint8_t', bytes, bytes.length);
}

export class SmbClient {
  private readonly library = loadLibrary();
  private readonly smbc = {
    openFolder: this.library.func('int smbc_opendir(const char *url)'),
    readFolder: this.library.func('void *smbc_readdirplus2(unsigned int folder, void *stat)'),
    closeFolder: this.library.func('int smbc_closedir(int folder)'),
    stat: this.library.func('int smbc_stat(const char *url, void *stat)'),
    getAttribute: this.library.func(
      'int smbc_getxattr(const char *url, const char *name, void *value, size_t size)',
    ),
    open: this.library.func('int smbc_open(const char *url, int flags, unsigned int mode)'),
    seek: this.library.func('int64_t smbc_lseek(int file, int64_t offset, int whence)'),
    read: this.library.func('intptr_t smbc_read(int file, void *buffer, size_t size)'),
    close: this.library.func('int smbc_close(int file)'),
  };
  private readonly stat = Buffer.alloc(STAT.bytes);
  private readonly descriptor = Buffer.alloc(DESCRIPTOR_BYTES);

  constructor({ userName = '', userPassword = '', domain, encryption, timeout }: SmbAccount) {
    const { library } = this;
    const context = library.func('void *smbc_new_context()')();
    const set = (option: string, value: number) =>
      library.func(`smbc_set${option}`, 'void', ['void *', 'int'])(context, value);
    // Else a wrong password would quietly read the share as a guest, and find most of it gone.
    set('OptionNoAutoAnonymousLogin', 1);
    set(
      'OptionSmbEncryptionLevel',
      userName || encryption === 'Required' ? ENCRYPTION_LEVELS[encryption] : 0,
    );
    set('OptionUseCCache', 0);
    set('Timeout', Math.ceil(timeout * 1000));

    type Field = [target: unknown, room: number];
    const giveAccount = (_server: string, _share: string, ...fields: [...Field, ...Field, ...Field]) => {
      const [domainField, domainRoom, nameField, nameRoom, passwordField, passwordRoom] = fields;
      if (domain !== undefined) writeText(domainField, domainRoom, domain);
      writeText(nameField, nameRoom, userName);
      writeText(passwordField, passwordRoom, userPassword);
    };
    const callback = koffi.register(giveAccount, koffi.pointer(askForAccount));
    library.func('void smbc_setFunctionAuthData(void *context, void *callback)')(context, callback);
    if (!library.func('void *smbc_init_context(void *context)')(context)) throw lastError();
    library.func('void *smbc_set_context(void *context)')(context);
  }

  list(url: string): SmbListing {
    const folder = checked(this.smbc.openFolder(url));
    const listing = { id: UNKNOWN_ID, parentId: UNKNOWN_ID, entries: [] as SmbEntry[] };
    for (let next = this.nextEntry(folder); next; next = this.nextEntry(folder)) {
      if (next.name === '.') listing.id = next.id;
      else if (next.name === '..') listing.parentId = next.id;
      else listing.entries.push(next);
    }
    this.smbc.closeFolder(folder);
    return listing;
  }

  describe(url: string): Pick<SmbEntry, 'id' | 'size' | 'modified'> {
    checked(this.smbc.stat(url, this.stat));
    const modified = millisecondsOf(koffi.decode(this.stat, STAT.modified, timespec));
    return { id: this.lastId(), size: Number(this.stat.readBigUInt64LE(STAT.size)), modified };
  }

  /** The owner and the DACL, as in `REVISION:1,OWNER:S-1-5-32-544,GROUP:...,ACL:S-1-1-0:0/3/0x001200a9`. */
  securityDescriptor(url: string): string {
    checked(this.smbc.getAttribute(url, 'system.nt_sec_desc.*', this.descriptor, DESCRIPTOR_BYTES));
    return this.descriptor.toString('latin1', 0, this.descriptor.indexOf(0));
  }

  open(url: string): number {
    return checked(this.smbc.open(url, READ_ONLY, 0));
  }

  /** Fewer bytes than were asked for mean the end of the file. */
  read(file: number, start: number, length: number): Uint8Array {
    checked(this.smbc.seek(file, start, FROM_START));
    const bytes = Buffer.allocUnsafeSlow(length);
    let filled = 0;
    while (filled < length) {
      const count = checked(this.smbc.read(file, bytes.subarray(filled), length - filled));
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  }

  close(file: number): void {
    this.smbc.close(file);
  }

  private lastId(): string {
    return String(this.stat.readBigUInt64LE(STAT.inode));
  }

  private nextEntry(folder: number): SmbEntry | undefined {
    const pointer = this.smbc.readFolder(folder, this.stat);
    if (!pointer) return undefined;
    const { name, size, attributes, modified, created } = koffi.decode(pointer, fileInfo);
    return {
      name,
      size: Number(size),
      attributes,
      modified: millisecondsOf(modified),
      created: millisecondsOf(created),
      id: this.lastId(),
    };
  }
}
