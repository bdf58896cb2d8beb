// winmail.dat, in which Outlook wraps a message's body and attachments, as [MS-OXTNEF] describes it.
import { decodeCodePage, UTF16, WESTERN } from '../code-pages.js';
import { corrupt, readingStreams } from '../failures.js';
import type { Parser } from '../parser.js';
import { TextBuilder } from '../text-builder.js';
import { extractBody } from './outlook.js';

const SIGNATURE = 0x223e9f78;
const FIRST_ATTRIBUTE_AT = 6;
const ATTRIBUTE_HEADER_BYTES = 9;
const CHECKSUM_BYTES = 2;
const GUID_BYTES = 16;

const ATTRIBUTE = { attachmentStart: 0x9002, properties: 0x9003, attachment: 0x9005, codePage: 0x9007 };
const PROPERTY = {
  subject: 0x37,
  text: 0x1000,
  compressedRtf: 0x1009,
  html: 0x1013,
  displayName: 0x3001,
  data: 0x3701,
  shortName: 0x3704,
  longName: 0x3707,
  mimeType: 0x370e,
  internetCodePage: 0x3fde,
};
const TYPE = { object: 0x0d, string: 0x1e, wideString: 0x1f, binary: 0x102 };
/** The older attributes, and the properties that say the same. */
const PROPERTY_OF_ATTRIBUTE = new Map([
  [0x8004, PROPERTY.subject],
  [0x800c, PROPERTY.text],
  [0x800f, PROPERTY.data],
  [0x8010, PROPERTY.shortName],
]);
const SIZED_TYPES = new Set(Object.values(TYPE));
/** Any other value of a fixed size takes four bytes. */
const FIXED_BYTES = new Map([
  [0x05, 8],
  [0x06, 8],
  [0x07, 8],
  [0x14, 8],
  [0x40, 8],
  [0x48, GUID_BYTES],
]);
const LIST_FLAG = 0x1000;
const FIRST_NAMED_PROPERTY = 0x8000;

type Properties = Map<number, { readonly type: number; readonly data: Buffer }>;

export const parseTnef: Parser = async (bytes, context) => {
  const { message, attachments, codePage, isWhole } = readingStreams(() => readAttributes(bytes));
  function textOf(properties: Properties, id: number): string | undefined {
    const value = properties.get(id);
    const text = value && decodeCodePage(value.data, value.type === TYPE.wideString ? UTF16 : codePage);
    return text?.replaceAll('\0', '') || undefined;
  }

  const html = message.get(PROPERTY.html);
  const body = {
    text: textOf(message, PROPERTY.text),
    html: html?.type === TYPE.binary ? html.data : textOf(message, PROPERTY.html),
    internetCodePage: message.get(PROPERTY.internetCodePage)?.data.readUInt16LE(),
    compressedRtf: message.get(PROPERTY.compressedRtf)?.data,
  };
  const builder = new TextBuilder(context.limits.textLength);
  builder.addExtraction(readingStreams(() => extractBody(body, context)));
  for (const attachment of attachments) {
    const names = [PROPERTY.longName, PROPERTY.shortName, PROPERTY.displayName];
    const name = names.map((id) => textOf(attachment, id)).find(Boolean) ?? 'attachment';
    const { type, data = Buffer.alloc(0) } = attachment.get(PROPERTY.data) ?? {};
    // A message or an OLE object, after the id of its interface.
    const isObject = type === TYPE.object;
    const read = () => (isObject ? data.subarray(GUID_BYTES) : data);
    const contentType = textOf(attachment, PROPERTY.mimeType);
    await context.embed({ kind: 'attachment', name, contentType, read, isUntyped: isObject }, builder);
  }
  if (!isWhole) context.leaveUnread('it is cut short: what comes before the cut was read');
  return { ...builder.finish(), title: textOf(message, PROPERTY.subject) };
};

/** An attribute is its level in one byte, its id, type and size, its data, and a checksum. */
function readAttributes(bytes: Buffer) {
  if (bytes.readUInt32LE() !== SIGNATURE) throw corrupt('it does not begin as a TNEF file does');
  const message: Properties = new Map();
  const attachments: Properties[] = [];
  let codePage = WESTERN;
  let at = FIRST_ATTRIBUTE_AT;
  while (at + ATTRIBUTE_HEADER_BYTES <= bytes.length) {
    const id = bytes.readUInt16LE(at + 1);
    const end = at + ATTRIBUTE_HEADER_BYTES + bytes.readUInt32LE(at + 5);
    if (end > bytes.length) return { message, attachments, codePage, isWhole: false };
    const data = bytes.subarray(at + ATTRIBUTE_HEADER_BYTES, end);
    if (id === ATTRIBUTE.attachmentStart) attachments.push(new Map());
    const owner = bytes[at] === 1 ? message : (attachments.at(-1) ?? new Map());
    const property = PROPERTY_OF_ATTRIBUTE.get(id);
    if (property !== undefined) owner.set(property, { type: TYPE.string, data });
    else if (id === ATTRIBUTE.codePage) codePage = data.readUInt32LE();
    else if (id === ATTRIBUTE.properties || id === ATTRIBUTE.attachment) readProperties(data, owner);
    at = end + CHECKSUM_BYTES;
  }
  return { message, attachments, codePage, isWhole: true };
}

function readProperties(list: Buffer, into: Properties): void {
  let at = 0;
  /** Everything is padded to four bytes. */
  function take(size: number): Buffer {
    if (at + size > list.length) throw corrupt('its list of properties is damaged');
    const start = at;
    at += Math.ceil(size / 4) * 4;
    return list.subarray(start, start + size);
  }
  const takeNumber = () => take(4).readUInt32LE();

  for (let left = takeNumber(); left > 0; left--) {
    const tag = take(4);
    const isList = (tag.readUInt16LE() & LIST_FLAG) !== 0;
    const type = tag.readUInt16LE() & ~LIST_FLAG;
    const id = tag.readUInt16LE(2);
    if (id >= FIRST_NAMED_PROPERTY) {
      take(GUID_BYTES);
      const isNamedByString = takeNumber() === 1;
      take(isNamedByString ? takeNumber() : 4);
    }
    const isSized = SIZED_TYPES.has(type);
    for (let values = isList || isSized ? takeNumber() : 1; values > 0; values--) {
      into.set(id, { type, data: take(isSized ? takeNumber() : (FIXED_BYTES.get(type) ?? 4)) });
    }
  }
}
