/** The calls of the C library that Node lacks: extended attributes, the ACLs of macOS, and the names of users and groups. */
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { getSystemErrorName } from 'node:util';
import type Koffi from 'koffi';
import type { BytePath } from './folder-listing.js';

const { ENODATA, ENOENT, ENOTSUP, ERANGE } = constants.errno;
/** The kernel clears as much memory as it is offered, so the usual short ACL is asked for first. */
const ATTRIBUTE_SIZES = [256, 65_536];
/** A group's record lists all its members. */
const RECORD_SIZES = [4096, 262_144, 16_777_216];
/** Room for a `struct passwd` or a `struct group`. Both begin with the name. */
const STRUCT_SIZE = 128;
const POINTER_SIZE = 8;
const ACL_TYPE_EXTENDED = 0x100;

function bind() {
  const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
  const libc = koffi.load(null);
  const lookUp = (name: string) =>
    libc.func(`int ${name}(uint32_t id, void *record, void *buffer, size_t size, void *result)`);
  return {
    koffi,
    user: lookUp('getpwuid_r'),
    group: lookUp('getgrgid_r'),
    getAttribute:
      process.platform === 'linux'
        ? libc.func('long lgetxattr(const void *path, const char *name, void *value, size_t size)')
        : undefined,
    macAcl:
      process.platform === 'darwin'
        ? {
            get: libc.func('void *acl_get_link_np(const void *path, int type)'),
            toText: libc.func('void *acl_to_text(void *acl, void *length)'),
            free: libc.func('int acl_free(void *object)'),
          }
        : undefined,
    value: Buffer.alloc(Math.max(...ATTRIBUTE_SIZES)),
  };
}

let bound: ReturnType<typeof bind> | undefined;

function systemError(errno: number, what: string): Error {
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(`${what} cannot be read (${code})`), { code });
}

/** An extended attribute of a file, or of a link itself. Only Linux is asked. */
export function readAttribute(path: BytePath, name: string): Buffer | 'none' | 'unsupported' {
  bound ??= bind();
  const { koffi, getAttribute, value } = bound;
  if (!getAttribute) return 'unsupported';
  const pathBytes = Buffer.from(`${path}\0`, 'latin1');
  let errno = 0;
  for (const size of ATTRIBUTE_SIZES) {
    const length = Number(getAttribute(pathBytes, name, value, size));
    if (length >= 0) return Buffer.from(value.subarray(0, length));
    errno = koffi.errno();
    if (errno !== ERANGE) break;
  }
  if (errno === ENODATA) return 'none';
  if (errno === ENOTSUP) return 'unsupported';
  throw systemError(errno, `its attribute ${name}`);
}

/** The ACL of a file, or of a link itself, as `acl_to_text` writes it. Only macOS is asked. */
export function readMacAcl(path: BytePath): string | undefined {
  bound ??= bind();
  const { koffi, macAcl } = bound;
  if (!macAcl) return undefined;
  const acl = macAcl.get(Buffer.from(`${path}\0`, 'latin1'), ACL_TYPE_EXTENDED);
  // A file with no ACL gives ENOENT.
  if (!acl && koffi.errno() === ENOENT) return undefined;
  const text = acl && macAcl.toText(acl, null);
  try {
    if (!text) throw systemError(koffi.errno(), 'its ACL');
    return koffi.decode(text, 'char', -1);
  } finally {
    for (const object of [text, acl]) if (object) macAcl.free(object);
  }
}

/** The name that the system gives an id, through whatever directory it is joined to, or else the number. */
export function nameOfId(kind: 'user' | 'group', id: number): string {
  bound ??= bind();
  const [record, result] = [Buffer.alloc(STRUCT_SIZE), Buffer.alloc(POINTER_SIZE)];
  let errno = 0;
  for (const size of RECORD_SIZES) {
    // The record points into this buffer, so both are read before anything else can run.
    const buffer = Buffer.alloc(size);
    errno = bound[kind](id, record, buffer, size, result);
    if (errno === 0) return result.some(Boolean) ? bound.koffi.decode(record, 'const char *') : `${id}`;
    if (errno !== ERANGE) break;
  }
  if (errno === ENOENT) return `${id}`;
  throw systemError(errno, `the name of the ${kind} ${id}`);
}
