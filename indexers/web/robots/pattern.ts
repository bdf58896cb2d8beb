import { normalizeEscapes, splitQuery } from '../../../src/core/url.js';

/** A path pattern: `*` stands for any run of characters, and a final `$` for the end. */
export class PathPattern {
  /** Of two rules that match, the longer decides. */
  readonly length: number;
  private readonly pieces: string[];
  private readonly isAnchored: boolean;

  constructor(written: string) {
    const pattern = withPlainQuery(withPlainPunctuation(written));
    this.length = pattern.length;
    this.isAnchored = pattern.endsWith('$');
    this.pieces = (this.isAnchored ? pattern.slice(0, -1) : pattern).split('*').map(escapeSpecials);
  }

  /** Takes one of `spellingsOf`. Each piece matches as early as it can, so there is no backtracking. */
  matches(target: string): boolean {
    const { pieces, isAnchored } = this;
    if (!target.startsWith(pieces[0])) return false;
    let end = pieces[0].length;
    for (let index = 1; index < pieces.length; index++) {
      const piece = pieces[index];
      if (isAnchored && index === pieces.length - 1) {
        return target.endsWith(piece) && target.length - piece.length >= end;
      }
      const found = target.indexOf(piece, end);
      if (found < 0) return false;
      end = found + piece.length;
    }
    return !isAnchored || end === target.length;
  }
}

/** The one or two spellings of a path and query that patterns are tried on. */
export function spellingsOf(target: string): string[] {
  const spelling = escapeSpecials(withPlainPunctuation(target));
  const plain = withPlainQuery(spelling);
  return plain === spelling ? [spelling] : [spelling, plain];
}

const SPECIALS: Record<string, string> = { '*': '%2A', $: '%24', "'": '%27' };

/** `*` and `$` are literal only when escaped; browsers escape `'` in a query but not in a path. */
function escapeSpecials(text: string): string {
  return text.replace(/[*$']/g, (character) => SPECIALS[character]);
}

/** The reserved characters that part nothing, so that `/Special%3ASearch` is `/Special:Search`. */
function withPlainPunctuation(text: string): string {
  return normalizeEscapes(text).replace(/%(?:21|28|29|2C|3A|40)/g, decodeURIComponent);
}

/** RFC 9309 takes `?to=https://a` and `?to=https%3A%2F%2Fa` for the same. */
function withPlainQuery(target: string): string {
  const [path, query] = splitQuery(target);
  return query === '' ? target : `${path}?${query.replace(/%2F|%3F/g, decodeURIComponent)}`;
}
