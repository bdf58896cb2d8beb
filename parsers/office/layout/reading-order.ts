// Most programs draw a page in the order of reading, and that order is kept. Some draw it row by row, across
// its columns: such a stretch is told from a table by its prose, and is read column by column.
// Distances are in font sizes.

/** Wider than any space in justified text: the gap between two cells or two columns. */
export const WIDEST_WORD_GAP = 1.2;

const SAME_BASELINE = 0.6;
const SAME_MARGIN = 0.5;
/** Columns end where the page has a gap of so many lines. */
const WIDEST_ROW_STEP = 4;
const FEWEST_ROWS = 2;
const FEWEST_WORDS_A_LINE = 2.5;
/** In prose most lines take up a sentence, while each cell of a table begins anew. */
const LEAST_SHARE_MID_SENTENCE = 1 / 3;
const MOST_COLUMNS = 8;

/** Measured in points, along and across the direction of its own writing. */
export interface Line {
  readonly text: string;
  readonly left: number;
  readonly right: number;
  /** Higher on the page is greater. */
  readonly baseline: number;
  readonly fontSize: number;
  /** Written in the same direction as most of the page, unlike stamps in margins and watermarks. */
  readonly isLevel: boolean;
}

/** `pieces` are lines in the order of their drawing, cut at each gap over `WIDEST_WORD_GAP`. */
export function inReadingOrder(pieces: readonly Line[]): Line[] {
  return byColumns(pieces, MOST_COLUMNS).flatMap(joinRows);
}

/** Stretches of pieces, each in its order. */
function byColumns(pieces: readonly Line[], mostColumns: number): Line[][] {
  const stretches: Line[][] = [[]];
  for (let start = 0; start < pieces.length; ) {
    const zone = mostColumns > 1 ? zoneAt(pieces, start) : undefined;
    const end = zone?.end ?? start + 1;
    if (zone && isProse(zone.left) && isProse(zone.right)) {
      stretches.push(zone.left, ...byColumns(zone.right, mostColumns - 1), []);
    } else {
      for (let index = start; index < end; index++) stretches[stretches.length - 1].push(pieces[index]);
    }
    start = end;
  }
  return stretches;
}

/** If the piece at `start` has another to its right: all that follow on the two sides of the gutter between. */
function zoneAt(pieces: readonly Line[], start: number) {
  const [first, second] = [pieces[start], pieces[start + 1]];
  const { fontSize } = first;
  if (!second || second.left <= first.right || Math.abs(first.baseline - second.baseline) > fontSize) {
    return undefined;
  }
  const left: Line[] = [];
  const right: Line[] = [];
  let gutterStart = first.right;
  let gutterEnd = second.left;
  let end = start;
  for (; end < pieces.length; end++) {
    const piece = pieces[end];
    const step = (pieces[Math.max(end - 1, start)].baseline - piece.baseline) / fontSize;
    if (step < -1 || step > WIDEST_ROW_STEP) break;
    // The right column's first line may be indented, so its margin shows only later.
    if (piece.left > gutterStart + SAME_MARGIN * fontSize) {
      right.push(piece);
      gutterEnd = Math.min(gutterEnd, piece.left);
    } else if (piece.right < gutterEnd) {
      left.push(piece);
      gutterStart = Math.max(gutterStart, piece.right);
    } else break;
  }
  return Math.min(left.length, right.length) >= FEWEST_ROWS ? { left, right, end } : undefined;
}

function isProse(column: readonly Line[]): boolean {
  const rows = joinRows(column);
  const words = rows.reduce((sum, { text }) => sum + (text.match(/\p{L}+/gu)?.length ?? 0), 0);
  const midSentence = rows.slice(1).filter(({ text }) => /^\p{Ll}/u.test(text)).length;
  return (
    rows.length >= FEWEST_ROWS &&
    words >= rows.length * FEWEST_WORDS_A_LINE &&
    midSentence >= (rows.length - 1) * LEAST_SHARE_MID_SENTENCE
  );
}

/** Makes one line of the pieces that follow each other on one baseline. */
function joinRows(pieces: readonly Line[]): Line[] {
  const rows: Line[] = [];
  for (const piece of pieces) {
    const row = rows.at(-1);
    const isBeside = row && Math.abs(row.baseline - piece.baseline) < SAME_BASELINE * piece.fontSize;
    if (!isBeside || piece.left < row.right || piece.isLevel !== row.isLevel) {
      rows.push(piece);
      continue;
    }
    // A bullet or a number is often in a size of its own.
    const longer = piece.text.length > row.text.length ? piece : row;
    rows[rows.length - 1] = {
      ...longer,
      text: `${row.text} ${piece.text}`,
      left: row.left,
      right: piece.right,
    };
  }
  return rows;
}
