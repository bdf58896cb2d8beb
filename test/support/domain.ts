import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package.js';

/** A machine has room for one domain, so all tests share it. `scripts/directory-up` tells what is in it. */
export const DOMAIN_FOLDER = '/tmp/yserver-domain';
export const PASSWORD = 'Test-only-1';
export const BASE_DN = 'DC=corp,DC=example,DC=test';
export const REALM = 'CORP.EXAMPLE.TEST';

export const domainFile = (name: string) => join(DOMAIN_FOLDER, name);

export const LDAP = {
  Url: 'ldaps://127.0.0.1',
  BaseDn: BASE_DN,
  BindName: 'reader@corp.example.test',
  BindPassword: PASSWORD,
  CaFile: domainFile('ca.pem'),
};

/** Starts a real Active Directory domain, unless it runs already. Gives the function that undoes that. */
export function startDomain(): () => void {
  const script = packageFile('scripts/directory-up');
  const wasRunning = spawnSync(script, [DOMAIN_FOLDER, 'status']).status === 0;
  execFileSync(script, [DOMAIN_FOLDER], { stdio: ['ignore', 'ignore', 'inherit'] });
  process.env.KRB5_CONFIG = domainFile('krb5.conf');
  return () => void (wasRunning || execFileSync(script, [DOMAIN_FOLDER, 'stop']));
}

/** The domain outlasts a test run, so what a test makes in it needs a new name each time. */
export function uniqueName(stem: string): string {
  return stem + randomBytes(3).toString('hex');
}

export const userDn = (name: string) => `CN=${name},OU=People,${BASE_DN}`;
export const groupDn = (name: string) => `CN=${name},OU=Groups,${BASE_DN}`;

/** Applies LDIF records as the administrator. One with no `changetype` is added. */
export function changeDomain(...records: string[][]): void {
  const args = ['-a', '-x', '-H', LDAP.Url, '-D', `Administrator@${REALM}`, '-w', PASSWORD];
  const input = records.map((lines) => lines.join('\n')).join('\n\n');
  execFileSync('ldapmodify', args, { input, env: { ...process.env, LDAPTLS_CACERT: LDAP.CaFile } });
}

export function passwordLine(password: string): string {
  return `unicodePwd:: ${Buffer.from(`"${password}"`, 'utf16le').toString('base64')}`;
}

export function newUser(name: string): string[] {
  const enabledForGood = 'userAccountControl: 66048';
  return [
    `dn: ${userDn(name)}`,
    'objectClass: user',
    `sAMAccountName: ${name}`,
    enabledForGood,
    passwordLine(PASSWORD),
  ];
}

export function newGroup(name: string, memberDns: string[]): string[] {
  const members = memberDns.map((dn) => `member: ${dn}`);
  return [`dn: ${groupDn(name)}`, 'objectClass: group', `sAMAccountName: ${name}`, ...members];
}

export function modification(dn: string, action: 'add' | 'delete' | 'replace', line: string): string[] {
  return [`dn: ${dn}`, 'changetype: modify', `${action}: ${line.split(':')[0]}`, line];
}

/** Gets a user's Kerberos ticket into this folder. Gives the environment of a program that is to use it. */
export function ticketOf(name: string, folder: string) {
  const env = { ...process.env, KRB5CCNAME: `FILE:${join(folder, `${name}.ticket`)}` };
  execFileSync('kinit', [`${name}@${REALM}`], { input: PASSWORD, env });
  return env;
}

/** A way to a port of the domain that a test can cut, since the domain itself is shared. */
export async function startRelay(targetPort: number) {
  const sockets = new Set<Socket>();
  const state = { isDown: false, sent: [] as Buffer[], bytesLeft: Number.POSITIVE_INFINITY };
  function cut() {
    state.isDown = true;
    for (const socket of sockets) socket.destroy();
  }
  const server = createServer({ noDelay: true }, (client) => {
    if (state.isDown) return void client.destroy();
    const target = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [client, target],
      [target, client],
    ]) {
      sockets.add(from);
      from.pipe(to);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from) && to.end());
    }
    client.on('data', (chunk) => state.sent.push(chunk));
    target.on('data', (chunk) => {
      state.bytesLeft -= chunk.length;
      if (state.bytesLeft < 0) cut();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    cutAfter(bytesReceived: number) {
      state.bytesLeft = bytesReceived;
    },
    restore: () => Object.assign(state, { isDown: false, bytesLeft: Number.POSITIVE_INFINITY }),
    /** All that clients have sent. */
    sent: () => Buffer.concat(state.sent),
    close() {
      cut();
      server.close();
    },
  };
}
