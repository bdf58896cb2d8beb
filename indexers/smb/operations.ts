/**
 * What the child process does for its parent. A batch of files makes one message, which costs less than
 * one for each.
 *
 * The invariant: a file's failure is reported as its own only while the share answers. The library gives the
 * same `EACCES` for a closed file and for a lost sign-in, and the second must never remove documents.
 */
import { codeOf } from '../../src/core/errors.js';
import { shareUrlOf } from '../../src/core/url.js';
import type { SmbClient } from './libsmbclient.js';

/** A result, or the code of the error that this one file or folder gave. */
export type SmbOutcome<Value> = { readonly value: Value } | { readonly error: string };

/** What the library makes of a lock on the bytes of a file that it could open, such as Outlook's on a mailbox. */
const LOCK_ERRORS = ['EACCES', 'EINVAL'];

export function operationsOf(client: SmbClient) {
  /** Throws if `root` fails too. The library reconnects by itself, so a second try outlasts a brief drop. */
  function attempt<Value>(root: string, work: () => Value): SmbOutcome<Value> {
    for (let isLastTry = false; ; isLastTry = true) {
      try {
        return { value: work() };
      } catch (error) {
        client.describe(root);
        if (isLastTry) return { error: codeOf(error) ?? 'EIO' };
      }
    }
  }

  function read(file: number, start: number, length: number): Uint8Array {
    try {
      return client.read(file, start, length);
    } catch (error) {
      const isLocked = LOCK_ERRORS.includes(codeOf(error) ?? '');
      throw isLocked ? Object.assign(new Error('EBUSY'), { code: 'EBUSY' }) : error;
    }
  }

  function readWhole(url: string, size: number): Uint8Array {
    const file = client.open(url);
    try {
      return read(file, 0, size);
    } finally {
      client.close(file);
    }
  }

  return {
    /**
     * Undefined if the account is signed in, but may not list this folder. There is no second try, since each
     * with a wrong password counts towards locking the account.
     */
    listRoot(root: string) {
      try {
        return client.list(root);
      } catch (error) {
        if (codeOf(error) !== 'EACCES') throw error;
        client.describe(shareUrlOf(root));
        return undefined;
      }
    },
    list: (root: string, url: string, { withRights }: { withRights: boolean }) => ({
      listing: attempt(root, () => client.list(url)),
      descriptor: withRights ? attempt(root, () => client.securityDescriptor(url)) : undefined,
    }),
    describe: (root: string, url: string) => attempt(root, () => client.describe(url)),
    securityDescriptors: (root: string, urls: readonly string[]) =>
      urls.map((url) => attempt(root, () => client.securityDescriptor(url))),
    /** A file that is being written may grow or shrink meanwhile. The next run reads it again. */
    contents: (root: string, files: readonly { url: string; size: number }[]) =>
      files.map(({ url, size }) => attempt(root, () => readWhole(url, size))),

    /** The rights are read last, so that they are no older than the open file. */
    open(root: string, url: string, { withRights }: { withRights: boolean }) {
      return attempt(root, () => {
        const file = client.open(url);
        try {
          const facts = client.describe(url);
          return { file, ...facts, descriptor: withRights ? client.securityDescriptor(url) : undefined };
        } catch (error) {
          client.close(file);
          throw error;
        }
      });
    },
    read: (root: string, file: number, start: number, length: number) =>
      attempt(root, () => read(file, start, length)),
    close: (file: number) => client.close(file),
  };
}

export type Operations = ReturnType<typeof operationsOf>;
