import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EmbeddedEngineWriter } from '../../../src/engine/embedded/engine-writer.js';
import { hide, openSearcher, runIndex, unhide } from '../../../src/index.js';
import { makeConfig, tempFolder } from '../../support/folders.js';

test('a page that is hidden again gives no link text, although the run that had restored it was cut short', async () => {
  const folder = tempFolder({
    'share/plan.html': '<a href="one.html">layoffs</a>',
    'share/one.html': 'memo',
  });
  const config = await makeConfig({ IndexedArea: { FilePrefix: 'share', Access: 'Everyone' } }, folder);
  const plan = [join(folder, 'share/plan.html')];
  async function linked() {
    const searcher = await openSearcher(config);
    return (await searcher.search({ text: 'anchor:layoffs' }).finally(() => searcher.close())).total;
  }
  await hide(config, plan);
  await runIndex(config);
  await unhide(config, plan);

  const { prototype } = EmbeddedEngineWriter;
  const { replaceIncomingLinks } = prototype;
  const cut = vi.spyOn(prototype, 'replaceIncomingLinks').mockImplementationOnce(async function (...inputs) {
    await replaceIncomingLinks.apply(this, inputs);
    throw new Error('cut short');
  });
  onTestFinished(() => cut.mockRestore());
  await expect(runIndex(config)).rejects.toThrow('cut short');
  expect(await linked()).toBe(1);

  await hide(config, plan);
  expect(await linked()).toBe(0);
});
