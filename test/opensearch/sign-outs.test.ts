import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/http/server.js';
import { SHARE, send } from '../http/intranet.js';
import { makeConfig } from '../support/folders.js';
import { newEngine } from './support/engine-settings.js';

test('a sign-out on one server ends the session on another that shares no disk with it', async () => {
  const Users = { Name: 'olga', Token: 'token-of-olga-0123456789' };
  const Server = { Users, SessionSecret: 'shared by all servers', LogLevel: 'silent' };
  const settings = { IndexedArea: SHARE, Engine: newEngine(), Server };
  async function start() {
    const server = await startServer(await makeConfig(settings), { port: 0 });
    onTestFinished(() => server.close());
    return server.url;
  }
  const [first, second] = [await start(), await start()];
  const post = (path, headers, body = '') =>
    send(first + path, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
    });
  const signIn = async () => ({
    cookie: (await post('/login', {}, `token=${Users.Token}`)).headers['set-cookie'][0].split(';')[0],
  });
  const nameOf = async (headers) => (await send(`${second}/whoami`, { headers })).json().name;

  const [ended, kept] = [await signIn(), await signIn()];
  expect(await nameOf(ended)).toBe('olga');
  await post('/logout', ended);
  await expect.poll(() => nameOf(ended), { timeout: 30_000 }).toBe(null);
  expect(await nameOf(kept)).toBe('olga');
});
