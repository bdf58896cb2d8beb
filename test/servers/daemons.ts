import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { type Files, tempFolder } from '../support/folders.js';

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A folder that a server can still read after it has dropped its privileges. */
export function serverFolder(files: Files = {}): string {
  const folder = tempFolder(files);
  chmodSync(folder, 0o755);
  return folder;
}

/** Starts a server in the foreground, waits until it listens, and stops it when the test ends. */
export async function startDaemon(port: number, command: string, args: string[], env = {}): Promise<void> {
  const PATH = `${process.env.PATH}:/usr/sbin`;
  // Apache signals its whole process group as it stops.
  const child = spawn(command, args, { env: { ...process.env, PATH, ...env }, detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const probe = async () => {
    const socket = connect(port, '127.0.0.1');
    const isUp = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    return isUp || `${command} does not listen: ${output}`;
  };
  await expect.poll(probe, { timeout: 30_000 }).toBe(true);
}

/**
 * Makes `ca.pem`, and `server` and `client` keys and certificates signed by it. The client's key is encrypted.
 * `issued` is a server's too, signed by the intermediate authority `issuer`.
 */
export function makeCertificates(folder: string, clientKeyPassword: string): void {
  const create = (name: string, options: string) => {
    const common = `req -x509 -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name}`;
    const args = `${common} -keyout ${name}.key -out ${name}.pem ${options}`.split(' ');
    execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });
  };
  const signed = '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';
  create('ca', '-noenc');
  create('server', `${signed} -noenc -addext subjectAltName=IP:127.0.0.1`);
  create('issuer', '-CA ca.pem -CAkey ca.key -noenc');
  create('issued', `${signed.replaceAll('ca.', 'issuer.')} -noenc -addext subjectAltName=IP:127.0.0.1`);
  create('client', `${signed} -passout pass:${clientKeyPassword}`);
}
