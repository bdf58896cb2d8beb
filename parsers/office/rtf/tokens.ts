/** Receives RTF token by token. */
export interface RtfTokenHandler {
  openGroup(): void;
  closeGroup(): void;
  /** A control word such as `\fs24`, or a control symbol such as `\~`. */
  control(word: string, parameter: number | undefined): void;
  /** Literal or escaped bytes, as the characters with the same codes. */
  bytes(bytes: string): void;
}

const CONTROL_WORD = /([a-zA-Z]{1,32})(-?\d{1,10})? ?/y;
const ESCAPED_BYTES = /'[\da-fA-F]{2}(?:\\'[\da-fA-F]{2}){0,999}/y;
const PLAIN_TEXT = /[^\\{}\r\n]+/y;

function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

export function tokenize(bytes: Buffer, handler: RtfTokenHandler): void {
  const source = bytes.toString('latin1');
  let at = 0;
  while (at < source.length) {
    const character = source[at];
    if (character === '\\') {
      at = readEscape(source, at + 1, handler);
    } else if (character === '{' || character === '}' || character === '\r' || character === '\n') {
      if (character === '{') handler.openGroup();
      if (character === '}') handler.closeGroup();
      at++;
    } else {
      const text = matchAt(PLAIN_TEXT, source, at)?.[0] ?? character;
      handler.bytes(text);
      at += text.length;
    }
  }
}

/** Reads what follows a backslash, and returns where it ends. */
function readEscape(source: string, at: number, handler: RtfTokenHandler): number {
  const symbol = source.charAt(at);
  const word = matchAt(CONTROL_WORD, source, at);
  if (word) {
    const parameter = word[2] === undefined ? undefined : Number(word[2]);
    handler.control(word[1], parameter);
    const binaryBytes = word[1] === 'bin' ? Math.max(parameter ?? 0, 0) : 0;
    return at + word[0].length + binaryBytes;
  }
  const escaped = matchAt(ESCAPED_BYTES, source, at)?.[0];
  if (escaped) {
    handler.bytes(Buffer.from(escaped.slice(1).replaceAll("\\'", ''), 'hex').toString('latin1'));
    return at + escaped.length;
  }
  if (symbol === '\\' || symbol === '{' || symbol === '}') handler.bytes(symbol);
  else handler.control(symbol === '\r' || symbol === '\n' ? 'par' : symbol, undefined);
  return at + 1;
}
