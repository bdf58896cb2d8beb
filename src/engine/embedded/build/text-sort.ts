/**
 * Puts indexes in the order of their texts, as `<` has it. Comparing strings is slow, above all outside Latin-1.
 * So this is a multikey quicksort: it sorts by a number made of a few code units, and goes on to the next ones
 * among the items that tie.
 */
const UNITS_PER_ROUND = 3;
/** One more than a code unit can be, so that the end of a text comes before any. */
const UNIT_VALUES = 2 ** 16 + 1;
/** Fewer items are sorted sooner by comparing them. */
const MIN_ITEMS_TO_PART = 5;

/** The first `sortedCount` items are in order already. */
export function sortNewItems(items: number[], sortedCount: number, texts: readonly string[]): void {
  const added = new Int32Array(items.slice(sortedCount));
  new MultikeySort(added, texts).sortFrom(0, 0, added.length);
  mergeInto(items, sortedCount, added, texts);
}

class MultikeySort {
  /** Beside each item, the code units that it is being sorted by. */
  private readonly numbers: Float64Array;

  constructor(
    private readonly items: Int32Array,
    private readonly texts: readonly string[],
  ) {
    this.numbers = new Float64Array(items.length);
  }

  /** The texts of these items agree up to `offset`. */
  sortFrom(offset: number, start: number, end: number): void {
    this.readUnits(offset, start, end);
    this.part(offset, start, end);
  }

  /** The pivot is random, so that no document can be written to make this slow. */
  private part(offset: number, start: number, end: number): void {
    const { items, texts, numbers } = this;
    if (end - start < MIN_ITEMS_TO_PART) {
      sortByInsertion(items, start, end, texts);
      return;
    }
    const pivot = numbers[start + Math.floor(Math.random() * (end - start))];
    const equalStart = this.moveLessToFront(pivot, start, end);
    const equalEnd = this.moveLessToFront(pivot + 1, equalStart, end);
    this.part(offset, start, equalStart);
    this.part(offset, equalEnd, end);
    const haveEnded = texts[items[equalStart]].length < offset + UNITS_PER_ROUND;
    if (!haveEnded && equalEnd - equalStart > 1)
      this.sortFrom(offset + UNITS_PER_ROUND, equalStart, equalEnd);
  }

  // The two loops have methods of their own. V8 compiles each during its first, long run, and would fall back
  // to the interpreter at any code after it, on every later call.

  private readUnits(offset: number, start: number, end: number): void {
    const { items, texts, numbers } = this;
    for (let place = start; place < end; place++) {
      const text = texts[items[place]];
      let number = 0;
      for (let unit = offset; unit < offset + UNITS_PER_ROUND; unit++) {
        number = number * UNIT_VALUES + (unit < text.length ? text.charCodeAt(unit) + 1 : 0);
      }
      numbers[place] = number;
    }
  }

  /** Gives where the items begin whose numbers are not less than `limit`. */
  private moveLessToFront(limit: number, start: number, end: number): number {
    const { items, numbers } = this;
    let front = start;
    for (let place = start; place < end; place++) {
      const number = numbers[place];
      if (number >= limit) continue;
      const item = items[place];
      items[place] = items[front];
      numbers[place] = numbers[front];
      items[front] = item;
      numbers[front++] = number;
    }
    return front;
  }
}

function sortByInsertion(items: Int32Array, start: number, end: number, texts: readonly string[]): void {
  for (let next = start + 1; next < end; next++) {
    const item = items[next];
    let place = next;
    for (; place > start && texts[item] < texts[items[place - 1]]; place--) items[place] = items[place - 1];
    items[place] = item;
  }
}

/** From the end, in place. The added items are mostly the fewer, so the place of each is sought in doubling steps. */
function mergeInto(items: number[], sortedCount: number, added: Int32Array, texts: readonly string[]): void {
  let end = sortedCount;
  for (let next = added.length - 1; next >= 0; next--) {
    const text = texts[added[next]];
    let place = end;
    let step = 1;
    for (; step <= place && text < texts[items[place - step]]; step *= 2) place -= step;
    for (step >>>= 1; step > 0; step >>>= 1) {
      if (step <= place && text < texts[items[place - step]]) place -= step;
    }
    for (; end > place; end--) items[end + next] = items[end - 1];
    items[place + next] = added[next];
  }
}
