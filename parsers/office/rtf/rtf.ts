import { decodeCodePage, restoreCyrillic } from '../../code-pages.js';
import type { Extraction } from '../../document.js';
import { checkNesting, corrupt, readingStreams } from '../../failures.js';
import type { Parser } from '../../parser.js';
import type { ParseLimits } from '../../settings.js';
import { TextBuilder } from '../../text-builder.js';
import { embedObject } from '../binary/embedded-objects.js';
import { Paragraphs } from '../paragraphs.js';
import { isHeadingLevel } from '../word-styles.js';
import { RtfHeader } from './header.js';
import { type RtfTokenHandler, tokenize } from './tokens.js';
import {
  CHARACTERS,
  DESTINATIONS,
  type Destination,
  OPTIONAL_CONTAINERS,
  PARAGRAPH_ENDS,
} from './vocabulary.js';

/** Leaves room for a byte-order mark or blank lines. */
const SIGNATURE_WITHIN = 64;
const OBJECT_NAMES_AT = 8;
const OBJECT_NAMES = 3;

export const parseRtf: Parser = async (bytes, context) => {
  const builder = new TextBuilder(context.limits.textLength);
  const reader = read(bytes, builder);
  const warnings = reader.finish() ? [] : ['it is cut short: the text before the cut was read'];
  for (const [index, hex] of reader.objects.entries()) {
    await embedObject(`object ${index + 1}`, () => unwrapObject(Buffer.from(hex, 'hex')), context, builder);
  }
  return restoreCyrillic({ ...builder.finish(), ...reader.header.metadata(), warnings });
};

/** The text alone, as of a message's body. */
export function extractRtf(bytes: Buffer, limits: ParseLimits): Extraction {
  const builder = new TextBuilder(limits.textLength);
  read(bytes, builder).finish();
  return restoreCyrillic(builder.finish());
}

function read(bytes: Buffer, builder: TextBuilder): RtfReader {
  const start = bytes.subarray(0, SIGNATURE_WITHIN).indexOf('{\\rtf');
  if (start < 0) throw corrupt('it does not begin as an RTF file does');
  const reader = new RtfReader(new Paragraphs(builder));
  tokenize(bytes.subarray(start), reader);
  return reader;
}

/** A version, a kind, and four sized fields: three names and the object's data. */
function unwrapObject(object: Buffer): Buffer {
  return readingStreams(() => {
    let at = OBJECT_NAMES_AT;
    for (let name = 0; name < OBJECT_NAMES; name++) at += 4 + object.readUInt32LE(at);
    return object.subarray(at + 4, at + 4 + object.readUInt32LE(at));
  });
}

/** A group begins as a copy of the one around it. */
interface Group {
  destination: Destination;
  /** The word that set the destination. */
  name: string;
  font: number | undefined;
  /** How many characters after each `\u` repeat it for programs with no Unicode. */
  fallbackLength: number;
  isHeading: boolean;
  isDeleted: boolean;
  isHidden: boolean;
  /** In the first half of `\upr`, which the second repeats in Unicode. */
  isFallback: boolean;
  /** How many asides have begun in this very group. */
  asides: number;
}

class RtfReader implements RtfTokenHandler {
  readonly header = new RtfHeader();
  /** The data of embedded objects, in hexadecimal. */
  readonly objects: string[] = [];
  private readonly outer: Group[] = [];
  private group: Group = {
    destination: 'text',
    name: '',
    font: undefined,
    fallbackLength: 1,
    isHeading: false,
    isDeleted: false,
    isHidden: false,
    isFallback: false,
    asides: 0,
  };
  /** Decoded together, since one character may take two escapes. */
  private undecoded = '';
  private fallbackLeft = 0;
  private isOptional = false;

  constructor(private readonly paragraphs: Paragraphs) {
    paragraphs.open();
  }

  /** Closes whatever is open. False if the file ended inside a group. */
  finish(): boolean {
    const isWhole = this.outer.length === 0;
    while (this.outer.length > 0) this.closeGroup();
    this.paragraphs.close();
    return isWhole;
  }

  openGroup(): void {
    this.endRun();
    checkNesting(this.outer.push(this.group));
    this.group = { ...this.group, asides: 0 };
  }

  closeGroup(): void {
    this.endRun();
    for (; this.group.asides > 0; this.group.asides--) this.paragraphs.close();
    this.group = this.outer.pop() ?? this.group;
  }

  bytes(bytes: string): void {
    // Outside every group there is only padding.
    if (this.group.destination === 'skipped' || this.outer.length === 0) return;
    if (this.group.destination === 'object')
      this.objects[this.objects.length - 1] += bytes.replaceAll(' ', '');
    else this.undecoded += bytes.slice(this.fallbackLeft);
    this.fallbackLeft = Math.max(this.fallbackLeft - bytes.length, 0);
  }

  control(word: string, parameter: number | undefined): void {
    const { group, isOptional } = this;
    if (group.destination === 'skipped') return;
    const isFallback = this.fallbackLeft > 0 && CHARACTERS.has(word);
    this.endRun();
    this.isOptional = word === '*';
    const destination = DESTINATIONS.get(word);
    if (destination) this.enter(destination, word);
    else if (isOptional && !OPTIONAL_CONTAINERS.has(word)) group.destination = 'skipped';
    else if (group.destination === 'fonts') this.header.fontControl(word, parameter ?? 0);
    else if (group.destination === 'styles') this.header.styleControl(word, parameter ?? 0);
    else if (group.destination === 'date') this.header.dateControl(group.name, word, parameter ?? 0);
    else if (!isFallback) this.textControl(word, parameter);
  }

  private enter(destination: Destination, name: string): void {
    Object.assign(this.group, { destination, name, isHeading: false });
    if (destination === 'property') this.header.startProperty(name);
    if (destination === 'object') this.objects.push('');
    if (destination !== 'aside') return;
    this.group.asides++;
    this.paragraphs.open();
  }

  private textControl(word: string, parameter: number | undefined): void {
    const { group } = this;
    switch (word) {
      case 'u':
        this.add(String.fromCharCode(parameter ?? 0));
        this.fallbackLeft = group.fallbackLength;
        break;
      case 'uc':
        group.fallbackLength = Math.max(parameter ?? 1, 0);
        break;
      case 'f':
        group.font = parameter;
        break;
      case 'plain':
        Object.assign(group, { font: undefined, isDeleted: false, isHidden: false });
        break;
      case 'deleted':
        group.isDeleted = parameter !== 0;
        break;
      case 'v':
        group.isHidden = parameter !== 0;
        break;
      case 'upr':
      case 'ud':
        group.isFallback = word === 'upr';
        break;
      case 'pard':
      case 's':
        group.isHeading = this.header.isHeadingStyle(parameter ?? 0);
        break;
      case 'outlinelevel':
        group.isHeading = isHeadingLevel(parameter ?? 0);
        break;
      default:
        if (PARAGRAPH_ENDS.has(word)) this.endParagraph();
        else if (CHARACTERS.has(word)) this.add(CHARACTERS.get(word) ?? '');
        else this.header.documentControl(word, parameter ?? 0);
    }
  }

  private endParagraph(): void {
    this.paragraphs.close();
    this.paragraphs.open();
  }

  private endRun(): void {
    this.fallbackLeft = 0;
    if (this.undecoded === '') return;
    const isAscii = !/[\x80-\xff]/.test(this.undecoded);
    const codePage = this.header.codePageOf(this.group.font);
    this.add(isAscii ? this.undecoded : decodeCodePage(Buffer.from(this.undecoded, 'latin1'), codePage));
    this.undecoded = '';
  }

  private add(text: string): void {
    const { destination, name, isHeading, isDeleted, isHidden, isFallback } = this.group;
    if (isDeleted || isHidden || isFallback) return;
    if (destination === 'styles') this.header.styleText(text);
    else if (destination === 'property') this.header.propertyText(name, text);
    else if (destination === 'text' || destination === 'aside') {
      this.paragraphs.add(text);
      if (isHeading) this.paragraphs.markHeading();
    }
  }
}
