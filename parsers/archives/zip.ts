import type { Parser } from '../parser.js';
import { extractMembers } from './members.js';
import { openZip } from './zip-reader.js';

export const parseZip: Parser = async (bytes, context) => {
  const { members } = await openZip(bytes, context.budget);
  const { documentSize } = context.limits;
  return extractMembers(
    members.map(({ name, read }) => ({ name, read: () => read(documentSize) })),
    context,
  );
};
