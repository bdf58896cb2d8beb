/** All control characters but tab and line feed, and those that reorder the text around them. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from documents, servers and file names must not steer the terminal. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, '\ufffd');
}

/** Prints a line of the result. */
export function print(line = ''): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** Prints a line of progress, a warning or an error. */
export function log(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Prints the one value of `--json`. */
export function printJson(value: unknown): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNPRINTABLE, escaped)}\n`);
}
