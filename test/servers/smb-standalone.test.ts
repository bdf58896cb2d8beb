// A Samba server with no domain, as on a NAS: it admits guests, and does not tell them the rights of files.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/folders.js';
import { TestIndex } from '../support/indexing.js';
import { titlesFor } from '../support/records.js';

const STATE_FOLDERS = [
  'private dir',
  'lock dir',
  'state directory',
  'cache directory',
  'pid directory',
  'ncalrpc dir',
];
const HOLD_LOCKS = `
import fcntl, sys
files = [open(name, 'r+') for name in sys.argv[1:]]
for file in files: fcntl.lockf(file, fcntl.LOCK_EX, 20)
print('locked', flush=True)
sys.stdin.read()`;

const message = (subject) => `From a@example.test Mon May  4 13:00:00 2026\nSubject: ${subject}\n\nmemo\n\n`;

/** Each connection gets its own `smbd`, as from inetd, so any port will do. */
async function startShare(files) {
  const [folder, state] = [tempFolder(files), tempFolder()];
  const settings = [
    '[global]',
    'map to guest = Bad User',
    'guest account = root',
    'load printers = no',
    `log file = ${state}/log`,
    ...STATE_FOLDERS.map((key) => `${key} = ${state}/${key.split(' ')[0]}`),
    '[docs]',
    `path = ${folder}`,
    'guest ok = yes',
    'strict locking = yes',
  ];
  writeFiles(state, { 'smb.conf': settings.join('\n'), 'private/made': '' });
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    // It ends with its connection, and then signals its whole process group.
    spawn('smbd', ['-s', join(state, 'smb.conf')], { stdio: [socket, socket, 'ignore'], detached: true });
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { folder, prefix: `smb://127.0.0.1:${(server.address() as AddressInfo).port}/docs/` };
}

const areaAt = (SmbPrefix, Access) => ({ SmbPrefix, Access, FileRights: 'Ignore' });

test('a symbolic link does not open a closed folder', async () => {
  const { folder, prefix } = await startShare({
    'all/menu.txt': 'memo one',
    'staff/hr/pay.txt': 'memo two',
    'staff/hr/old/2020.txt': 'memo three',
  });
  symlinkSync('../staff/hr', join(folder, 'all/hr'));
  symlinkSync('../staff', join(folder, 'all/staff'));
  symlinkSync('../staff/hr/pay.txt', join(folder, 'all/notice.txt'));
  symlinkSync('../staff/hr/old', join(folder, 'all/old'));
  symlinkSync('../../all', join(folder, 'staff/hr/common'));
  const IndexedArea = [areaAt(prefix, 'Everyone'), areaAt(`${prefix}staff/hr/`, 'hr')];
  const index = await TestIndex.create(prefix, { IndexedArea });
  // The closed area meets each of the three files again through `common`, and a search folds those copies.
  expect(await index.run()).toMatchObject({ added: 6, complete: true });
  expect(await titlesFor(index, 'memo', [])).toEqual(['menu.txt']);
  expect(await titlesFor(index, 'memo', ['hr'])).toEqual(['2020.txt', 'menu.txt', 'pay.txt']);
});

test('files whose bytes another program has locked keep their old text, and stop no others', async () => {
  const { folder, prefix } = await startShare({ 'a.mbox': message('Spring'), 'a.txt': 'memo one' });
  const index = await TestIndex.create(prefix, { IndexedArea: areaAt(prefix, 'Everyone') });
  expect(await index.run()).toMatchObject({ failed: 0, complete: true });

  const later = {
    'a.mbox': message('Spring') + message('Autumn'),
    'a.txt': 'memo again',
    'z/b.txt': 'memo two',
  };
  writeFiles(folder, later);
  const holder = spawn('python3', ['-c', HOLD_LOCKS, 'a.mbox', 'a.txt'], { cwd: folder });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  expect(await index.run()).toMatchObject({ added: 1, removed: 0, causes: [{ cause: 'locked', count: 2 }] });
  expect(await titlesFor(index, 'memo', [])).toEqual(['Spring', 'a.txt', 'b.txt']);

  holder.kill();
  await once(holder, 'exit');
  expect(await index.run()).toMatchObject({ failed: 0, complete: true });
  expect(await titlesFor(index, 'memo', [])).toEqual(['Autumn', 'Spring', 'a.txt', 'b.txt']);
});
