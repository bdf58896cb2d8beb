import Papa from 'papaparse';
import { decodeText } from '../decode.js';
import type { Parser } from '../parser.js';
import { TextBuilder } from '../text-builder.js';

/** A comma comes last, since it is also common inside cells: in prose and in Russian numbers. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_LENGTH = 32_768;
/** Excel's way to name the delimiter. */
const DELIMITER_LINE = /^"?sep=(.)"?\n/i;

/** Reads CSV and TSV. Each row is a block. */
export const parseCsv: Parser = (bytes, context) => {
  const { text, charset } = decodeText(bytes, { charset: context.charset });
  const table = text.replace(/\r\n?/g, '\n');
  const [delimiterLine = '', delimiter = delimiterOf(table)] = DELIMITER_LINE.exec(table) ?? [];
  const builder = new TextBuilder(context.limits.textLength);
  Papa.parse<string[]>(table.slice(delimiterLine.length), {
    delimiter,
    newline: '\n',
    step({ data: cells }, parser) {
      for (const cell of cells) builder.addCell(cell);
      builder.endBlock();
      if (builder.isFull) parser.abort();
    },
  });
  return { ...builder.finish(), charset };
};

/** The one that most lines have outside quotes. Unlike Papa's own guess, a title above the table does no harm. */
function delimiterOf(table: string): string {
  const lines = table
    .slice(0, SAMPLE_LENGTH)
    .replace(/"[^"]*"/g, '')
    .split('\n');
  const counts = DELIMITERS.map((delimiter) => lines.filter((line) => line.includes(delimiter)).length);
  const most = Math.max(...counts);
  return most === 0 ? ',' : DELIMITERS[counts.findIndex((count) => count > most / 2)];
}
