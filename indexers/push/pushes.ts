/** What programs push, checked before it is acknowledged: a document that is accepted can be indexed. */
import * as z from 'zod';
import { type Config, findArea } from '../../config/config.js';
import { describeSize } from '../../parsers/bytes.js';
import { YserverError } from '../../src/core/errors.js';
import { normalizeUrl, readableUrl } from '../../src/core/url.js';
import { timeOf } from '../records/records.js';
import { AreaRules } from '../url-rules.js';
import { Inbox, type Push } from './inbox.js';
import { writersOf } from './push-source.js';

const value = z.union([z.string(), z.number(), z.boolean()]);

const common = {
  modified: z
    .union([z.string(), z.number(), z.date()])
    .nullish()
    .refine((date) => !date || timeOf(date) !== undefined, 'must be a date, such as 2026-03-05T12:00:00Z'),
  attributes: z.record(z.string(), z.union([value, z.array(value)]).nullable()).nullish(),
  access: z.union([z.array(z.string()), z.string()]).nullish(),
};

const textSchema = z.strictObject({ title: z.string().nullish(), text: z.string(), ...common });
const fileSchema = z.strictObject({
  bytes: z.custom<Uint8Array>((bytes) => bytes instanceof Uint8Array, 'must be a Uint8Array'),
  contentType: z.string().default(''),
  name: z.string().optional(),
  ...common,
});

/** A text, or a file in any format. With `access`, only those groups may see it; an empty one admits no one. */
export type PushedDocument = z.input<typeof textSchema> | z.input<typeof fileSchema>;

function invalid(code: string, message: string): YserverError {
  return new YserverError('usage', code, message);
}

/** The URL in normal form, with its area and the groups that may push there. */
export function destinationOf(config: Config, typed: string) {
  const url = normalizeUrl(typed.trim());
  const area = url === undefined ? undefined : findArea(config, url);
  const writers = area && writersOf(area);
  if (!url || !area || !writers)
    throw invalid('not-pushable', `${typed} is under no PushPrefix of the config.`);
  const [given, kept] = [new URL(typed), new URL(url)];
  // Documents that differ only in such a part would replace each other.
  if ((given.hash !== '' && kept.hash === '') || given.searchParams.size !== kept.searchParams.size) {
    const message = `${typed} has a fragment, or a tracking or session parameter, which the index would drop.`;
    throw invalid('invalid-url', message);
  }
  return { url, area, writers };
}

export function checkSize(size: number, { limits: { documentSize } }: Config): void {
  if (size <= documentSize) return;
  throw invalid(
    'body-too-large',
    `The document is larger than ${describeSize(documentSize)} (Limits.DocumentSize).`,
  );
}

export function pushOf(config: Config, typedUrl: string, document: unknown): Push {
  const { url, area } = destinationOf(config, typedUrl);
  const forbidden = new AreaRules(area).forbidIndexing(url);
  if (forbidden) throw invalid('excluded', `${readableUrl(url)} would not be indexed: ${forbidden.reason}.`);
  const isFile = typeof document === 'object' && document !== null && 'bytes' in document;
  const { data, error } = (isFile ? fileSchema : textSchema).safeParse(document);
  if (error) {
    const [{ path, message }] = error.issues;
    throw invalid(
      'invalid-document',
      `${['The document', ...path].join('.').replace('.', "'s ")}: ${message}.`,
    );
  }
  const { access, bytes, ...fields } = { bytes: undefined, ...data };
  checkSize('text' in data ? data.text.length : data.bytes.length, config);
  const groups = typeof access === 'string' ? access.split(',') : (access ?? []);
  return { url, fields, bytes, access: 'access' in data ? groups : undefined };
}

/** Adds and deletes the documents of areas with a `PushPrefix`. Each call returns once its change is on disk. */
export interface DocumentInbox {
  put(url: string, document: PushedDocument): Promise<void>;
  /** A URL that has no document is no error. */
  delete(url: string): Promise<void>;
  close(): Promise<void>;
}

export function openInbox(config: Config): DocumentInbox {
  const inbox = new Inbox(config.indexDir);
  return {
    put: async (url, document) => inbox.write([pushOf(config, url, document)]),
    delete: async (url) => inbox.write([{ url: destinationOf(config, url).url }]),
    close: async () => inbox.close(),
  };
}
