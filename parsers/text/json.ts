import { decodeText, withoutColourCodes } from '../decode.js';
import type { Parser } from '../parser.js';
import { TextBuilder } from '../text-builder.js';

/** A string, with a colon if it is a key; or a bare word or number. */
const TOKEN = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)(\s*:)?|[^\s"{}[\],:]+/g;

/**
 * Each value is a block, with its key before it. Tokens are read instead of a tree, so that long
 * numbers keep their digits, and JSON Lines, comments and a cut-off end do no harm.
 */
export const parseJson: Parser = (bytes, context) => {
  const { text, charset } = decodeText(bytes, { charset: context.charset });
  const builder = new TextBuilder(context.limits.textLength);
  let isAfterKey = false;
  for (const [token, quoted, colon] of text.matchAll(TOKEN)) {
    if (builder.isFull) break;
    const isKey = colon !== undefined;
    if (isKey || !isAfterKey) builder.endBlock();
    builder.add(quoted === undefined ? token : unquote(quoted));
    if (isKey) builder.add(': ');
    isAfterKey = isKey;
  }
  return { ...builder.finish(), charset };
};

function unquote(quoted: string): string {
  if (!quoted.includes('\\')) return quoted.slice(1, quoted.endsWith('"') ? -1 : undefined);
  try {
    return withoutColourCodes(JSON.parse(quoted));
  } catch {
    return quoted.replaceAll('"', '');
  }
}
