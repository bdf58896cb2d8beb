// Times how soon a pushed document is found, and how many pushes a second a server takes.
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { PageGenerator } from './scale/generator.js';
import { scratchFolder, writeConfig } from './support/files.js';
import { describeMachine, percentile, printTable, rounded } from './support/report.js';
import { searchPath, startYserver } from './support/server.js';

const PREFIX = 'https://crm.example.test/';
const TOKEN = 'bench'.repeat(8);
const SINGLE_PUSHES = 20;
const WRITERS = 8;
const WORDS = 150;
const POLL_MILLISECONDS = 20;
const TOO_MANY = 429;

async function main({ documents }: { documents: number }): Promise<void> {
  const config = writeConfig(scratchFolder(), {
    IndexedArea: { PushPrefix: PREFIX, Writers: 'robots', Access: 'Everyone' },
    Server: { Users: { Name: 'robot', Groups: 'robots', Token: TOKEN } },
    Limits: { RequestsPerSecond: 0 },
  });
  const server = await startYserver(config);
  const generator = new PageGenerator();
  let [sent, refusals] = [0, 0];

  /** Gives the word that only this document has. */
  async function push(): Promise<string> {
    const title = `deal${++sent}x`;
    const body = JSON.stringify({ title, text: `Договор. ${generator.words(WORDS).join(' ')}` });
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
    for (;;) {
      const answer = await fetch(`${server.url}/documents?url=${PREFIX}${title}`, {
        method: 'PUT',
        headers,
        body,
      });
      const text = await answer.text();
      if (answer.ok) return title;
      if (answer.status !== TOO_MANY) throw new Error(text);
      refusals++;
      await sleep(Number(answer.headers.get('retry-after')) * 1000);
    }
  }

  async function secondsUntilFound(): Promise<number> {
    const url = server.url + searchPath(`"${await push()}"`);
    const start = performance.now();
    while ((await (await fetch(url)).text()).startsWith('{"total":0,')) await sleep(POLL_MILLISECONDS);
    return (performance.now() - start) / 1000;
  }

  try {
    const waits: number[] = [];
    while (waits.length <= SINGLE_PUSHES) waits.push(await secondsUntilFound());
    const [cold, ...warm] = waits;
    const start = performance.now();
    const write = async () => {
      while (sent < documents) await push();
    };
    await Promise.all(Array.from({ length: WRITERS }, write));
    const pace = (documents - waits.length) / ((performance.now() - start) / 1000);
    const afterStream = await secondsUntilFound();
    console.log(`${describeMachine()}\n`);
    printTable(
      ['Measure', 'Value'],
      [
        ['Seconds until the first push is found', rounded(cold)],
        [
          'Later ones, median and longest',
          `${rounded(percentile(warm, 0.5))}, ${rounded(Math.max(...warm))}`,
        ],
        [`Pushes a second from ${WRITERS} writers, and answers of 429`, `${rounded(pace)}, ${refusals}`],
        ['Seconds until the last of them is found', rounded(afterStream)],
      ],
    );
  } finally {
    await server.stop();
  }
}

await new Command('npm run bench:push --')
  .option('--documents <number>', 'how many', Number, 20_000)
  .action(main)
  .parseAsync();
