// A fixed page has lines, not paragraphs. A wrong break loses a phrase and a wrong join costs little, so
// lines are joined unless the page shows a reason not to. Distances are in font sizes.
import type { Line } from './reading-order.js';

const SAME_SIZE_RATIO = 1.12;
const SAME_BASELINE = 0.6;
/** A little more than double spacing. */
const WIDEST_LINE_STEP = 2.9;
const WIDER_THAN_USUAL = 1.25;
const CHARACTER_WIDTH = 0.6;
/** Ragged margins leave this many characters of room even in a full line. */
const SPARE_CHARACTERS = 4;

const STARTS_MID_SENTENCE = /^(?:[("«“]?\p{Ll}(?![).])|[,;])/u;
const STARTS_LIST_ITEM = /^[•▪◦●■\uf000-\uf8ff]/u;
const LAST_TWO_CHARACTERS = -2;
const HYPHENATED = /\p{L}[-\u00ad\u2010]$/u;

export interface Paragraph {
  readonly lines: string[];
  /** Zero for text that cannot be a heading. */
  readonly fontSize: number;
}

export function endsInHyphen(text: string): boolean {
  return HYPHENATED.test(text.slice(LAST_TWO_CHARACTERS));
}

export function groupParagraphs(lines: readonly Line[]): Paragraph[] {
  const usualStep = usualLineStep(lines);
  const paragraphs: Paragraph[] = [];
  for (const [index, line] of lines.entries()) {
    const margin = Math.max(line.right, lines[index - 2]?.right ?? line.right);
    const goesOn = index > 0 && continues(lines[index - 1], line, usualStep, margin);
    if (goesOn) paragraphs.at(-1)?.lines.push(line.text);
    else paragraphs.push({ lines: [line.text], fontSize: line.isLevel ? line.fontSize : 0 });
  }
  return paragraphs;
}

function continues(above: Line, line: Line, usualStep: number, margin: number): boolean {
  const step = stepBetween(above, line);
  const isSameSize = sizeRatio(above, line) < SAME_SIZE_RATIO;
  if (Math.abs(step) < SAME_BASELINE) return true;
  if (STARTS_MID_SENTENCE.test(line.text)) {
    // A step up is to the top of the next column.
    return endsInHyphen(above.text) || (step < WIDEST_LINE_STEP && (isSameSize || isUsual(step, usualStep)));
  }
  if (step < 0 || step > WIDEST_LINE_STEP || STARTS_LIST_ITEM.test(line.text)) return false;
  if (endsInHyphen(above.text)) return true;
  return isSameSize && isUsual(step, usualStep) && !hasRoomForNextWord(above, line, margin);
}

function isUsual(step: number, usualStep: number): boolean {
  return step > 0 && step < usualStep * WIDER_THAN_USUAL;
}

function stepBetween(above: Line, line: Line): number {
  return (above.baseline - line.baseline) / (Math.max(above.fontSize, line.fontSize) || 1);
}

function sizeRatio(one: Line, other: Line): number {
  return Math.max(one.fontSize, other.fontSize) / Math.min(one.fontSize, other.fontSize);
}

/** A line that could have taken the next word was ended on purpose. */
function hasRoomForNextWord(above: Line, line: Line, margin: number): boolean {
  // Short words are often tied to the next, so as not to hang at the end of a line.
  const [nextWord] = /^.{0,3}\S*/.exec(line.text) ?? [''];
  return margin - above.right > (nextWord.length + SPARE_CHARACTERS) * CHARACTER_WIDTH * line.fontSize;
}

function usualLineStep(lines: readonly Line[]): number {
  const steps = lines
    .slice(1)
    .map((line, index) => stepBetween(lines[index], line))
    .filter((step) => step >= SAME_BASELINE && step <= WIDEST_LINE_STEP)
    .sort((a, b) => a - b);
  return steps[steps.length >> 1] ?? WIDEST_LINE_STEP;
}
