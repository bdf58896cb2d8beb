import { expect, onTestFinished, test } from 'vitest';
import { openInbox, startServer } from '../../src/index.js';
import { TestIndex } from '../support/indexing.js';
import { titlesFor } from '../support/records.js';
import { newEngine } from './support/engine-settings.js';

test('a server of pushed documents starts empty, and follows their rights and deletions', async () => {
  const crm = 'https://crm.example.test/';
  const IndexedArea = { PushPrefix: crm, Writers: 'robots', Access: 'Everyone' };
  const index = await TestIndex.create(crm, {
    IndexedArea,
    Engine: newEngine(),
    Server: { LogLevel: 'error' },
  });
  const server = await startServer(index.config, { port: 0 });
  const inbox = await openInbox(index.config);
  onTestFinished(() => Promise.all([server.close(), inbox.close()]).then(() => {}));
  expect(await (await fetch(`${server.url}/search?text=deal`)).json()).toMatchObject({ total: 0 });

  const foundBy = (...groups: string[]) =>
    expect.poll(() => titlesFor(index, 'deal', groups), { timeout: 60_000, interval: 500 });
  for (const title of ['a', 'b', 'c']) await inbox.put(crm + title, { title, text: 'deal' });
  await foundBy().toEqual(['a', 'b', 'c']);
  await inbox.put(`${crm}a`, { title: 'a', text: 'deal', access: ['sales'] });
  await inbox.delete(`${crm}b`);
  await foundBy().toEqual(['c']);
  await foundBy('sales').toEqual(['a', 'c']);
});
