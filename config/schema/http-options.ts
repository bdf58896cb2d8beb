import * as z from 'zod';
import { VERSION } from '../../src/core/package.js';
import {
  flag,
  integer,
  ONCE_VALID,
  path,
  seconds,
  section,
  serviceUrl,
  text,
  webUrl,
  word,
} from './values.js';

const DEFAULT_CONNECTIONS = 4;

const login = section({
  Url: webUrl.describe('The page that holds the login form.'),
  Fields: z.record(z.string(), z.string()).describe("What to type, by the names of the form's fields."),
});

const authorization = section({
  UserName: text.optional().describe('The name to sign in with.'),
  UserPassword: z.string().optional().describe('Best read from the environment.'),
  Domain: text.optional().describe('The Windows domain, for NTLM.'),
  Scheme: word(['Auto', 'Basic', 'Digest', 'Ntlm', 'Kerberos'])
    .default('Auto')
    .describe('Auto does as the server asks.'),
  Keytab: path.optional().describe("For Kerberos: a file with the account's keys, in place of a password."),
  Token: text.optional().describe('A bearer token, sent in place of a name and a password.'),
})
  .refine(({ userName, token }) => !userName !== !token, {
    ...ONCE_VALID,
    error: 'needs either a UserName with a UserPassword, or a Token',
  })
  .refine(({ scheme, keytab, userPassword }) => scheme !== 'Kerberos' || keytab || userPassword, {
    ...ONCE_VALID,
    error: 'needs a Keytab or a UserPassword for Kerberos',
  })
  .refine(({ scheme, keytab }) => !keytab || scheme === 'Kerberos', {
    ...ONCE_VALID,
    error: 'needs Scheme: Kerberos for its Keytab',
  });

export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a valid name for an HTTP header');

const headerValue = z.string().regex(/^[\t\x20-\x7e\xa0-\xff]*$/, 'must be one line of Latin characters');

function completeHeaders(written: Record<string, string>): Record<string, string> {
  const entries = Object.entries(written).map(([name, value]) => [name.toLowerCase(), value]);
  return { 'user-agent': `yserver/${VERSION}`, ...Object.fromEntries(entries) };
}

export const httpOptionsSchema = section({
  Timeout: seconds(0.001).default(150).describe('Seconds for a whole request.'),
  Delay: seconds(0).default(0).describe('Seconds between requests to one host.'),
  Connections: integer(1, 256)
    .optional()
    .describe('Requests to one host at a time. Default: 4, or 1 with a Delay.'),
  Retries: integer(0, 20).default(2).describe('Further attempts after a passing failure.'),
  ProxyUrl: serviceUrl
    .optional()
    .describe('An HTTP proxy, with its user name and password if it needs them.'),
  Authorization: authorization.optional().describe("How to sign in. Sent only to the area's own origin."),
  Login: login.optional().describe('Sign in through a form, and again when the session ends.'),
  CaFile: path.optional().describe('A PEM or DER file with further certificate authorities to trust.'),
  CertFile: path.optional().describe('A PEM file with the certificate to present to the server.'),
  KeyFile: path
    .optional()
    .describe("A PEM file with the certificate's key, unless the certificate's file has it."),
  KeyPassword: text.optional().describe('The passphrase of an encrypted key.'),
  LegacyTls: flag.optional().describe('Accept TLS 1.0 and 1.1, and weak keys, from an old server.'),
  Headers: z.record(headerName, headerValue).default({}).describe('Request headers, User-Agent among them.'),
}).transform((options) => ({
  ...options,
  headers: completeHeaders(options.headers),
  connections: options.connections ?? (options.delay > 0 ? 1 : DEFAULT_CONNECTIONS),
}));

/** Times are in seconds. `headers` has lower-case names, and always a `user-agent`. */
export type HttpOptions = Readonly<z.output<typeof httpOptionsSchema>>;
export type Authorization = z.output<typeof authorization>;
export type SiteLogin = z.output<typeof login>;
