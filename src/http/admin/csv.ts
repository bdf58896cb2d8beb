import { stringify } from 'csv-stringify/sync';
import type { Language } from './messages.js';

/** A spreadsheet splits at the list separator of its locale, which is not a comma where numbers have one. */
const DELIMITERS = { en: ',', ru: ';' };

export function toCsv(rows: (string | number)[][], language: Language): string {
  return stringify(rows, {
    // Without the byte-order mark, Excel does not read the file as UTF-8.
    bom: true,
    delimiter: DELIMITERS[language],
    escape_formulas: true,
    quoted_string: true,
    record_delimiter: 'windows',
  });
}
