import PostalMime, { type Address, type Email } from 'postal-mime';
import { decodeText } from '../decode.js';
import { UnreadableError } from '../document.js';
import { extractHtml } from '../html/extract.js';
import type { ParseContext, Parser } from '../parser.js';
import { toAttributes, toTime } from '../properties.js';
import { TextBuilder } from '../text-builder.js';

const ENCRYPTED_TYPE = /^\s*(?:multipart\/encrypted|application\/(?:x-)?pkcs7-mime.*enveloped-data)/is;
/** A whole word of accented letters, or control characters: no Western text has them. */
const MISREAD_AS_LATIN = /[\xc0-\xff]{4}|[\x80-\x9f]/;
const BEYOND_LATIN = /[^\0-\xff]/;
/** What a body is shown with, as against a document that comes with it. */
const PART_OF_PAGE = /^(?:image|font|audio|video)\/|css|script|font/;
const LONGEST_PADDING = 1024;
const SIGNATURE_TYPE = /-signature$/;
const MESSAGE_TYPES = /^message\/(?:rfc822|news|global)$/;

export const parseMail: Parser = async (bytes, context) => {
  const mail = await readMessage(bytes);
  const builder = new TextBuilder(context.limits.textLength);
  for (const addresses of [mail.from && [mail.from], mail.to, mail.cc]) {
    builder.addBlock(repair(addresses?.map(describeAddress).join(', ')));
  }
  const body = mail.html === undefined ? undefined : extractHtml(repair(mail.html), context.limits);
  if (body?.text) builder.addExtraction(body);
  else builder.addWrapped(repair(mail.text).replace(/^>[> ]*/gm, ''));
  await addAttachments(mail, builder, context);
  return {
    ...builder.finish(),
    title: repair(mail.subject),
    modified: toTime(mail.date),
    attributes: toAttributes({ author: repair(mail.from?.name || mail.from?.address) }),
  };
};

/** A page saved with its images as one MIME message. */
export const parseWebArchive: Parser = async (bytes, context) => {
  const archive = await readMessage(bytes);
  if (archive.html === undefined) return parseMail(bytes, context);
  const page = extractHtml(repair(archive.html), context.limits);
  const builder = new TextBuilder(context.limits.textLength);
  builder.addExtraction(page);
  await addAttachments(archive, builder, context);
  const { description, language, attributes } = page;
  const title = page.title || repair(archive.subject);
  return { ...builder.finish(), title, description, language, attributes, modified: toTime(archive.date) };
};

async function readMessage(bytes: Buffer): Promise<Email> {
  const message = await PostalMime.parse(tidySource(bytes), { rfc822Attachments: true });
  const header = (key: string) => message.headers.find((line) => line.key === key)?.value;
  if (['from', 'to', 'subject', 'content-type'].every((key) => header(key) === undefined)) {
    throw new UnreadableError('corrupt', 'it has no mail headers');
  }
  if (ENCRYPTED_TYPE.test(header('content-type') ?? '')) {
    throw new UnreadableError('encrypted', 'it is an encrypted message');
  }
  return message;
}

/** An editor may have put a byte-order mark or empty lines before the headers, or ended lines with CR alone. */
function tidySource(bytes: Buffer): Buffer {
  const [padding = ''] = /^(?:\xef\xbb\xbf)?\s*/.exec(bytes.toString('latin1', 0, LONGEST_PADDING)) ?? [];
  const source = bytes.subarray(padding.length);
  return source.includes('\n')
    ? source
    : Buffer.from(source.toString('latin1').replaceAll('\r', '\n'), 'latin1');
}

async function addAttachments({ attachments }: Email, builder: TextBuilder, { embed }: ParseContext) {
  for (const { filename, mimeType, content, disposition, related } of attachments) {
    const isUnknownPart = !filename && mimeType === 'application/octet-stream';
    const isInline = disposition !== 'attachment' && (related || !filename || disposition === 'inline');
    if (isInline && (PART_OF_PAGE.test(mimeType) || isUnknownPart)) continue;
    if (SIGNATURE_TYPE.test(mimeType)) continue;
    const isMessage = MESSAGE_TYPES.test(mimeType);
    const name = repair(filename) || (isMessage ? 'message.eml' : 'attachment');
    const read = () => (typeof content === 'string' ? Buffer.from(content) : new Uint8Array(content));
    await embed({ kind: 'attachment', name, contentType: mimeType, read }, builder);
  }
}

function describeAddress({ name, address, group }: Address): string {
  if (group) return group.map(describeAddress).join(', ');
  return name ? `${name} <${address}>` : address;
}

/** The library reads bytes of no declared charset as Latin-1, and old Russian mail often declares none. */
function repair(text: string | null | undefined): string {
  if (!text || !MISREAD_AS_LATIN.test(text) || BEYOND_LATIN.test(text)) return text ?? '';
  return decodeText(Buffer.from(text, 'latin1')).text;
}
