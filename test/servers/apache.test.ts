// Needs Debian's apache2, libapache2-mod-auth-gssapi and gss-ntlmssp.
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { crawlerFor } from '../support/crawler.js';
import { PASSWORD as DOMAIN_PASSWORD, domainFile, REALM, startDomain } from '../support/domain.js';
import { writeFiles } from '../support/folders.js';
import { page } from '../support/site.js';
import { freePort, serverFolder, startDaemon } from './daemons.js';

const PASSWORD = 'Open-sesame7';
const PAGES = Array.from({ length: 12 }, (_, index) => `/${index}.html`);
const MODULES =
  'mpm_event authn_core authn_file authz_core authz_user auth_basic auth_digest dir filter deflate';
const GUARDS = {
  Basic: 'AuthType Basic\nAuthUserFile basic.users',
  Digest: 'AuthType Digest\nAuthUserFile digest.users',
  NTLM: 'AuthType GSSAPI\nGssapiAllowedMech ntlmssp\nGssapiConnectionBound On',
};

const KERBEROS_GUARD = 'AuthType GSSAPI\nGssapiAllowedMech krb5';

async function startApache(guard: string, environment = {}) {
  const port = await freePort();
  const site = {
    '/index.html': page('Home', ...PAGES),
    ...Object.fromEntries(PAGES.map((path) => [path, page(`Secret ${path}`)])),
  };
  const folder = serverFolder({
    'basic.users': `robot:{SHA}${createHash('sha1').update(PASSWORD).digest('base64')}\n`,
    'digest.users': `robot:staff:${createHash('md5').update(`robot:staff:${PASSWORD}`).digest('hex')}\n`,
    'ntlm.users': `CORP:robot:${PASSWORD}\n`,
  });
  writeFiles(join(folder, 'site'), site);
  // Apache gives a weak tag to a file that has only just been written.
  for (const path of Object.keys(site)) utimesSync(join(folder, 'site', path), 1e9, 1e9);
  const modules = MODULES.split(' ').concat(guard.includes('GSSAPI') ? 'auth_gssapi' : []);
  writeFiles(folder, {
    'apache.conf': `${modules.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join('\n')}
      ServerName localhost
      Listen 127.0.0.1:${port}
      User nobody
      Group nogroup
      DefaultRuntimeDir ${folder}
      PidFile apache.pid
      ErrorLog error.log
      CustomLog access.log "%>s %U"
      DocumentRoot site
      SetOutputFilter DEFLATE
      <Location />
        ${guard}
        AuthName staff
        Require valid-user
      </Location>`,
  });
  const env = { NTLM_USER_FILE: join(folder, 'ntlm.users'), ...environment };
  await startDaemon(port, 'apache2', ['-d', folder, '-f', 'apache.conf', '-D', 'FOREGROUND'], env);
  return { url: `http://127.0.0.1:${port}/`, log: () => readFileSync(join(folder, 'access.log'), 'utf8') };
}

test.each(Object.keys(GUARDS))(
  '%s opens a site behind Apache, and a rerun downloads nothing',
  async (scheme) => {
    const apache = await startApache(GUARDS[scheme]);
    const signedInWith = (UserPassword) =>
      crawlerFor({
        HttpPrefix: apache.url,
        HttpOptions: { Authorization: { UserName: 'robot', UserPassword, Domain: 'CORP' } },
      });

    const crawler = signedInWith(PASSWORD);
    expect(await crawler.index()).toMatchObject({ status: 0 });
    expect(await crawler.find('secret')).toEqual(PAGES.toSorted());
    await crawler.index();
    expect(apache.log().match(/^200 /gm)).toHaveLength(PAGES.length + 1);

    const refused = await signedInWith('wrong').index();
    expect(refused).toMatchObject({
      status: 1,
      report: expect.stringContaining('credentials were not accepted'),
    });
  },
);

describe('Kerberos', () => {
  beforeAll(startDomain);

  async function crawlWith(secret) {
    const folder = serverFolder();
    copyFileSync(domainFile('http.keytab'), join(folder, 'keytab'));
    chmodSync(join(folder, 'keytab'), 0o644);
    chmodSync(folder, 0o777);
    const apache = await startApache(KERBEROS_GUARD, {
      KRB5_KTNAME: join(folder, 'keytab'),
      KRB5RCACHEDIR: folder,
    });
    const Authorization = { Scheme: 'Kerberos', UserName: `reader@${REALM}`, ...secret };
    // The keytab has the keys of this name.
    const crawler = crawlerFor({
      HttpPrefix: apache.url.replace('127.0.0.1', 'localhost'),
      HttpOptions: { Authorization },
    });
    return { apache, crawler, outcome: await crawler.index() };
  }

  test.each([
    ['a keytab', { Keytab: domainFile('reader.keytab') }],
    ['a password', { UserPassword: DOMAIN_PASSWORD }],
  ])('opens a site behind Apache with %s, and no request is refused first', async (_, secret) => {
    const { apache, crawler, outcome } = await crawlWith(secret);
    expect(outcome).toMatchObject({ status: 0 });
    expect(await crawler.find('secret')).toEqual(PAGES.toSorted());
    expect(apache.log()).not.toMatch(/^401 /m);
  });

  test('says why it has no ticket', async () => {
    const { outcome } = await crawlWith({ UserPassword: 'wrong' });
    expect(outcome).toMatchObject({
      status: 1,
      report: expect.stringContaining('no Kerberos ticket for reader'),
    });
  });
});
