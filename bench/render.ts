// Render and index a site that scripts build, beside a bare Playwright loop with four tabs:
// `npm run bench:render -- PAGES`. Needs Chromium on PATH.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { chromium } from 'playwright-core';
import { scratchFolder, writeConfig } from './support/files.js';
import { measureYserver } from './support/process.js';
import { describeMachine, printTable, rounded } from './support/report.js';

const PAGES = Number(process.argv[2] ?? 300);
const TABS = 4;
const LINKS = 10;
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];
const SHELL = '<!doctype html><title>App</title><div id="app"></div><script src="/app.js"></script>';
const APP = `fetch('/api' + location.pathname).then((answer) => answer.json()).then(({ text, links }) => {
  app.innerHTML = '<p>' + text + '</p>' + links.map((link) => '<a href="/' + link + '">more</a>').join(' ');
});`;

function dataOf(page: number): string {
  const words = Array.from({ length: 300 }, (_, word) => `w${((page + 1) * (word + 7) * 7919).toString(36)}`);
  const links = Array.from({ length: LINKS }, (_, link) => page * LINKS + link + 1).filter(
    (link) => link < PAGES,
  );
  return JSON.stringify({ text: words.join(' '), links });
}

let pagesBuilt = 0;
const server = createServer(({ url = '' }, response) => {
  if (url === '/app.js') {
    response.writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'max-age=3600' }).end(APP);
  } else if (url.startsWith('/api/')) {
    pagesBuilt++;
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(dataOf(Number(url.slice('/api/'.length))));
  } else {
    response.writeHead(url.includes('.') ? 404 : 200, { 'content-type': 'text/html' }).end(SHELL);
  }
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

/** It is given the URLs, and stores nothing. Waiting for a selector needs knowledge of the site. */
async function bareLoop(wait: 'networkidle' | 'selector'): Promise<{ seconds: number }> {
  const start = performance.now();
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  const context = await browser.newContext();
  let next = 0;
  async function readPages(): Promise<void> {
    const tab = await context.newPage();
    while (next < PAGES) {
      await tab.goto(site + next++, { waitUntil: wait === 'networkidle' ? wait : 'load' });
      if (wait === 'selector') await tab.waitForSelector('#app p');
      await tab.content();
    }
  }
  await Promise.all(Array.from({ length: TABS }, readPages));
  await browser.close();
  return { seconds: (performance.now() - start) / 1000 };
}

const config = writeConfig(scratchFolder(), { StartUrls: site });
const contenders = {
  'yserver index': () => measureYserver(['index', '-c', config]),
  'Playwright, waiting for a known selector': () => bareLoop('selector'),
  'Playwright, waiting for networkidle': () => bareLoop('networkidle'),
};
const rows = [];
for (const [name, run] of Object.entries(contenders)) {
  pagesBuilt = 0;
  const { seconds } = await run();
  rows.push([name, pagesBuilt, rounded(pagesBuilt / seconds)]);
}
server.close();
console.log(describeMachine());
printTable(['Program', 'Pages', 'Pages a second'], rows);
