import { gunzipSync } from 'node:zlib';
import { UnreadableError } from '../document.js';
import type { EmbedResult, Parser } from '../parser.js';
import { TextBuilder } from '../text-builder.js';
import { openZip } from './zip-reader.js';

/** What macOS, editors and version control leave beside the real files. */
const CLUTTER = /(?:^|\/)(?:__MACOSX\/|\.[^./]|~\$)/;

export const parseZip: Parser = async (bytes, { budget, embed, limits }) => {
  const builder = new TextBuilder(limits.textLength);
  const results: EmbedResult[] = [];
  for (const member of (await openZip(bytes, budget)).members) {
    if (CLUTTER.test(member.name)) continue;
    const read = () => member.read(limits.documentSize);
    results.push(await embed({ kind: 'member', name: member.name, read }, builder));
  }
  // With nothing read, the cause is the archive's own: it is encrypted, or a bomb.
  const failure = results.find((result) => result instanceof UnreadableError);
  if (failure && !results.includes('parsed')) throw failure;
  return builder.finish();
};

export const parseGzip: Parser = (bytes, { budget, limits, name, unwrap }) =>
  unwrap(name.replace(/\.gz$/i, ''), budget.inflate(gunzipSync, bytes, limits.documentSize));
