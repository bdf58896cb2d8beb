import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const HOUR = 3600;

/**
 * A real OpenID Connect provider on loopback. Its own login page takes any password for a name in `groupsOf`,
 * which a test may change at any time.
 */
export async function startIdentityProvider(
  redirectUrl: string,
  groupsOf: Record<string, string[]>,
  settings = {},
) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const Issuer = `http://127.0.0.1:${server.address().port}`;
  const client = {
    client_id: 'search',
    client_secret: 'secret: of+the client',
    redirect_uris: [redirectUrl],
  };
  const provider = new Provider(Issuer, {
    clients: [{ ...client, grant_types: ['authorization_code', 'refresh_token'] }],
    claims: { profile: ['preferred_username'], groups: ['groups'] },
    cookies: { keys: ['for tests'] },
    features: { revocation: { enabled: true } },
    pkce: { required: () => true },
    ttl: {
      AccessToken: HOUR,
      Grant: HOUR,
      IdToken: HOUR,
      Interaction: HOUR,
      RefreshToken: HOUR,
      Session: HOUR,
    },
    findAccount: (_, name) =>
      groupsOf[name] && {
        accountId: name,
        claims: () => ({ sub: name, preferred_username: name, groups: groupsOf[name] }),
      },
    ...settings,
  });
  const state = { isDown: false };
  const answer = provider.callback();
  server.on('request', (request, response) =>
    state.isDown ? response.writeHead(502).end() : answer(request, response),
  );
  return {
    state,
    options: { Issuer, ClientId: client.client_id, ClientSecret: client.client_secret },
    close: () => void server.close().closeAllConnections(),
  };
}
