import { dateToSerial, format, isDateFormat } from 'numfmt';

const EXCEL_DIGITS = 15;
const DAYS_FROM_1900_TO_1904 = 1462;
const DATE_FIELDS = 6;
const RUSSIAN_DATE = 'dd.mm.yyyy';
const NEUTRAL_DATE = 'yyyy-mm-dd';

/** The formats that a workbook names by number alone. `DATE` is the reader's own short date. */
const BUILT_IN: Readonly<Record<number, string>> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  5: '#,##0;(#,##0)',
  6: '#,##0;(#,##0)',
  7: '#,##0.00;(#,##0.00)',
  8: '#,##0.00;(#,##0.00)',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: 'DATE',
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: 'DATE h:mm',
  37: '#,##0;(#,##0)',
  38: '#,##0;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  41: '#,##0',
  42: '#,##0',
  43: '#,##0.00',
  44: '#,##0.00',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
};

/** Such as `[h]:mm`. The library calls it a date, but it counts from no day. */
const DURATION = /\[(?:h+|m+|s+)\]/i;
/** Whatever follows this code, Excel shows the reader's own long date. */
const SYSTEM_LONG_DATE = /^\[\$-(?:F800|x-sysdate)\]/i;
const RUSSIAN_LONG_DATE = 'd mmmm yyyy "г."';
const RUSSIAN_PATTERN = /[₽а-я]|\[\$[^\]]*-(?:0?419|FC19|ru-RU)\]/i;
const MONTH_AFTER_DAY = /(?<=\d\P{L}{1,2})(?:[ЯФАИСОНД][а-я]+ь|Март|Май|Август)/u;

type Formatter = (value: number) => string;

/** Shows a workbook's numbers as Excel does: a date as a date, a share as a percentage. */
export class CellFormats {
  /** The workbook's own patterns, by format number. */
  readonly patterns = new Map<number, string>();
  /** The format number of each cell style. */
  readonly styles: number[] = [];
  countsFrom1904 = false;
  private isRussian = false;
  private readonly formatters = new Map<number, Formatter>();

  /** Some formats follow the reader's locale, which no file records. Its words are the best sign. */
  noteText(text: string): void {
    if (this.isRussian || !/[а-я]/i.test(text)) return;
    this.isRussian = true;
    this.formatters.clear();
  }

  show(value: number, style: number): string {
    const id = this.styles[style] ?? 0;
    let formatter = this.formatters.get(id);
    if (!formatter) {
      formatter = this.createFormatter(id);
      this.formatters.set(id, formatter);
    }
    return formatter(value);
  }

  /** For a date that the file spells out, as `2024-03-15T00:00:00`. */
  showDate(date: string, style: number): string {
    const days = dateToSerial(date.split(/\D/, DATE_FIELDS).map(Number));
    if (typeof days !== 'number' || !this.styles[style])
      return date.replace(/T00:00:00.*/, '').replace('T', ' ');
    return this.show(days - (this.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0), style);
  }

  private createFormatter(id: number): Formatter {
    const builtIn = BUILT_IN[id]?.replace('DATE', this.isRussian ? RUSSIAN_DATE : NEUTRAL_DATE);
    const own = this.patterns.get(id);
    const isRussian = this.isRussian || RUSSIAN_PATTERN.test(own ?? '');
    const pattern = isRussian && SYSTEM_LONG_DATE.test(own ?? '') ? RUSSIAN_LONG_DATE : (own ?? builtIn);
    if (pattern === undefined || /^(general|@)?$/i.test(pattern)) return showInFull;
    const isDate = isDateFormat(pattern);
    const shift = isDate && this.countsFrom1904 && !DURATION.test(pattern) ? DAYS_FROM_1900_TO_1904 : 0;
    const options = { locale: isRussian ? 'ru' : 'en', dateErrorNumber: true };
    return (value) => {
      try {
        const shown = format(pattern, value + shift, options);
        return isDate ? shown.replace(MONTH_AFTER_DAY, toGenitive) : shown;
      } catch {
        // A pattern that only the program which wrote it understands.
        this.formatters.set(id, showInFull);
        return showInFull(value);
      }
    };
  }
}

/** The library writes "15 Март" where Excel shows "15 марта". */
function toGenitive(month: string): string {
  return month.toLowerCase().replace(/[ьй]$/, 'я').replace(/т$/, 'та');
}

/** Excel shortens a long number to 7.7E+11, but people search for an account number by its digits. */
function showInFull(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(EXCEL_DIGITS)));
}

const PACKED_FLAG = { hundredths: 0x1, integer: 0x2 };
const double = Buffer.alloc(8);

/** Two flags, under 30 bits that are an integer or the top of a double. */
export function unpackNumber(packed: number): number {
  double.writeInt32LE((packed >> 2) << 2, 4);
  const value = packed & PACKED_FLAG.integer ? packed >> 2 : double.readDoubleLE();
  return packed & PACKED_FLAG.hundredths ? value / 100 : value;
}
