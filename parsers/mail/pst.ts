// Outlook's PST and OST files. Each item is read by itself, straight from the disk, and rewritten as an EML file.
import type { PSTAttachment, PSTFile, PSTMessage } from 'pst-extractor';
import { YserverError } from '../../src/core/errors.js';
import { loadOptional } from '../../src/core/optional.js';
import { decodeCodePage, UTF16 } from '../code-pages.js';
import { UnreadableError } from '../document.js';
import { checkNesting, oversized, readingStreams, toUnreadable } from '../failures.js';
import type { Parser } from '../parser.js';
import type { ParseLimits } from '../settings.js';
import { extractMessages, type MailboxMessage, MESSAGE_TYPE } from './mailbox.js';
import { extractBody, internetAddressOf, stringCodePageOf } from './outlook.js';

const PACKAGE = 'pst-extractor';
const NODE_TYPE_BITS = 0x1f;
const MESSAGE_NODE = 0x04;
const WIDE_STRING = 0x1f;
const EMBEDDED_MESSAGE = 5;
const BLIND_COPY = 3;
const PROPERTY = {
  subject: 0x37,
  senderName: 0xc1a,
  senderAddress: 0xc1f,
  text: 0x1000,
  compressedRtf: 0x1009,
  html: 0x1013,
  displayName: 0x3001,
  shortName: 0x3704,
  longName: 0x3707,
  internetCodePage: 0x3fde,
  locale: 0x3ff1,
  codePage: 0x3ffd,
  senderSmtpAddress: 0x5d01,
};
/** A contact's company, job title, phones and postal address. */
const CONTACT_PROPERTIES = [0x3a16, 0x3a17, 0x3a08, 0x3a09, 0x3a1c, 0x3a15];
const APPOINTMENT_FACTS = ['location', 'startTime'];
const CONTACT_ADDRESSES = ['email1EmailAddress', 'email2EmailAddress', 'email3EmailAddress'];

/** The library's protected members. Its own strings ignore the locale, and so garble old Russian mail. */
interface RawProperties {
  readonly pstTableItems: Map<number, RawItem> | null;
  readonly localDescriptorItems: Map<number, { getData(): Buffer }> | null;
  getIntItem(id: number): number;
}

interface RawItem {
  readonly entryValueType: number;
  readonly isExternalValueReference: boolean;
  readonly entryValueReference: number;
  readonly data: Buffer;
}

type Node = NonNullable<ReturnType<ReturnType<PSTFile['getChildDescriptorTree']>['get']>>[number];

export const parsePst: Parser = async (bytes, context) => {
  const file = await OutlookFile.open(bytes, context.limits);
  function* messages(): Generator<MailboxMessage> {
    for (const key of file.keys) yield file.read(key);
  }
  return extractMessages(messages(), context);
};

export class OutlookFile {
  private constructor(
    private readonly nodes: ReadonlyMap<string, Node>,
    private readonly load: (node: Node) => PSTMessage,
    private readonly limits: ParseLimits,
    readonly close: () => void,
  ) {}

  /** From its bytes in a Buffer, or from its path. */
  static async open(source: Buffer | { path: Uint8Array }, limits: ParseLimits): Promise<OutlookFile> {
    const { PSTFile } = await loadLibrary();
    const { PSTUtil } = await import('pst-extractor/dist/PSTUtil.class.js');
    // The library takes a Buffer for the content, and hands anything else to `openSync`.
    const argument = Buffer.isBuffer(source) ? source : new Uint8Array(source.path);
    return readingStreams(() => {
      const file = new PSTFile(argument as Buffer);
      const nodes = [...file.getChildDescriptorTree().values()]
        .flat()
        .filter((node) => (node.descriptorIdentifier & NODE_TYPE_BITS) === MESSAGE_NODE);
      const byKey = new Map(nodes.map((node) => [String(node.descriptorIdentifier), node]));
      const load = (node: Node) => PSTUtil.detectAndLoadPSTObject(file, node);
      return new OutlookFile(byKey, load, limits, () => file.close());
    });
  }

  /** Of all its mail, appointments, contacts and notes. */
  get keys(): string[] {
    return [...this.nodes.keys()];
  }

  read(key: string): MailboxMessage {
    const writer = new EmlWriter(this.limits);
    try {
      const node = this.nodes.get(key);
      if (!node) throw new UnreadableError('corrupt', 'it is no longer in the mailbox');
      readingStreams(() => writer.write(this.load(node), 0));
      return { key, bytes: Buffer.from(writer.lines.join('\r\n')) };
    } catch (error) {
      const { status, message: reason } = toUnreadable(error);
      return { key, bytes: Buffer.from(writer.ownHeaders.join('\r\n')), failure: { status, reason } };
    }
  }
}

async function loadLibrary() {
  try {
    return await loadOptional(PACKAGE, 'Reading PST and OST files', () => import('pst-extractor'));
  } catch (error) {
    if (!(error instanceof YserverError)) throw error;
    throw new UnreadableError('package-missing', error.message);
  }
}

class EmlWriter {
  readonly lines: string[] = [];
  ownHeaders: string[] = [];
  private size = 0;

  constructor(private readonly limits: ParseLimits) {}

  write(message: PSTMessage, depth: number): void {
    checkNesting(depth);
    const raw = message as unknown as RawProperties;
    const internetCodePage = raw.getIntItem(PROPERTY.internetCodePage);
    const codePage = stringCodePageOf(
      raw.getIntItem(PROPERTY.codePage),
      raw.getIntItem(PROPERTY.locale),
      internetCodePage,
    );
    const headers = headersOf(message, codePage);
    if (depth === 0) this.ownHeaders = headers;
    const boundary = `=_${depth}_`;
    this.lines.push(...headers, `Content-Type: multipart/mixed; boundary="${boundary}"`, '');

    const isHtmlWide = raw.pstTableItems?.get(PROPERTY.html)?.entryValueType === WIDE_STRING;
    const body = {
      text: stringOf(message, PROPERTY.text, codePage),
      html: bytesOf(raw, PROPERTY.html),
      internetCodePage: isHtmlWide ? UTF16 : internetCodePage,
      compressedRtf: bytesOf(raw, PROPERTY.compressedRtf),
    };
    const blocks = [
      ...detailsOf(message, codePage),
      ...extractBody(body, { limits: this.limits }).text.split('\n'),
    ];
    this.lines.push(`--${boundary}`, 'Content-Type: text/plain; charset=utf-8');
    this.writeContent(Buffer.from(blocks.join('\n\n')));

    for (let index = 0; index < message.numberOfAttachments; index++) {
      this.lines.push(`--${boundary}`);
      this.writeAttachment(message.getAttachment(index), codePage, depth);
    }
    this.lines.push(`--${boundary}--`);
  }

  private writeAttachment(attachment: PSTAttachment, codePage: number, depth: number): void {
    const inner = attachment.attachMethod === EMBEDDED_MESSAGE ? attachment.embeddedPSTMessage : null;
    if (inner) {
      this.lines.push(`Content-Type: ${MESSAGE_TYPE}`, '');
      this.write(inner, depth + 1);
      return;
    }
    const names = [PROPERTY.longName, PROPERTY.shortName, PROPERTY.displayName];
    const name = names.map((id) => stringOf(attachment, id, codePage)).find(Boolean) ?? 'attachment';
    const type = /^[\w.+-]+\/[\w.+-]+$/.test(attachment.mimeTag)
      ? attachment.mimeTag
      : 'application/octet-stream';
    const disposition = attachment.contentId ? 'inline' : 'attachment';
    this.lines.push(
      `Content-Type: ${type}`,
      `Content-Disposition: ${disposition}; filename="${encodeWord(name)}"`,
    );

    const stream = attachment.fileInputStream;
    const size = stream?.length.toNumber() ?? 0;
    this.checkRoomFor(size);
    const content = Buffer.alloc(size);
    if (size > 0) stream?.readCompletely(content);
    this.writeContent(content);
  }

  private writeContent(content: Buffer): void {
    const encoded = content.toString('base64');
    this.checkRoomFor(encoded.length);
    this.size += encoded.length;
    this.lines.push('Content-Transfer-Encoding: base64', '', encoded);
  }

  private checkRoomFor(size: number): void {
    if (this.size + size > this.limits.documentSize) throw oversized(this.size + size, this.limits);
  }
}

function headersOf(message: PSTMessage, codePage: number): string[] {
  const string = (id: number) => stringOf(message, id, codePage);
  const recipients = Array.from({ length: message.numberOfRecipients }, (_, index) =>
    message.getRecipient(index),
  )
    .filter((recipient) => recipient !== null)
    .filter(({ recipientType }) => recipientType !== BLIND_COPY)
    .map((to) => mailboxOf(stringOf(to, PROPERTY.displayName, codePage), to.smtpAddress, to.emailAddress));
  // A subject may begin with a mark and the length of its "RE: ".
  const subject = string(PROPERTY.subject).replace(/^\p{Cc}./su, '') || string(PROPERTY.displayName);
  const date = message.clientSubmitTime ?? message.messageDeliveryTime ?? message.creationTime;
  const sender = mailboxOf(
    string(PROPERTY.senderName),
    string(PROPERTY.senderSmtpAddress),
    string(PROPERTY.senderAddress),
  );
  return [
    `Subject: ${encodeWord(subject)}`,
    `From: ${sender}`,
    `To: ${recipients.join(',\r\n ')}`,
    `Date: ${date?.toUTCString() ?? ''}`,
  ];
}

/** What a contact or an appointment holds besides its notes. */
function detailsOf(message: PSTMessage, codePage: number): string[] {
  const named = message.messageClass.startsWith('IPM.Contact') ? CONTACT_ADDRESSES : APPOINTMENT_FACTS;
  const values: unknown[] = named.map((name) => Reflect.get(message, name));
  return [
    ...CONTACT_PROPERTIES.map((id) => stringOf(message, id, codePage)),
    ...values.filter((value) => typeof value === 'string'),
    ...values.filter((value) => value instanceof Date).map((date) => date.toJSON()?.slice(0, 10) ?? ''),
  ];
}

function bytesOf({ pstTableItems, localDescriptorItems }: RawProperties, id: number): Buffer | undefined {
  const item = pstTableItems?.get(id);
  return item?.isExternalValueReference
    ? localDescriptorItems?.get(item.entryValueReference)?.getData()
    : item?.data;
}

function stringOf(owner: object, id: number, codePage: number): string {
  const raw = owner as RawProperties;
  const bytes = bytesOf(raw, id);
  const isWide = raw.pstTableItems?.get(id)?.entryValueType === WIDE_STRING;
  return bytes ? decodeCodePage(bytes, isWide ? UTF16 : codePage).replaceAll('\0', '') : '';
}

function mailboxOf(name: string, ...addresses: string[]): string {
  const address = internetAddressOf(...addresses)?.replace(/[\s<>",]/g, '') ?? '';
  return name || address ? `"${encodeWord(name)}" <${address}>` : '';
}

/** So that no text can pass for the syntax of a header. */
function encodeWord(text: string): string {
  return text && `=?utf-8?B?${Buffer.from(text).toString('base64')}?=`;
}
