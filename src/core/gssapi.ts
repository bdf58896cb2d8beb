/**
 * Kerberos, through the system's GSS-API library (RFC 2744): the tokens of HTTP's `Negotiate` scheme, for a
 * server and for a client. Kerberos needs one token only. An exchange that needs more, as NTLM does, fails.
 *
 * @example
 * const token = await new KerberosClient({ userName: 'reader@CORP.TEST', keytab }).tokenFor('wiki.corp.test');
 * const { client } = await acceptToken(token, 'http.keytab'); // reader@CORP.TEST
 */
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import koffi from 'koffi';
import { YserverError } from './errors.js';
import { MEGABYTE } from './limits.js';

const LIBRARY = 'libgssapi_krb5.so.2';

const COMPLETE = 0;
const CONTINUE_NEEDED = 1;
const INDEFINITE = 0xffffffff;
const USAGE = { initiate: 1, accept: 2 };
const STATUS_TYPE = { major: 1, minor: 2 };
const FLAGS = { mutual: 2, anonymous: 64 };

function oid(hex: string) {
  return { length: hex.length / 2, elements: Buffer.from(hex, 'hex') };
}

const KERBEROS = oid('2a864886f712010202');
const SPNEGO = oid('2b0601050502');
const HOST_BASED_SERVICE = oid('2a864886f71201020104');

function oidSet(...elements: (typeof KERBEROS)[]) {
  return { count: elements.length, elements };
}

/** A pointer that only the library looks behind, in the one-element array through which it hands it out. */
type Handle = [unknown];

interface GssBuffer {
  length: number;
  value: unknown;
}

/** The library looks KDCs up in DNS, for which koffi's default of 128 KB leaves little room. */
function enlargeAsyncStack(): void {
  try {
    koffi.config({ async_stack_size: MEGABYTE });
  } catch {
    // It can be set only until the first library is loaded.
  }
}

function bind() {
  enlargeAsyncStack();
  const library = koffi.load(LIBRARY);
  const buffer = koffi.pointer(koffi.struct({ length: 'size_t', value: 'void *' }));
  const oidType = koffi.pointer(koffi.struct({ length: 'uint32_t', elements: 'void *' }));
  const oidSetType = koffi.pointer(koffi.struct({ count: 'size_t', elements: oidType }));
  const setting = koffi.struct({ key: 'str', value: 'str' });
  const store = koffi.pointer(koffi.struct({ count: 'uint32_t', elements: koffi.pointer(setting) }));
  const [pointer, number] = ['void *', 'uint32_t'];
  const [outHandle, inoutHandle] = [koffi.out('void **'), koffi.inout('void **')];
  const [outBuffer, outNumber] = [koffi.out(buffer), koffi.out('uint32_t *')];
  /** Each function takes the minor status first, and returns the major one. */
  const declare = (name: string, ...parameters: Parameters<typeof library.func>[3]) =>
    library.func(name, number, [outNumber, ...parameters]);
  const acquire = [number, oidSetType, 'int'];
  const acquired = [outHandle, pointer, pointer];
  return {
    importName: declare('gss_import_name', buffer, oidType, outHandle),
    displayName: declare('gss_display_name', pointer, outBuffer, pointer),
    displayStatus: declare(
      'gss_display_status',
      number,
      'int',
      pointer,
      koffi.inout('uint32_t *'),
      outBuffer,
    ),
    acquireFrom: declare('gss_acquire_cred_from', pointer, ...acquire, store, ...acquired),
    acquireWithPassword: declare('gss_acquire_cred_with_password', pointer, buffer, ...acquire, ...acquired),
    setNegotiable: declare('gss_set_neg_mechs', pointer, oidSetType),
    initContext: declare(
      'gss_init_sec_context',
      ...[pointer, inoutHandle, pointer, oidType, number, number, pointer, pointer],
      ...[pointer, outBuffer, pointer, pointer],
    ),
    acceptContext: declare(
      'gss_accept_sec_context',
      ...[inoutHandle, pointer, buffer, pointer],
      ...[outHandle, pointer, outBuffer, outNumber, pointer, pointer],
    ),
    inquireContext: declare('gss_inquire_context', pointer, pointer, outHandle, ...Array(5).fill(pointer)),
    deleteContext: declare('gss_delete_sec_context', inoutHandle, pointer),
    releaseBuffer: declare('gss_release_buffer', buffer),
    releaseName: declare('gss_release_name', inoutHandle),
    releaseCredentials: declare('gss_release_cred', inoutHandle),
  };
}

let bound: ReturnType<typeof bind> | undefined;

function gss(): ReturnType<typeof bind> {
  try {
    bound ??= bind();
    return bound;
  } catch (cause) {
    const remedy = 'Run "apt install libgssapi-krb5-2", or "dnf install krb5-libs".';
    const message = `Kerberos needs the system library ${LIBRARY}. ${remedy}`;
    throw new YserverError('unavailable', 'library-missing', message, { cause });
  }
}

function bufferOf(bytes: Buffer): GssBuffer {
  return { length: bytes.length, value: bytes };
}

function emptyBuffer(): GssBuffer {
  return { length: 0, value: null };
}

/** Copies a buffer that the library has filled, and frees it. */
function takeBytes(buffer: GssBuffer): Buffer {
  const length = Number(buffer.length);
  const bytes = Buffer.from(length > 0 ? koffi.decode(buffer.value, 'uint8_t', length) : []);
  gss().releaseBuffer([0], buffer);
  return bytes;
}

function describeStatus(major: number, minor: number): string {
  const describe = (status: number, type: number) => {
    const text = emptyBuffer();
    gss().displayStatus([0], status, type, null, [0], text);
    return takeBytes(text).toString().replaceAll('\0', '');
  };
  const detail = minor === 0 ? '' : describe(minor, STATUS_TYPE.minor);
  return /^(|Unknown.*|Success)$/.test(detail) ? describe(major, STATUS_TYPE.major) : detail;
}

function failure(message: string): YserverError {
  return new YserverError('failure', 'kerberos-failed', message);
}

/** Calls off the main thread, since the library may wait for a KDC. Gives the major status of a success. */
async function call(procedure: ReturnType<typeof bind>['importName'], ...parameters: unknown[]) {
  const minor = [0];
  const major: number = await promisify(procedure.async)(minor, ...parameters);
  if (major !== COMPLETE && major !== CONTINUE_NEEDED) throw failure(describeStatus(major, minor[0]));
  return major;
}

async function importName(text: string, type: typeof HOST_BASED_SERVICE | null): Promise<Handle> {
  const name: Handle = [null];
  await call(gss().importName, bufferOf(Buffer.from(text)), type, name);
  return name;
}

function textOf([name]: Handle): string {
  const text = emptyBuffer();
  gss().displayName([0], name, text, null);
  return takeBytes(text).toString();
}

async function acquireFrom(
  name: unknown,
  usage: number,
  settings: Record<string, string>,
  mechanisms = oidSet(KERBEROS),
): Promise<Handle> {
  const elements = Object.entries(settings).map(([key, value]) => ({ key, value }));
  const store = { count: elements.length, elements };
  const credentials: Handle = [null];
  await call(gss().acquireFrom, name, INDEFINITE, mechanisms, usage, store, credentials, null, null);
  return credentials;
}

/** For Kerberos alone, bare or inside SPNEGO: a stranger's bytes must not reach the system's other mechanisms. */
async function acquireAcceptor(keytab: string): Promise<Handle> {
  const credentials = await acquireFrom(
    null,
    USAGE.accept,
    { keytab: `FILE:${keytab}` },
    oidSet(KERBEROS, SPNEGO),
  );
  await call(gss().setNegotiable, credentials[0], oidSet(KERBEROS));
  return credentials;
}

/** Throws unless the file holds keys that a server can accept tokens with. */
export async function checkKeytab(keytab: string): Promise<void> {
  gss().releaseCredentials([0], await acquireFrom(null, USAGE.accept, { keytab: `FILE:${keytab}` }));
}

export interface AcceptedToken {
  /** Principals, such as `olga@CORP.TEST` and `HTTP/search.corp.test@CORP.TEST`. */
  readonly client: string;
  readonly service: string;
  /** Proves the server to the client. */
  readonly reply: Buffer;
}

/** Who sent a token to a service of this keytab. The file is read anew each time, so its keys can change. */
export async function acceptToken(token: Buffer, keytab: string): Promise<AcceptedToken> {
  const credentials = await acquireAcceptor(keytab);
  const [context, client, service]: Handle[] = [[null], [null], [null]];
  const output = emptyBuffer();
  const flags = [0];
  let reply: Buffer = Buffer.alloc(0);
  try {
    const input = [context, credentials[0], bufferOf(token), null];
    const status = await call(gss().acceptContext, ...input, client, null, output, flags, null, null).finally(
      () => {
        reply = takeBytes(output);
      },
    );
    if (status !== COMPLETE || flags[0] & FLAGS.anonymous)
      throw failure('The token holds no ticket of a user');
    await call(gss().inquireContext, context[0], null, service, null, null, null, null, null);
    return { client: textOf(client), service: textOf(service), reply };
  } finally {
    gss().releaseName([0], client);
    gss().releaseName([0], service);
    if (context[0]) gss().deleteContext([0], context, null);
    gss().releaseCredentials([0], credentials);
  }
}

export interface KerberosAccount {
  /** A principal, such as `reader@CORP.TEST`. */
  readonly userName: string;
  /** One of the two is needed. */
  readonly keytab?: string;
  readonly password?: string;
}

/** Well within the life of any ticket. */
const RENEW_AFTER_MS = 5 * 60 * 1000;

/** Each try with a wrong password counts towards locking the account. */
const RETRY_AFTER_MS = 60 * 1000;

/** Makes tokens as one account. Its tickets stay in memory, so it needs no `kinit`. */
export class KerberosClient {
  private readonly cacheName = `MEMORY:${randomUUID()}`;
  private credentials?: { readonly handle: Handle; readonly acquiredAt: number };
  private refusal?: { readonly error: unknown; readonly at: number };
  /** Calls take turns, so that none uses credentials that another is replacing. */
  private lastCall: Promise<unknown> = Promise.resolve();

  constructor(private readonly account: KerberosAccount) {}

  /** A token for the web server of this host. A server refuses one that it has seen before. */
  tokenFor(host: string): Promise<Buffer> {
    const token = this.lastCall.then(() => this.makeToken(host));
    this.lastCall = token.catch(() => undefined);
    return token;
  }

  private async makeToken(host: string): Promise<Buffer> {
    const [credentials] = await this.currentCredentials();
    const service = await importName(`HTTP@${host}`, HOST_BASED_SERVICE);
    const context: Handle = [null];
    const token = emptyBuffer();
    try {
      const input = [credentials, context, service[0], KERBEROS, FLAGS.mutual, 0, null, null];
      await call(gss().initContext, ...input, null, token, null, null);
      return takeBytes(token);
    } finally {
      if (context[0]) gss().deleteContext([0], context, null);
      gss().releaseName([0], service);
    }
  }

  private async currentCredentials(): Promise<Handle> {
    if (!this.credentials || performance.now() - this.credentials.acquiredAt > RENEW_AFTER_MS) {
      if (this.refusal && performance.now() - this.refusal.at < RETRY_AFTER_MS) throw this.refusal.error;
      const handle = await this.acquire().catch((error) => {
        this.refusal = { error, at: performance.now() };
        throw error;
      });
      if (this.credentials) gss().releaseCredentials([0], this.credentials.handle);
      this.credentials = { handle, acquiredAt: performance.now() };
    }
    return this.credentials.handle;
  }

  private async acquire(): Promise<Handle> {
    const { userName, keytab, password = '' } = this.account;
    const name = await importName(userName, null);
    try {
      if (keytab) {
        const store = { client_keytab: `FILE:${keytab}`, ccache: this.cacheName };
        return await acquireFrom(name[0], USAGE.initiate, store);
      }
      const handle: Handle = [null];
      const input = [name[0], bufferOf(Buffer.from(password)), INDEFINITE, oidSet(KERBEROS), USAGE.initiate];
      await call(gss().acquireWithPassword, ...input, handle, null, null);
      return handle;
    } finally {
      gss().releaseName([0], name);
    }
  }
}
