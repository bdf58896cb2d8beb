import type { Area, Config } from '../../config/config.js';
import { text } from '../../config/schema/values.js';
import { normalizeUrl, smbUrlOf, uncPathOf, withFinalSlash } from '../../src/core/url.js';
import { defineSource, inTurn } from '../source.js';
import { type ShareOptions, smbOptionsSchema } from './options.js';

/** The prefix of a share, or of a folder in one, as an `smb://` URL or a UNC path names it. */
export function sharePrefixOf(written: string): string | undefined {
  const url = /^smb:\/\//i.test(written)
    ? normalizeUrl(written.replace(/[#?]/g, encodeURIComponent))
    : smbUrlOf(written);
  return url && /^smb:\/\/[^/]+\/[^/]/.test(url) ? withFinalSlash(url) : undefined;
}

export function sharePermissionsNote(prefix: string): string {
  return `The share's own permissions on ${uncPathOf(prefix)} cannot be read, only those of its files. If they admit fewer people than the files do, name those groups in Access.`;
}

/** What an administrator has to know of the shares in a config. */
async function shareWarnings(areas: readonly Area[], { server }: Config): Promise<string[]> {
  const obeying = areas.filter(({ fileRights }) => fileRights === 'Obey');
  const open = obeying.filter(
    ({ access, accessFrom, prefix }) => access === 'Everyone' && accessFrom === prefix,
  );
  const noSids =
    'There is no Server.Ldap, so no one has the SIDs that the files of a share admit, and no one finds them.';
  return [
    ...open.map(({ prefix }) => sharePermissionsNote(prefix)),
    ...(obeying.length > 0 && !server.ldap ? [noSids] : []),
  ];
}

/** Windows and Samba shares, read over the network with no mount. */
export const smbSource = defineSource({
  name: 'smb',
  keys: {
    SmbPrefix: text.optional().describe("Index a share: smb://server/share/ or '\\\\server\\share'."),
    SmbOptions: smbOptionsSchema.optional().describe('How to connect to the share.'),
  },
  rootsOf({ smbPrefix, smbOptions: smb }, { refuse }) {
    if (!smbPrefix) return [];
    if (/^smb:\/\/[^/]*@/i.test(smbPrefix)) {
      refuse('SmbPrefix', 'must not hold a user name or a password; they belong in SmbOptions');
    }
    const forms = "must be smb://server/share/, or '\\\\server\\share' in single quotes";
    const options: ShareOptions = { smb };
    return [{ prefix: sharePrefixOf(smbPrefix.trim()) ?? refuse('SmbPrefix', forms), options }];
  },
  hasPaths: true,
  warnings: shareWarnings,
  howRead: 'read from a share',
  signsIn: () => true,
  hasOwnRights: ({ fileRights }) => fileRights === 'Obey',
  scan: inTurn<ShareOptions>(async (sink) => (await import('./walk.js')).walkShare(sink)),
  open: async (area, url) => (await import('./original.js')).openOriginal(area, url),
  check: async (area) => (await import('./original.js')).checkShare(area),
});
