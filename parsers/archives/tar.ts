// Tar as POSIX and GNU write it. Members are slices of the archive, so nothing is copied or written.
import { decodeUtf8OrLegacy } from '../../src/core/legacy-text.js';
import { corrupt } from '../failures.js';
import type { Parser } from '../parser.js';
import { extractMembers, type Member } from './members.js';

const BLOCK_BYTES = 512;
/** The start and the end of each field of a header. */
const FIELD = {
  name: [0, 100],
  size: [124, 136],
  checksum: [148, 156],
  type: [156, 157],
  magic: [257, 263],
  prefix: [345, 500],
} as const;
const TYPE = { longName: 'L', extendedHeader: 'x' };
const FILE_TYPES = new Set(['', '0', '7']);
const SPACE = 0x20;

export const parseTar: Parser = async (bytes, context) => {
  const { members, isWhole } = listMembers(bytes);
  if (!isWhole && members.length === 0) throw corrupt('it is damaged, cut short or not a tar archive');
  if (!isWhole) context.leaveUnread(`it is damaged or cut short after ${members.at(-1)?.name}`);
  return extractMembers(members, context);
};

function listMembers(bytes: Buffer): { members: Member[]; isWhole: boolean } {
  const members: Member[] = [];
  let longName: string | undefined;
  for (let at = 0; at < bytes.length && bytes[at] !== 0; ) {
    const header = bytes.subarray(at, at + BLOCK_BYTES);
    const size = numberOf(header, 'size');
    const data = bytes.subarray(at + BLOCK_BYTES, at + BLOCK_BYTES + size);
    if (!hasRightChecksum(header) || data.length !== size) return { members, isWhole: false };
    at += BLOCK_BYTES * (1 + Math.ceil(size / BLOCK_BYTES));

    const type = fieldOf(header, 'type');
    if (type === TYPE.longName) longName = textOf(data);
    else if (type === TYPE.extendedHeader) longName = /^\d+ path=(.*)$/m.exec(textOf(data))?.[1];
    else {
      const name = longName ?? nameOf(header);
      if (FILE_TYPES.has(type) && !name.endsWith('/')) members.push({ name, read: () => data });
      longName = undefined;
    }
  }
  return { members, isWhole: true };
}

function nameOf(header: Buffer): string {
  // GNU's own format, whose magic ends in a space, keeps times where POSIX has the prefix.
  const prefix = fieldOf(header, 'magic') === 'ustar' ? fieldOf(header, 'prefix') : '';
  return prefix === '' ? fieldOf(header, 'name') : `${prefix}/${fieldOf(header, 'name')}`;
}

/** It is the sum of the header's bytes, with spaces in its own place. */
function hasRightChecksum(header: Buffer): boolean {
  const [start, end] = FIELD.checksum;
  const sum = header.reduce((total, byte, at) => total + (at >= start && at < end ? SPACE : byte), 0);
  return header.length === BLOCK_BYTES && sum === numberOf(header, 'checksum');
}

function numberOf(header: Buffer, field: keyof typeof FIELD): number {
  return Number.parseInt(fieldOf(header, field), 8);
}

function fieldOf(header: Buffer, field: keyof typeof FIELD): string {
  return textOf(header.subarray(...FIELD[field]));
}

function textOf(bytes: Buffer): string {
  const end = bytes.indexOf(0);
  return decodeUtf8OrLegacy(end < 0 ? bytes : bytes.subarray(0, end));
}
