import { z } from 'zod';
import { decodeText, withoutColourCodes } from '../decode.js';
import { corrupt } from '../failures.js';
import type { Parser } from '../parser.js';
import { TextBuilder } from '../text-builder.js';
import { extractMarkdown } from './markdown.js';

/** Jupyter keeps a text whole, or as a list of its lines. */
const text = z
  .union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))])
  .catch('')
  .default('');

const output = z.object({ text, evalue: text, data: z.object({ 'text/plain': text }).optional() });
/** `input` and `worksheets` are those of version 3. */
const cell = z.object({
  cell_type: z.string(),
  source: text,
  input: text,
  outputs: z.array(output).catch([]),
});
const cells = z.object({ cells: z.array(cell) });
const notebook = z.union([
  cells.transform((sheet) => [sheet]),
  z.object({ worksheets: z.array(cells) }).transform(({ worksheets }) => worksheets),
]);

/** A Jupyter notebook: its prose, its code, and what that printed. Pictures are left out. */
export const parseNotebook: Parser = (bytes, { limits }) => {
  const sheets = notebook.safeParse(JSON.parse(decodeText(bytes, { charset: 'utf-8' }).text)).data;
  if (!sheets) throw corrupt('it is not a Jupyter notebook');
  const builder = new TextBuilder(limits.textLength);
  for (const { cell_type: type, source, input, outputs } of sheets.flatMap((sheet) => sheet.cells)) {
    if (type === 'markdown') builder.addExtraction(extractMarkdown(source, limits));
    else builder.addLines(source + input);
    for (const { text, evalue, data } of outputs) {
      builder.addLines(withoutColourCodes(text + evalue + (data?.['text/plain'] ?? '')));
    }
  }
  return builder.finish();
};
