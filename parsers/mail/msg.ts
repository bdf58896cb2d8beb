import { decompressRTF } from '@kenjiuno/decompressrtf';
import msgreader, { type FieldsData } from '@kenjiuno/msgreader';
import { codePageOfLocale, encodingOf, restoreCyrillic, WESTERN } from '../code-pages.js';
import { decodeText } from '../decode.js';
import type { Extraction } from '../document.js';
import { corrupt } from '../failures.js';
import { extractHtml } from '../html/extract.js';
import { CompoundFile, readingStreams } from '../office/binary/compound-file.js';
import { parseRtf } from '../office/rtf/rtf.js';
import type { ParseContext, Parser } from '../parser.js';
import { toAttributes, toTime } from '../properties.js';
import { TextBuilder } from '../text-builder.js';

const MsgReader = msgreader.default;

export const parseMsg: Parser = async (bytes, context) => {
  if (!CompoundFile.open(bytes).has('__properties_version1.0')) throw corrupt('it is not an Outlook message');
  const { reader, message } = readingStreams(() => openMessage(bytes));
  const builder = new TextBuilder(context.limits.textLength);
  const sender = describePerson(message.senderName, message.senderSmtpAddress, message.senderEmail);
  const recipients = (message.recipients ?? [])
    .filter(({ recipType }) => recipType !== 'bcc')
    .map(({ name, smtpAddress, email }) => describePerson(name, smtpAddress, email));

  builder.addBlock(sender);
  builder.addBlock(recipients.join(', '));
  builder.addExtraction(readBody(message, context));
  for (const attachment of message.attachments ?? []) {
    const name = attachment.innerMsgContent ? `${attachment.name ?? 'message'}.msg` : fileNameOf(attachment);
    const read = () => reader.getAttachment(attachment).content;
    await context.embed({ kind: 'attachment', name, contentType: attachment.attachMimeTag, read }, builder);
  }
  return restoreCyrillic({
    ...builder.finish(),
    title: message.subject,
    modified: toTime(message.clientSubmitTime ?? message.messageDeliveryTime ?? message.creationTime),
    attributes: toAttributes({ author: message.senderName || sender }),
  });
};

/** Older messages have their strings in a code page, which is known only after a first reading. */
function openMessage(bytes: Buffer) {
  const first = readMessage(bytes, WESTERN);
  const { messageCodepage, messageLocaleId, internetCodepage = WESTERN } = first.message;
  const codePage =
    messageCodepage ?? (messageLocaleId ? codePageOfLocale(messageLocaleId) : internetCodepage);
  return codePage === WESTERN ? first : readMessage(bytes, codePage);
}

function readMessage(bytes: Buffer, codePage: number) {
  const reader = new MsgReader(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
  reader.parserConfig = { ansiEncoding: encodingOf(codePage) };
  return { reader, message: reader.getFileData() };
}

/** A message has its body in one or more of three forms. */
function readBody(message: FieldsData, context: ParseContext): Extraction {
  const { body = '', bodyHtml, html, compressedRtf, internetCodepage } = message;
  if (body.trim() === '') {
    if (bodyHtml) return extractHtml(bodyHtml, context.limits);
    const charset = internetCodepage ? encodingOf(internetCodepage) : undefined;
    if (html) return extractHtml(decodeText(html, { charset, markup: true }).text, context.limits);
    if (compressedRtf) return parseRtf(Buffer.from(decompressRTF([...compressedRtf])), context);
  }
  const builder = new TextBuilder(context.limits.textLength);
  builder.addWrapped(body);
  return builder.finish();
}

/** Exchange's own addresses, such as `/O=FIRM/CN=ANNA`, are never shown. */
function describePerson(name = '', ...addresses: (string | undefined)[]): string {
  const address = addresses.find((candidate) => candidate?.includes('@') && !candidate.startsWith('/'));
  return address && !name.includes(address) ? `${name} <${address}>` : name;
}

function fileNameOf({ fileName, fileNameShort, name }: FieldsData): string {
  return fileName || fileNameShort || name || 'attachment';
}
