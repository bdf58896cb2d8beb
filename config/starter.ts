import { pathToFileURL } from 'node:url';
import { stringify } from 'yaml';
import { packageFile } from '../src/core/package.js';
import { escapeReferences } from './environment.js';

/** A page that asks for a password, with the names of its inputs where they could be found. */
export interface LoginForm {
  readonly url: string;
  readonly userField?: string;
  readonly passwordField?: string;
}

/** One area of a new config: a folder, a share, or a site with a prefix, a start URL or both. */
export interface StarterArea {
  readonly folder?: string;
  readonly share?: string;
  readonly prefix?: string;
  readonly startUrl?: string;
  /** The site asked for a password: by an HTTP challenge, or with this form. */
  readonly login?: { readonly form?: LoginForm };
}

function scalar(value: string): string {
  return stringify(escapeReferences(value), { lineWidth: 0, singleQuote: true, blockQuote: false }).trimEnd();
}

const PASSWORD = `\${SITE_PASSWORD}`;

function formLines({ url, userField = 'username', passwordField = 'password' }: LoginForm): string[] {
  // JSON keeps any name on one line, and so inside its comment.
  const [user, password] = [userField, passwordField].map((name) => JSON.stringify(name));
  return ['Login:', `  Url: ${scalar(url)}`, `  Fields: { ${user}: robot, ${password}: '${PASSWORD}' }`];
}

function loginHint({ form }: NonNullable<StarterArea['login']>): string[] {
  const lines = form
    ? formLines(form)
    : ['Authorization:', '  UserName: robot', `  UserPassword: ${PASSWORD}`];
  return ['# HttpOptions:  # the site asks for a password', ...lines.map((line) => `#   ${line}`)];
}

const SHARE_LINES = [
  `SmbOptions: { UserName: '\${SMB_USER}', UserPassword: '\${SMB_PASSWORD}' }`,
  "Access: Everyone  # the files' ACLs then decide; name groups if the share's own permissions admit fewer",
];

const LDAP_HINT = `
  # Ldap:  # people find a share's files once they can sign in with their domain accounts
  #   Url: ldaps://dc.corp.example.com
  #   BaseDn: DC=corp,DC=example,DC=com
  #   BindName: \${SMB_USER}
  #   BindPassword: \${SMB_PASSWORD}`;

function areaLines({ folder, share, prefix, startUrl, login }: StarterArea): string[] {
  const keys = Object.entries({
    FilePrefix: folder,
    SmbPrefix: share,
    HttpPrefix: prefix,
    StartUrls: startUrl,
  });
  const lines = [
    ...keys.flatMap(([key, value]) => (value ? [`${key}: ${scalar(value)}`] : [])),
    ...(share ? SHARE_LINES : []),
    "# Exclude: [drafts/, '*.bak']  # patterns as in .gitignore",
    ...(login ? loginHint(login) : []),
    ...(folder || login ? ['# Access: Everyone  # or groups; needed before other machines may search'] : []),
  ];
  return lines.map((line, position) => (position === 0 ? `  - ${line}` : `    ${line}`));
}

/** The text of a short, commented config for these areas. */
export function starterConfig(areas: readonly StarterArea[]): string {
  return `# yaml-language-server: $schema=${pathToFileURL(packageFile('dist/config/schema.json'))}
# Run "yserver index", then "yserver serve". Paths are relative to this file.

IndexedArea:
${areas.flatMap(areaLines).join('\n')}

IndexDir: ./workindex

Server:
  Host: 127.0.0.1  # 0.0.0.0 lets other machines search
  Port: 17000${areas.some(({ share }) => share) ? LDAP_HINT : ''}

# Schedule: '0 3 * * *'  # "serve" then re-indexes every night
`;
}
