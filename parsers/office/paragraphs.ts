import type { TextBuilder } from '../text-builder.js';
import { joinSpacedLetters } from './spaced-letters.js';

export type BlockWriter = Pick<TextBuilder, 'addBlock' | 'addHeading'>;

interface Paragraph {
  text: string;
  isHeading: boolean;
}

/**
 * Writes paragraphs that may open inside one another. A footnote or a text box is anchored in the
 * middle of a sentence; its text is put after the paragraph, so that the sentence stays whole.
 */
export class Paragraphs {
  private readonly unfinished: Paragraph[] = [];
  private waiting: Paragraph[] = [];

  constructor(private readonly writer: BlockWriter) {}

  open(): void {
    const paragraph = { text: '', isHeading: false };
    this.unfinished.push(paragraph);
    this.waiting.push(paragraph);
  }

  /** Text outside any paragraph is not shown by office programs, and is dropped. */
  add(text: string): void {
    const paragraph = this.unfinished.at(-1);
    if (paragraph) paragraph.text += text;
  }

  markHeading(): void {
    const paragraph = this.unfinished.at(-1);
    if (paragraph) paragraph.isHeading = true;
  }

  close(): void {
    this.unfinished.pop();
    if (this.unfinished.length > 0) return;
    for (const { text, isHeading } of this.waiting) {
      if (isHeading) this.writer.addHeading(joinSpacedLetters(text));
      else this.writer.addBlock(joinSpacedLetters(text));
    }
    this.waiting = [];
  }
}
