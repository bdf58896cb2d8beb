import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/core/package.js';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folders.js';

const SETTINGS = {
  IndexedArea: [
    { FilePrefix: 'share', Access: 'Everyone' },
    { FilePrefix: 'share/hr', Access: 'hr' },
  ],
  Server: { Users: [{ Name: 'olga', Token: 'a-long-enough-token-for-the-tests', Groups: 'hr' }] },
};

test('yserver mcp serves a guest, or the person named, and ends with its input', async () => {
  const cwd = tempFolder({
    'server.config.yml': JSON.stringify(SETTINGS),
    'share/rules.txt': 'Leave is 28 days.',
    'share/hr/pay.txt': 'Unused leave is paid.',
  });
  await runCli(['index'], { cwd });
  async function searchAs(...args: string[]) {
    const client = new Client({ name: 'test', version: '1' });
    const command = {
      command: process.execPath,
      args: [packageFile('dist/src/cli/main.js'), 'mcp', ...args],
      cwd,
    };
    await client.connect(new StdioClientTransport(command));
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: 'search', arguments: { query: 'leave' } });
    return content[0].text.match(/(?<=^URL: .*\/)\w+\.txt$/gm).sort();
  }
  expect(await searchAs()).toEqual(['rules.txt']);
  expect(await searchAs('--user', 'olga')).toEqual(['pay.txt', 'rules.txt']);
  expect(await runCli(['mcp'], { cwd })).toMatchObject({ status: 0, stdout: '' });
  expect(await runCli(['mcp', '--user', 'nobody'], { cwd })).toMatchObject({ status: 2, stdout: '' });
});
