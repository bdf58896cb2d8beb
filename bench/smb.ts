// Times the same files over SMB, from a real Samba server on loopback, and straight from disk. Needs root.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Command } from 'commander';
import { packageFile } from '../src/core/package.js';
import { filesUnder, folderMegabytes, scratchFolder, writeConfig } from './support/files.js';
import { measureYserver } from './support/process.js';
import { describeMachine, percentile, printTable, rounded } from './support/report.js';

const DOMAIN_FOLDER = '/tmp/yserver-domain';
const PASSWORD = 'Test-only-1';
const FILES_IN_A_FOLDER = 25;
const FOLDER_NAME = `test-bench-${process.pid}`;

/** Copies through the server, so that each file gets its ACL as on a real share. Gives where they lie on disk. */
function copyToShare(corpus: string, wantedFiles: number): string {
  const script = packageFile('scripts/directory-up');
  const wasRunning = spawnSync(script, [DOMAIN_FOLDER, 'status']).status === 0;
  execFileSync(script, [DOMAIN_FOLDER], { stdio: ['ignore', 'ignore', 'inherit'] });
  const onDisk = join(DOMAIN_FOLDER, 'share', FOLDER_NAME);
  process.once('exit', () => {
    rmSync(onDisk, { recursive: true, force: true });
    if (!wasRunning) execFileSync(script, [DOMAIN_FOLDER, 'stop']);
  });
  const cwd = scratchFolder();
  const samples = filesUnder(corpus);
  for (let number = 0; number < wantedFiles; number++) {
    const sample = samples[number % samples.length];
    const folder = join(cwd, FOLDER_NAME, String(Math.floor(number / FILES_IN_A_FOLDER)));
    cpSync(sample, join(folder, `${number}-${basename(sample)}`));
  }
  const account = ['-s', join(DOMAIN_FOLDER, 'etc/smb.conf'), '-U', `CORP/Administrator%${PASSWORD}`];
  execFileSync('smbclient', ['//127.0.0.1/docs', ...account, '-c', 'recurse; prompt; mput *'], {
    cwd,
    stdio: 'ignore',
  });
  return onDisk;
}

async function timeRuns(area: object) {
  const config = writeConfig(scratchFolder(), { IndexedArea: [area] });
  const run = async () => (await measureYserver(['index', '--config', config])).seconds;
  return { first: await run(), unchanged: await run() };
}

async function main(corpus: string, options: { files: string; rounds: string }): Promise<void> {
  const { rounds } = options;
  const onDisk = copyToShare(corpus, Number(options.files));
  const files = filesUnder(onDisk);
  for (const file of files) readFileSync(file);
  const SmbOptions = { UserName: 'CORP\\reader', UserPassword: PASSWORD };
  const ways = [
    { name: 'Disk', area: { FilePrefix: onDisk } },
    { name: 'SMB, encrypted', area: { SmbPrefix: `smb://127.0.0.1/docs/${FOLDER_NAME}/`, SmbOptions } },
  ].map((way) => ({ ...way, first: [] as number[], unchanged: [] as number[] }));
  for (let round = 0; round < Number(rounds); round++) {
    for (const way of ways) {
      const { first, unchanged } = await timeRuns(way.area);
      way.first.push(first);
      way.unchanged.push(unchanged);
    }
  }

  console.log(`${files.length} files, ${rounded(folderMegabytes(onDisk))} MB; ${describeMachine()}`);
  console.log(`Medians of ${rounds} rounds. The server shares the cores.\n`);
  const median = (seconds: readonly number[]) => percentile(seconds, 0.5);
  printTable(
    ['Source', 'First run, s', 'Times that of the disk', 'Unchanged run, s', 'Files a second'],
    ways.map(({ name, first, unchanged }) => [
      name,
      ...[median(first), median(first) / median(ways[0].first)].map(rounded),
      ...[median(unchanged), files.length / median(unchanged)].map(rounded),
    ]),
  );
}

await new Command('npm run bench:smb --')
  .argument('[dir]', 'a folder of documents', packageFile('examples/share'))
  .option('--files <number>', 'how many copies of its files to index', '5000')
  .option('--rounds <number>', 'how often to measure', '3')
  .action(main)
  .parseAsync();
