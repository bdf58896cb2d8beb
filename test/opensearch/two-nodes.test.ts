import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../support/cli.js';
import { page, startSite } from '../support/site.js';
import { administer, newEngine } from './support/engine-settings.js';
import { killNodes, startNodes } from './support/nodes.js';
import { machine } from './support/project.js';

const PAGES_PER_AREA = 1200;
const PATIENCE = { timeout: 180_000, interval: 250 };

const cluster = inject('ownCluster');

/** Its second half is served only once `opened` resolves, so that the run is surely not over before. */
async function siteInTwoHalves(opened: Promise<unknown>) {
  const paths = Array.from({ length: PAGES_PER_AREA - 1 }, (_, n) => `/p${n}`);
  const routes = paths.map((path, n) => {
    const body = page(`train ${path.slice(1).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`);
    return [path, n < paths.length / 2 ? body : () => opened.then(() => body)];
  });
  return await startSite({ '/': page('train', ...paths), ...Object.fromEntries(routes) });
}

/** Both sites have the same texts, and every document must be counted. */
async function totalOn(server: { url: string }) {
  const response = await fetch(`${server.url}/search?text=train&copies=all`);
  return { status: response.status, total: (await response.json()).total };
}

test.skipIf(!cluster)('a node that dies in mid-run loses no document, and searches go on', async () => {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const sites = [await siteInTwoHalves(opened), await siteInTwoHalves(opened)];
  const Engine = newEngine({ Shards: 2, Replicas: 1 });
  const IndexedArea = sites.map((site, n) => ({ Name: `area${n}`, HttpPrefix: site.url() }));
  const settings = { IndexedArea, Engine };
  onTestFinished(() => startNodes(cluster));

  const servers = await Promise.all([startServer(machine(settings)), startServer(machine(settings))]);
  const runs = Promise.all(IndexedArea.map(({ Name }) => machine(settings).index('--area', Name)));
  await vi.waitFor(async () => expect((await totalOn(servers[0])).total).toBeGreaterThan(0), PATIENCE);
  await administer('GET', `/_cluster/health/${Engine.OpenSearch.Index}*?wait_for_status=green&timeout=2m`);

  const statuses = new Set();
  let isRunning = true;
  const searching = servers.map(async (server) => {
    for (; isRunning; await sleep(50)) statuses.add((await totalOn(server)).status);
  });
  open();
  await killNodes(cluster, cluster.firstPort + 1);
  const reports = await runs.finally(() => {
    isRunning = false;
  });
  await Promise.all(searching);

  const everything = { status: 200, total: 2 * PAGES_PER_AREA };
  expect([...statuses]).toEqual([200]);
  expect(reports).toMatchObject(IndexedArea.map(() => ({ added: PAGES_PER_AREA, failed: 0 })));
  for (const server of servers) expect(await totalOn(server)).toEqual(everything);

  // The node comes back and catches up, with the lists beside the index too, and then answers alone.
  await startNodes(cluster);
  await administer(
    'GET',
    `/_cluster/health/${Engine.OpenSearch.Index}*?wait_for_status=green&wait_for_nodes=2&timeout=2m`,
  );
  await killNodes(cluster, cluster.firstPort);
  for (const server of servers) expect(await totalOn(server)).toEqual(everything);

  await killNodes(cluster);
  expect((await totalOn(servers[0])).status).toBe(503);
  expect((await fetch(`${servers[0].url}/healthz`)).status).toBe(503);
});
