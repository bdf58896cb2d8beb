/**
 * Puts indexes in the order of their texts, as `<` has it. Comparing strings is slow, above all outside Latin-1.
 * So this sorts numbers, each made of two code units and an item's place, and goes on to the next two code
 * units among the items that tie.
 */
const UNITS_PER_ROUND = 2;
/** One more than a code unit can be, so that the end of a text comes before any. */
const UNIT_VALUES = 2 ** 16 + 1;
/** What is left of the 53 bits that a double holds exactly. */
const PLACES = 2 ** 20;
/** Fewer items are sorted sooner by comparing them. */
const MIN_ITEMS_FOR_NUMBERS = 8;

/** The first `sortedCount` items are in order already. Equal texts keep the order that they have. */
export function sortNewItems(items: number[], sortedCount: number, texts: readonly string[]): void {
  for (let start = sortedCount; start < items.length; start += PLACES) {
    const added = Int32Array.from(items.slice(start, start + PLACES));
    sortFrom(0, added, texts);
    mergeInto(items, start, added, texts);
  }
}

function unitAt(text: string, offset: number): number {
  return offset < text.length ? text.charCodeAt(offset) + 1 : 0;
}

/** The texts agree up to `offset`. */
function sortFrom(offset: number, items: Int32Array, texts: readonly string[]): void {
  const numbers = new Float64Array(items.length);
  for (let place = 0; place < items.length; place++) {
    const text = texts[items[place]];
    numbers[place] = (unitAt(text, offset) * UNIT_VALUES + unitAt(text, offset + 1)) * PLACES + place;
  }
  numbers.sort();
  const unsorted = items.slice();
  for (let start = 0, end = 0; start < items.length; start = end) {
    const units = Math.floor(numbers[start] / PLACES);
    for (; end < items.length && numbers[end] < (units + 1) * PLACES; end++) {
      items[end] = unsorted[numbers[end] - units * PLACES];
    }
    const haveEnded = units % UNIT_VALUES === 0;
    if (haveEnded) continue;
    if (end - start < MIN_ITEMS_FOR_NUMBERS) sortByInsertion(items, start, end, texts);
    else sortFrom(offset + UNITS_PER_ROUND, items.subarray(start, end), texts);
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
