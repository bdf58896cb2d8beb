import { randomUUID } from 'node:crypto';
import { inject, onTestFinished } from 'vitest';

export const URLS: string[] = inject('urls');

export function newIndexName(): string {
  return `test-${randomUUID()}`;
}

/** Asks the cluster directly, as its administrator would. */
export async function administer(method: string, path: string, body?: object) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(URLS[0] + path, { method, headers, body: body && JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return await response.json();
}

export async function deleteIndex(index: string): Promise<void> {
  await administer('DELETE', `/${index}*`);
}

/** The `Engine` section for a new index, which is deleted when the test ends. */
export function newEngine(settings: object = {}) {
  const Index = newIndexName();
  onTestFinished(() => deleteIndex(Index));
  return { OpenSearch: { Url: URLS, Index, Replicas: 0, ...settings } };
}
