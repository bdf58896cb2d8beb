import { withCapacity } from './growth.js';

const INITIAL_CAPACITY = 16;

/** The sentences of a document in order, as parallel arrays that are valid up to `count`. */
export class Sentences {
  count = 0;
  /** Of each sentence's first word. */
  positions = new Int32Array(INITIAL_CAPACITY);
  /** Where that word starts in its zone's own string: the title, the description, the path or the body. */
  offsets = new Int32Array(INITIAL_CAPACITY);
  zones = new Int32Array(INITIAL_CAPACITY);
  /** 1 for a sentence that follows the gap between two blocks. */
  followsGap = new Int32Array(INITIAL_CAPACITY);

  reserve(capacity: number): void {
    this.positions = withCapacity(this.positions, capacity);
    this.offsets = withCapacity(this.offsets, capacity);
    this.zones = withCapacity(this.zones, capacity);
    this.followsGap = withCapacity(this.followsGap, capacity);
  }

  add(position: number, offset: number, zone: number, followsGap = 0): void {
    if (this.count === this.positions.length) this.reserve(this.count + 1);
    this.positions[this.count] = position;
    this.offsets[this.count] = offset;
    this.zones[this.count] = zone;
    this.followsGap[this.count] = followsGap;
    this.count++;
  }

  /** The number of the sentence that holds the word at this position. */
  indexAt(position: number): number {
    let low = 0;
    let high = this.count - 1;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.positions[middle] <= position) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  zoneAt(position: number): number {
    return this.zones[this.indexAt(position)];
  }
}

const ABBREVIATIONS = new Set(
  'mr mrs ms dr prof st vs fig inc ltd ул пр пер просп им см ср рис табл стр гл ст пп тел каб корп кв оф обл тыс гг напр'.split(
    ' ',
  ),
);
const INITIAL = /^[\p{sc=Latin}\p{sc=Cyrillic}]$/u;

/** A full stop after such a word does not end the sentence. */
export function isAbbreviation(form: string): boolean {
  return form.length === 1 ? INITIAL.test(form) : ABBREVIATIONS.has(form);
}
