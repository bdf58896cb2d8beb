import { type Extraction, UnreadableError } from '../document.js';
import type { EmbeddedFile, EmbedResult, ParseContext } from '../parser.js';
import { TextBuilder } from '../text-builder.js';

/** What macOS, editors and git leave beside the real files. */
const CLUTTER = /(?:^|\/)(?:__MACOSX\/|\._|~\$|\.(?:DS_Store|gitignore|gitattributes|gitkeep)$)/;
/** Such as `.env` and `.ssh/`. In a folder they would not be indexed either. */
const HIDDEN = /(?:^|\/)\.[^./]/;

/** A file in an archive, named by its whole path with forward slashes. */
export type Member = Pick<EmbeddedFile, 'name' | 'contentType' | 'read'>;

/** The text of an archive of any kind: each member's name, and then its text. */
export async function extractMembers(
  members: Iterable<Member> | AsyncIterable<Member>,
  { embed, passOver, limits }: ParseContext,
): Promise<Extraction> {
  const builder = new TextBuilder(limits.textLength);
  const results: EmbedResult[] = [];
  for await (const member of members) {
    const name = member.name.replace(/^(?:\.?\/)+/, '');
    if (CLUTTER.test(name)) continue;
    if (HIDDEN.test(name)) passOver();
    else results.push(await embed({ ...member, kind: 'member', name }, builder));
  }
  // With nothing read, the cause is the archive's own: it is encrypted, or a bomb.
  const failure = results.find((result) => result instanceof UnreadableError);
  if (failure && !results.includes('parsed')) throw failure;
  return builder.finish();
}
