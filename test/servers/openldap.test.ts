import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lookUpAccount } from '../../src/http/access/accounts.js';
import { serveIntranet } from '../http/intranet.js';
import { freePort, makeCertificates, serverFolder, startDaemon } from './daemons.js';

const BASE = 'dc=example,dc=test';
const dnOf = (name) => `uid=${name},${BASE}`;

const user = (name, ...more) => [
  `dn: ${dnOf(name)}`,
  ...['account', 'posixAccount', 'shadowAccount'].map((type) => `objectClass: ${type}`),
  `uid: ${name}\ncn: ${name}\nuidNumber: 1000\ngidNumber: 500\nhomeDirectory: /\nuserPassword: of-${name}`,
  ...more,
];
const group = (name, type, ...more) => [
  `dn: cn=${name},${BASE}`,
  `objectClass: ${type}`,
  `cn: ${name}`,
  ...more,
];

const ENTRIES = [
  [`dn: ${BASE}`, 'objectClass: domain', 'dc: example'],
  user('reader'),
  user('olga'),
  user('former', 'shadowExpire: 1'),
  group('hr', 'groupOfNames', `member: ${dnOf('olga')}`, `member: cn=staff,${BASE}`),
  group('staff', 'groupOfUniqueNames', `uniqueMember: cn=hr,${BASE}`),
  group('chess', 'posixGroup', 'gidNumber: 501', 'memberUid: olga'),
  group('people', 'posixGroup', 'gidNumber: 500'),
  group('others', 'groupOfNames', `member: ${dnOf('reader')}`),
];

async function startOpenLdap() {
  const schemas = ['core', 'cosine', 'nis'].map((name) => `include /etc/ldap/schema/${name}.schema`);
  const folder = serverFolder({
    'entries.ldif': `${ENTRIES.map((lines) => lines.join('\n')).join('\n\n')}\n`,
  });
  makeCertificates(folder, 'unused');
  const settings = [
    ...schemas,
    // With this, a name with an empty password binds, as it does on Windows.
    'allow bind_anon_dn',
    `TLSCertificateFile ${folder}/server.pem\nTLSCertificateKeyFile ${folder}/server.key`,
    `modulepath /usr/lib/ldap\nmoduleload back_mdb\ndatabase mdb\nsuffix ${BASE}\ndirectory ${folder}`,
  ];
  const file = `${serverFolder({ 'slapd.conf': `${settings.join('\n')}\n` })}/slapd.conf`;
  execFileSync('/usr/sbin/slapadd', ['-f', file, '-l', `${folder}/entries.ldif`], { stdio: 'pipe' });
  const port = await freePort();
  const Url = `ldap://127.0.0.1:${port}`;
  await startDaemon(port, 'slapd', ['-d', '0', '-f', file, '-h', Url]);
  return {
    Url,
    BaseDn: BASE,
    BindName: dnOf('reader'),
    BindPassword: 'of-reader',
    CaFile: `${folder}/ca.pem`,
  };
}

test('people of an OpenLDAP directory sign in, with groups of every usual kind', async () => {
  const Ldap = await startOpenLdap();
  const site = await serveIntranet({ 'share/a.txt': 'Words' }, { Server: { Ldap } });
  const whoami = async (credentials) =>
    (await site.get('/whoami', {}, { authorization: `Basic ${btoa(credentials)}` })).json();
  const olga = { name: 'olga', groups: ['chess', 'hr', 'people', 'staff'] };

  for (const name of ['OLGA', 'olga@example.test']) expect(await whoami(`${name}:of-olga`)).toEqual(olga);
  for (const credentials of ['olga:', 'olga:wrong', 'ol*:of-olga', 'former:of-former']) {
    expect((await whoami(credentials)).error.code).toBe('wrong-credentials');
  }
  expect(await lookUpAccount(site.config, 'olga')).toMatchObject({ ...olga, sids: [] });

  await site.reload({
    Server: { Ldap: { Url: Ldap.Url, BaseDn: BASE, StartTls: false, UserFilter: '(cn=o*)' } },
  });
  expect(await whoami('olga:of-olga')).toEqual(olga);
  expect((await whoami('reader:of-reader')).error.code).toBe('wrong-credentials');
});
