// Files that are found by name, but are never read and never sent: they hold secrets, or commonly do.
// Such a document is stored under one of the types below, which is how `/file` knows it.
import { extensionOf } from './labels.js';

export interface Withholding {
  readonly mime: string;
  readonly reason: string;
}

export const KEY: Withholding = {
  mime: 'application/x-key-file',
  reason: 'it is a key, a certificate or a store of passwords, which is never read',
};
export const SETTINGS: Withholding = {
  mime: 'application/x-settings-file',
  reason: 'settings files often hold passwords; to read it, give its extension in DocFormat',
};
export const SERVER_SCRIPT: Withholding = {
  mime: 'application/x-server-script',
  reason: 'it is a script that the web server runs, and its source may hold passwords',
};

const words = (list: string) => new Set(list.split(' '));

const KEY_EXTENSIONS = words(
  'key pem pfx p12 p8 pk8 ppk pvk snk jks jceks keystore truststore crt cer der csr p7b p7c ' +
    'gpg pgp asc kbx keytab kdb kdbx psafe3 keychain keychain-db ovpn htpasswd htdigest pgpass netrc',
);
const KEY_NAME =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)\w*|ssh_host_\w+_key|authorized_keys2?|known_hosts|g?shadow|smbpasswd|htpasswd|keytab)$/;

const SETTINGS_EXTENSIONS = words(
  'env ini conf cfg cnf cf config properties yml yaml toml tfvars tfstate reg rdp udl dsn ora plist pcf ' +
    'v8i npmrc pubxml publishsettings',
);
const SETTINGS_NAMES = [
  // With no extension.
  /^(?:config|kubeconfig|env|passwd|passwords?|credentials|secrets?|token|_?netrc|pgpass)$/,
  /^(?:app|local[._]?|launch)?(?:settings|config(?:uration)?|secrets?|credentials)(?:[._-][\w.-]+)?\.(?:json|xml|php|inc|py|js|ts|rb)$/,
  /^(?:wp-config\.php|client_secret.*\.json|(?:tomcat-users|(?:auto)?unattend|sitemanager|confcons|server|context)\.xml)$/,
];

const SCRIPT_EXTENSIONS = words(
  'php php3 php4 php5 php7 php8 phtml phar inc asp aspx ascx ashx asmx asax asa cshtml vbhtml razor ' +
    'jsp jspx jspf cfm cfc cgi fcgi wsgi pl pm py rb erb lua sh cs vb',
);

/** What people and editors add to the name of a spare copy. */
const COPY_SUFFIX = /(?:\.(?:bak|old|orig|save|backup|dist|tmp|\d+)|~){1,3}$/;

function originalName(name: string): string {
  return name.toLowerCase().replace(COPY_SUFFIX, '');
}

/** It is asked several times on the way of each file. */
let lastJudged: { readonly name: string; readonly withholding?: Withholding } = { name: '' };

/** Why a file of this name is not to be read, if so. */
export function withholdingOf(name: string): Withholding | undefined {
  if (name !== lastJudged.name) lastJudged = { name, withholding: judge(name) };
  return lastJudged.withholding;
}

function judge(name: string): Withholding | undefined {
  const original = originalName(name);
  const extension = extensionOf(original);
  if (KEY_EXTENSIONS.has(extension) || KEY_NAME.test(original)) return KEY;
  const isSettings =
    SETTINGS_EXTENSIONS.has(extension) || SETTINGS_NAMES.some((pattern) => pattern.test(original));
  return isSettings ? SETTINGS : undefined;
}

/** Whether a web server that serves this URL from a folder would run the file, and not send it. */
export function isServerScript(url: string): boolean {
  const extension = extensionOf(originalName(url));
  return SCRIPT_EXTENSIONS.has(extension) || (extension === '' && url.includes('/cgi-bin/'));
}

export function isWithheldType(mime: string): boolean {
  return [KEY, SETTINGS, SERVER_SCRIPT].some((kind) => kind.mime === mime);
}

const KEY_STARTS = [
  /^(?:\xef\xbb\xbf)?\s*(?:-{4,5} ?BEGIN [A-Z\d ]*(?:KEY|CERTIFICATE|PARAMETERS)|PuTTY-User-Key-File|Bag Attributes)/i,
  /^(?:#.*\n)*AGE-SECRET-KEY-/,
  // The key of a cloud service's account.
  /^\s*\{.*"private_key"\s*:\s*".{0,200}-----BEGIN/s,
  // biome-ignore lint/suspicious/noControlCharactersInRegex: DER is a sequence, its length and a version
  /^\x30(?:\x82..|\x81.|[\x20-\x7f])\x02\x01[\x00\x01\x03]/s,
];

/** Whether a file begins as a key does, whatever its name. `head` has a character for each byte. */
export function beginsAsKey(head: string): boolean {
  return KEY_STARTS.some((pattern) => pattern.test(head));
}
