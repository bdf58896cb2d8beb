import type { ServerOptions } from '../../../config/config.js';
import { type ConnectionCheck, tryConnection } from '../../core/connection-check.js';
import { readConfiguredFile } from '../configured-file.js';
import { Accounts, type Login } from './accounts.js';
import { GuessGuard } from './guess-guard.js';
import type { OidcProvider } from './oidc.js';

/** The ways of signing in that one config has. Each loads its library when it is first used. */
export class SignIn {
  readonly accounts: Accounts;
  readonly guard: GuessGuard;
  private loadedProvider?: Promise<OidcProvider>;

  constructor(
    private readonly options: ServerOptions,
    adminToken?: string,
  ) {
    this.accounts = new Accounts(options, adminToken);
    this.guard = new GuessGuard(this.accounts);
  }

  async oidc(): Promise<OidcProvider | undefined> {
    const { oidc, refreshTime } = this.options;
    if (oidc)
      this.loadedProvider ??= import('./oidc.js').then(
        (module) => new module.OidcProvider(oidc, refreshTime),
      );
    return this.loadedProvider;
  }

  /** Takes the token of `Authorization: Negotiate`. Throws `kerberos-failed` if it holds no ticket for us. */
  async withTicket(token: string): Promise<{ login?: Login; reply?: string }> {
    const { kerberos } = this.options;
    if (kerberos === undefined) return {};
    const { acceptToken } = await import('../../core/gssapi.js');
    const { client, service, reply } = await acceptToken(Buffer.from(token, 'base64'), kerberos.keytab);
    // One from a trusted realm keeps its realm, and so cannot pass for our own user of that name.
    const ownRealm = service.slice(service.lastIndexOf('@'));
    const name = client.endsWith(ownRealm) ? client.slice(0, -ownRealm.length) : client;
    return { login: await this.accounts.withPrincipal(name), reply: reply.toString('base64') };
  }

  /** Tries each service that signing in depends on. */
  checkConnections(): Promise<ConnectionCheck[]> {
    const { ldap, kerberos, oidc } = this.options;
    const checks = [
      ldap &&
        tryConnection('Server.Ldap', async () => {
          const kind = await (await this.accounts.directory())?.check();
          const isPlain = !ldap.startTls && ldap.url.some((url) => /^ldap:/i.test(url));
          return `The server answers as ${kind}.${isPlain ? ' Passwords go to it unencrypted.' : ''}`;
        }),
      kerberos &&
        tryConnection('Server.Kerberos', async () => {
          readConfiguredFile('Server.Kerberos.Keytab', kerberos.keytab);
          await (await import('../../core/gssapi.js')).checkKeytab(kerberos.keytab);
          return 'The keytab holds keys.';
        }),
      oidc &&
        tryConnection('Server.Oidc', async () => {
          await (await this.oidc())?.check();
          return 'The provider answers.';
        }),
    ];
    return Promise.all(checks.filter((check) => check !== undefined));
  }
}
