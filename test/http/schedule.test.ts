import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/http/server.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { TestIndex } from '../support/indexing.js';
import { page, startSite } from '../support/site.js';

const PATIENTLY = { timeout: 60_000, interval: 500 };

test('an area follows its own schedule, and one whose only time comes during another run is not skipped', async () => {
  const site = await startSite({ '/': page('front') });
  const folder = tempFolder({ 'once/a.txt': 'old', 'never/a.txt': 'old' });
  const areasWith = (Schedule?: string) => ({
    Schedule: '0 0 29 2 *',
    Server: { LogLevel: 'error' },
    IndexedArea: [
      { HttpPrefix: site.url('/'), Schedule: '* * * * * *' },
      { FilePrefix: 'once', Schedule },
      { FilePrefix: 'never' },
    ],
  });
  const index = await TestIndex.create(`file://${folder}/`, areasWith(), folder);
  await index.run();
  writeFiles(folder, { 'once/a.txt': 'fresh', 'never/a.txt': 'fresh' });

  let release = () => {};
  const held = new Promise<void>((isHeld) => {
    site.routes['/'] = async () => {
      site.routes['/'] = page('front');
      isHeld();
      await new Promise<void>((resolve) => {
        release = resolve;
      });
      return page('front');
    };
  });
  const server = await startServer(index.config, { port: 0 });
  onTestFinished(() => server.close());
  await held;
  const soon = new Date(Date.now() + 3000);
  await index.configure(areasWith(`${soon.getSeconds()} ${soon.getMinutes()} * * * *`));
  await server.reload(index.config);
  setTimeout(release, soon.getTime() + 1500 - Date.now());
  await expect.poll(() => index.find('fresh'), PATIENTLY).toEqual(['once/a.txt']);
});
