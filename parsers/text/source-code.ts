import { decodeText } from '../decode.js';
import { UnreadableError } from '../document.js';
import type { Parser } from '../parser.js';
import { TextBuilder } from '../text-builder.js';

/** Programs and scripts. Each line is a block. */
export const parseSourceCode: Parser = (bytes, context) => {
  const { text, charset } = decodeSource(bytes, context.charset);
  const builder = new TextBuilder(context.limits.textLength);
  builder.addLines(text);
  return { ...builder.finish(), charset };
};

/** Other formats share these extensions: `.ts` is also video. */
function decodeSource(bytes: Buffer, charset: string | undefined) {
  try {
    return decodeText(bytes, { charset });
  } catch (cause) {
    throw new UnreadableError('unsupported', 'it holds binary data, not source code', { cause });
  }
}
