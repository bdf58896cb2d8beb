const HEADER_BYTES = 8;
const AUTHORITY = { offset: 2, bytes: 6 };
const PART_BYTES = 4;

/** The text form, such as `S-1-5-11`, of the binary Windows security identifier that these bytes begin with. */
export function formatSid(bytes: Buffer): string {
  const [revision, count] = bytes;
  const parts = Array.from({ length: count }, (_, at) => bytes.readUInt32LE(HEADER_BYTES + at * PART_BYTES));
  return ['S', revision, bytes.readUIntBE(AUTHORITY.offset, AUTHORITY.bytes), ...parts].join('-');
}
