// Indexes a mixed folder of office files and PDFs with yserver and with omindex.
// Usage: npm run bench:documents -- DIR [FILES] [ROW...], where DIR or DIR/documents holds sample documents.
// The folder is copies of the samples in the formats that both programs read; both parse every copy.
// Samples in DIR/more-formats get a row each. Name rows, such as `pdf`, to run only those beside the mixed one.

import { copyFileSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { filesUnder, folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { firstArgument, folderOfSet } from './support/input.js';
import { type Measurement, measure, measureYserver } from './support/process.js';
import { describeMachine, printTable, rounded } from './support/report.js';

const FORMATS = ['pdf', 'docx', 'xlsx', 'pptx', 'doc', 'xls', 'ppt', 'odt', 'ods', 'odp', 'rtf'];
/** omindex reads few of these, so they stay out of the mixed folder. */
const MORE_FORMATS = ['xlsb', 'vsdx', 'odg', 'xps', 'rar', '7z', 'mbox', 'pst', 'dat'];
const DEFAULT_FILES = 2000;
/** How large a folder of one format is beside the mixed one. */
const ONE_FORMAT_SHARE = 0.25;

interface Run extends Measurement {
  /** Files whose text was read. */
  readonly indexed: number;
}

const scratch = scratchFolder();

const formatOf = (file: string) => extname(file).slice(1).toLowerCase();

/** Outlook's wrapping is known by its whole name, and has an extension of its own for other names. */
const nameOfCopy = (sample: string, index: number) =>
  `${index}-${basename(sample).replace(/winmail\.dat$/i, '$&.tnef')}`;

/** Fills a new folder with whole copies of the samples, until it has enough files. */
function copySamples(name: string, samples: readonly string[], wantedFiles: number): string {
  for (let copy = 0; copy * samples.length < wantedFiles; copy++) {
    const folder = join(scratch, name, String(copy));
    mkdirSync(folder, { recursive: true });
    for (const [index, sample] of samples.entries()) {
      copyFileSync(sample, join(folder, nameOfCopy(sample, index)));
    }
  }
  return join(scratch, name);
}

async function runYserver(folder: string): Promise<Run> {
  const config = writeConfig(mkdtempSync(join(scratch, 'yserver-')), {
    IndexedArea: [{ FilePrefix: folder }],
  });
  const measurement = await measureYserver(['index', '--config', config, '--json']);
  return { ...measurement, indexed: JSON.parse(measurement.stdout).added };
}

async function runOmindex(folder: string): Promise<Run> {
  const database = mkdtempSync(join(scratch, 'omindex-'));
  const measurement = await measure('omindex', ['--verbose', '--db', database, '--url', '/', folder]);
  // It adds a file with no text too, but says so first.
  const added = measurement.stdout.split('\n').filter((line) => /^Indexing .* \.\.\. added$/.test(line));
  return { ...measurement, indexed: added.length };
}

async function compare(set: string, samples: readonly string[], wantedFiles: number) {
  const folder = copySamples(set, samples, wantedFiles);
  console.error(`Indexing the ${set} files`);
  const ours = await runYserver(folder);
  const peer = await runOmindex(folder);
  const times = [ours.seconds, peer.seconds].map(rounded);
  const ratio = `${rounded(peer.seconds / ours.seconds)}x`;
  return { ours, peer, row: [set, filesUnder(folder).length, ...times, ratio, ours.indexed, peer.indexed] };
}

const given = firstArgument('bench:documents -- DIR [FILES] [ROW...]');
const sampleFolder = folderOfSet(given, 'documents');
const moreFolder = join(given, 'more-formats');
const moreSamples = existsSync(moreFolder) ? filesUnder(moreFolder) : [];
const wantedRows = process.argv.slice(4);
const wantedFiles = Number(process.argv[3] ?? DEFAULT_FILES);
const samples = filesUnder(sampleFolder).filter((file) => FORMATS.includes(formatOf(file)));
if (samples.length === 0) throw new Error(`${sampleFolder} holds no office file or PDF.`);

const mixed = await compare('mixed', samples, wantedFiles);
const rows = [mixed.row];
for (const format of [...FORMATS, ...MORE_FORMATS]) {
  if (wantedRows.length > 0 && !wantedRows.includes(format)) continue;
  const own = [...samples, ...moreSamples].filter((file) => formatOf(file) === format);
  if (own.length > 0) rows.push((await compare(format, own, wantedFiles * ONE_FORMAT_SHARE)).row);
}

const megabytes = rounded(folderMegabytes(join(scratch, 'mixed')));
console.log(`Copies of ${samples.length} samples, ${megabytes} MB, on ${describeMachine()}.`);
console.log('Each row is a run of its own from a cold start, to a committed index.\n');
printTable(
  ['Format', 'Files', 'yserver, s', 'omindex, s', 'Ratio', 'Read by yserver', 'Read by omindex'],
  rows,
);
printTable(
  ['Mixed folder', 'yserver', 'omindex'],
  [
    [
      'Peak memory of all processes, MB',
      rounded(mixed.ours.peakMegabytes),
      rounded(mixed.peer.peakMegabytes),
    ],
  ],
);
