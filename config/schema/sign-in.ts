import * as z from 'zod';
import { isLoopback } from '../../src/core/addresses.js';
import {
  COMMAS_OR_SPACES,
  flag,
  ONCE_VALID,
  path,
  seconds,
  section,
  splitList,
  text,
  webUrl,
} from './values.js';

const ldapUrl = z
  .string()
  .trim()
  .refine((url) => /^ldaps?:\/\/[^/@]+\/?$/i.test(url) && URL.canParse(url), {
    error: 'must be ldaps://HOST or ldap://HOST, with a port if it is not the usual one',
  });

export const ldapSchema = section({
  Url: splitList(ldapUrl, COMMAS_OR_SPACES)
    .refine((urls) => urls.length > 0, 'needs a value')
    .describe('A directory server, or several that are tried in turn.'),
  BaseDn: text.describe('Where the users are, such as DC=corp,DC=example,DC=test.'),
  BindName: text.optional().describe('An account that may read users and groups.'),
  BindPassword: text.optional().describe('Best read from the environment.'),
  CaFile: path.optional().describe('A PEM file with further certificate authorities to trust.'),
  StartTls: flag.default(true).describe('With false, an ldap:// address gets passwords unencrypted.'),
  NameAttribute: z
    .string()
    .regex(/^[a-z][\w-]*$/i, 'must be the name of an attribute, such as uid')
    .default('uid')
    .describe("Holds a user's name, in a directory other than Active Directory."),
  UserFilter: z
    .string()
    .regex(/^\(.+\)$/s, 'must be an LDAP filter in brackets, such as (employeeType=staff)')
    .optional()
    .describe('Only the accounts that match it count.'),
  Timeout: seconds(0.001).default(5).describe('Seconds to wait for each answer.'),
}).refine(({ bindName, bindPassword }) => !bindName === !bindPassword, {
  ...ONCE_VALID,
  error: 'needs both a BindName and a BindPassword, or neither',
});

export const kerberosSchema = section({
  Keytab: path.describe("A file with the keys of this server's HTTP/HOST principal."),
});

function isSafeIssuer(issuer: string): boolean {
  const { protocol, hostname } = new URL(issuer);
  return protocol === 'https:' || isLoopback(hostname);
}

export const oidcSchema = section({
  Issuer: webUrl
    .refine(isSafeIssuer, 'must begin with https://, unless the provider runs on this machine')
    .describe('The address of the OpenID Connect provider.'),
  ClientId: text.describe('As registered with the provider.'),
  ClientSecret: text.optional().describe('Best read from the environment. A public client has none.'),
  Name: text.optional().describe("The provider's name on the sign-in button."),
  NameClaim: text.optional().describe("Holds a user's name. Default: preferred_username, or else sub."),
  GroupsClaim: text.default('groups').describe("Holds a user's groups. Dots lead into nested claims."),
  Scopes: splitList(text, COMMAS_OR_SPACES)
    .optional()
    .describe('Default: those of profile, email, groups and offline_access that the provider lists.'),
});

export type LdapOptions = z.output<typeof ldapSchema>;
export type OidcOptions = z.output<typeof oidcSchema>;
