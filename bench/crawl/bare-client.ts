// The floor of a crawl: it knows every path beforehand, and drops each body.
// Usage: bare-client.js FILE_OF_PATHS CONNECTIONS URL...
import { readFileSync } from 'node:fs';
import { Agent, get } from 'node:http';

const [file, connections, ...urls] = process.argv.slice(2);
const paths = readFileSync(file, 'utf8').split('\n');
const agent = new Agent({ keepAlive: true });

function fetchAndDrop(url: URL): Promise<void> {
  return new Promise((resolve, reject) => {
    get(url, { agent }, (response) => response.resume().on('end', resolve)).on('error', reject);
  });
}

async function fetchSite(base: string): Promise<void> {
  const unfetched = paths.values();
  const keepOneConnectionBusy = async () => {
    for (const path of unfetched) await fetchAndDrop(new URL(path, base));
  };
  await Promise.all(Array.from({ length: Number(connections) }, keepOneConnectionBusy));
}

await Promise.all(urls.map(fetchSite));
