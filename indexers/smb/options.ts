import * as z from 'zod';
import { flag, integer, ONCE_VALID, seconds, section, text, word } from '../../config/schema/values.js';
import type { SmbOptions } from './pool.js';

export interface ShareOptions {
  /** Absent for a share that is read as a guest. */
  readonly smb?: SmbOptions;
}

export const smbOptionsSchema = section({
  UserName: text.optional().describe('An account that may read the files and their permissions.'),
  UserPassword: z.string().optional().describe('Best read from the environment.'),
  Domain: text.optional().describe("The account's domain, unless UserName has it."),
  Encryption: word(['Auto', 'Required']).default('Auto').describe('Auto encrypts if the server can.'),
  FindLinks: flag
    .default(true)
    .describe('Look for symbolic links to closed files, which Samba does not mark.'),
  Connections: integer(1, 32).default(4).describe('Requests to the server at a time.'),
  Timeout: seconds(0.001).default(60).describe('Seconds to wait for each answer.'),
}).refine(({ userName, userPassword }) => !userName || userPassword !== undefined, {
  ...ONCE_VALID,
  error: 'needs a UserPassword for its UserName',
});

export function smbOptionsOf({ smb }: ShareOptions): SmbOptions {
  return smb ?? smbOptionsSchema.parse({});
}
