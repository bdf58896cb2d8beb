import { MAX_FORM_LENGTH, normalizeForm } from './forms.js';
import { withCapacity } from './growth.js';
import { formOf, termOfSpelling } from './terms.js';

const INITIAL_SLOTS = 1 << 12;
const EMPTY = 0;

// An entry for one spelling: these three numbers, then its code units, two in each number.
const HASH = 0;
const LENGTH = 1;
const TERM_ID = 2;
const HEADER_SIZE = 3;

/** Leaves room for the marks and soft hyphens that a form of the greatest length loses. */
const MAX_SPELLING_LENGTH = MAX_FORM_LENGTH * 4;

const HALF_WORD = 16;

/** Chosen anew in each thread, so that no document can be written to fill one chain of the table. */
export const HASH_SEED = (Math.random() * 2 ** 32) | 0;

/**
 * Numbers the distinct terms. It remembers each spelling by its code units, so a word that was seen
 * before costs one look-up and makes no string. Entries lie in the order of first sight, which keeps
 * the common words together in the processor's cache.
 */
export class Vocabulary {
  readonly terms: string[] = [];
  /** The form of each term. `JavaScript` and `javascript` are two terms with one form. */
  readonly forms: string[] = [];
  private readonly idsByTerm = new Map<string, number>();
  /** A hash table of indexes into `entries`. */
  private slots = new Int32Array(INITIAL_SLOTS);
  private entries = new Int32Array(INITIAL_SLOTS);
  private entryCodes = new Uint16Array(this.entries.buffer);
  private entriesEnd = EMPTY + 1;
  private entryCount = 0;

  idOfTerm(term: string): number {
    let id = this.idsByTerm.get(term);
    if (id === undefined) {
      id = this.terms.push(term) - 1;
      this.forms.push(formOf(term));
      this.idsByTerm.set(term, id);
    }
    return id;
  }

  /** `hash` is `extendHash` over the code units from `start` to `end`, beginning with `HASH_SEED`. */
  idOfSpelling(codes: Uint16Array, start: number, end: number, hash: number): number {
    const { slots, entries, entryCodes } = this;
    const length = end - start;
    let slot = firstSlot(hash, slots);
    for (let entry = slots[slot]; entry !== EMPTY; entry = slots[slot]) {
      if (entries[entry + HASH] === hash && entries[entry + LENGTH] === length) {
        const known = codesOf(entry);
        let same = 0;
        while (same < length && entryCodes[known + same] === codes[start + same]) same++;
        if (same === length) return entries[entry + TERM_ID];
      }
      slot = nextSlot(slot, slots);
    }
    return this.addSpelling(codes, start, length, hash, slot);
  }

  private addSpelling(codes: Uint16Array, start: number, length: number, hash: number, slot: number): number {
    const spelling = codes.subarray(start, start + Math.min(length, MAX_SPELLING_LENGTH));
    const text: string = Reflect.apply(String.fromCharCode, null, spelling);
    const id = this.idOfTerm(termOfSpelling(text, normalizeForm(text)));
    if (length > MAX_SPELLING_LENGTH) return id;

    const entry = this.entriesEnd;
    this.entriesEnd += sizeOfEntry(length);
    if (this.entriesEnd > this.entries.length) {
      this.entries = withCapacity(this.entries, this.entriesEnd);
      this.entryCodes = new Uint16Array(this.entries.buffer);
    }
    this.entries[entry + HASH] = hash;
    this.entries[entry + LENGTH] = length;
    this.entries[entry + TERM_ID] = id;
    this.entryCodes.set(spelling, codesOf(entry));
    this.slots[slot] = entry;

    const isHalfFull = ++this.entryCount * 2 > this.slots.length;
    if (isHalfFull) this.doubleTable();
    return id;
  }

  private doubleTable(): void {
    const { entries } = this;
    const slots = new Int32Array(this.slots.length * 2);
    for (let entry = EMPTY + 1; entry < this.entriesEnd; entry += sizeOfEntry(entries[entry + LENGTH])) {
      let slot = firstSlot(entries[entry + HASH], slots);
      while (slots[slot] !== EMPTY) slot = nextSlot(slot, slots);
      slots[slot] = entry;
    }
    this.slots = slots;
  }
}

function sizeOfEntry(length: number): number {
  return HEADER_SIZE + Math.ceil(length / 2);
}

function codesOf(entry: number): number {
  return (entry + HEADER_SIZE) * 2;
}

function firstSlot(hash: number, slots: Int32Array): number {
  return (hash ^ (hash >>> HALF_WORD)) & (slots.length - 1);
}

function nextSlot(slot: number, slots: Int32Array): number {
  return (slot + 1) & (slots.length - 1);
}
