import { asBuffer } from './bytes.js';
import { UnreadableError } from './document.js';
import { runProgram } from './run-program.js';
import type { OcrSettings } from './settings.js';

/** Tesseract takes any other input for a list of files and URLs, and reads those. */
const IMAGE_SIGNATURE = /^(?:\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|P[1-6]\s)/s;
const SIGNATURE_BYTES = 12;
/** Tesseract first finds which way up a page is. By default it does not trust that on a few lines of text. */
const TURN_UPRIGHT = ['--psm', '1', '-c', 'min_characters_to_try=10', '-c', 'min_orientation_margin=1'];

/** The text in an image, a paragraph a line. A form feed parts the pages of a TIFF. */
export async function recognizeText(image: Uint8Array, { command, languages }: OcrSettings): Promise<string> {
  if (!IMAGE_SIGNATURE.test(asBuffer(image).toString('latin1', 0, SIGNATURE_BYTES))) {
    throw new UnreadableError('corrupt', 'it is not an image');
  }
  // Several workers share the cores, and Tesseract's own threads only slow it down then.
  const env = { ...process.env, OMP_THREAD_LIMIT: '1' };
  const output = await runProgram([command, 'stdin', 'stdout', '-l', languages.join('+'), ...TURN_UPRIGHT], {
    input: image,
    env,
  });
  return output
    .toString()
    .replaceAll('\r', '')
    .replace(/(?<=\p{L})-\n(?=\p{Ll})/gu, '')
    .replace(/\n+/g, (lineEnds) => (lineEnds.length === 1 ? ' ' : '\n'));
}

export async function installedLanguages({ command }: OcrSettings): Promise<string[]> {
  const [_heading, ...languages] = (await runProgram([command, '--list-langs'])).toString().split(/\r?\n/);
  return languages;
}
