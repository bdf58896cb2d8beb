// A mailbox is a stream of messages, each in the form of an EML file. On disk, each becomes a document of
// its own. A mailbox that comes as bytes, in an archive or from a site, is one document with them as parts.
import { extractMembers, type Member } from '../archives/members.js';
import { type Extraction, type FailureStatus, UnreadableError } from '../document.js';
import type { ParseContext } from '../parser.js';

export const MESSAGE_TYPE = 'message/rfc822';

export interface MailboxMessage {
  /** Safe in a URL. It stays the same while other messages come and go. */
  readonly key: string;
  /** With a failure, only the headers, or nothing. */
  readonly bytes: Uint8Array;
  readonly failure?: { readonly status: FailureStatus; readonly reason: string };
}

export function extractMessages(
  messages: Iterable<MailboxMessage> | AsyncIterable<MailboxMessage>,
  context: ParseContext,
): Promise<Extraction> {
  async function* members(): AsyncGenerator<Member> {
    let number = 0;
    for await (const { bytes, failure } of messages) {
      function read(): Uint8Array {
        if (failure) throw new UnreadableError(failure.status, failure.reason);
        return bytes;
      }
      yield { name: `message ${++number}`, contentType: MESSAGE_TYPE, read };
    }
  }
  return extractMembers(members(), context);
}
