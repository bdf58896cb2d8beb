// Windows renames and deletes no open file. Linux does, so here such a call fails if this process has the file open.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { backUp } from '../../indexers/upkeep/backup.js';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { packageFile } from '../../src/core/package.js';
import { tempFolder } from '../support/folders.js';
import { withFlippedBit } from '../support/forgery.js';
import { makeShare, memos } from '../support/indexing.js';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  const refuseIfOpen = (path: string) => {
    const links = real.readdirSync('/proc/self/fd').map((descriptor) => `/proc/self/fd/${descriptor}`);
    const open = links.filter((link) => real.existsSync(link)).map((link) => real.readlinkSync(link));
    if (/catalog|backup/.test(path) && open.some((file) => file.startsWith(path)))
      throw new Error(`EBUSY: ${path}`);
  };
  return {
    ...real,
    renameSync(from: string, to: string) {
      refuseIfOpen(from);
      real.renameSync(from, to);
    },
    rmSync(path: string, options: fs.RmOptions) {
      if (process.platform === 'linux') refuseIfOpen(path);
      real.rmSync(path, options);
    },
  };
});

const onLinux = test.runIf(process.platform === 'linux');

onLinux('a backup moves no open file', async () => {
  const { index } = await makeShare(memos(3));
  await index.run();
  expect(await backUp(index.config, tempFolder())).toMatchObject({ documents: 3 });
});

onLinux.each(['a row', 'its header'])(
  'the repair of a catalog with damage in %s moves no open file',
  (part) => {
    const bytes = fs.readFileSync(join(packageFile('test/fixtures/format-2/index'), 'catalog.sqlite'));
    const damaged = withFlippedBit(bytes, part === 'a row' ? bytes.indexOf('/canteen') : 0, 0);
    const indexDir = tempFolder({ 'catalog.sqlite': damaged });
    WritableCatalog.open(indexDir, { repair: true }).close();
    expect(fs.readdirSync(indexDir).join()).toContain('catalog.sqlite.damaged-');
  },
);
