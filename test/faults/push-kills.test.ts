import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openSearcher } from '../../src/search/searcher.js';
import { runJson, startServer } from '../support/cli.js';
import { TestIndex } from '../support/indexing.js';
import { seededNumbers } from '../support/kill-moments.js';

const KILLS = Number(process.env.YSERVER_TEST_KILLS ?? 100);
const CRM = 'https://crm.example.test/';
const TOKEN = 't'.repeat(32);
const WRITERS = 4;
const URLS_EACH = 150;
const LONGEST_LIFE_MILLISECONDS = 4000;

const below = seededNumbers();

test('no acknowledged push or deletion is lost to a kill of the server or its indexer', {
  timeout: 3_600_000,
}, async () => {
  const index = await TestIndex.create(CRM, {
    IndexedArea: { PushPrefix: CRM, Writers: 'robots', Access: 'Everyone' },
    Server: { Users: { Name: 'robot', Groups: 'robots', Token: TOKEN } },
  });
  /** For each URL, the last acknowledged text and any that were sent since. Undefined is a deletion. */
  const possible = new Map<string, (string | undefined)[]>();
  let [sent, acknowledged] = [0, 0];

  async function write(origin: string, writer: number): Promise<void> {
    for (;;) {
      const url = `${CRM}${writer}-${below(URLS_EACH)}`;
      const text = below(5) === 0 ? undefined : `deal edition${++sent}`;
      possible.set(url, [...(possible.get(url) ?? [undefined]), text]);
      const answer = await fetch(`${origin}/documents?url=${url}`, {
        method: text ? 'PUT' : 'DELETE',
        headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
        body: text && JSON.stringify({ text }),
      }).catch(() => undefined);
      if (!answer) return;
      await answer.text().catch(() => {});
      expect([200, 429]).toContain(answer.status);
      if (!answer.ok) continue;
      possible.set(url, [text]);
      acknowledged++;
    }
  }

  for (let kill = 0; kill < KILLS; kill++) {
    const server = await startServer({ cwd: index.folder });
    const writers = Array.from({ length: WRITERS }, (_, writer) => write(server.url, writer));
    await sleep(below(LONGEST_LIFE_MILLISECONDS));
    if (kill % 2 === 1) {
      const { pid } = server.child;
      const children = readFileSync(join(`/proc/${pid}/task/${pid}`, 'children'), 'utf8').match(/\d+/g) ?? [];
      for (const indexer of children) process.kill(Number(indexer), 'SIGKILL');
      await sleep(below(LONGEST_LIFE_MILLISECONDS));
    }
    await server.stop('SIGKILL');
    await Promise.all(writers);
  }

  expect(await index.run({ wait: true })).toMatchObject({ complete: true });
  await runJson(['check'], { cwd: index.folder });
  const searcher = await openSearcher(index.config);
  for (const [url, texts] of possible) {
    expect(texts, url).toContain((await searcher.markedDocument(url, '', 'all'))?.text);
  }
  await searcher.close();
  expect(acknowledged).toBeGreaterThan(KILLS);
  console.log(`${KILLS} kills, ${acknowledged} acknowledged changes of ${possible.size} documents`);
});
