/** A page in two forms: a loop reads an array faster than a string, while slices and searches need the string. */
export interface Source {
  readonly html: string;
  readonly units: Uint16Array;
}

/** Nearly every page fits, and a new array for each would keep the garbage collector busy. */
const shared = new Uint16Array(2 ** 19);

/** The units are good until the next call. */
export function toSource(html: string): Source {
  const units = html.length <= shared.length ? shared.subarray(0, html.length) : new Uint16Array(html.length);
  Buffer.from(units.buffer, 0, units.byteLength).write(html, 'utf16le');
  return { html, units };
}
