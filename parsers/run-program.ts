import { type ExecFileException, execFile } from 'node:child_process';
import { MEGABYTE } from '../src/core/limits.js';
import { describeSize } from './bytes.js';
import { ProcessDiedError, UnreadableError } from './document.js';
import { tidy } from './text-builder.js';

const MAX_OUTPUT_BYTES = 256 * MEGABYTE;
const KEPT_STDERR_LENGTH = 200;

export interface ProgramOptions {
  readonly input?: Uint8Array;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Runs a program with no shell, and gives what it prints. Throws `crashed` if it fails. */
export function runProgram(
  [program, ...args]: readonly string[],
  { input, ...options }: ProgramOptions = {},
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const settings = { ...options, encoding: 'buffer', maxBuffer: MAX_OUTPUT_BYTES } as const;
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (error) reject(describeFailure(program, error, stderr));
      else resolve(stdout);
    });
    // A program may well exit without reading all its input.
    child.stdin?.on('error', () => {}).end(input);
  });
}

function describeFailure(
  program: string,
  { code, signal }: ExecFileException,
  stderr: Buffer,
): UnreadableError {
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
    return new UnreadableError('too-large', `${program} printed more than ${describeSize(MAX_OUTPUT_BYTES)}`);
  }
  if (typeof code === 'string') return new UnreadableError('crashed', `${program} cannot be run (${code})`);
  const ending = signal ? `was killed by ${signal}` : `exited with status ${code}`;
  const complaint = tidy(stderr.subarray(-KEPT_STDERR_LENGTH).toString());
  const Failure = signal ? ProcessDiedError : UnreadableError;
  return new Failure('crashed', `${program} ${ending}${complaint && `: ${complaint}`}`);
}
