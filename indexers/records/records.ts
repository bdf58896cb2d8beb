/**
 * Records are documents that come as fields under an id: the rows of a query, or what a user's module yields.
 * This feeds a stream of them to a sink.
 *
 * The invariant: only a stream that came to its end removes anything. One that fails, stalls or is cut
 * leaves the area incomplete, and what it gave until then is indexed.
 */
import { LRUCache } from 'lru-cache';
import { PrefixTable } from '../../config/prefix-table.js';
import { toAttributes, toTime } from '../../parsers/properties.js';
import { groupRights, nobody, type Rights } from '../../src/core/acl.js';
import type { Attributes } from '../../src/core/document.js';
import { messageOf } from '../../src/core/errors.js';
import { recordUrl } from '../../src/core/url.js';
import { HIDDEN, prefixesOf } from '../../src/engine/hidden.js';
import { withList } from '../../src/engine/list-store.js';
import { digest } from '../digest.js';
import type { Sink } from '../run/sink.js';
import type { Verdict } from '../verdict.js';
import type { Content } from '../worker/jobs.js';

const REMEMBERED_RIGHTS = 10_000;
/** Attributes are held in memory, and come with every result. A query may select a whole text as one by mistake. */
const MAX_ATTRIBUTE_LENGTH = 1000;
/** As long as a URL may be by default. */
const MAX_ID_LENGTH = 2048;
const UNCLEAR_ACCESS = nobody('its access is neither a list of groups nor their names with commas');
/** Servers know a record by its id. So one that has come to link to a hidden address must stay out of the index. */
const HIDDEN_LINK: Verdict = {
  state: 'skipped',
  cause: 'excluded',
  reason: 'its link is hidden by "yserver hide"',
  evidence: 'config',
};

/** The values are as a driver or a module gives them. */
export interface RecordFields {
  readonly title?: unknown;
  readonly text?: unknown;
  /** A file to parse, in place of `title` and `text`. Its `name` or its `contentType` tells its format. */
  readonly bytes?: unknown;
  readonly name?: unknown;
  readonly contentType?: unknown;
  readonly modified?: unknown;
  readonly attributes?: unknown;
}

export interface SourceRecord extends RecordFields {
  readonly id?: unknown;
  /** What a result links to. */
  readonly url?: unknown;
  /** If the key is there at all, only these groups may see the record. */
  readonly access?: unknown;
  /** With these two, the other fields are asked for only when the version has changed. */
  readonly version?: unknown;
  readonly read?: () => RecordFields | Promise<RecordFields>;
}

export interface RecordStream {
  /** How the stream is called in a message: "The query". */
  readonly subject: string;
  /** It must end, or throw, soon after the signal is aborted. */
  open(signal: AbortSignal): AsyncIterable<readonly SourceRecord[]>;
  /** How long one step may take. */
  readonly timeoutSeconds: number;
  /** Texts that no message may hold. */
  readonly secrets: readonly string[];
}

/** Empty for an object that has no JSON, such as one that refers to itself. */
function jsonOf(value: object): string {
  try {
    return JSON.stringify(value, (_key, part) => (typeof part === 'bigint' ? String(part) : part)) ?? '';
  } catch {
    return '';
  }
}

function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value === null || value === undefined) return '';
  if (value instanceof Date) return value.toJSON() ?? '';
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'object' ? jsonOf(value) : String(value);
}

function idOf({ id }: SourceRecord): string {
  return id instanceof Uint8Array ? Buffer.from(id).toString('hex') : textOf(id);
}

/** Only a web address is a link: any other scheme could run a script in the reader's browser. */
function linkOf(value: unknown): string | undefined {
  const url = URL.parse(textOf(value));
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  if (url.username || url.password) Object.assign(url, { username: '', password: '' });
  return url.href;
}

/** A number counts seconds since 1970 or, if it is too large for that, milliseconds. */
export function timeOf(value: unknown): number | undefined {
  if (value instanceof Date) return toTime(value);
  const text = textOf(value);
  if (/^\d{9,10}(?:\.\d+)?$/.test(text)) return toTime(new Date(Number(text) * 1000));
  return toTime(/^\d{11,}$/.test(text) ? new Date(Number(text)) : text || undefined);
}

function attributesOf(attributes: unknown): Attributes {
  const entries = Object.entries(attributes ?? {}).map(([name, values]) => [
    name.trim().replace(/[^\p{L}\p{N}_-]+/gu, '_'),
    [values]
      .flat()
      .filter((value) => !(value instanceof Uint8Array))
      .map((value) => textOf(value).slice(0, MAX_ATTRIBUTE_LENGTH).toWellFormed()),
  ]);
  return toAttributes(Object.fromEntries(entries));
}

export function contentOf(fields: RecordFields): Content {
  const bytes = fields.bytes instanceof ArrayBuffer ? new Uint8Array(fields.bytes) : fields.bytes;
  const [modified, attributes] = [timeOf(fields.modified), attributesOf(fields.attributes)];
  if (!(bytes instanceof Uint8Array)) {
    return { kind: 'text', title: textOf(fields.title), text: textOf(fields.text), modified, attributes };
  }
  const [name, contentType] = [fields.name, fields.contentType].map((value) => textOf(value) || undefined);
  // A copy, because a small Buffer is a slice of a large one, all of which would travel to the worker.
  return {
    kind: 'bytes',
    bytes: new Uint8Array(bytes),
    size: bytes.length,
    name,
    contentType,
    modified,
    attributes,
  };
}

function versionOf(content: Content, link: string | undefined): string {
  if (content.kind === 'text') return digest(content.text, [link, { ...content, text: undefined }]);
  return digest(content.kind === 'bytes' && content.bytes, [link, { ...content, bytes: undefined }]);
}

/** Takes a list, names with commas, or the text of a JSON or PostgreSQL array. */
function groupsOf(access: unknown): unknown {
  if (Array.isArray(access)) return access;
  const text = textOf(access).trim();
  if (typeof access === 'object' && access !== null && !(access instanceof Uint8Array)) return undefined;
  if (!/^[[{]/.test(text)) return text.split(',');
  if (/^\{[^"{}]*\}$/.test(text)) return text.slice(1, -1).split(',');
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const knownRights = new LRUCache<string, Rights>({ max: REMEMBERED_RIGHTS });

/** The config spells it `Access`. Passed over as an unknown key, that would open the record to its whole area. */
function accessKeyOf(record: object): string | undefined {
  return ['access', 'Access', 'ACCESS'].find((key) => key in record);
}

/** Undefined if the record has no `access` field. An empty one admits no one. */
export function rightsOf(record: Pick<SourceRecord, 'access'>): Rights | undefined {
  const key = accessKeyOf(record);
  if (key === undefined) return undefined;
  const groups = groupsOf(Reflect.get(record, key));
  if (!Array.isArray(groups)) return UNCLEAR_ACCESS;
  const names = groups.map((group) => textOf(group).trim()).filter(Boolean);
  const list = JSON.stringify(names);
  const rights = knownRights.get(list) ?? groupRights(names);
  knownRights.set(list, rights);
  return rights;
}

/** Trouble with the stream, as against a failure of the run. */
class StreamFailure extends Error {}

/** Waits for the stream, but not past its timeout or the signal. */
function waitFor<Result>(
  { timeoutSeconds, secrets }: RecordStream,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const fail = (error: unknown) => {
      settle();
      const hide = (text: string, secret: string) => text.replaceAll(secret, '***');
      // Node gives the failure to connect to a name with several addresses no message of its own.
      const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
      reject(new StreamFailure(secrets.filter(Boolean).reduce(hide, message).replace(/\.$/, '')));
    };
    const stop = () => fail('the run was stopped');
    const timer = setTimeout(fail, timeoutSeconds * 1000, `nothing came for ${timeoutSeconds} s (Timeout)`);
    const settle = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
    };
    if (signal.aborted) return stop();
    signal.addEventListener('abort', stop);
    work().then(resolve, fail).finally(settle);
  });
}

class RecordFeed {
  readonly #stopper = new AbortController();
  readonly #flaws = new Map<string, number>();

  constructor(
    private readonly sink: Sink,
    private readonly stream: RecordStream,
    private readonly hidden: PrefixTable<{ prefix: string }>,
  ) {}

  async run(): Promise<void> {
    const { sink, stream } = this;
    const batches = stream.open(this.#stopper.signal)[Symbol.asyncIterator]();
    const nextBatch = () => waitFor(stream, sink.signal, () => batches.next());
    try {
      for (let next = await nextBatch(); !next.done; next = await nextBatch()) {
        for (const record of next.value) {
          await this.#offer(record);
          await sink.ready();
        }
      }
      await sink.endListing();
    } catch (error) {
      if (!(error instanceof StreamFailure)) throw error;
      if (!sink.signal.aborted)
        sink.incomplete(`${stream.subject} failed: ${error.message}. Nothing was removed.`);
    } finally {
      this.#stopper.abort();
      // Not awaited, since a stream that hangs would never answer.
      batches.return?.().catch(() => {});
      for (const [flaw, count] of this.#flaws)
        sink.note(`In the area ${sink.area.name}, records ${flaw}: ${count}.`);
    }
  }

  async #offer(record: SourceRecord): Promise<void> {
    const { sink } = this;
    const id = idOf(record);
    if (id === '') return this.#count('left out for having no id');
    if (id.length > MAX_ID_LENGTH)
      return this.#count(`left out for an id of more than ${MAX_ID_LENGTH} characters`);
    const url = recordUrl(sink.area.prefix, id);
    const link = linkOf(record.url);
    const rights = rightsOf(record);
    if (link && this.hidden.find(link) && !this.hidden.find(url))
      return sink.skip(url, HIDDEN_LINK, { rights });
    if (!link && textOf(record.url) !== '')
      this.#count('that open their stored copy, since their url is no web address');
    if (rights === UNCLEAR_ACCESS) this.#count('shown to no one, since their access cannot be understood');

    if (record.read && record.version !== undefined) {
      const item = { url, link, rights, version: digest(textOf(record.version), link) };
      if (sink.needs(item))
        await this.#read(record).then((content) => sink.add(item, content), this.#skipper(url, rights));
      return;
    }
    const content = record.read
      ? await this.#read(record).catch(this.#skipper(url, rights))
      : contentOf(record);
    const item = content && { url, link, rights, version: versionOf(content, link) };
    if (item && sink.needs(item)) sink.add(item, content);
  }

  async #read(record: SourceRecord): Promise<Content> {
    const fields = { ...(await waitFor(this.stream, this.sink.signal, async () => record.read?.())) };
    // Rights are needed in every run, so these would be ignored, and the record open to its whole area.
    if (accessKeyOf(fields) && !accessKeyOf(record))
      throw new Error('its read() gives access, which belongs beside its id');
    return contentOf({ ...record, ...fields });
  }

  /** One record that cannot be read keeps its old copy, and stops no other. */
  #skipper(url: string, rights?: Rights): (error: unknown) => undefined {
    return (error) => {
      if (this.sink.signal.aborted) throw error;
      const reason = messageOf(error);
      this.sink.skip(url, { state: 'failed', cause: 'record-error', reason, evidence: 'none' }, { rights });
    };
  }

  #count(flaw: string): void {
    this.#flaws.set(flaw, (this.#flaws.get(flaw) ?? 0) + 1);
  }
}

export async function feedRecords(sink: Sink, stream: RecordStream): Promise<void> {
  const entries = await withList(HIDDEN, sink.config, (list) => list.read(), { isPatient: true });
  const prefixes = entries.flatMap((entry) => prefixesOf(entry, sink.config.areas));
  return new RecordFeed(sink, stream, new PrefixTable(prefixes.map((prefix) => ({ prefix })))).run();
}

/** To try a stream out. */
export async function firstRecordsOf(stream: RecordStream): Promise<readonly SourceRecord[]> {
  const stopper = new AbortController();
  const batches = stream.open(stopper.signal)[Symbol.asyncIterator]();
  try {
    return (await waitFor(stream, stopper.signal, () => batches.next())).value ?? [];
  } finally {
    stopper.abort();
    batches.return?.().catch(() => {});
  }
}
