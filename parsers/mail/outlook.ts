// What Outlook's three containers share: MSG, TNEF and PST all hold the same properties of a message.
import { decompressRTF } from '@kenjiuno/decompressrtf';
import { codePageOfLocale, decodeCodePage, WESTERN, windowsCodePageOf } from '../code-pages.js';
import { decodeText } from '../decode.js';
import type { Extraction } from '../document.js';
import { extractHtml } from '../html/extract.js';
import { extractRtf } from '../office/rtf/rtf.js';
import type { ParseContext } from '../parser.js';
import { TextBuilder } from '../text-builder.js';

/** A message has its body in one or more of three forms. */
export interface OutlookBody {
  readonly text?: string;
  readonly html?: string | Uint8Array;
  /** That of `html`, where it is bytes. */
  readonly internetCodePage?: number;
  readonly compressedRtf?: Uint8Array;
}

export function extractBody(body: OutlookBody, context: Pick<ParseContext, 'limits'>): Extraction {
  const { text = '', html, internetCodePage, compressedRtf } = body;
  if (text.trim() === '') {
    if (html?.length) return extractHtml(decodeHtml(html, internetCodePage), context.limits);
    if (compressedRtf?.length)
      return extractRtf(Buffer.from(decompressRTF([...compressedRtf])), context.limits);
  }
  const builder = new TextBuilder(context.limits.textLength);
  builder.addWrapped(text);
  return builder.finish();
}

function decodeHtml(html: string | Uint8Array, codePage: number | undefined): string {
  if (typeof html === 'string') return html;
  return codePage ? decodeCodePage(Buffer.from(html), codePage) : decodeText(html, { markup: true }).text;
}

/** The code page of a message's own strings, where they are not Unicode. */
export function stringCodePageOf(declared?: number, locale?: number, internet?: number): number {
  const byLocale = locale ? codePageOfLocale(locale) : WESTERN;
  return declared || (byLocale === WESTERN && internet ? windowsCodePageOf(internet) : byLocale);
}

/** Exchange's own addresses, such as `/O=FIRM/CN=ANNA`, are never shown. */
export function internetAddressOf(...addresses: (string | undefined)[]): string | undefined {
  return addresses.find((address) => address?.includes('@') && !address.startsWith('/'));
}

export function describePerson(name = '', ...addresses: (string | undefined)[]): string {
  const address = internetAddressOf(...addresses);
  return address && !name.includes(address) ? `${name} <${address}>` : name;
}
