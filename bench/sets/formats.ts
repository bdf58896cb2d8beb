// Compares the words that yserver reads in archives, mailboxes and drawings with those that other tools find.
// Usage: npm run sets:formats -- FOLDER, where FOLDER or FOLDER/more-formats holds the files.
// It needs bsdtar, readpst, tnef, LibreOffice, mutool, pdftotext and Python. What a tool unpacks is read
// by yserver's other parsers, which sets:documents checks.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DocumentParser } from '../../parsers/index.js';
import { DEFAULT_LIMITS } from '../../src/core/limits.js';
import { filesUnder, scratchFolder } from '../support/files.js';
import { firstArgument } from '../support/input.js';
import { printTable } from '../support/report.js';

const REQUIRED_SHARE = 0.99;
const SHOWN_MISSES = 30;
const ALL_SHEETS_AS_CSV = 'csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true,false,false,-1';
const SPLIT_MBOX = `
import mailbox, sys
box = mailbox.mbox(sys.argv[1])
for key in box.keys(): open(f'{key}.eml', 'wb').write(box.get_bytes(key))`;

const scratch = scratchFolder();

/** Leaves the file's text, or the files in it, in the current folder. */
type Tool = (file: string) => string[];

const unpack: Tool = (file) => ['bsdtar', '-xf', file];
const readPst: Tool = (file) => ['readpst', '-q', '-j', '0', '-e', '-b', '-t', 'e', '-o', '.', file];
const convertTo =
  (format: string): Tool =>
  (file) => {
    const profile = `-env:UserInstallation=${pathToFileURL(join(scratch, 'profile'))}`;
    return ['soffice', profile, '--headless', '--convert-to', format, file];
  };

const TOOLS: Readonly<Record<string, Tool>> = {
  ...Object.fromEntries(['7z', 'rar', 'tar', 'tgz', 'gz', 'bz2', 'xz', 'zst'].map((name) => [name, unpack])),
  pst: readPst,
  ost: readPst,
  dat: (file) => ['tnef', '--save-body', file],
  mbox: (file) => ['python3', '-c', SPLIT_MBOX, file],
  xlsb: convertTo(ALL_SHEETS_AS_CSV),
  vsdx: convertTo('pdf'),
  odg: convertTo('pdf'),
  xps: (file) => ['mutool', 'convert', '-o', 'pages.txt', file],
};

const parser = new DocumentParser({ limits: DEFAULT_LIMITS, formats: [] });

async function textOf(file: string): Promise<string> {
  const outcome = await parser.parse({ url: pathToFileURL(file).href, bytes: readFileSync(file) });
  return 'document' in outcome ? outcome.document.text : '';
}

/** A date's leading zeros follow the tool's locale. */
function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/\p{L}+|[1-9]\d*/gu));
}

async function referenceTextOf(file: string, [program, ...args]: string[]): Promise<string> {
  const cwd = mkdtempSync(join(scratch, 'output-'));
  execFileSync(program, args, { cwd, stdio: 'ignore' });
  const isPrinted = /\.(?:vsdx|odg)$/.test(file);
  const texts: string[] = [];
  for (const output of filesUnder(cwd)) {
    texts.push(isPrinted ? execFileSync('pdftotext', [output, '-']).toString() : await textOf(output));
  }
  // LibreOffice's own words for a formula that it cannot compute.
  return texts.join('\n').replace(/Err:\d+/g, '');
}

const given = resolve(firstArgument('sets:formats -- FOLDER'));
const folder = existsSync(join(given, 'more-formats')) ? join(given, 'more-formats') : given;
const rows: (string | number)[][] = [];
for (const file of filesUnder(folder)) {
  const command = TOOLS[extname(file).slice(1)]?.(file);
  if (!command) continue;
  const expected = wordsOf(await referenceTextOf(file, command));
  const found = wordsOf(await textOf(file));
  const missed = [...expected].filter((word) => !found.has(word));
  rows.push([basename(file), command[0], expected.size, expected.size - missed.length]);
  if (missed.length > 0) console.error(`${basename(file)}: no ${missed.slice(0, SHOWN_MISSES).join(', ')}`);
  if (missed.length > expected.size * (1 - REQUIRED_SHARE)) process.exitCode = 1;
}
await parser.close();
printTable(['File', 'Tool', 'Its distinct words', 'Found'], rows);
