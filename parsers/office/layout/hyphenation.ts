import { endsInHyphen } from './paragraphs.js';

const LONGEST_WORD = 40;
const SOFT_HYPHEN = '\u00ad';
/** Russian words that always have a hyphen, and that a short document may not repeat. */
const ALWAYS_HYPHENATED =
  /^(?:кое-.+|.+-(?:либо|нибудь)|из-(?:за|под)|во?-(?:перв|втор|треть)[ыи]х|(?:кто|что|где|как(?:ой|ая|ие|их)?|когда)-то)$/;

/**
 * Joins the lines of a paragraph. A hyphen at a line's end mostly splits a word, but may belong to
 * it ("e-mail", "Санкт-Петербург"). The document's own spelling elsewhere tells which.
 */
export class LineJoiner {
  private readonly compounds = new Set<string>();

  constructor(allLines: Iterable<string>) {
    for (const line of allLines) {
      for (let at = line.indexOf('-'); at >= 0; at = line.indexOf('-', at + 1)) {
        this.compounds.add(compound(wordBefore(line, at), wordAfter(line, at + 1)));
      }
    }
  }

  join(lines: readonly string[]): string {
    return lines.map((line, index) => this.withEnding(line, lines[index + 1])).join('');
  }

  private withEnding(line: string, next: string | undefined): string {
    if (next === undefined) return line;
    if (!endsInHyphen(line)) return /\d-$/.test(line) ? line : `${line} `;
    const head = wordBefore(line, line.length - 1);
    const keepsHyphen = !line.endsWith(SOFT_HYPHEN) && this.isCompound(head, wordAfter(next, 0));
    return keepsHyphen ? line : line.slice(0, -1);
  }

  private isCompound(head: string, tail: string): boolean {
    // No hyphenation leaves one letter on a line, or changes the letter case or the alphabet.
    if (head.length < 2 || tail.length < 2) return true;
    const seam = head.slice(-1) + tail[0];
    if (!/^(?:\p{Ll}{2}|\p{Lu}{2})$/u.test(seam) || /[a-z][а-яё]|[а-яё][a-z]/i.test(seam)) return true;
    const word = compound(head, tail);
    return this.compounds.has(word) || ALWAYS_HYPHENATED.test(word);
  }
}

function compound(head: string, tail: string): string {
  return `${head}-${tail}`.toLowerCase();
}

function wordBefore(line: string, end: number): string {
  return (
    line
      .slice(Math.max(end - LONGEST_WORD, 0), end)
      .split(/\P{L}/u)
      .at(-1) ?? ''
  );
}

function wordAfter(line: string, start: number): string {
  return /^\p{L}*/u.exec(line.slice(start, start + LONGEST_WORD))?.[0] ?? '';
}
