import msgreader, { type FieldsData } from '@kenjiuno/msgreader';
import { encodingOf, restoreCyrillic, WESTERN } from '../code-pages.js';
import type { Extraction } from '../document.js';
import { corrupt, readingStreams } from '../failures.js';
import { CompoundFile } from '../office/binary/compound-file.js';
import type { ParseContext, Parser } from '../parser.js';
import { toAttributes, toTime } from '../properties.js';
import { TextBuilder } from '../text-builder.js';
import { describePerson, extractBody, stringCodePageOf } from './outlook.js';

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
  const { messageCodepage, messageLocaleId, internetCodepage } = first.message;
  const codePage = stringCodePageOf(messageCodepage, messageLocaleId, internetCodepage);
  return codePage === WESTERN ? first : readMessage(bytes, codePage);
}

function readMessage(bytes: Buffer, codePage: number) {
  const reader = new MsgReader(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
  reader.parserConfig = { ansiEncoding: encodingOf(codePage) };
  return { reader, message: reader.getFileData() };
}

function readBody(message: FieldsData, context: ParseContext): Extraction {
  const { body: text, bodyHtml, html, compressedRtf, internetCodepage: internetCodePage } = message;
  return extractBody({ text, html: bodyHtml || html, compressedRtf, internetCodePage }, context);
}

function fileNameOf({ fileName, fileNameShort, name }: FieldsData): string {
  return fileName || fileNameShort || name || 'attachment';
}
