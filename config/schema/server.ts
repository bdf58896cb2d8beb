import { isIP } from 'node:net';
import * as z from 'zod';
import { headerName } from './http-options.js';
import { kerberosSchema, ldapSchema, oidcSchema } from './sign-in.js';
import {
  COMMAS,
  flag,
  integer,
  list,
  ONCE_VALID,
  path,
  seconds,
  section,
  splitList,
  text,
  webUrl,
  word,
} from './values.js';

const WEEK = 7 * 24 * 60 * 60;

const user = section({
  Name: text.describe('The name to sign in with.'),
  PasswordHash: text.optional().describe('Made by "yserver password".'),
  Token: text.optional().describe('A bearer token, for programs.'),
  Groups: splitList(text, COMMAS)
    .default([])
    .describe('The groups that Access names. "admin" opens /admin and /metrics.'),
}).refine(({ passwordHash, token }) => passwordHash || token, {
  ...ONCE_VALID,
  error: 'needs a PasswordHash or a Token',
});

/** The position of the first value that stood before, or -1. */
function firstRepeat(values: readonly (string | undefined)[]): number {
  return values.findIndex((value, position) => value !== undefined && values.indexOf(value) < position);
}

const users = list(user).superRefine((all, context) => {
  const identities = {
    Name: all.map(({ name }) => name.toLowerCase()),
    Token: all.map(({ token }) => token),
  };
  for (const [key, values] of Object.entries(identities)) {
    const repeat = firstRepeat(values);
    if (repeat < 0) continue;
    context.addIssue({ code: 'custom', path: [repeat, key], message: 'is taken by another user' });
  }
}, ONCE_VALID);

const ADDRESS_BITS: Partial<Record<number, number>> = { 4: 32, 6: 128 };

function isAddressOrRange(value: string): boolean {
  const [, address = value, bits = '0'] = /^(.*)\/(\d+)$/.exec(value) ?? [];
  const maxBits = ADDRESS_BITS[isIP(address)];
  return maxBits !== undefined && Number(bits) <= maxBits;
}

const address = text.refine(isAddressOrRange, 'must be an IP address or a range such as 10.0.0.0/8');

const trustedProxy = section({
  Addresses: splitList(address, COMMAS).describe('The IP addresses or CIDR ranges of the reverse proxy.'),
  UserHeader: headerName.default('X-Remote-User').describe("The header with the user's name."),
  GroupsHeader: headerName.default('X-Remote-Groups').describe("The header with the user's groups."),
});

const tls = section({
  CertFile: path.describe('A PEM file with the certificate and its chain.'),
  KeyFile: path.describe('A PEM file with the private key.'),
});

const queryLog = section({
  Enabled: flag.default(true).describe('Whether to keep queries for the charts in /admin.'),
  RetentionDays: integer(1).default(90).describe('How long to keep them.'),
});

const corsOrigin = z.union([
  z.literal('*', 'must be an origin or "*"'),
  webUrl.transform((url) => new URL(url).origin),
]);

export const serverSchema = section({
  Host: text.default('127.0.0.1').describe('The address to listen on.'),
  Port: integer(0, 65_535).default(17_000).describe('The port to listen on; 0 picks a free one.'),
  PublicUrl: webUrl
    .optional()
    .describe('The address that people use, with the path prefix of a reverse proxy.'),
  Collection: z
    .string()
    .regex(/^[\w-][\w.-]*$/, 'must be one word of Latin letters and digits')
    .optional()
    .describe('Makes /NAME answer as / does, for clients of Yandex.Server.'),
  Title: text.optional().describe('The title of the search page.'),
  Language: word(['Auto', 'ru', 'en']).default('Auto').describe('Of the search page. Auto asks the browser.'),
  Logo: path.optional().describe('An image file for the search page.'),
  Stylesheet: path.optional().describe('A CSS file added to the search page.'),
  CorsOrigins: list(corsOrigin)
    .default([])
    .describe('The origins of sites that embed the widget or call the API.'),
  Tls: tls.optional().describe('Serve HTTPS.'),
  Users: users.default([]).describe('Who may sign in.'),
  TrustedProxy: trustedProxy
    .optional()
    .describe('A reverse proxy that signs people in, and names them in headers.'),
  Ldap: ldapSchema.optional().describe('A directory that checks passwords, and has the groups and SIDs.'),
  Kerberos: kerberosSchema.optional().describe('Single sign-on with the ticket of a domain account.'),
  Oidc: oidcSchema.optional().describe('Sign-in at an OpenID Connect provider.'),
  AdminGroups: splitList(text, COMMAS)
    .default([])
    .describe('The groups of a directory or a provider that open /admin and /metrics.'),
  RefreshTime: seconds(0).default(120).describe("Seconds until a person's groups are asked for again."),
  RequireLogin: flag.default(false).describe('Show nothing to callers who have not signed in.'),
  SessionSecret: text
    .optional()
    .describe('Encrypts sessions. Set it when several servers share one address.'),
  SessionTime: integer(1).default(WEEK).describe('Seconds until a person has to sign in again.'),
  SearchThreads: integer(1, 64)
    .optional()
    .describe(
      'The most threads that search under load; 1 adds none. By default one a core, as memory allows.',
    ),
  QueryLog: queryLog.prefault({}).describe('The log of queries. It keeps no addresses.'),
  LogLevel: word(['debug', 'info', 'warn', 'error', 'silent']).default('info').describe('How much to log.'),
});

export type ServerOptions = z.output<typeof serverSchema>;
export type User = z.output<typeof user>;
export type TrustedProxy = z.output<typeof trustedProxy>;
