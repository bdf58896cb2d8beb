import { decodeCodePage, restoreCyrillic, UTF16 } from '../../code-pages.js';
import { readingStreams } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { joinSpacedLetters } from '../spaced-letters.js';
import { WordFields } from '../word-fields.js';
import { CompoundFile } from './compound-file.js';
import { WordFile } from './doc-file.js';
import { findHeadings, findUnseenText } from './doc-formatting.js';
import { embedStoredObjects } from './embedded-objects.js';
import { readSummary } from './summary.js';

const FIRST_PRINTABLE = 0x20;
const MARK = {
  cellEnd: 0x07,
  tab: 0x09,
  lineBreak: 0x0b,
  pageBreak: 0x0c,
  paragraphEnd: 0x0d,
  columnBreak: 0x0e,
  fieldBegin: 0x13,
  fieldSeparator: 0x14,
  fieldEnd: 0x15,
  hardHyphen: 0x1e,
};

const OBJECT_FOLDER = /^ObjectPool\/[^/]+\//;

export const parseDoc: Parser = async (bytes, context) => {
  const file = CompoundFile.open(bytes);
  const builder = new TextBuilder(context.limits.textLength);
  readingStreams(() => new TextReader(new WordFile(file), builder).read());
  await embedStoredObjects(file, OBJECT_FOLDER, context, builder);
  return restoreCyrillic({ ...builder.finish(), ...readSummary(file) });
};

/** Word's text is one string, in which control characters mark the structure. */
class TextReader {
  private readonly fields = new WordFields();
  private readonly headings;

  constructor(
    private readonly file: WordFile,
    private readonly builder: TextBuilder,
  ) {
    this.headings = findHeadings(file);
  }

  read(): void {
    const unseen = findUnseenText(this.file);
    for (const piece of this.file.pieces()) {
      for (const [start, end] of unseen.gapsIn(piece.start, piece.end)) {
        const text = decodeCodePage(this.file.stream.subarray(start, end), piece.codePage);
        this.readRun(text, start, piece.codePage === UTF16 ? 2 : 1);
      }
    }
  }

  private readRun(text: string, position: number, characterBytes: number): void {
    let plainStart = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= FIRST_PRINTABLE) continue;
      this.add(text.slice(plainStart, index));
      this.readMark(code, position + index * characterBytes);
      plainStart = index + 1;
    }
    this.add(text.slice(plainStart));
  }

  /** Marks not named here, such as an optional hyphen or a footnote's anchor, leave nothing. */
  private readMark(mark: number, position: number): void {
    switch (mark) {
      case MARK.paragraphEnd:
      case MARK.cellEnd:
      case MARK.pageBreak:
        if (this.headings.has(position)) this.builder.endHeading();
        else this.builder.endBlock();
        this.fields.reset();
        break;
      case MARK.tab:
      case MARK.lineBreak:
      case MARK.columnBreak:
        this.add(' ');
        break;
      case MARK.hardHyphen:
        this.add('-');
        break;
      case MARK.fieldBegin:
        this.fields.begin();
        break;
      case MARK.fieldSeparator:
        this.fields.separate();
        break;
      case MARK.fieldEnd:
        this.fields.end();
    }
  }

  private add(text: string): void {
    if (!this.fields.isInCode) this.builder.add(joinSpacedLetters(text));
  }
}
